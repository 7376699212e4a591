#include "host/sim/carry_over.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "cpu_ref/edits.h"
#include "host/sim/named_state.h"
#include "host/sim/text.h"
#include "model/dna.h"

namespace droves {
namespace {

template <class Thing>
const Thing* named(const std::vector<Thing>& things, const std::string& name) {
  const auto found = std::ranges::find(things, name, &Thing::name);
  return found == things.end() ? nullptr : &*found;
}

/// All that decides what a running action of this kind, or its brain, keeps from tick to tick.
auto shape_of_actions(const Model& model, const Kind& kind) {
  std::vector<std::tuple<std::string, std::string, bool, bool, bool, bool, Seat>> actions;
  actions.reserve(kind.actions.size());
  for (const Action& action : kind.actions) {
    actions.emplace_back(action.name,
                         action.target ? model.kinds[kind.senses[*action.target].of].name : "",
                         fixes_target(action), can_last(model, action),
                         draws_at_choice(model, action), action.patience.has_value(), action.seat);
  }
  std::vector<std::string> goals;
  goals.reserve(kind.brain.goals.size());
  for (const Goal& goal : kind.brain.goals) goals.push_back(goal.name);
  std::vector<std::tuple<std::string, bool, bool, uint32_t>> branches;
  for (const TreeNode& node : kind.brain.nodes) {
    for (const auto [is_node, index] : node.children) {
      branches.emplace_back(node.path, node.is_sequence, is_node, index);
    }
  }
  return std::tuple(actions, kind.brain.pick == Brain::Pick::Best, goals, branches);
}

bool ends_with_action(const Field& field) {
  using Role = Field::Role;
  return field.role == Role::Status || field.role == Role::Performed ||
         field.role == Role::Waited || field.role == Role::ChosenTick ||
         field.role == Role::ChosenDay || field.role == Role::Leader ||
         field.role == Role::Seated || field.role == Role::Goal || field.role == Role::Place;
}

/// Keeps the first `kept` letters, and takes the rest from `start`.
void refill_dna_word(std::vector<uint32_t>& column, uint32_t word, size_t kept,
                     const std::vector<uint8_t>& start) {
  uint32_t mask = 0;
  uint32_t fresh = 0;
  for (uint32_t i = 0; i < dna::kLettersPerWord; ++i) {
    const size_t place = size_t{word} * dna::kLettersPerWord + i;
    if (place >= start.size()) break;
    if (place < kept) {
      mask |= 3U << 2 * i;
    } else {
      fresh |= uint32_t{start[place]} << 2 * i;
    }
  }
  for (uint32_t& bits : column) bits = (bits & mask) | fresh;
}

/// Mends a state that `restore_state` has matched by name, in which all that is new is zero.
class Mender {
 public:
  Mender(const Model& from, const Model& to, WorldState& state, std::vector<std::string>& resets)
      : from_(from), to_(to), state_(state), resets_(resets) {}

  void run(uint64_t memory_budget) {
    const std::vector<uint32_t> vars = new_slots(from_.world.vars, to_.world.vars, "the world");
    ref::start_world_vars(to_, vars, state_);
    for (const Kind& old : from_.kinds) {
      if (named(to_.kinds, old.name) != nullptr) continue;
      resets_.push_back(fmt::format("the kind '{}' is gone, with its agents", old.name));
    }
    for (KindId kind = 0; kind < to_.kinds.size(); ++kind) {
      if (const Kind* old = named(from_.kinds, to_.kinds[kind].name)) {
        mend_kind(*old, kind);
      } else {
        found_kind(kind, memory_budget);
      }
    }
  }

 private:
  /// Notes those that are gone, too.
  std::vector<uint32_t> new_slots(const std::vector<Slot>& before, const std::vector<Slot>& after,
                                  const std::string& owner) {
    for (const Slot& slot : before) {
      if (named(after, slot.name) != nullptr) continue;
      resets_.push_back(fmt::format("'{}' of {} is gone", slot.name, owner));
    }
    std::vector<uint32_t> fresh;
    for (uint32_t i = 0; i < after.size(); ++i) {
      if (named(before, after[i].name) != nullptr) continue;
      fresh.push_back(i);
      resets_.push_back(
          fmt::format("'{}' of {} is new, and has its start value", after[i].name, owner));
    }
    return fresh;
  }

  void found_kind(KindId kind, uint64_t memory_budget) {
    const auto count = static_cast<uint32_t>(
        std::min<uint64_t>(ref::founders_of(to_, state_, kind), ref::limit_of(to_, state_, kind)));
    require_room_in_state(to_, kind, count, memory_budget);
    ref::add_litter(to_, {kind, count}, state_);
    resets_.push_back(fmt::format("the kind '{}' is new, and starts with {}", to_.kinds[kind].name,
                                  counted(count, "agent")));
  }

  // Start values may read DNA, so that goes first.
  void mend_kind(const Kind& old, KindId kind) {
    const Kind& now = to_.kinds[kind];
    if (old.dna.start.size() != now.dna.start.size()) resize_dna(old.dna.start.size(), kind);
    if (shape_of_actions(from_, old) != shape_of_actions(to_, now)) end_actions(kind);
    const std::vector<uint32_t> slots = new_slots(old.slots, now.slots, "'" + now.name + "'");
    if (!slots.empty()) ref::start_slots(to_, kind, slots, state_);
  }

  void resize_dna(size_t old_length, KindId kind) {
    const Kind& now = to_.kinds[kind];
    const std::vector<Field> fields = fields_of(to_, now);
    for (size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].role != Field::Role::Dna) continue;
      refill_dna_word(state_.kinds[kind].columns[i], fields[i].index, old_length, now.dna.start);
    }
    resets_.push_back(fmt::format("the DNA of '{}' went from {} to {}", now.name, old_length,
                                  counted(now.dna.start.size(), "letter")));
  }

  void end_actions(KindId kind) {
    Population& agents = state_.kinds[kind];
    const std::vector<Field> fields = fields_of(to_, to_.kinds[kind]);
    for (size_t i = 0; i < fields.size(); ++i) {
      if (ends_with_action(fields[i])) std::ranges::fill(agents.columns[i], 0);
    }
    std::ranges::fill(agents.targets, 0);
    resets_.push_back(fmt::format("the actions of '{}' have changed, so each decides anew",
                                  to_.kinds[kind].name));
  }

  const Model& from_;
  const Model& to_;
  WorldState& state_;
  std::vector<std::string>& resets_;
};

}  // namespace

WorldState carry_over(const Model& from, const Model& to, const Setup& setup, WorldState state,
                      uint64_t memory_budget, std::vector<std::string>& resets) {
  WorldState carried = restore_state(to, setup, name_state(from, std::move(state))).state;
  Mender(from, to, carried, resets).run(memory_budget);
  return carried;
}

void require_room_in_state(const Model& model, KindId kind, uint64_t count,
                           uint64_t memory_budget) {
  const size_t fields = fields_of(model, model.kinds[kind]).size();
  const uint64_t bytes_each = fields * sizeof(uint32_t) + sizeof(uint64_t) + sizeof(Reference);
  require_room(model.kinds[kind].name, count, count * bytes_each, memory_budget);
}

}  // namespace droves
