#include "host/sim/inputs.h"

#include <algorithm>
#include <utility>

#include "model/float_mode.h"
#include "model/geometry.h"

namespace droves {
namespace {

void bring_inside(std::vector<uint32_t>& places, float side, bool wraps) {
  for (uint32_t& bits : places) {
    const float place = from_bits(bits);
    if (place < side) continue;
    bits = to_bits(wraps ? geometry::wrapped(place, side) : geometry::walled(place, side));
  }
}

}  // namespace

Setup current_setup(const Model& model, const Inputs& inputs) {
  const FloatMode mode;
  uint64_t seed = inputs.seed;
  Overrides overrides = inputs.overrides;
  for (const LoggedCommand& entry : inputs.log) {
    std::visit(Match{[&](const SetParam& set) { overrides[set.name] = set.value; },
                     [&](const Reseed& reseed) { seed = reseed.seed; }},
               entry.command);
  }
  return make_setup(model, seed, overrides);
}

void apply_commands(const Model& model, std::span<const Command> commands, Inputs& inputs,
                    WorldState& state) {
  const FloatMode mode;
  Inputs next = inputs;
  for (const Command& command : commands) next.log.push_back({state.clock.tick, command});
  const Setup setup = current_setup(model, next);

  inputs = std::move(next);
  state.setup = setup;
  state.clock.since_dawn = std::min(state.clock.since_dawn, setup.day_length - 1);
  for (Population& agents : state.kinds) {
    bring_inside(agents.columns[kX], setup.width, model.world.wraps);
    bring_inside(agents.columns[kY], setup.height, model.world.wraps);
  }
}

}  // namespace droves
