#include "kernels/clocks.h"

#include <algorithm>

namespace droves::kernels {
namespace {

bool any(const Due& due) { return std::find(due.begin(), due.end(), 1) != due.end(); }

}  // namespace

Due first_ticks(const Machine& machine) {
  Due due(machine.worlds());
  for (size_t world = 0; world < due.size(); ++world)
    due[world] = machine.clocks[world].since_dawn == 0 ? 1 : 0;
  return due;
}

Due last_ticks(Machine& machine) {
  std::vector<uint32_t> ended;
  if (machine.plan.ends_days)
    ended = machine.storage.download(machine.plan.layout.world.day_ends, machine.all_worlds());
  Due due(machine.worlds());
  for (size_t world = 0; world < due.size(); ++world) {
    const bool full = machine.clocks[world].since_dawn + 1 >= machine.setups[world].day_length;
    due[world] = full || (!ended.empty() && ended[world] != 0) ? 1 : 0;
  }
  return due;
}

bool announce(Machine& machine, const Due& due) {
  if (!any(due)) return false;
  machine.upload_by_world(machine.plan.layout.world.due,
                          [&](uint32_t world) { return words::truth(due[world] != 0); });
  return true;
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
  machine.upload_clocks();
  if (machine.plan.ends_days && any(last))
    machine.storage.fill(machine.plan.layout.world.day_ends, machine.all_worlds());
}

}  // namespace droves::kernels
