#include "host/sim/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cpu_ref/edits.h"
#include "host/scenario/report.h"
#include "host/sim/carry_over.h"
#include "model/float_mode.h"
#include "model/geometry.h"

namespace droves {
namespace {

constexpr const char* kEditedFile = "<edited scenario>";

void bring_inside(std::vector<uint32_t>& places, float side, bool wraps) {
  for (uint32_t& bits : places) {
    const float place = from_bits(bits);
    if (place < side) continue;
    bits = to_bits(wraps ? geometry::wrapped(place, side) : geometry::walled(place, side));
  }
}

/// Whoever had one of them as a target or in a link finds it gone when an engine loads the state.
void erase_rows(Population& agents, ptrdiff_t first, ptrdiff_t end) {
  const auto erase = [&](auto& column) {
    if (!column.empty()) column.erase(column.begin() + first, column.begin() + end);
  };
  erase(agents.ids);
  erase(agents.targets);
  for (std::vector<uint32_t>& column : agents.columns) erase(column);
}

bool is_setting(const Command& command) {
  return std::holds_alternative<SetParam>(command) || std::holds_alternative<Reseed>(command);
}

template <class Thing>
uint32_t place_of(const Kind& kind, const std::vector<Thing>& things, const std::string& name,
                  std::string_view what) {
  loader::Words known;
  for (const Thing& thing : things) {
    if (thing.name == name) return static_cast<uint32_t>(known.size());
    known.emplace_back(thing.name);
  }
  throw InputError({}, fmt::format("'{}' has no {} '{}'{}", kind.name, what, name,
                                   loader::suggestion(name, known)));
}

class Editor {
 public:
  Editor(Edited& edited, uint64_t memory_budget)
      : origin_(edited.origin),
        state_(origin_.saved.value()),
        resets_(edited.resets),
        memory_budget_(memory_budget) {}

  void run(std::span<const Command> commands) {
    for (size_t i = 0; i < commands.size(); ++i) {
      origin_.inputs.log.push_back({state_.clock.tick, commands[i], i > 0});
      const bool more_settings = i + 1 < commands.size() && is_setting(commands[i + 1]);
      const auto setting = [&] {
        if (!more_settings) settle();
      };
      std::visit(Match{[&](const SetParam&) { setting(); }, [&](const Reseed&) { setting(); },
                       [&](const DropAgent& command) { drop(command); },
                       [&](const RemoveAgent& command) { remove(command); },
                       [&](const Populate& command) { populate(command); },
                       [&](const ChangeScenario& command) { change(command); },
                       [&](const Order& command) { order(command); }},
                 commands[i]);
    }
  }

 private:
  const Model& model() const { return origin_.model(); }

  /// Takes up the setup that the log now gives, whose world may be smaller and its day shorter.
  void settle() {
    const Setup earlier = std::exchange(state_.setup, current_setup(model(), origin_.inputs));
    for (const Kind& kind : model().kinds) {
      if (grid_shape(model(), kind, earlier) == grid_shape(model(), kind, state_.setup)) continue;
      throw InputError(
          {},
          fmt::format("these params change the grid '{}'; that takes a fresh start", kind.name));
    }
    state_.clock.since_dawn = std::min(state_.clock.since_dawn, state_.setup.day_length - 1);
    for (Population& agents : state_.kinds) {
      bring_inside(agents.columns[kX], state_.setup.width, model().world.wraps);
      bring_inside(agents.columns[kY], state_.setup.height, model().world.wraps);
    }
  }

  /// For a command that adds or removes agents.
  KindId kind_to_change(const std::string& name) const {
    const KindId kind = kind_named(model(), name);
    if (model().kinds[kind].grid)
      throw InputError({}, fmt::format("'{}' is a grid, whose cells are fixed", name));
    return kind;
  }

  size_t row_of(KindId kind, uint64_t id) const {
    const std::optional<size_t> row = row_in(state_.kinds[kind], id);
    if (!row) throw InputError({}, fmt::format("{} {} is not alive", model().kinds[kind].name, id));
    return *row;
  }

  void require_place_for(KindId kind, uint64_t more) const {
    const uint64_t count = state_.kinds[kind].ids.size() + more;
    const uint64_t limit = ref::limit_of(model(), state_, kind);
    if (count > limit) {
      throw InputError({}, fmt::format("that would make {} of '{}', whose limit is {}", count,
                                       model().kinds[kind].name, limit));
    }
    require_room_in_state(model(), kind, count, memory_budget_);
  }

  void drop(const DropAgent& command) {
    if (!maths::is_finite(command.x) || !maths::is_finite(command.y)) {
      throw InputError({}, fmt::format("there is no place ({}, {})", command.x, command.y));
    }
    require_place_for(kind_to_change(command.genome.kind), 1);
    add_newborns(model(), command.genome, 1, {{command.x, command.y}}, state_);
  }

  void remove(const RemoveAgent& command) {
    const KindId kind = kind_to_change(command.kind);
    const auto row = static_cast<ptrdiff_t>(row_of(kind, command.id));
    erase_rows(state_.kinds[kind], row, row + 1);
  }

  void order(const Order& command) {
    const KindId id = kind_named(model(), command.kind);
    const Kind& kind = model().kinds[id];
    const size_t row = row_of(id, command.id);
    for (const auto& [name, value] : command.vars) {
      const uint32_t slot = place_of(kind, kind.slots, name, "var");
      if (kind.slots[slot].role != Slot::Role::Var || !maths::is_finite(value)) {
        throw InputError({}, fmt::format("an order cannot set '{}' to {}: it sets vars, to numbers",
                                         name, value));
      }
      ref::set_slot(model(), id, row, slot, value + 0.0F, state_);
    }
    if (command.action.empty()) return;
    const uint32_t action = place_of(kind, kind.actions, command.action, "action");
    state_.kinds[id].columns[field_for(fields_of(model(), kind), Field::Role::Order)][row] =
        action + 1;
  }

  void populate(const Populate& command) {
    const KindId kind = kind_to_change(command.genome.kind);
    erase_rows(state_.kinds[kind], 0, std::ssize(state_.kinds[kind].ids));
    require_place_for(kind, command.copies);
    state_.clock.since_dawn = 0;
    add_newborns(model(), command.genome, command.copies, std::nullopt, state_);
  }

  void change(const ChangeScenario& command) {
    Scenario next = parse_scenario(command.text, kEditedFile, command.overrides);
    const Setup setup = current_setup(*next.model, origin_.inputs);
    state_ = carry_over(model(), *next.model, setup, std::move(state_), memory_budget_, resets_);
    std::string& first = origin_.inputs.first_scenario;
    if (first.empty()) first = origin_.scenario.text;
    origin_.scenario = std::move(next);
    settle();
  }

  Origin& origin_;
  WorldState& state_;
  std::vector<std::string>& resets_;
  uint64_t memory_budget_;
};

}  // namespace

Edited apply_commands(Origin origin, std::span<const Command> commands, uint64_t memory_budget) {
  const FloatMode mode;
  Edited edited = {std::move(origin)};
  Editor(edited, memory_budget).run(commands);
  return edited;
}

}  // namespace droves
