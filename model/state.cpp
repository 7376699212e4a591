#include "model/state.h"

#include <algorithm>

#include "model/dna.h"
#include "model/pathfinding/route_state.h"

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
void add_steering_fields(const Kind& kind, std::vector<Field>& fields) {
  fields.push_back({"self.velocity_x", Role::Velocity, kX, Type::Float});
  fields.push_back({"self.velocity_y", Role::Velocity, kY, Type::Float});
  if (!goes_to_goals(kind)) return;
  fields.push_back({"self.gait", Role::Gait});
  fields.push_back({"action.lag", Role::Lag});
  fields.push_back({"action.headway_x", Role::Headway, kX, Type::Float});
  fields.push_back({"action.headway_y", Role::Headway, kY, Type::Float});
  fields.push_back({"action.detour", Role::Detour});
}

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
    if (action.fits != kNoExpr) {
      fields.push_back(
          {"actions." + action.name + ".refused", Role::Refused, i, Type::Whole, Span::Lasting, 1});
    }
  }
  if (has_undo(kind)) fields.push_back({"action.begun", Role::Begun, 0, Type::Action});
  if (kind.radius && uses_pathfinding(kind)) add_steering_fields(kind, fields);
  fields.push_back({"action.order", Role::Order, 0, Type::Action});
  fields.push_back({"action.ordered", Role::Ordered, 0, Type::Whole, Span::Lasting, 1});
  if (any_action(kind, [&](const Action& action) {
        return target_senses(kind, action).size() > 1 && stores_target(model, kind, action);
      })) {
    fields.push_back({"action.target_part", Role::TargetPart});
  }
}

void add_turn_fields(const Kind& kind, std::vector<Field>& fields) {
  fields.push_back(
      {"self.skipped", Role::Skipped, 0, Type::Whole, Span::Lasting, limits::kMostSkipped});
  fields.push_back({"self.resting", Role::Resting, 0, Type::Whole, Span::Lasting, 1});
  fields.push_back({"self.has_turn", Role::HasTurn, 0, Type::Whole, Span::MidTick});
  if (kind.actions.empty()) return;
  fields.push_back({"action.allowance", Role::Allowance});
  fields.push_back({"action.last", Role::LastAction, 0, Type::Action});
}

void add_map_fields(const Kind& kind, std::vector<Field>& fields) {
  if (kind.nav &&
      (goes_to_goals(kind) || std::ranges::count(kind.actions, Move::Away, &Action::move) != 0)) {
    for (uint32_t i = 0; i < pathfinding::Route::kWords - (kind.nav->is_dynamic ? 0 : 1); ++i)
      fields.push_back({"self.route." + std::to_string(i), Role::Route, i});
  }
  for (uint32_t i = 0; i < kind.senses.size(); i += kind.senses[i].parts) {
    if (!kind.senses[i].remembers) continue;
    const std::string key = "senses." + kind.senses[i].name;
    fields.push_back({key + ".last_x", Role::Memory, i * kMemoryWords + kLastX, Type::Float});
    fields.push_back({key + ".last_y", Role::Memory, i * kMemoryWords + kLastY, Type::Float});
    fields.push_back({key + ".forgets_at", Role::Memory, i * kMemoryWords + kForgetsAt});
  }
}

