#include "kernels/runtime/clocks.h"

#include <algorithm>

namespace droves::kernels {
namespace {

bool is_last_tick(const Machine& machine, uint32_t world) {
  return machine.clocks[world].since_dawn + 1 >= machine.setups[world].day_length ||
         machine.days_end[world] != 0;
}

}  // namespace

bool is_any_dawn(const Machine& machine) {
  return std::ranges::count(machine.clocks, 0, &Clock::since_dawn) != 0;
}

Due last_ticks(const Machine& machine) {
  Due due(machine.worlds());
  for (uint32_t world = 0; world < due.size(); ++world)
    due[world] = is_last_tick(machine, world) ? 1 : 0;
  return due;
}

bool fires(Machine& machine, size_t event) {
  if (machine.spent[event] != 0) return false;
  machine.run(machine.plan.events[event].test);
  const WorldLayout& world = machine.plan.layout.world;
  std::vector<uint32_t> due(machine.worlds());
  std::vector<uint32_t> fired(machine.worlds());
  const std::array<Download, 2> downloads = {
      {{machine.storage[world.due], due},
       {machine.storage[world.vars[machine.model.events[event].var].high], fired}}};
  machine.target->download(downloads);
  machine.spent[event] = std::ranges::count(fired, 0) == 0 ? 1 : 0;
  return std::ranges::count(due, 0) != std::ssize(due);
}

void advance_clocks(Machine& machine, const Due& last) {
  for (size_t world = 0; world < last.size(); ++world) {
    Clock& clock = machine.clocks[world];
    clock = {clock.tick + 1, clock.day + last[world], last[world] != 0 ? 0 : clock.since_dawn + 1};
  }
  std::ranges::fill(machine.days_end, 0);
  ++machine.ticks_run;
}

}  // namespace droves::kernels
