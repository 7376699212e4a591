#include "kernels/commit.h"

#include <algorithm>
#include <cmath>

#include "kernels/births.h"
#include "kernels/live.h"

namespace droves::kernels {
namespace {

/// Cells follow the density alone, so no range has to be known, and one agent's long range costs
/// the others nothing. Observers have higher lines: sixteen neighbours in one then stand about as
/// wide as two are high, which is the shape for which a SIMD group has the fewest candidates.
Grid grid_for(double population, const Setup& world, bool observes) {
  const double spacing = std::sqrt(double{world.width} * world.height / std::max(population, 1.0));
  const double height = (observes ? 2.8 : 1.6) * spacing;
  const double lines = std::clamp(world.height / height, 1.0, std::max(population / 16, 1.0));
  return {static_cast<uint32_t>(lines),
          static_cast<uint32_t>(std::max(population / lines / 1.5, 1.0))};
}

/// A grid is kept while it roughly fits, so that the rows stay nearly sorted from tick to tick.
void choose_grid(Machine& machine, KindId kind) {
  Herd& herd = machine.herds[kind];
  const bool fits = herd.rows <= 1.3 * herd.gridded_for && herd.gridded_for <= 1.3 * herd.rows;
  if (fits || !machine.plan.commits[kind].spatial) return;
  herd.grid = grid_for(static_cast<double>(herd.rows) / machine.worlds(), machine.setups.front(),
                       !machine.model.kinds[kind].senses.empty());
  herd.gridded_for = herd.rows;
}

void reorder_columns(Machine& machine, const KindLayout& own, uint32_t rows) {
  static_assert(std::tuple_size_v<decltype(own.spares)> == Permutation::kMost);
  Storage& storage = machine.storage;
  for (size_t first = 0; first < own.lasting.size(); first += Permutation::kMost) {
    Permutation batch;
    batch.columns =
        static_cast<uint32_t>(std::min<size_t>(Permutation::kMost, own.lasting.size() - first));
    for (uint32_t i = 0; i < batch.columns; ++i) {
      batch.from[i] = storage[own.lasting[first + i]];
      batch.to[i] = storage[own.spares[i]];
      storage.swap(own.lasting[first + i], own.spares[i]);
    }
    machine.target->permute(storage[own.order], rows, batch);
  }
}

void sort(Machine& machine, KindId kind) {
  Herd& herd = machine.herds[kind];
  Storage& storage = machine.storage;
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const CommitPlan& plan = machine.plan.commits[kind];
  choose_grid(machine, kind);
  const Arguments grid{herd.grid.lines, herd.grid.columns};
  const uint32_t cells = herd.grid.cells() * machine.worlds();
  machine.make_room(kind, herd.rows, own.cells, cells + 1, 0);

  machine.run(plan.find_cells, {0, herd.rows}, grid);
  machine.target->sort_by_cell(storage[own.cell], herd.rows, cells, storage[own.order],
                               storage[own.starts]);
  machine.run(plan.find_world_ends, machine.all_worlds(), grid);
  if (plan.new_refs != kNoColumn) storage.fill(plan.new_refs, {0, herd.rows});

  const std::vector<uint32_t> ends = storage.download(own.end_row, machine.all_worlds());
  for (uint32_t world = 0; world < machine.worlds(); ++world)
    herd.ledgers[world].end_row = ends[world];
  herd.rows = ends.back();
  herd.unsorted = false;
  herd.index.expire();
  reorder_columns(machine, own, herd.rows);
  storage.fill(own.column(Field::Role::Dead), {0, herd.rows});
  if (own.cause != kNoColumn) storage.fill(own.cause, {0, herd.rows}, 0xff);
  machine.run(plan.follow_rows);
}

}  // namespace

void sort_unsorted(Machine& machine) {
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    if (machine.herds[kind].unsorted) sort(machine, kind);
  }
}

void commit(Machine& machine, const Stage& tallies) {
  std::vector<uint32_t> status = machine.storage.download(kStatusColumn, {0, 1});
  const auto counter = [&](size_t which) { return status[2 * which]; };
  bool deaths = false;
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    if (counter(deaths_counter(kind)) != 0) deaths = machine.herds[kind].unsorted = true;
  }
  if (deaths && !machine.plan.burial.steps.empty()) {
    machine.run(machine.plan.burial);
    status = machine.storage.download(kStatusColumn, {0, 1});
  }
  if (std::any_of(status.begin(), status.end(), [](uint32_t word) { return word != 0; })) {
    machine.storage.fill(kStatusColumn, {0, 1});
  }
  for (KindId kind = 0; kind < machine.plan.layout.shape.watch.types.size(); ++kind)
    collect_reports(machine, kind, counter(reports_counter(machine.herds.size(), kind)));

  // Requests name their callers by row, so every birth comes before any sort.
  bool homeless = false;
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    if (counter(requests_counter(kind)) == 0) continue;
    bear(machine, kind, counter(requests_counter(kind)));
    homeless = homeless || machine.plan.layout.kinds[kind].newborn != kNoColumn;
  }
  machine.run(machine.plan.landfall);
  sort_unsorted(machine);
  make_room_for_requests(machine);
  if (homeless) machine.run(machine.plan.housing);
  machine.run(tallies);
  machine.sensed = false;
}

}  // namespace droves::kernels