void add_family_fields(const Kind& kind, std::vector<Field>& fields) {
  for (uint32_t i = 0; i < kind.links.size(); ++i) {
    if (!kind.links[i].is_stored()) continue;
    fields.push_back({"links." + kind.links[i].name, Role::Link, i});
    fields.push_back({"links." + kind.links[i].name + ".high", Role::LinkHigh, i});
  }
  for (uint32_t i = 0; i < kind.tallies.size(); ++i) {
    fields.push_back(
        {"links." + kind.tallies[i].name, Role::Tally, i, Type::Float, Span::LastTick});
  }
  if (!kind.conceives) return;
  fields.push_back({"sire.present", Role::Conceived, 0, Type::Whole, Span::Lasting, 1});
  fields.push_back({"sire.id", Role::MateId, 0, Type::Whole, Span::LastTick});
  fields.push_back({"sire.id.high", Role::MateId, 1, Type::Whole, Span::LastTick});
  for (uint32_t i = 0; i < kind.slots.size(); ++i) {
    if (kind.slots[i].role != Slot::Role::Gene) continue;
    fields.push_back({"sire.genes." + kind.slots[i].name, Role::MateGene, i, Type::Float});
  }
  for (uint32_t i = 0; i < dna::words_for(kind.dna.start.size()); ++i) {
    fields.push_back({"sire.dna." + std::to_string(i), Role::MateDna, i, Type::Letters});
  }
}

void add_mind_fields(const Kind& kind, std::vector<Field>& fields) {
  const auto add = [&](const std::string& name, Role role, uint32_t index, size_t most) {
    fields.push_back({name, role, index, Type::Whole, Span::Lasting, static_cast<uint32_t>(most)});
  };
  if (takes_seats(kind)) {
    add("action.seated", Role::Seated, 0, 1);
    fields.push_back({"action.queued_at", Role::QueuedAt});
  }
  const Brain& brain = kind.brain;
  if (!brain.goals.empty()) add("action.goal", Role::Goal, 0, brain.goals.size());
  for (uint32_t i = 0; i < brain.nodes.size(); ++i) {
    add("nodes." + brain.nodes[i].path, Role::Cursor, i, brain.nodes[i].children.size());
  }
}

void add_mid_tick_fields(const Model& model, const Kind& kind, std::vector<Field>& fields) {
  fields.push_back({"self.dead", Role::Dead, 0, Type::Whole, Span::MidTick});
  if (kind.offers_seats) fields.push_back({"self.free", Role::Free, 0, Type::Float, Span::MidTick});
  for (uint32_t i = 0; i < kind.senses.size(); ++i) {
    const Sense& sense = kind.senses[i];
    const std::string key =
        "senses." + sense.name + (sense.parts == 1 ? "" : "." + model.kinds[sense.of].name);
    if (sense.measured || (kind.brain.reads_travel && sense.parts != 0)) {
      fields.push_back({"senses." + sense.name + ".distance", Role::SenseDistance, i, Type::Float,
                        Span::MidTick});
    }
    if (sense.counted) {
      fields.push_back({key + ".count", Role::SenseCount, i, Type::Whole, Span::MidTick});
    }
  }
  for (uint32_t i = 0; i < kind.sums.size(); ++i) {
    const std::string key = "senses." + kind.senses[kind.sums[i].sense].name + ".sum.";
    fields.push_back({key + std::to_string(i), Role::SenseSum, i, Type::Float, Span::MidTick});
  }
}

bool is_extended(const Kind& kind, const Field& field) {
  if (field.role == Role::Tally) return kind.tallies[field.index].type.extended;
  if (field.role == Role::SenseSum) return kind.sums[field.index].type.extended;
  return (field.role == Role::Slot || field.role == Role::MateGene) &&
         kind.slots[field.index].type.extended;
}

void add_low_parts(const Kind& kind, std::vector<Field>& fields) {
  for (size_t i = 0, highs = fields.size(); i < highs; ++i) {
    if (!is_extended(kind, fields[i])) continue;
    Field low = fields[i];
    low.name.insert(0, kLowPrefix);
    low.role = low_role(low.role);
    fields.push_back(std::move(low));
  }
}

}  // namespace

Status status_at_finish(const Model& model) {
  for (ExprId id = 0; id < model.exprs.size(); ++id) {
    const Form form = model.exprs[id].form;
    if (form == Form::Doing || form == Form::Performing) return Status::Finished;
  }
  return Status::Idle;
}

