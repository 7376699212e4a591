// Keeps the agents of a kind that `occupies` a grid one to a cell, at the end of each commit.
#include <algorithm>
#include <set>

#include "cpu_ref/tick/lattice.h"
#include "cpu_ref/tick/phases.h"

namespace droves::ref {
namespace {

void put_in(const Cells& cells, uint32_t cell, Agent& agent) {
  agent.cell = cell + 1;
  agent.slots[kX] = {cells.centre(cell).x};
  agent.slots[kY] = {cells.centre(cell).y};
}

bool holds_cell(const Cells& cells, const Agent& agent) { return agent.cell != 0 && agent.cell <= cells.count(); }

std::set<uint32_t> held_cells(const Cells& cells, std::span<const Agent> agents) {
  std::set<uint32_t> held;
  for (const Agent& agent : agents) {
    if (holds_cell(cells, agent)) held.insert(agent.cell - 1);
  }
  return held;
}

/// Of those who have moved or been born into a cell that nobody held, one gets it, by lottery. The
/// others go back to the cells that they held, if they held any.
void take_steps(World& world, KindId kind, const Cells& cells) {
  std::vector<Agent>& agents = world.kinds[kind].agents;
  const std::set<uint32_t> held = held_cells(cells, agents);
  std::map<uint32_t, std::vector<Agent*>> askers;
  for (Agent& agent : agents) {
    const uint32_t here = cells.under(agent.position());
    if (agent.cell <= cells.count() && agent.cell != here + 1) askers[here].push_back(&agent);
  }
  for (const auto& [cell, rivals] : askers) {
    const Agent* lucky = std::ranges::min(rivals, {}, [&](const Agent* rival) { return world.ticket(kind, "[cell]", rival->id); });
    for (Agent* agent : rivals) {
      if (agent != lucky || held.contains(cell)) {
        if (agent->cell != 0) put_in(cells, agent->cell - 1, *agent);
      } else if (agent->cell == 0) {
        put_in(cells, cell, *agent);
      } else {
        agent->cell = cell + 1;
      }
    }
  }
}

/// Those who have no cell share out the empty ones at random. The newborn come last.
void land_jumpers(World& world, KindId kind, const Cells& cells) {
  std::vector<Agent*> jumpers;
  for (Agent& agent : world.kinds[kind].agents) {
    if (!holds_cell(cells, agent)) jumpers.push_back(&agent);
  }
  if (jumpers.empty()) return;
  std::ranges::stable_partition(jumpers, [](const Agent* agent) { return agent->cell != 0; });

  const KindId grid = world.model.kinds[kind].occupies.value();
  const std::set<uint32_t> held = held_cells(cells, world.kinds[kind].agents);
  std::vector<std::pair<uint32_t, uint32_t>> empty;  // A lot of 23 bits, and the cell.
  for (uint32_t cell = 0; cell < cells.count(); ++cell) {
    if (!held.contains(cell)) empty.emplace_back(world.draw(grid, "[jump]", cell) >> 9U, cell);
  }
  std::ranges::sort(empty);
  for (size_t i = 0; i < std::min(jumpers.size(), empty.size()); ++i) put_in(cells, empty[i].second, *jumpers[i]);
}

}  // namespace

void settle_in_cells(World& world) {
  for (KindId kind = 0; kind < world.kinds.size(); ++kind) {
    const std::optional<KindId> grid = world.model.kinds[kind].occupies;
    if (!grid) continue;
    const Cells cells(Scope{world}, *grid);
    take_steps(world, kind, cells);
    land_jumpers(world, kind, cells);
  }
}

}  // namespace droves::ref
