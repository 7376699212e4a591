#include "cpu_ref/tick/links.h"

#include "cpu_ref/tick/statements.h"
#include "model/sums.h"

namespace droves::ref {

Holders count_holders(std::span<const Agent> agents, uint32_t link) {
  Holders holders;
  for (const Agent& agent : agents) ++holders[agent.links[link]];
  return holders;
}

Bid bid_to_link(World& world, KindId kind, uint32_t link, Reference to, const Holders& holders) {
  const Link& declared = world.model.kinds[kind].links[link];
  Agent owner = world.before(declared.of, to - 1);
  // Past any slot's number.
  const uint32_t resource = 1U << 31U | kind << 16U | link;
  return {.pool = {declared.of, owner.id, resource, true},
          .ticket = {},
          .amount = {1},
          .base = holders.contains(to) ? static_cast<double>(holders.at(to)) : 0,
          .bound = Scope{world, declared.of, &owner}.value(declared.limit)};
}

void clear_one_sided_links(World& world) {
  for (KindId kind = 0; kind < world.kinds.size(); ++kind) {
    const std::vector<Link>& links = world.model.kinds[kind].links;
    for (size_t i = 0; i < links.size(); ++i) {
      if (links[i].type != Link::Type::Mutual) continue;
      for (Agent& agent : world.kinds[kind].agents) {
        Reference& link = agent.links[i];
        if (link != 0 && world.find(kind, link - 1)->links[i] != agent.id + 1) link = 0;
      }
    }
  }
}

void clear_dangling_references(World& world) {
  for (KindId kind = 0; kind < world.kinds.size(); ++kind) {
    const Kind& declared = world.model.kinds[kind];
    for (Agent& agent : world.kinds[kind].agents) {
      std::optional<uint64_t>& target = agent.current.fixed_target;
      if (target && world.find(fixed_kind(declared, agent.current), *target) == nullptr)
        target.reset();
      for (size_t i = 0; i < declared.links.size(); ++i) {
        Reference& link = agent.links[i];
        if (link != 0 && world.find(declared.links[i].of, link - 1) == nullptr) link = 0;
      }
    }
  }
}

void limit_newborn_links(World& world, KindId kind, size_t first_row) {
  const std::span agents(world.kinds[kind].agents);
  const std::vector<Link>& links = world.model.kinds[kind].links;
  for (uint32_t i = 0; i < links.size() && first_row < agents.size(); ++i) {
    if (links[i].type != Link::Type::Limited) continue;
    const Holders holders = count_holders(agents.first(first_row), i);
    std::vector<Bid> bids;
    std::vector<Agent*> bidders;
    for (Agent& agent : agents.subspan(first_row)) {
      if (agent.links[i] == 0) continue;
      bids.push_back(bid_to_link(world, kind, i, agent.links[i], holders));
      bids.back().ticket = world.ticket(kind, "[link]" + links[i].name, agent.id);
      bidders.push_back(&agent);
    }
    const std::vector<bool> won = hold_lottery(bids, world.coverage->contested_homes);
    for (size_t at = 0; at < bidders.size(); ++at) {
      if (!won[at]) bidders[at]->links[i] = 0;
    }
  }
}

void link_founders(World& world, KindId kind) {
  const Kind& declared = world.model.kinds[kind];
  if (declared.roster.links.empty()) return;
  for (const auto& [link, listed] : declared.roster.links) {
    // A founder's id is its index, or less if a limit refused some before it.
    std::map<uint32_t, Reference> founders;
    for (const Agent& other : world.kinds[declared.links[link].of].agents) {
      if (other.id <= other.index) founders.try_emplace(other.index + 1, other.id + 1);
    }
    for (Agent& agent : world.kinds[kind].agents) {
      if (listed[agent.index] == 0) continue;
      for (const uint32_t part : link_parts(declared, link)) agent.links[part] = 0;
      agent.links[link] = founders[listed[agent.index]];
    }
  }
  limit_newborn_links(world, kind, 0);
}

void update_tallies(World& world) {
  for (const auto& [kind, index] : world.model.tallies) {
    const NumberType& type = world.model.kinds[kind].tallies[index].type;
    std::map<Reference, ExactSum> sums;
    for (const auto& [of, link, value] : world.model.kinds[kind].tallies[index].members) {
      for (Agent& agent : world.kinds[of].agents) {
        if (agent.links[link] == 0) continue;
        const Scope member{world, of, &agent};
        sums[agent.links[link]] +=
            ExactSum::of(value ? member.checked(member.value_for(type, value->expr), value->site)
                               : DoubleFloat{1});
      }
    }
    for (Agent& agent : world.kinds[kind].agents) {
      agent.tallies[index] = rounded_for(type, sums[agent.id + 1].value());
    }
  }
}

}  // namespace droves::ref
