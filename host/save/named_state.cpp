#include "host/save/named_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "host/scenario/scenario.h"

namespace droves {
namespace {

using Mismatches = std::vector<std::string>;

NamedPopulation name_population(const Model& model, const Kind& kind, Population agents) {
  NamedPopulation named;
  named.next_id = agents.next_id;
  named.refused = agents.refused;
  named.ids = std::move(agents.ids);
  named.targets = std::move(agents.targets);
  for (const Action& action : kind.actions) named.actions.push_back(action.name);
  const std::vector<Field> fields = fields_of(model, kind);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].span == Field::Span::MidTick) continue;
    named.columns[fields[i].name] = std::move(agents.columns[i]);
  }
  return named;
}

template <class Value>
std::optional<Value> take(std::map<std::string, Value>& values, const std::string& name) {
  auto node = values.extract(name);
  if (!node) return std::nullopt;
  return std::move(node.mapped());
}

/// For each number in a saved column of actions, the number that the kind has for that action.
std::vector<uint32_t> match_actions(const Kind& kind, const std::vector<std::string>& names,
                                    Mismatches& mismatches) {
  std::vector<uint32_t> numbers = {0};
  for (const std::string& name : names) {
    const std::optional<uint32_t> index = index_named(kind.actions, name);
    if (!index) mismatches.push_back(fmt::format("'{}' has no action '{}'", kind.name, name));
    numbers.push_back(index ? *index + 1 : 0);
  }
  return numbers;
}

// A number that the saved names do not cover stays out of range, for the check to find.
void renumber(std::vector<uint32_t>& column, const std::vector<uint32_t>& numbers) {
  for (uint32_t& action : column) action = action < numbers.size() ? numbers[action] : UINT32_MAX;
}

std::vector<uint32_t> take_column(const Kind& kind, const Field& field, NamedPopulation& named,
                                  Mismatches& mismatches) {
  if (field.span == Field::Span::MidTick) return {};
  if (auto column = take(named.columns, field.name)) return std::move(*column);
  // Zero is right for a column of the engine's own, such as one that a later version adds.
  if (field.role == Field::Role::Slot || field.role == Field::Role::Dna) {
    mismatches.push_back(fmt::format("'{}' of '{}' is missing", field.name, kind.name));
  }
  return std::vector<uint32_t>(named.ids.size());
}

Population restore_population(const Model& model, const Kind& kind, NamedPopulation named,
                              Mismatches& mismatches) {
  Population agents;
  const std::vector<uint32_t> numbers = match_actions(kind, named.actions, mismatches);
  for (const Field& field : fields_of(model, kind)) {
    agents.columns.push_back(take_column(kind, field, named, mismatches));
    if (field.type == Field::Type::Action) renumber(agents.columns.back(), numbers);
  }
  for (const auto& [name, column] : named.columns) {
    // Another version, or an edited scenario, may find that a number needs no low part.
    if (name.starts_with(kLowPrefix)) continue;
    mismatches.push_back(fmt::format("'{}' has no value '{}'", kind.name, name));
  }
  if (holds_targets(model, kind)) {
    agents.targets = std::move(named.targets);
    if (agents.targets.empty()) agents.targets.resize(named.ids.size());
  } else if (std::ranges::any_of(named.targets, [](Reference target) { return target != 0; })) {
    mismatches.push_back(fmt::format("'{}' has no action that holds a target", kind.name));
  }
  agents.next_id = named.next_id;
  agents.refused = named.refused;
  agents.ids = std::move(named.ids);
  return agents;
}

}  // namespace

NamedState name_state(const Model& model, WorldState state) {
  NamedState named;
  named.clock = state.clock;
  for (size_t i = 0; i < state.vars.size(); ++i) {
    named.vars[model.world.vars[i].name] = state.vars[i];
  }
  for (size_t i = 0; i < state.kinds.size(); ++i) {
    const Kind& kind = model.kinds[i];
    named.kinds[kind.name] = name_population(model, kind, std::move(state.kinds[i]));
  }
  return named;
}

Restored restore_state(const Model& model, const Setup& setup, NamedState named) {
  WorldState state = {setup, named.clock, {}, {}};
  Mismatches mismatches;
  for (const Slot& var : model.world.vars) {
    const std::optional<double> value = take(named.vars, var.name);
    if (!value) mismatches.push_back(fmt::format("the world's var '{}' is missing", var.name));
    state.vars.push_back(value.value_or(0));
  }
  for (const Kind& kind : model.kinds) {
    std::optional<NamedPopulation> agents = take(named.kinds, kind.name);
    if (!agents) mismatches.push_back(fmt::format("the kind '{}' is missing", kind.name));
    state.kinds.push_back(
        restore_population(model, kind, std::move(agents).value_or(NamedPopulation{}), mismatches));
  }
  for (const auto& [name, value] : named.vars) {
    mismatches.push_back(fmt::format("the world has no var '{}'", name));
  }
  for (const auto& [name, agents] : named.kinds) {
    mismatches.push_back(fmt::format("there is no kind '{}'", name));
  }
  return {std::move(state), std::move(mismatches)};
}

}  // namespace droves
