#include "kernels/lower/claims.h"

#include <set>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/lower/links.h"

namespace droves::kernels {
namespace {

using Type = Statement::Type;

Owner owner_of(const Statement& claim) {
  return claim.type == Type::WriteWorld ? std::nullopt : Owner(claim.whose);
}

bool is_mutual(const Builder& code, const Statement& claim) {
  return claim.type == Type::SetLink && code.kind().links[claim.index].type == Link::Type::Mutual;
}

Long with_earlier(Long held, Long earlier) {
  return earlier.low.is_zero() ? held : compute_long(Opcode::WideAdd, held, earlier);
}

/// Whom the claim is on. 0 wherever it is not made, or is bound to lose.
Value ref_of(const Scope& claimant, const Statement& claim, const Claims::IsDying& is_dying) {
  const Value made = claimant.used & claimant.picks_a_slot(claim);
  if (claim.type == Type::WriteWorld) return only_if(made, claimant.code.world_ref());
  const Value ref = only_if(made, claim.type == Type::SetLink ? claimant.ref_of(claim.to)
                                                              : claimant.reach(claim.whom).ref);
  return only_if(!is_dying(claimant, {claim.whose, ref}), ref);
}

/// One write of a claim, merged over all of an agent's attempts.
struct MergedPart {
  Bid bid;
  Value made = kFalse;
  Value resource;
  Value owner;
};

}  // namespace

Value ClaimEntry::won(Builder& code) const {
  Value all = parts.front().result.won(code);
  for (const Part& part : std::span(parts).subspan(1)) all = all & !part.result.lost(code);
  return all;
}

Value ClaimEntry::lost(Builder& code) const {
  Value any = kFalse;
  for (const Part& part : parts) any = any | part.result.lost(code);
  return any;
}

Claims::Resource& Claims::var_resource(Owner owner, uint32_t slot) {
  const auto [found, fresh] = vars_.try_emplace({owner, slot}, Resource{next_number()});
  if (fresh) {
    Builder code(lowered_, owner);
    const Slot& var = (owner ? code.kind().slots : lowered_.model.world.vars)[slot];
    found->second.least = code.hand_over(Scope{code}.number(var.min, !owner || var.type.extended));
    found->second.most = code.hand_over(Scope{code}.number(var.max, !owner || var.type.extended));
    if (var.bag)
      found->second.slots = code.hand_over(Scope{code}.value(code.kind().bags[*var.bag].slots));
    code.finish_into(opening_);
  }
  return found->second;
}

Claims::Resource& Claims::link_resource(KindId kind, uint32_t link) {
  const auto [found, fresh] = links_.try_emplace({kind, link}, Resource{next_number()});
  if (fresh) {
    const Link& declared = lowered_.model.kinds[kind].links[link];
    Builder code(lowered_, declared.of);
    found->second.most.high = code.hand_over(Scope{code}.value(declared.limit));
    code.finish_into(opening_);
    found->second.holders =
        count_holders(lowered_, kind, link, [](Builder&) { return kTrue; }, opening_);
  }
  return found->second;
}

Value Claims::spare_slots(Builder& code, AgentRef owner, const Bag& bag) {
  Value spare = code.follow(var_resource(owner.kind, bag.first).slots, owner.ref);
  for (uint32_t good = 0; good < bag.stacks.size(); ++good) {
    const uint32_t slot = bag.first + good;
    Value held = code.follow(code.layout().kinds[owner.kind].columns[slot], owner.ref);
    if (const auto resource = vars_.find({owner.kind, slot}); resource != vars_.end()) {
      held = narrow(with_earlier(widen(held), code.follow_sum(resource->second.added, owner.ref)));
    }
    spare = spare - ceil(held / Scope{code}.value(bag.stacks[good]));
  }
  return spare;
}

Bid Claims::bid_for_var(const Scope& claimant, const Statement& claim, Value ref, Value& resource) {
  Builder& code = claimant.code;
  const Owner owner = owner_of(claim);
  const Scope asking = claimant.where(nonzero(ref));
  const Number value = asking.exact(claim.value.expr);
  const Number amount = claim.assignment == Assignment::Add ? value : extended::negated(value);
  const Value adds = amount.high > 0.0F;
  Bid all;
  asking.if_writable(value.high, claim.value.site)
      .each_slot(claim, [&](uint32_t slot, const Scope& picked) {
        const Resource& var = var_resource(owner, slot);
        const Value at = only_if(picked.used, ref);
        const Long held =
            owner ? widen(code.follow(code.layout().kinds[*owner].number(Role::Slot, slot), at))
                  : code.of_world(code.layout().world.vars[slot]);
        const Long earlier =
            select(adds, code.follow_sum(var.added, at), code.follow_sum(var.taken, at));
        Bid bid = {.made = picked.used,
                   .resource = whole(var.number),
                   .owner = ref,
                   .amount = amount,
                   .base = with_earlier(held, earlier),
                   .least = code.follow(var.least, at),
                   .most = code.follow(var.most, at),
                   .is_rounded = owner ? kTrue : kFalse};
        resource = select(picked.used, bid.resource, resource);
        if (const auto in = owner ? lowered_.model.kinds[*owner].slots[slot].bag : std::nullopt) {
          const Bag& bag = lowered_.model.kinds[*owner].bags[*in];
          bid.resource = select(adds, whole(var_resource(owner, bag.first).number), bid.resource);
          bid.good = only_if(adds, whole(slot - bag.first + 1));
          bid.stack = claimant.value(bag.stacks[slot - bag.first]);
          bid.spare = spare_slots(code, {*owner, ref}, bag);
        }
        all.merge(bid);
      });
  return all;
}

Bid Claims::bid_for_link(const Scope& claimant, const Statement& claim, Value ref,
                         Value& resource) {
  Builder& code = claimant.code;
  const Resource& link = link_resource(code.owner.value(), claim.index);
  if (code.kind().links[claim.index].parts > 1)
    resource = select(ref, whole(link.number), resource);
  const Long holders = code.follow_count(link.holders, ref);
  // An agent that already links there takes no more room.
  const Value moves = !same(code.at_phase_start(code.column(Role::Link, claim.index), ref), ref);
  return {.made = nonzero(ref),
          .resource = whole(link.number),
          .owner = ref,
          .amount = {moves},
          .base = with_earlier(holders, code.follow_sum(link.added, ref)),
          .least = {-maths::infinity()},
          .most = code.follow(link.most, ref)};
}

/// A life is a pool with room for one.
Bid Claims::bid_for_life(std::span<const Attempt> attempts) {
  Bid bid = {.amount = {1.0F}, .most = {1.0F}};
  for (const Attempt& attempt : attempts) {
    if (!attempt.victims.empty()) bid.made = bid.made | attempt.claimant.used;
    for (const auto& [kind, ref] : attempt.victims) {
      const uint32_t number = lives_.try_emplace(kind, next_number()).first->second;
      bid.resource = select(ref, whole(number), bid.resource);
      bid.owner = bid.owner | ref;
    }
  }
  return bid;
}

ClaimEntry Claims::enter(Builder& code, std::span<const Attempt> attempts,
                         const IsDying& is_dying) {
  std::vector<MergedPart> parts(1);
  std::map<uint32_t, Value> proposals;  // By link.
  for (const auto& [claimant, claim, victims] : attempts) {
    parts.resize(std::max<size_t>(parts.size(), claim_parts(*claim)));
    for (MergedPart& part : std::span(parts).first(claim_parts(*claim)))
      part.made = part.made | claimant.used;
    for (const Statement& statement : *claim) {
      MergedPart& part = parts[statement.part];
      const Value ref = ref_of(claimant, statement, is_dying);
      part.owner = part.owner | ref;
      if (is_mutual(code, statement)) {
        proposals[statement.index] = proposals[statement.index] | ref;
      } else {
        part.bid.merge(statement.type == Type::SetLink
                           ? bid_for_link(claimant, statement, ref, part.resource)
                           : bid_for_var(claimant, statement, ref, part.resource));
      }
    }
  }
  std::vector<Bid> bids;
  for (const MergedPart& part : parts) {
    Bid& bid = bids.emplace_back(part.bid);
    bid.owner = only_if(bid.made, bid.owner);
    bid.made = part.made;
  }
  ClaimEntry entry;
  if (const Bid life = bid_for_life(attempts); !life.made.is_zero()) {
    bids.push_back(life);
    parts.emplace_back();
    entry.could_win = life.made & could_all_win(bids);
  }
  if (!lottery_) lottery_.emplace(lowered_);
  const std::vector<BidResult> results = lottery_->enter_together(code, "[claim]", bids);
  for (const auto& [link, to] : proposals) pairing_.propose(code, link, to, results[0], opening_);
  for (size_t i = 0; i < parts.size(); ++i) {
    entry.parts.push_back(
        {results[i], code.hand_over(parts[i].resource), code.hand_over(parts[i].owner)});
  }
  return entry;
}

void Claims::hold(Stage& stage) {
  if (lottery_) lottery_->hold(stage);
  lottery_.reset();
  pairing_.decide(stage);
}

void Claims::remember(Builder& code, Owner owner, Resource& resource, Value ref, Number amount) {
  for (ColumnId* sum : {&resource.taken, &resource.added}) {
    if (*sum != kNoColumn) continue;
    *sum = lowered_.layout.add(lowered_.layout.table_of(owner), kSumWords);
    opening_.steps.emplace_back(Fill{*sum, 0});
  }
  code.add_to_sum(resource.added, only_if(amount.high > 0.0F, ref), amount);
  code.add_to_sum(resource.taken, only_if(amount.high <= 0.0F, ref), amount);
}

void Claims::apply_link(const Scope& winner, const Statement& claim, const ClaimEntry::Part& part,
                        bool early) {
  Builder& code = winner.code;
  const KindId kind = code.owner.value();
  Value wins = winner.used;
  if (code.kind().links[claim.index].parts > 1)
    wins = wins & same(code.get(part.resource), whole(link_resource(kind, claim.index).number));
  const Value ref = only_if(wins, code.get(part.owner));
  for (const uint32_t link : link_parts(code.kind(), claim.index))
    code.set_if(wins, code.column(Role::Link, link), link == claim.index ? ref : Value{});
  if (early && !is_mutual(code, claim)) {
    remember(code, owner_of(claim), link_resource(kind, claim.index), ref,
             code.get(part.result.amount));
  }
}

void Claims::apply_grant(const Scope& winner, const Claim& claim, const ClaimEntry& entry,
                         DeferredWrites& writes, bool early) {
  Builder& code = winner.code;
  // A write through links to traits has a statement for each route, and routes can meet in one var.
  std::set<std::pair<uint32_t, uint32_t>> applied;  // By part and resource.
  for (const Statement& statement : claim) {
    const ClaimEntry::Part& part = entry.parts[statement.part];
    if (statement.type == Type::SetLink) {
      apply_link(winner, statement, part, early);
      continue;
    }
    const Value ref = only_if(winner.used, code.get(part.owner));
    const Number amount = code.get(part.result.amount);
    const Owner owner = owner_of(statement);
    for (uint32_t nth = 0; nth < statement.span; ++nth) {
      const uint32_t slot = statement.slot_at(nth);
      Resource& resource = var_resource(owner, slot);
      if (!applied.emplace(statement.part, resource.number).second) continue;
      const Value at = only_if(same(code.get(part.resource), whole(resource.number)), ref);
      writes.add(code, owner, slot, at, amount);
      if (early) remember(code, owner, resource, at, amount);
    }
  }
}

}  // namespace droves::kernels
