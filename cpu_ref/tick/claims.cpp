#include "cpu_ref/tick/claims.h"

#include <algorithm>

#include "cpu_ref/tick/statements.h"

namespace droves::ref {

bool Claims::enter(const Scope& claimant, const Claim& claim, const std::set<AgentKey>& dying,
                   const std::optional<Victim>& victim) {
  Entry& entry = entries_.emplace_back(Entry{{claimant.kind, claimant.id()}});
  entry.ticket = world_.ticket(claimant.kind, "[claim]", claimant.id());
  for (const Statement& statement : claim) {
    const bool sets_link = statement.type == Statement::Type::SetLink;
    if (statement.type != Statement::Type::WriteWorld) {
      const Agent* owner =
          sets_link ? claimant.linked_agent(statement.to) : claimant.agent(statement.whom);
      if (owner == nullptr) continue;
      const AgentKey key = {statement.whose, owner->id};
      if (dying.contains(key) && !(victim && victim->agent == key)) continue;
    }
    sets_link ? bid_for_link(claimant, statement, entry) : bid_for_var(claimant, statement, entry);
  }
  if (entry.parts.size() != claim_parts(claim) || (victim && victim->is_taken)) {
    entry.parts.clear();
    return false;
  }
  if (victim) {
    // A life is a pool with room for one, and a number that no var or link has.
    const auto [kind, id] = victim->agent;
    entry.parts.push_back({{.pool = {kind, id, UINT32_MAX, true},
                            .ticket = entry.ticket,
                            .amount = {1},
                            .bound = 1}});
  }
  for (Part& part : std::span(entry.parts).subspan(1)) part.bid.is_joint = true;
  return std::ranges::all_of(entry.parts, fits_alone, &Part::bid);
}

void Claims::bid_for_var(const Scope& claimant, const Statement& claim, Entry& entry) {
  const std::optional<uint32_t> slot = slot_of(claimant, claim);
  if (!slot) return;
  const DoubleFloat value = claimant.exact(claim.value.expr);
  if (!claimant.is_writable(value.high, claim.value.site)) return;
  Bid& bid = entry.parts.emplace_back(Part{{.pool = {}, .ticket = entry.ticket}, slot}).bid;
  bid.amount = claim.assignment == Assignment::Add ? value : extended::negated(value);
  const bool adds = bid.amount.high > 0;
  if (claim.type == Statement::Type::WriteWorld) {
    const Slot& var = world_.model.world.vars[*slot];
    bid.pool = {std::nullopt, 0, *slot, adds};
    bid.base = world_.vars[*slot] + granted_[bid.pool].value();
    bid.bound = to_double(Scope{world_}.exact(adds ? var.max : var.min));
    return;
  }
  const Kind& kind = world_.model.kinds[claim.whose];
  const Slot& var = kind.slots[*slot];
  Agent before = world_.before(claim.whose, claimant.agent(claim.whom)->id);
  const Scope owner{world_, claim.whose, &before};
  bid.pool = {claim.whose, owner.id(), *slot, adds};
  bid.base = to_double(before.slots[*slot]) + granted_[bid.pool].value();
  bid.bound = to_double(owner.value_for(var.type, adds ? var.max : var.min));
  bid.is_rounded = true;
  if (!adds || !var.bag) return;
  bid.bag = in_bag(owner, kind.bags[*var.bag], *slot);
  bid.pool = {claim.whose, owner.id(), kind.bags[*var.bag].first, adds};
}

Bid::InBag Claims::in_bag(const Scope& owner, const Bag& bag, uint32_t slot) {
  float spare = owner.value(bag.slots);
  for (uint32_t good = 0; good < bag.stacks.size(); ++good) {
    const double held = owner.self->slots[bag.first + good].high +
                        granted_[{owner.kind, owner.id(), bag.first + good, true}].value();
    spare -= maths::ceil(static_cast<float>(held) / owner.value(bag.stacks[good]));
  }
  return {slot - bag.first, owner.value(bag.stacks[slot - bag.first]), spare};
}

void Claims::bid_for_link(const Scope& claimant, const Statement& claim, Entry& entry) {
  const Link& link = claimant.own_kind().links[claim.index];
  const Reference to = claimant.reference(claim.to);
  for (const uint32_t part : link_parts(claimant.own_kind(), claim.index))
    entry.grant.links[part] = part == claim.index ? to : 0;
  if (link.type == Link::Type::Mutual) {
    const auto is_free = [&](uint64_t id) {
      const End end = {{claimant.kind, id}, claim.index};
      return world_.before(claimant.kind, id).links[claim.index] == 0 &&
             !proposers_.contains(end) && !accepted_.contains(end);
    };
    entry.is_proposal = to - 1 != claimant.id() && is_free(claimant.id()) && is_free(to - 1) &&
                        proposed_.insert({entry.claimant, claim.index}).second;
    return;
  }
  const auto [holders, fresh] = holders_.try_emplace({claimant.kind, claim.index});
  if (fresh) holders->second = count_holders(world_.kinds[claimant.kind].before, claim.index);
  entry.parts.push_back({bid_to_link(world_, claimant.kind, claim.index, to, holders->second)});
  Bid& bid = entry.parts.back().bid;
  bid.ticket = entry.ticket;
  bid.base += granted_[bid.pool].value();
  // An agent that already links there takes no more room.
  if (world_.before(claimant.kind, claimant.id()).links[claim.index] != to) return;
  bid = {.pool = bid.pool, .ticket = entry.ticket, .bound = -maths::infinity()};
  std::get<bool>(bid.pool) = false;
}

void Claims::settle_proposals(std::vector<std::optional<Grant>>& grants) {
  const auto ends_of = [](const Entry& entry) {
    const auto [link, to] = *entry.grant.links.begin();
    return std::array<End, 2>{{{entry.claimant, link}, {{entry.claimant.first, to - 1}, link}}};
  };
  std::map<End, Ticket> earliest;
  for (const Entry& entry : entries_) {
    if (!entry.is_proposal) continue;
    for (const End& end : ends_of(entry)) {
      Ticket& ticket = earliest.try_emplace(end, entry.ticket).first->second;
      ticket = std::min(ticket, entry.ticket);
    }
  }
  // If one claim is the earliest to name both, it is this one or its mirror image.
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (!entries_[i].is_proposal) continue;
    const auto [own, theirs] = ends_of(entries_[i]);
    if (earliest.at(own) != earliest.at(theirs)) {
      ++world_.coverage->contested_pairs;
      continue;
    }
    grants[i] = entries_[i].grant;
    proposers_.insert(own);
    accepted_[theirs] = entries_[i].claimant.second;
  }
}

