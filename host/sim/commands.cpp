#include "host/sim/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/sim/backend.h"
#include "host/sim/carry_over.h"
#include "host/sim/in_place.h"
#include "host/sim/state_editor.h"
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

class Editor {
 public:
  Editor(Edited& edited, uint64_t memory_budget)
      : origin_(edited.initial),
        state_(origin_.saved.value()),
        resets_(edited.resets),
        memory_budget_(memory_budget) {}

  void run(std::span<const Command> commands) {
    for (size_t i = 0; i < commands.size(); ++i) {
      origin_.inputs.log.push_back({state_.clock.tick, commands[i], i > 0});
      const bool more_settings = i + 1 < commands.size() && is_setting(commands[i + 1]);
      if (is_setting(commands[i])) {
        if (!more_settings) settle();
      } else if (const auto* next = std::get_if<ChangeScenario>(&commands[i])) {
        change(*next);
      } else if (const auto* doomed = std::get_if<Kill>(&commands[i])) {
        kill(*doomed);
      } else {
        StateEditor(model(), state_, memory_budget_).carry_out(commands[i]);
      }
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

  /// Death rules can do all that a tick can, so this takes an engine.
  void kill(const Kill& command) {
    const std::unique_ptr<Engine> engine =
        make_engine(Backend::Cpu, origin_.scenario.model, {.memory_budget = memory_budget_});
    engine->load({&state_, 1});
    kill_in(model(), *engine, command);
    state_ = engine->state(0);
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

  InitialState& origin_;
  WorldState& state_;
  std::vector<std::string>& resets_;
  uint64_t memory_budget_;
};

}  // namespace

Edited apply_commands(InitialState initial, std::span<const Command> commands,
                      uint64_t memory_budget) {
  const FloatMode mode;
  Edited edited = {std::move(initial)};
  Editor(edited, memory_budget).run(commands);
  return edited;
}

}  // namespace droves
