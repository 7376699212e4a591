#include "host/sim/initial_state.h"

#include <utility>

#include "host/save/envelope.h"
#include "host/sim/commands.h"
#include "host/sim/state_check.h"
#include "model/float_mode.h"

namespace droves {

void Origin::begin(Engine& engine) const {
  const FloatMode mode;
  if (saved) {
    engine.load({&*saved, 1});
  } else {
    const Setup setup = current_setup(model(), inputs);
    engine.start({&setup, 1});
  }
}

Origin resumed_origin(Snapshot snapshot, const std::string& file) {
  Scenario scenario = parse_scenario(snapshot.scenario, file, loaded_overrides(snapshot.inputs));
  return resumed_origin(std::move(snapshot), file, std::move(scenario));
}

Origin resumed_origin(Snapshot snapshot, const std::string& file, Scenario scenario) {
  const FloatMode mode;
  Origin origin = {std::move(scenario), std::move(snapshot.inputs)};
  const Model& model = origin.model();
  Restored restored =
      restore_state(model, current_setup(model, origin.inputs), std::move(snapshot.state));
  if (!restored.mismatches.empty()) {
    throw InputError({file}, "the snapshot does not fit its scenario: " + restored.mismatches[0]);
  }
  if (const auto fault = first_fault(model, restored.state)) {
    throw InputError({file}, "the snapshot is not valid: " + *fault);
  }
  origin.saved = std::move(restored.state);
  return origin;
}

Snapshot snapshot_of(Origin origin) {
  NamedState state = name_state(origin.model(), std::move(origin.saved).value());
  return {std::move(origin.scenario.text), std::move(origin.inputs), std::move(state)};
}

Origin open_origin(const std::string& path_or_name, std::optional<uint64_t> seed,
                   const Overrides& overrides, uint64_t memory_budget) {
  const FloatMode mode;
  if (!is_snapshot_file(path_or_name)) {
    return {load_scenario(path_or_name, overrides), {seed.value_or(Inputs{}.seed), overrides}};
  }
  Origin origin = resumed_origin(read_snapshot(path_or_name, memory_budget), path_or_name);
  std::vector<Command> commands;
  if (seed) commands.emplace_back(Reseed{*seed});
  for (const auto& [name, value] : overrides) commands.emplace_back(SetParam{name, value});
  return apply_commands(std::move(origin), commands, memory_budget).origin;
}

}  // namespace droves