void Claims::grant(const Entry& entry) {
  for (const auto& [bid, slot] : entry.parts) {
    const auto& [kind, id, resource, adds] = bid.pool;
    granted_[{kind, id, slot.value_or(resource), adds}] += ExactSum::of(bid.amount);
    if (slot) world_.writes.push_back({kind, id, *slot, false, bid.amount, entry.ticket});
  }
}

std::vector<std::optional<Grant>> Claims::settle() {
  std::vector<Bid> bids;
  for (const Entry& entry : entries_) {
    for (const Part& part : entry.parts) bids.push_back(part.bid);
  }
  const std::vector<bool> won = hold_lottery(bids, world_.coverage->contested_claims);
  std::vector<std::optional<Grant>> grants(entries_.size());
  for (size_t i = 0, at = 0; i < entries_.size(); at += entries_[i++].parts.size()) {
    const Entry& entry = entries_[i];
    if (entry.parts.empty()) continue;
    if (won[at]) {
      grants[i] = entry.grant;
      grant(entry);
      continue;
    }
    if (bids[at].bag) ++world_.coverage->contested_bags;
    if (entry.parts.size() > 1 && std::ranges::all_of(entry.parts, fits_alone, &Part::bid))
      ++world_.coverage->contested_lists;
  }
  settle_proposals(grants);
  entries_.clear();
  proposed_.clear();
  return grants;
}

void Claims::finish() {
  for (const auto& [end, proposer] : accepted_) {
    const auto& [agent, link] = end;
    if (!proposers_.contains(end))
      world_.find(agent.first, agent.second)->links[link] = proposer + 1;
  }
}

}  // namespace droves::ref
