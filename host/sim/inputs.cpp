#include "host/sim/inputs.h"

#include <ranges>

#include "host/scenario/ground.h"

namespace droves {

Overrides current_overrides(const Inputs& inputs) {
  Overrides overrides = inputs.overrides;
  for (const LoggedCommand& entry : inputs.log) {
    if (const auto* set = std::get_if<SetParam>(&entry.command)) overrides[set->name] = set->value;
    if (const auto* change = std::get_if<ChangeScenario>(&entry.command)) {
      overrides = change->overrides;
    }
  }
  return overrides;
}

Setup current_setup(const Model& model, const Inputs& inputs) {
  Setup setup = bare_current_setup(model, inputs);
  setup.ground = lay_ground(model, setup, inputs.seed);
  return setup;
}

Setup bare_current_setup(const Model& model, const Inputs& inputs) {
  uint64_t seed = inputs.seed;
  for (const LoggedCommand& entry : inputs.log) {
    if (const auto* reseed = std::get_if<Reseed>(&entry.command)) seed = reseed->seed;
  }
  return bare_setup(model, seed, current_overrides(inputs));
}

const Overrides& loaded_overrides(const Inputs& inputs) {
  for (const auto& entry : std::views::reverse(inputs.log)) {
    if (const auto* change = std::get_if<ChangeScenario>(&entry.command)) return change->overrides;
  }
  return inputs.overrides;
}

}  // namespace droves
