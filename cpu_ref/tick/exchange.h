// Converts between the reference's agents and the `WorldState` that all back ends share.
#pragma once

#include <span>

#include "cpu_ref/tick/world.h"

namespace droves::ref {

WorldState state_of(const World& world);
Population population_of(const World& world, KindId kind, std::span<const Agent> agents);
/// A world with the state's clock, vars and next ids, but none of its agents.
World empty_world(const Model& model, const WorldState& state);
void restore(World& world, const WorldState& state);
uint32_t read_field(const Agent& agent, const Field& field);
void write_field(Agent& agent, const Field& field, uint32_t bits);

/// Reads and writes one kind's columns an agent at a time.
class RowConverter {
 public:
  RowConverter(const Model& model, KindId kind);

  const std::vector<Field>& fields() const { return fields_; }
  /// Overwrites all that the columns hold of an agent of this kind.
  void read(const Population& population, size_t row, Agent& agent) const;
  Agent at(const Population& population, size_t row) const;
  void append(Population& population, const Agent& agent, bool is_mid_tick = false) const;

 private:
  const Kind& kind_;
  std::vector<Field> fields_;
  bool holds_targets_;
};

}  // namespace droves::ref
