// The tick of the fast back ends. Each phase runs stages of the `LoweredModel`, which the functions
// in lower/phases.h compiled from the scenario.
#pragma once

#include <algorithm>

#include "kernels/runtime/commit.h"
#include "kernels/runtime/steps.h"

namespace droves::kernels {

/// Whether a dawn or a dusk, with its commit, could change anything.
inline bool has_work(const LoweredModel& lowered, const Stage& rules) {
  return !rules.steps.empty() || !lowered.unblocking.steps.empty() ||
         !lowered.settling.steps.empty() || !lowered.tallies.steps.empty();
}

inline void run_phase(EngineState& state, Phase phase) {
  const LoweredModel& lowered = state.lowered;
  switch (phase) {
    case Phase::Dawn:
      state.run(lowered.begin_tick);
      for (size_t event = 0; event < lowered.events.size(); ++event) {
        if (!fires(state, event)) continue;
        state.run(lowered.events[event].fire);
        commit(state, lowered.due_tallies);
      }
      if (has_work(lowered, lowered.dawn) && is_any_dawn(state)) {
        state.run(lowered.dawn);
        commit(state, lowered.due_tallies);
      }
      break;
    case Phase::Sense:
      sort_unsorted(state);  // Only if the host has moved an agent since the last commit.
      state.run(lowered.turns);
      list_turns(state);
      state.run(lowered.sense);
      state.sensed = true;
      break;
    case Phase::Decide: state.run(lowered.decide); break;
    case Phase::Move: state.run(lowered.move); break;
    case Phase::Act: state.run(lowered.act); break;
    case Phase::Rules: state.run(lowered.rules); break;
    case Phase::Commit:
      state.run(lowered.ageing);
      ++state.ticks_to_age;
      commit(state, lowered.tallies);
      break;
    case Phase::Dusk:
      if (has_work(lowered, lowered.dusk) && is_any_dusk(state)) {
        state.run(lowered.dusk);
        commit(state, lowered.due_tallies);
      }
      state.run(lowered.end_tick);
      advance_clocks(state);
      state.device->submit();
      break;
  }
}

/// All the phases, on a GPU, where those from Sense to the census are one stage.
inline void run_tick(EngineState& state) {
  if (is_any_dawn(state) || std::ranges::count(state.events_done, 0) != 0)
    run_phase(state, Phase::Dawn);
  sort_unsorted(state);
  state.run(state.lowered.whole_tick);
  ++state.ticks_to_age;
  follow_census(state, state.lowered.tallies);
  run_phase(state, Phase::Dusk);
}

}  // namespace droves::kernels
