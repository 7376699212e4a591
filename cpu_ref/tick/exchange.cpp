#include "cpu_ref/tick/exchange.h"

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

/// Calls `visit` with each letter that a word of DNA holds, and with its index in the word.
template <class Letters, class Visit>
void each_letter(Letters& letters, uint32_t word, Visit visit) {
  const size_t first = size_t{word} * dna::kLettersPerWord;
  for (uint32_t i = 0; i < dna::kLettersPerWord && first + i < letters.size(); ++i) {
    visit(letters[first + i], i);
  }
}

uint32_t read_word(const std::vector<uint8_t>& letters, uint32_t index) {
  uint32_t word = 0;
  each_letter(letters, index, [&](uint32_t letter, uint32_t i) { word |= letter << 2 * i; });
  return word;
}

void write_word(std::vector<uint8_t>& letters, uint32_t index, uint32_t word) {
  each_letter(letters, index, [&](uint8_t& letter, uint32_t i) {
    letter = static_cast<uint8_t>(dna::letter_in(word, i));
  });
}

void add_mid_tick(const std::vector<Field>& fields, const Agent& agent, Population& population) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].span != Field::Span::MidTick) continue;
    population.columns[i].push_back(read_field(agent, fields[i]));
  }
  for (size_t i = 0; i < population.hits.size(); ++i) {
    population.hits[i].push_back(plus_one(agent.hits[i].id));
  }
}

void restore_kind(World& world, KindId kind, const Population& population) {
  const RowConverter rows(world.model, kind);
  world.require_room_for(kind, population.ids.size());
  KindTable& table = world.kinds[kind];
  table.next_id = population.next_id;
  table.refused = population.refused;
  for (size_t row = 0; row < population.ids.size(); ++row) {
    table.agents.push_back(rows.at(population, row));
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

void RowConverter::append(Population& population, const Agent& agent) const {
  population.ids.push_back(agent.id);
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].span == Field::Span::MidTick) continue;
    population.columns[i].push_back(read_field(agent, fields_[i]));
  }
  if (holds_targets_) population.targets.push_back(plus_one(agent.current.fixed_target));
}

Population population_of(const World& world, KindId kind, std::span<const Agent> agents) {
  const Kind& declared = world.model.kinds[kind];
  const std::vector<Field> fields = fields_of(world.model, declared);
  const RowConverter rows(world.model, kind);
  Population population;
  population.next_id = world.kinds[kind].next_id;
  population.refused = world.kinds[kind].refused;
  population.columns.resize(fields.size());
  population.hits.resize(world.sensed ? declared.senses.size() : 0);
  for (const Agent& agent : agents) {
    rows.append(population, agent);
    if (world.sensed) add_mid_tick(fields, agent, population);
  }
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
  return world;
}

void restore(World& world, const WorldState& state) {
  world.clock = state.clock;
  world.vars = state.vars;
  for (KindId kind = 0; kind < world.kinds.size(); ++kind)
    restore_kind(world, kind, state.kinds[kind]);
}

uint32_t read_field(const Agent& agent, const Field& field) {
  switch (field.role) {
    case Field::Role::Slot: return to_bits(agent.slots[field.index].high);
    case Field::Role::SlotLow: return to_bits(agent.slots[field.index].low);
    case Field::Role::Dna: return read_word(agent.dna, field.index);
    case Field::Role::Age: return agent.age;
    case Field::Role::Generation: return agent.generation;
    case Field::Role::Index: return agent.index;
    case Field::Role::Moved: return to_bits(agent.moved);
    case Field::Role::Action: return plus_one(agent.current.action);
    case Field::Role::Status: return static_cast<uint32_t>(agent.current.status);
    case Field::Role::Performed: return agent.current.performed;
    case Field::Role::Waited: return agent.current.waited;
    case Field::Role::Lag: return agent.current.lag;
    case Field::Role::ChosenTick: return agent.current.chosen.tick;
    case Field::Role::ChosenDay: return agent.current.chosen.day;
    case Field::Role::Leader: return plus_one(agent.current.leader);
    case Field::Role::ReadyAt: return agent.ready_at[field.index];
    case Field::Role::Seated: return agent.current.seated ? 1 : 0;
    case Field::Role::QueuedAt: return agent.queued_at;
    case Field::Role::Refused: return agent.refused[field.index] ? 1 : 0;
    case Field::Role::Goal: return plus_one(agent.current.goal);
    case Field::Role::Cursor: return agent.cursors[field.index];
    case Field::Role::TargetPart: return agent.current.target_part;
    case Field::Role::Order: return plus_one(agent.order);
    case Field::Role::Ordered: return agent.current.ordered ? 1 : 0;
    case Field::Role::Link: return low_word(agent.links[field.index]);
    case Field::Role::LinkHigh: return high_word(agent.links[field.index]);
    case Field::Role::Tally: return to_bits(agent.tallies[field.index].high);
    case Field::Role::TallyLow: return to_bits(agent.tallies[field.index].low);
    case Field::Role::Conceived: return agent.mate.present ? 1 : 0;
    case Field::Role::MateGene: return to_bits(agent.mate.slots[field.index].high);
    case Field::Role::MateGeneLow: return to_bits(agent.mate.slots[field.index].low);
    case Field::Role::MateDna: return read_word(agent.mate.dna, field.index);
    case Field::Role::SenseSum: return to_bits(agent.sums[field.index].high);
    case Field::Role::SenseSumLow: return to_bits(agent.sums[field.index].low);
    case Field::Role::Free: return to_bits(agent.free);
    case Field::Role::Dead: return agent.dead ? 1 : 0;
    case Field::Role::SenseDistance: return to_bits(agent.hits[field.index].distance);
    case Field::Role::SenseCount: return agent.hits[field.index].count;
  }
  return 0;
}

