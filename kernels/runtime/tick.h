// The tick. Each stage was lowered from the scenario by the file of its name in rules/.
#pragma once

#include <algorithm>

#include "kernels/runtime/clocks.h"
#include "kernels/runtime/commit.h"

namespace droves::kernels {

/// Whether a dawn or a dusk, with its commit, could change anything.
inline bool has_work(const Plan& plan, const Stage& rules) {
  return !rules.steps.empty() || !plan.landfall.steps.empty() || !plan.tallies.steps.empty();
}

inline void run_phase(Machine& machine, Phase phase) {
  const Plan& plan = machine.plan;
  switch (phase) {
    case Phase::Dawn:
      machine.run(plan.begin_tick);
      for (size_t event = 0; event < plan.events.size(); ++event) {
        if (!fires(machine, event)) continue;
        machine.run(plan.events[event].fire);
        commit(machine, plan.due_tallies);
      }
      if (has_work(plan, plan.dawn) && is_any_dawn(machine)) {
        machine.run(plan.dawn);
        commit(machine, plan.due_tallies);
      }
      break;
    case Phase::Sense:
      sort_unsorted(machine);  // Only if the host has moved an agent since the last commit.
      machine.run(plan.sense);
      machine.sensed = true;
      break;
    case Phase::Decide: machine.run(plan.decide); break;
    case Phase::Move: machine.run(plan.move); break;
    case Phase::Act: machine.run(plan.act); break;
    case Phase::Rules: machine.run(plan.rules); break;
    case Phase::Commit:
      machine.run(plan.ageing);
      commit(machine, plan.tallies);
      break;
    case Phase::Dusk: {
      const Due last = last_ticks(machine);
      if (has_work(plan, plan.dusk) && std::ranges::count(last, 1) != 0) {
        machine.run(plan.dusk);
        commit(machine, plan.due_tallies);
      }
      machine.run(plan.end_tick);
      advance_clocks(machine, last);
      machine.target->submit();
      break;
    }
  }
}

/// All the phases, on a device, where those from Sense to the census are one stage.
inline void run_tick(Machine& machine) {
  if (is_any_dawn(machine) || std::ranges::count(machine.spent, 0) != 0)
    run_phase(machine, Phase::Dawn);
  sort_unsorted(machine);
  machine.run(machine.plan.whole_tick);
  follow_census(machine, machine.plan.tallies);
  run_phase(machine, Phase::Dusk);
}

}  // namespace droves::kernels
