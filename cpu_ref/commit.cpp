#include <algorithm>
#include <utility>

#include "cpu_ref/phases.h"
#include "cpu_ref/statements.h"
#include "model/dna.h"

namespace droves::ref {
namespace {

void forget_gone_targets(World& world, KindId kind) {
  const Kind& declared = world.model.kinds[kind];
  for (Agent& agent : world.herds[kind].agents) {
    Activity& activity = agent.activity;
    if (!activity.fixed_target) continue;
    const uint32_t sense = declared.actions[activity.action.value()].target.value();
    if (world.find(declared.senses[sense].of, *activity.fixed_target) == nullptr) {
      activity.fixed_target.reset();
    }
  }
}

/// Refuses, by lottery, the births for which the kind's limit leaves no room.
void enforce_limit(World& world, KindId kind, const Formula& limit) {
  Herd& herd = world.herds[kind];
  const size_t most = maths::to_count(Scope{world}.checked_bound(limit));
  const size_t room = most - std::min(most, herd.agents.size());
  if (herd.births.size() <= room) return;
  if (room > 0) ++world.statistics.contested_births;

  std::vector<std::pair<uint32_t, size_t>> tickets;
  tickets.reserve(herd.births.size());
  for (size_t i = 0; i < herd.births.size(); ++i) {
    tickets.emplace_back(world.draw(kind, "[limit]", herd.next_id + i), i);
  }
  std::sort(tickets.begin(), tickets.end());
  std::map<size_t, Birth> winners;
  for (size_t i = 0; i < room; ++i) winners[tickets[i].second] = herd.births[tickets[i].second];

  herd.refused += herd.births.size() - room;
  herd.births.clear();
  for (auto& [place, birth] : winners) herd.births.push_back(std::move(birth));
}

float accept(World& world, const Birth& birth, Gift gift) {
  if (!maths::is_finite(gift.value)) world.warn(gift.site, birth.parent_id);
  return maths::storable(gift.value);
}

void inherit_dna(const Scope& child, const Birth& birth, const Birth::Heritage& heritage) {
  const float chance = accept(child.world, birth, heritage.mutation);
  const uint32_t drawn = child.world.draw(child.kind, "[dna]", child.id());
  for (size_t i = 0; i < heritage.parent.dna.size(); ++i) {
    child.self->dna[i] =
        static_cast<uint8_t>(dna::inherit(heritage.parent.dna[i], chance, draws::salted(drawn, i)));
  }
}

float inherit_gene(const Scope& child, const Birth& birth, const Birth::Heritage& heritage,
                   uint32_t slot) {
  const std::string& name = child.world.model.kinds[child.kind].slots[slot].name;
  const float chance = accept(child.world, birth, heritage.chance_and_step.at(slot).first);
  const float step = accept(child.world, birth, heritage.chance_and_step.at(slot).second);
  const float luck = draws::uniform(child.world.draw(child.kind, "[gene]" + name, child.id()));
  const float gene = heritage.parent.slots[slot];
  if (luck < 0.5F * chance) return gene + step;
  return luck < chance ? gene - step : gene;
}

float first_value(const Scope& child, const Birth& birth, uint32_t slot) {
  const Slot& declared = child.world.model.kinds[child.kind].slots[slot];
  if (birth.arguments.contains(slot)) return accept(child.world, birth, birth.arguments.at(slot));
  if (birth.heritage && (slot == kX || slot == kY)) return birth.heritage->parent.slots[slot];
  if (birth.heritage && declared.role == Slot::Role::Gene) {
    return inherit_gene(child, birth, *birth.heritage, slot);
  }
  return child.checked(declared.start);
}

void add_newborn(World& world, KindId kind) {
  Herd& herd = world.herds[kind];
  if (herd.births.empty()) return;
  // One parent's births are in line by statement and index already.
  std::stable_sort(herd.births.begin(), herd.births.end(), [](const Birth& a, const Birth& b) {
    return std::tie(a.parent_kind, a.parent_id) < std::tie(b.parent_kind, b.parent_id);
  });
  if (const auto& limit = world.model.kinds[kind].limit) enforce_limit(world, kind, *limit);
  for (const Birth& birth : herd.births) {
    herd.agents.push_back(newborn(world, kind, birth, world.model.kinds[kind].dna.start));
  }
  world.statistics.births += herd.births.size();
  herd.births.clear();
}

}  // namespace

Agent newborn(World& world, KindId kind, const Birth& birth, const std::vector<uint8_t>& dna) {
  const Kind& declared = world.model.kinds[kind];
  Agent agent = blank_agent(declared, world.herds[kind].next_id++);
  const Scope child{world, kind, &agent};
  agent.index = birth.index;
  agent.dna = dna;
  if (birth.heritage) {
    agent.generation = birth.heritage->parent.generation + 1;
    inherit_dna(child, birth, *birth.heritage);
  }
  for (const uint32_t slot : declared.birth_order) {
    agent.slots[slot] = fitted(child, slot, first_value(child, birth, slot));
  }
  run_rules(child, declared.rules, Moment::Birth);
  return agent;
}

void commit(World& world) {
  for (Herd& herd : world.herds) {
    std::erase_if(herd.agents, [](const Agent& agent) { return agent.dead; });
  }
  for (KindId kind = 0; kind < world.herds.size(); ++kind) {
    forget_gone_targets(world, kind);
    add_newborn(world, kind);
  }
  world.sensed = false;
}

}  // namespace droves::ref
