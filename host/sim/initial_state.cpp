#include "host/sim/initial_state.h"

#include <utility>

#include "host/save/envelope.h"
#include "host/save/migrations.h"
#include "host/sim/commands.h"
#include "model/float_mode.h"

namespace droves {

void InitialState::begin(Engine& engine) const {
  const FloatMode mode;
  if (saved) {
    engine.load({&*saved, 1});
  } else {
    const Setup setup = current_setup(model(), inputs);
    engine.start({&setup, 1});
  }
}

InitialState resumed_state(Snapshot snapshot, const std::string& file) {
  Scenario scenario = parse_scenario(snapshot.scenario, file, loaded_overrides(snapshot.inputs));
  return resumed_state(std::move(snapshot), file, std::move(scenario));
}

InitialState resumed_state(Snapshot snapshot, const std::string& file, Scenario scenario) {
  const FloatMode mode;
  InitialState initial = {std::move(scenario), std::move(snapshot.inputs)};
  const Model& model = initial.model();
  Restored restored =
      restore_state(model, current_setup(model, initial.inputs), std::move(snapshot.state));
  if (!restored.mismatches.empty()) {
    throw InputError({file}, "the snapshot does not fit its scenario: " + restored.mismatches[0]);
  }
  drop_empty_cells(model, restored.state);
  if (const auto fault = first_fault(model, restored.state)) {
    throw InputError({file}, "the snapshot is not valid: " + *fault);
  }
  initial.saved = std::move(restored.state);
  return initial;
}

Snapshot snapshot_of(InitialState initial) {
  NamedState state = name_state(initial.model(), std::move(initial.saved).value());
  return {std::move(initial.scenario.text), std::move(initial.inputs), std::move(state)};
}

InitialState open_initial_state(const std::string& path_or_name, std::optional<uint64_t> seed,
                                const Overrides& overrides, uint64_t memory_budget) {
  const FloatMode mode;
  if (!is_snapshot_file(path_or_name)) {
    return {load_scenario(path_or_name, overrides), {seed.value_or(Inputs{}.seed), overrides}};
  }
  InitialState initial = resumed_state(read_snapshot(path_or_name, memory_budget), path_or_name);
  std::vector<Command> commands;
  if (seed) commands.emplace_back(Reseed{*seed});
  for (const auto& [name, value] : overrides) commands.emplace_back(SetParam{name, value});
  return apply_commands(std::move(initial), commands, memory_budget).initial;
}

}  // namespace droves
