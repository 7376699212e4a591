// The host's copies of the worlds' clocks, and the test of whether an event is due.
#include <algorithm>

#include "kernels/runtime/steps.h"

namespace droves::kernels {
namespace {

bool is_last_tick(const EngineState& state, uint32_t world) {
  return state.clocks[world].since_dawn + 1 >= state.setups[world].day_length ||
         state.days_end[world] != 0;
}

}  // namespace

bool is_any_dawn(const EngineState& state) {
  return std::ranges::count(state.clocks, 0, &Clock::since_dawn) != 0;
}

bool is_any_dusk(const EngineState& state) {
  for (uint32_t world = 0; world < state.worlds(); ++world) {
    if (is_last_tick(state, world)) return true;
  }
  return false;
}

bool fires(EngineState& state, size_t event) {
  if (state.events_done[event] != 0) return false;
  state.run(state.lowered.events[event].test);
  const WorldLayout& world = state.layout.world;
  std::vector<uint32_t> due(state.worlds());
  std::vector<uint32_t> fired(state.worlds());
  const std::array<Download, 2> downloads = {
      {{state.storage[world.due], due},
       {state.storage[world.vars[state.model.events[event].var].high], fired}}};
  state.device->download(downloads);
  state.events_done[event] = std::ranges::count(fired, 0) == 0 ? 1 : 0;
  return std::ranges::count(due, 0) != std::ssize(due);
}

void advance_clocks(EngineState& state) {
  for (uint32_t world = 0; world < state.worlds(); ++world) {
    const bool last = is_last_tick(state, world);
    Clock& clock = state.clocks[world];
    clock = {clock.tick + 1, last ? clock.day + 1 : clock.day, last ? 0 : clock.since_dawn + 1};
  }
  std::ranges::fill(state.days_end, 0);
  ++state.ticks_run;
}

}  // namespace droves::kernels
