#include "cpu_ref/tick/exchange.h"

#include <type_traits>

#include "model/dna.h"

namespace droves::ref {
namespace {

template <class Whole>
Whole plus_one(std::optional<Whole> value) {
  return value ? *value + 1 : 0;
}

template <class Whole>
std::optional<Whole> minus_one(Whole value) {
  return value != 0 ? std::optional<Whole>(value - 1) : std::nullopt;
}

// The word that stands for each type of member in a column, and the way back.
uint32_t encode(float member) { return to_bits(member); }
void decode(float& member, uint32_t word) { member = from_bits(word); }

uint32_t encode(std::optional<uint32_t> member) { return plus_one(member); }
void decode(std::optional<uint32_t>& member, uint32_t word) { member = minus_one(word); }

/// An integer, a flag or an enumeration.
template <class Member>
uint32_t encode(Member member) {
  return static_cast<uint32_t>(member);
}
template <class Member>
void decode(Member& member, uint32_t word) {
  member = static_cast<Member>(word);
}

/// Gives `visit` a word of DNA. Unless the letters are constant, they take what it leaves there.
template <class Letters, class Visit>
void visit_dna(Letters& all, uint32_t index, Visit visit) {
  const std::span rest = std::span(all).subspan(size_t{index} * dna::kLettersPerWord);
  const size_t count = std::min<size_t>(rest.size(), dna::kLettersPerWord);
  uint32_t word = 0;
  for (uint32_t i = 0; i < count; ++i) word |= uint32_t{rest[i]} << 2 * i;
  visit(word);
  if constexpr (!std::is_const_v<Letters>) {
    for (uint32_t i = 0; i < count; ++i) rest[i] = static_cast<uint8_t>(dna::letter_in(word, i));
  }
}

/// The same for half of a link.
template <class Link, class Visit>
void visit_link(Link& link, size_t half, Visit visit) {
  std::array words = {low_word(link), high_word(link)};
  visit(words[half]);
  if constexpr (!std::is_const_v<Link>) link = join_words(words[0], words[1]);
}

/// Calls `visit` with the member of an `Agent` that holds a field.
template <class AnyAgent, class Visit>
void visit_field(AnyAgent& agent, const Field& field, Visit visit) {
  switch (field.role) {
    case Field::Role::Slot: return visit(agent.slots[field.index].high);
    case Field::Role::SlotLow: return visit(agent.slots[field.index].low);
    case Field::Role::Dna: return visit_dna(agent.dna, field.index, visit);
    case Field::Role::Age: return visit(agent.age);
    case Field::Role::Generation: return visit(agent.generation);
    case Field::Role::Index: return visit(agent.index);
    case Field::Role::Moved: return visit(agent.moved);
    case Field::Role::Skipped: return visit(agent.skipped);
    case Field::Role::Resting: return visit(agent.is_resting);
    case Field::Role::HasTurn: return visit(agent.turn);
    case Field::Role::Allowance: return visit(agent.allowance);
    case Field::Role::LastAction: return visit(agent.last_action);
    case Field::Role::Action: return visit(agent.current.action);
    case Field::Role::Status: return visit(agent.current.status);
    case Field::Role::Performed: return visit(agent.current.performed);
    case Field::Role::Waited: return visit(agent.current.waited);
    case Field::Role::Lag: return visit(agent.current.lag);
    case Field::Role::Headway:
      return visit(field.index == kX ? agent.current.headway.x : agent.current.headway.y);
    case Field::Role::Detour: return visit(agent.current.detour);
    case Field::Role::Velocity:
      return visit(field.index == kX ? agent.velocity.x : agent.velocity.y);
    case Field::Role::Gait: return visit(agent.gait);
    case Field::Role::ChosenTick: return visit(agent.current.chosen.tick);
    case Field::Role::ChosenDay: return visit(agent.current.chosen.day);
    case Field::Role::Leader: return visit(agent.current.leader);
    case Field::Role::ReadyAt: return visit(agent.ready_at[field.index]);
    case Field::Role::Begun: return visit(agent.begun);
    case Field::Role::Seated: return visit(agent.current.seated);
    case Field::Role::QueuedAt: return visit(agent.queued_at);
    case Field::Role::Refused: return visit(agent.refused[field.index]);
    case Field::Role::Goal: return visit(agent.current.goal);
    case Field::Role::Cursor: return visit(agent.cursors[field.index]);
    case Field::Role::TargetPart: return visit(agent.current.target_part);
    case Field::Role::Order: return visit(agent.order);
    case Field::Role::Ordered: return visit(agent.current.ordered);
    case Field::Role::Link: return visit_link(agent.links[field.index], 0, visit);
    case Field::Role::LinkHigh: return visit_link(agent.links[field.index], 1, visit);
    case Field::Role::Tally: return visit(agent.tallies[field.index].high);
    case Field::Role::TallyLow: return visit(agent.tallies[field.index].low);
    case Field::Role::Cell: return visit(agent.cell);
    case Field::Role::Route: return visit(word_of(agent.route, field.index));
    case Field::Role::Memory: {
      auto& memory = agent.memories[field.index / kMemoryWords];
      if (field.index % kMemoryWords == kForgetsAt) return visit(memory.forgets_at);
      return visit(field.index % kMemoryWords == kLastX ? memory.last.x : memory.last.y);
    }
    case Field::Role::Conceived: return visit(agent.mate.present);
    case Field::Role::MateId: return visit_link(agent.mate.id, field.index, visit);
    case Field::Role::MateGene: return visit(agent.mate.slots[field.index].high);
    case Field::Role::MateGeneLow: return visit(agent.mate.slots[field.index].low);
    case Field::Role::MateDna: return visit_dna(agent.mate.dna, field.index, visit);
    case Field::Role::SenseSum: return visit(agent.sums[field.index].high);
    case Field::Role::SenseSumLow: return visit(agent.sums[field.index].low);
    case Field::Role::Free: return visit(agent.free);
    case Field::Role::Dead: return visit(agent.dead);
    case Field::Role::SenseDistance: return visit(agent.hits[field.index].distance);
    case Field::Role::SenseCount: return visit(agent.hits[field.index].count);
  }
}

}  // namespace

RowConverter::RowConverter(const Model& model, KindId kind)
    : kind_(model.kinds[kind]),
      fields_(fields_of(model, kind_)),
      holds_targets_(holds_targets(model, kind_)) {}

void RowConverter::read(const Population& population, size_t row, Agent& agent) const {
  agent.id = population.ids[row];
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (!population.columns[i].empty()) write_field(agent, fields_[i], population.columns[i][row]);
  }
  if (!population.targets.empty()) agent.current.fixed_target = minus_one(population.targets[row]);
}

