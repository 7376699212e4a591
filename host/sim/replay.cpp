#include "host/sim/replay.h"

#include <vector>

namespace droves {

InitialState first_initial_state(const InitialState& initial, const std::string& file) {
  const Inputs& inputs = initial.inputs;
  const std::string& text =
      inputs.first_scenario.empty() ? initial.scenario.text : inputs.first_scenario;
  return {parse_scenario(text, file, inputs.overrides), {inputs.seed, inputs.overrides}};
}

void catch_up(Simulation& simulation, std::span<const LoggedCommand> log) {
  const uint32_t tick = simulation.clock().tick;
  size_t next = simulation.inputs().log.size();
  const auto is_due = [&] { return next < log.size() && log[next].tick == tick; };
  while (is_due()) {
    std::vector<Command> group = {log[next++].command};
    while (is_due() && log[next].joined) group.push_back(log[next++].command);
    simulation.apply(group);
  }
}

void run_log(Simulation& simulation, std::span<const LoggedCommand> log, uint32_t tick,
             const std::function<void()>& before_tick) {
  catch_up(simulation, log);
  while (simulation.clock().tick < tick) {
    if (before_tick) before_tick();
    simulation.step();
    catch_up(simulation, log);
  }
}

}  // namespace droves
