#include "model/state.h"

#include <algorithm>

#include "model/dna.h"

namespace droves {
namespace {

using Role = Field::Role;
using Type = Field::Type;
using Span = Field::Span;

template <class Test>
bool any_action(const Kind& kind, Test test) {
  return std::any_of(kind.actions.begin(), kind.actions.end(), test);
}

// Each name here has a dot or is reserved, so that none can clash with a var's.
void add_action_fields(const Model& model, const Kind& kind, std::vector<Field>& fields) {
  fields.push_back({"action.name", Role::Action, 0, Type::Action});
  fields.push_back({"action.status", Role::Status, 0, Type::Status});
  if (any_action(kind, [&](const Action& action) { return can_last(model, action); })) {
    fields.push_back({"action.performed", Role::Performed});
  }
  if (any_action(kind, [](const Action& action) { return action.patience.has_value(); })) {
    fields.push_back({"action.waited", Role::Waited});
  }
  if (any_action(kind, [&](const Action& action) { return draws_at_choice(model, action); })) {
    fields.push_back({"action.chosen_tick", Role::ChosenTick});
    fields.push_back({"action.chosen_day", Role::ChosenDay});
  }
  if (kind.brain.pick != Brain::Pick::Best) {
    fields.push_back({"action.leader", Role::Leader, 0, Type::Action});
  }
  for (uint32_t i = 0; i < kind.actions.size(); ++i) {
    const Action& action = kind.actions[i];
    if (action.cooldown)
      fields.push_back({"actions." + action.name + ".ready_at", Role::ReadyAt, i});
  }
}

void add_mind_fields(const Kind& kind, std::vector<Field>& fields) {
  const auto add = [&](const std::string& name, Role role, uint32_t index, size_t most) {
    fields.push_back({name, role, index, Type::Whole, Span::Lasting, static_cast<uint32_t>(most)});
  };
  if (takes_seats(kind, Seat::Arrival) || takes_seats(kind, Seat::Decision)) {
    add("action.seated", Role::Seated, 0, 1);
  }
  const Brain& brain = kind.brain;
  if (!brain.goals.empty()) add("action.goal", Role::Goal, 0, brain.goals.size());
  for (uint32_t i = 0; i < brain.nodes.size(); ++i) {
    add("nodes." + brain.nodes[i].path, Role::Place, i, brain.nodes[i].children.size());
  }
}

void add_mid_tick_fields(const Kind& kind, std::vector<Field>& fields) {
  fields.push_back({"self.dead", Role::Dead, 0, Type::Whole, Span::MidTick});
  if (kind.offers_seats) fields.push_back({"self.free", Role::Free, 0, Type::Float, Span::MidTick});
  for (uint32_t i = 0; i < kind.senses.size(); ++i) {
    const std::string key = "senses." + kind.senses[i].name;
    fields.push_back({key + ".distance", Role::SenseDistance, i, Type::Float, Span::MidTick});
    if (kind.senses[i].counted) {
      fields.push_back({key + ".count", Role::SenseCount, i, Type::Whole, Span::MidTick});
    }
  }
}

}  // namespace

std::vector<Field> fields_of(const Model& model, const Kind& kind) {
  std::vector<Field> fields;
  fields.reserve(kind.slots.size());
  for (uint32_t i = 0; i < kind.slots.size(); ++i) {
    fields.push_back({kind.slots[i].name, Role::Slot, i, Type::Float});
  }
  for (uint32_t i = 0; i < dna::words_for(kind.dna.start.size()); ++i) {
    fields.push_back({"dna." + std::to_string(i), Role::Dna, i, Type::Letters});
  }
  fields.push_back({"age", Role::Age});
  fields.push_back({"generation", Role::Generation});
  fields.push_back({"index", Role::Index});
  if (kind.reads_moved) fields.push_back({"moved", Role::Moved, 0, Type::Float, Span::LastTick});
  if (!kind.actions.empty()) add_action_fields(model, kind, fields);
  add_mind_fields(kind, fields);
  add_mid_tick_fields(kind, fields);
  return fields;
}

bool holds_targets(const Model& model, const Kind& kind) {
  return any_action(kind, [&](const Action& action) { return keeps_target(model, action); });
}

}  // namespace droves