Agent RowConverter::at(const Population& population, size_t row) const {
  Agent agent = blank_agent(kind_, 0);
  read(population, row, agent);
  return agent;
}

void RowConverter::append(Population& population, const Agent& agent, bool is_mid_tick) const {
  population.ids.push_back(agent.id);
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].span == Field::Span::MidTick && !is_mid_tick) continue;
    population.columns[i].push_back(read_field(agent, fields_[i]));
  }
  if (holds_targets_) population.targets.push_back(plus_one(agent.current.fixed_target));
  for (size_t i = 0; is_mid_tick && i < agent.hits.size(); ++i) {
    if (kind_.senses[i].picks) population.hits[i].push_back(plus_one(agent.hits[i].id));
  }
}

Population population_of(const World& world, KindId kind, std::span<const Agent> agents) {
  const RowConverter rows(world.model, kind);
  Population population;
  population.next_id = world.kinds[kind].next_id;
  population.refused = world.kinds[kind].refused;
  population.columns.resize(rows.fields().size());
  population.hits.resize(world.sensed ? world.model.kinds[kind].senses.size() : 0);
  for (const Agent& agent : agents) rows.append(population, agent, world.sensed);
  return population;
}

WorldState state_of(const World& world) {
  WorldState state{world.setup, world.clock, world.vars, {}};
  for (KindId kind = 0; kind < world.kinds.size(); ++kind) {
    state.kinds.push_back(population_of(world, kind, world.kinds[kind].agents));
  }
  return state;
}

World empty_world(const Model& model, const WorldState& state) {
  World world{model,     std::make_shared<CoverageCounts>(), UINT64_MAX, state.setup, state.clock,
              state.vars};
  for (const Population& population : state.kinds) {
    world.kinds.emplace_back().next_id = population.next_id;
  }
  world.tables = state.borrowed_tables
                     ? state.borrowed_tables
                     : lazy_tables(model, state.setup, [&] { return map_values_of(model, state); });
  return world;
}

void restore(World& world, const WorldState& state) {
  world.clock = state.clock;
  world.vars = state.vars;
  for (KindId kind = 0; kind < world.kinds.size(); ++kind) {
    const Population& population = state.kinds[kind];
    const RowConverter rows(world.model, kind);
    world.require_room_for(kind, population.ids.size());
    KindTable& table = world.kinds[kind];
    table.next_id = population.next_id;
    table.refused = population.refused;
    for (size_t row = 0; row < population.ids.size(); ++row)
      table.agents.push_back(rows.at(population, row));
  }
}

uint32_t read_field(const Agent& agent, const Field& field) {
  uint32_t word = 0;
  visit_field(agent, field, [&](const auto& member) { word = encode(member); });
  return word;
}

void write_field(Agent& agent, const Field& field, uint32_t bits) {
  visit_field(agent, field, [&](auto& member) { decode(member, bits); });
}

}  // namespace droves::ref