void write_field(Agent& agent, const Field& field, uint32_t bits) {
  switch (field.role) {
    case Field::Role::Slot: agent.slots[field.index].high = from_bits(bits); break;
    case Field::Role::SlotLow: agent.slots[field.index].low = from_bits(bits); break;
    case Field::Role::Dna: write_word(agent.dna, field.index, bits); break;
    case Field::Role::Age: agent.age = bits; break;
    case Field::Role::Generation: agent.generation = bits; break;
    case Field::Role::Index: agent.index = bits; break;
    case Field::Role::Moved: agent.moved = from_bits(bits); break;
    case Field::Role::Action: agent.current.action = minus_one(bits); break;
    case Field::Role::Status: agent.current.status = static_cast<Status>(bits); break;
    case Field::Role::Performed: agent.current.performed = bits; break;
    case Field::Role::Waited: agent.current.waited = bits; break;
    case Field::Role::Lag: agent.current.lag = bits; break;
    case Field::Role::ChosenTick: agent.current.chosen.tick = bits; break;
    case Field::Role::ChosenDay: agent.current.chosen.day = bits; break;
    case Field::Role::Leader: agent.current.leader = minus_one(bits); break;
    case Field::Role::ReadyAt: agent.ready_at[field.index] = bits; break;
    case Field::Role::Seated: agent.current.seated = bits != 0; break;
    case Field::Role::QueuedAt: agent.queued_at = bits; break;
    case Field::Role::Refused: agent.refused[field.index] = bits != 0; break;
    case Field::Role::Goal: agent.current.goal = minus_one(bits); break;
    case Field::Role::Cursor: agent.cursors[field.index] = bits; break;
    case Field::Role::TargetPart: agent.current.target_part = bits; break;
    case Field::Role::Order: agent.order = minus_one(bits); break;
    case Field::Role::Ordered: agent.current.ordered = bits != 0; break;
    case Field::Role::Link:
      agent.links[field.index] = join_words(bits, high_word(agent.links[field.index]));
      break;
    case Field::Role::LinkHigh:
      agent.links[field.index] = join_words(low_word(agent.links[field.index]), bits);
      break;
    case Field::Role::Tally: agent.tallies[field.index].high = from_bits(bits); break;
    case Field::Role::TallyLow: agent.tallies[field.index].low = from_bits(bits); break;
    case Field::Role::Conceived: agent.mate.present = bits != 0; break;
    case Field::Role::MateGene: agent.mate.slots[field.index].high = from_bits(bits); break;
    case Field::Role::MateGeneLow: agent.mate.slots[field.index].low = from_bits(bits); break;
    case Field::Role::MateDna: write_word(agent.mate.dna, field.index, bits); break;
    case Field::Role::SenseSum: agent.sums[field.index].high = from_bits(bits); break;
    case Field::Role::SenseSumLow: agent.sums[field.index].low = from_bits(bits); break;
    case Field::Role::Free: agent.free = from_bits(bits); break;
    case Field::Role::Dead: agent.dead = bits != 0; break;
    case Field::Role::SenseDistance: agent.hits[field.index].distance = from_bits(bits); break;
    case Field::Role::SenseCount: agent.hits[field.index].count = bits; break;
  }
}

}  // namespace droves::ref