Role low_role(Role role) {
  if (role == Role::Tally) return Role::TallyLow;
  if (role == Role::SenseSum) return Role::SenseSumLow;
  return role == Role::MateGene ? Role::MateGeneLow : Role::SlotLow;
}

bool is_mate_field(Role role) {
  return role == Role::Conceived || role == Role::MateGene || role == Role::MateGeneLow ||
         role == Role::MateDna || role == Role::MateId;
}

bool is_sense_field(Role role) {
  return role == Role::SenseDistance || role == Role::SenseCount || role == Role::SenseSum ||
         role == Role::SenseSumLow;
}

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
  if (kind.every) add_turn_fields(kind, fields);
  if (kind.occupies) fields.push_back({"self.cell", Role::Cell});
  add_mind_fields(kind, fields);
  add_map_fields(kind, fields);
  add_family_fields(kind, fields);
  add_mid_tick_fields(model, kind, fields);
  add_low_parts(kind, fields);
  return fields;
}

size_t field_for(const std::vector<Field>& fields, Role role, uint32_t index) {
  const auto found = std::ranges::find_if(
      fields, [&](const Field& field) { return field.role == role && field.index == index; });
  return static_cast<size_t>(found - fields.begin());
}

std::vector<size_t> birth_fields(const Kind& kind, const std::vector<Field>& fields) {
  std::vector<size_t> recorded;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Role role = fields[i].role;
    const uint32_t index = fields[i].index;
    const bool is_gene =
        (role == Role::Slot || role == Role::SlotLow) && kind.slots[index].role == Slot::Role::Gene;
    if (is_gene || (role == Role::Slot && index <= kY) || role == Role::Generation ||
        role == Role::Dna)
      recorded.push_back(i);
  }
  return recorded;
}

void set_slot_in(const std::vector<Field>& fields, Population& agents, uint32_t slot, size_t row,
                 DoubleFloat value) {
  agents.columns[slot][row] = to_bits(value.high);
  if (const size_t low = field_for(fields, Role::SlotLow, slot); low < fields.size())
    agents.columns[low][row] = to_bits(value.low);
}

Reference linked_in(const Population& agents, size_t field, size_t row) {
  return join_words(agents.columns[field][row], agents.columns[field + 1][row]);
}

TargetKinds::TargetKinds(const Kind& kind, const std::vector<Field>& fields,
                         const Population& agents)
    : kind_(kind) {
  if (const size_t i = field_for(fields, Role::Action); i < fields.size())
    actions_ = agents.columns[i];
  if (const size_t i = field_for(fields, Role::TargetPart); i < fields.size())
    parts_ = agents.columns[i];
}

std::optional<KindId> TargetKinds::operator[](size_t row) const {
  if (actions_.empty() || actions_[row] == 0) return std::nullopt;
  const std::span<const Sense> aims = target_senses(kind_, kind_.actions[actions_[row] - 1]);
  const uint32_t part = parts_.empty() ? 0 : parts_[row];
  return part < aims.size() ? std::optional(aims[part].of) : std::nullopt;
}

std::optional<size_t> row_in(const Population& agents, uint64_t id) {
  const std::vector<uint64_t>& ids = agents.ids;
  if (ids.empty() || id < ids.front() || id > ids.back()) return std::nullopt;
  // Ids are distinct, so only as many rows could hold this one as there are gaps among them.
  size_t first = ids.size() - 1 - std::min<uint64_t>(ids.back() - id, ids.size() - 1);
  const size_t last = std::min<uint64_t>(id - ids.front(), ids.size() - 1);
  // A binary search with no branch to mispredict.
  for (size_t count = last - std::min(first, last) + 1; count > 1; count -= count / 2)
    first += ids[first + count / 2] <= id ? count / 2 : 0;
  return ids[first] == id ? std::optional(first) : std::nullopt;
}

bool holds_targets(const Model& model, const Kind& kind) {
  return any_action(kind, [&](const Action& action) { return stores_target(model, kind, action); });
}

}  // namespace droves
