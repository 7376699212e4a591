// The commit: removes the dead, and creates the newborns that `spawn` and `breed` have queued.
// Inheritance and mutation happen here.
#include <algorithm>
#include <utility>

#include "cpu_ref/tick/links.h"
#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/statements.h"
#include "model/dna.h"
#include "model/statements.h"

namespace droves::ref {
namespace {

void remove_dead(World& world) {
  undo_actions(world, Undoing::Dead);
  if (has_rules(world.model, Moment::Death)) {
    each_agent(world, [&](const Scope& scope) {
      run_rules(scope, scope.own_kind().rules, Moment::Death);
    });
    settle_writes(world);
  }
  each_scope(world, [](const Scope& scope) {
    if (scope.self->dead) record_death(scope);
  });
  for (KindTable& table : world.kinds) {
    std::erase_if(table.agents, [](const Agent& agent) { return agent.dead; });
  }
  clear_dangling_references(world);
}

/// Refuses, by lottery, the births for which the kind's limit leaves no room.
void enforce_limit(World& world, KindId kind, const Formula& limit) {
  KindTable& table = world.kinds[kind];
  const size_t most = Scope{world}.count_bound(limit);
  const size_t room = most - std::min(most, table.agents.size());
  if (table.births.size() <= room) return;
  if (room > 0) ++world.coverage->contested_births;

  std::vector<std::pair<uint32_t, size_t>> tickets;
  tickets.reserve(table.births.size());
  for (size_t i = 0; i < table.births.size(); ++i) {
    tickets.emplace_back(world.draw(kind, "[limit]", table.next_id + i), i);
  }
  std::ranges::sort(tickets);
  std::map<size_t, Birth> winners;
  for (size_t i = 0; i < room; ++i) winners[tickets[i].second] = table.births[tickets[i].second];

  table.refused += table.births.size() - room;
  table.births.clear();
  for (auto& [at, birth] : winners) table.births.push_back(std::move(birth));
}

float accept(World& world, const Birth& birth, BirthValue given) {
  if (!maths::is_finite(given.value.high)) world.warn(given.site, birth.parent_id);
  return maths::storable(given.value.high);
}

std::vector<uint8_t> starting_dna(const Scope& child) {
  std::vector<uint8_t> letters = child.own_kind().dna.start;
  if (!child.own_kind().dna.is_random) return letters;
  const uint32_t drawn = child.world.draw(child.kind, "[letters]", child.id());
  for (size_t i = 0; i < letters.size(); ++i) {
    const uint32_t word = draws::salted(drawn, i / dna::kLettersPerWord);
    letters[i] = static_cast<uint8_t>(dna::letter_in(word, i % dna::kLettersPerWord));
  }
  return letters;
}

void inherit_dna(const Scope& child, const Birth& birth, const Birth::Inheritance& inheritance) {
  const float chance = accept(child.world, birth, inheritance.mutation);
  const uint32_t drawn = child.world.draw(child.kind, "[dna]", child.id());
  const uint32_t sides = child.world.draw(child.kind, "[parents]", child.id());
  const Agent& parent = inheritance.parent;
  for (size_t i = 0; i < parent.dna.size(); ++i) {
    const uint32_t coins = draws::salted(sides, i / dna::kLettersPerWord);
    const bool from_mate =
        parent.mate.present && (dna::letter_in(coins, i % dna::kLettersPerWord) & 1U) != 0;
    child.self->dna[i] = static_cast<uint8_t>(dna::inherit(
        from_mate ? parent.mate.dna[i] : parent.dna[i], chance, draws::salted(drawn, i)));
  }
}

DoubleFloat inherit_gene(const Scope& child, const Birth& birth,
                         const Birth::Inheritance& inheritance, uint32_t slot) {
  const Slot& declared = child.own_kind().slots[slot];
  const std::string& name = declared.name;
  const float chance = accept(child.world, birth, inheritance.chance_and_step.at(slot).first);
  float step = accept(child.world, birth, inheritance.chance_and_step.at(slot).second);
  if (declared.is_normal)
    step *= draws::normal(child.world.draw(child.kind, "[spread]" + name, child.id()));
  const float luck = draws::uniform(child.world.draw(child.kind, "[gene]" + name, child.id()));
  const Mate& mate = inheritance.parent.mate;
  const bool from_mate =
      mate.present && (child.world.draw(child.kind, "[parent]" + name, child.id()) & 1U) != 0;
  const DoubleFloat gene = from_mate ? mate.slots[slot] : inheritance.parent.slots[slot];
  if (luck < 0.5F * chance)
    return assigned<float>(Assignment::Add, slot, declared.type, gene, {step});
  if (luck < chance)
    return assigned<float>(Assignment::Subtract, slot, declared.type, gene, {step});
  return gene;
}

DoubleFloat first_value(const Scope& child, const Birth& birth, uint32_t slot) {
  const Slot& declared = child.own_kind().slots[slot];
  if (const auto given = birth.arguments.find(slot); given != birth.arguments.end()) {
    if (maths::is_finite(given->second.value.high)) return given->second.value;
    child.world.warn(given->second.site, birth.parent_id);
  }
  const Roster& roster = child.own_kind().roster;
  if (birth.from_roster && roster.slots.contains(slot) &&
      !std::isnan(roster.slots.at(slot)[birth.index])) {
    return from_double(roster.slots.at(slot)[birth.index]);
  }
  if (birth.inheritance && (slot == kX || slot == kY)) return birth.inheritance->parent.slots[slot];
  if (birth.inheritance && declared.role == Slot::Role::Gene) {
    return inherit_gene(child, birth, *birth.inheritance, slot);
  }
  return child.checked(child.value_for(declared.type, declared.start.expr), declared.start.site);
}

void apply_roster(const Roster& roster, uint32_t row, Agent& agent) {
  if (!roster.ages.empty()) agent.age = roster.ages[row];
  if (!roster.generations.empty()) agent.generation = roster.generations[row];
  for (size_t i = 0; i < agent.dna.size() && !roster.dna.empty(); ++i) {
    const uint32_t word = roster.dna[i / dna::kLettersPerWord][row];
    agent.dna[i] = static_cast<uint8_t>(dna::letter_in(word, i % dna::kLettersPerWord));
  }
}

void add_newborns(World& world, KindId kind) {
  KindTable& table = world.kinds[kind];
  if (table.births.empty()) return;
  // One parent's births are already in order of statement and index.
  std::ranges::stable_sort(table.births, [](const Birth& a, const Birth& b) {
    return std::tie(a.parent_kind, a.parent_id) < std::tie(b.parent_kind, b.parent_id);
  });
  if (const auto& limit = world.model.kinds[kind].limit) enforce_limit(world, kind, *limit);
  for (const Birth& birth : table.births) {
    table.agents.push_back(make_newborn(world, kind, birth, {}));
    record_birth({world, kind, &table.agents.back()}, birth);
  }
  world.coverage->births += table.births.size();
  table.births.clear();
}

}  // namespace

Agent make_newborn(World& world, KindId kind, const Birth& birth, const std::vector<uint8_t>& dna) {
  const Kind& declared = world.model.kinds[kind];
  Agent agent = blank_agent(declared, world.kinds[kind].next_id++);
  const Scope child{world, kind, &agent};
  agent.index = birth.index;
  agent.dna = dna.empty() ? starting_dna(child) : dna;
  if (birth.from_roster) apply_roster(declared.roster, birth.index, agent);
  for (const auto& [link, to] : birth.links) {
    if (to != 0 && world.seen(declared.links[link].of, to - 1) != nullptr) agent.links[link] = to;
  }
  if (birth.inheritance) {
    if (birth.inheritance->parent.mate.present) ++world.coverage->two_parents;
    agent.generation = birth.inheritance->parent.generation + 1;
    inherit_dna(child, birth, *birth.inheritance);
  }
  uint32_t done = 0;
  for (const uint32_t slot : declared.birth_order) {
    agent.slots[slot] = fitted(child, slot, first_value(child, birth, slot));
    if (++done == declared.placed_after) leave_blocked_tile(child);
  }
  run_rules(child, declared.rules, Moment::Birth);
  return agent;
}

void commit(World& world) {
  remove_dead(world);
  update_map(world);
  std::vector<size_t> first_newborn;
  for (KindId kind = 0; kind < world.kinds.size(); ++kind) {
    first_newborn.push_back(world.kinds[kind].agents.size());
    add_newborns(world, kind);
  }
  if (std::exchange(world.creating_grids, false)) update_map(world);
  each_scope(world, [](const Scope& scope) {
    if (scope.self->skipped == 0) leave_blocked_tile(scope);
  });
  settle_in_cells(world);
  for (KindId kind = 0; kind < world.kinds.size(); ++kind)
    limit_newborn_links(world, kind, first_newborn[kind]);
  update_tallies(world);
  world.sensed = false;
}

}  // namespace droves::ref
