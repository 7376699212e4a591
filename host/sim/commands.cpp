#include "host/sim/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cpu_ref/edits.h"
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

/// Whoever had one of them as a target finds it gone when an engine loads the state.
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
                       [&](const ChangeScenario& command) { change(command); }},
                 commands[i]);
    }
  }

 private:
  const Model& model() const { return origin_.model(); }

  /// Takes up the setup that the log now gives, whose world may be smaller and its day shorter.
  void settle() {
    state_.setup = current_setup(model(), origin_.inputs);
    state_.clock.since_dawn = std::min(state_.clock.since_dawn, state_.setup.day_length - 1);
    for (Population& agents : state_.kinds) {
      bring_inside(agents.columns[kX], state_.setup.width, model().world.wraps);
      bring_inside(agents.columns[kY], state_.setup.height, model().world.wraps);
    }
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
    require_place_for(kind_named(model(), command.genome.kind), 1);
    add_newborns(model(), command.genome, 1, {{command.x, command.y}}, state_);
  }

  void remove(const RemoveAgent& command) {
    Population& agents = state_.kinds[kind_named(model(), command.kind)];
    const auto found = std::ranges::lower_bound(agents.ids, command.id);
    if (found == agents.ids.end() || *found != command.id) {
      throw InputError({}, fmt::format("{} {} is not alive", command.kind, command.id));
    }
    const ptrdiff_t row = found - agents.ids.begin();
    erase_rows(agents, row, row + 1);
  }

  void populate(const Populate& command) {
    const KindId kind = kind_named(model(), command.genome.kind);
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
