#include "kernels/commit.h"

#include <algorithm>

#include "kernels/births.h"
#include "kernels/grids.h"
#include "kernels/live.h"

namespace droves::kernels {
namespace {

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

/// What the host learns from putting rows in order.
struct Sorted {
  std::vector<uint32_t> ends;    ///< By world.
  std::vector<uint32_t> probed;  ///< May be empty.
};

Sorted find_order(Machine& machine, KindId kind) {
  const Herd& herd = machine.herds[kind];
  const Storage& storage = machine.storage;
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const CommitPlan& plan = machine.plan.commits[kind];
  const Arguments grid{herd.grid.lines, herd.grid.columns};
  const uint32_t cells = herd.grid.cells() * machine.worlds();
  machine.make_room(kind, herd.rows, own.cells, cells + 1, 0);

  machine.run(herd.grid.even ? plan.find_cells : plan.find_uneven_cells, {0, herd.rows}, grid);
  machine.target->sort_by_cell(storage[own.cell], herd.rows, cells, storage[own.order],
                               storage[own.starts]);
  machine.run(plan.find_world_ends, machine.all_worlds(), grid);
  const uint32_t probes = is_probed(machine, kind) ? kProbes : 0;
  machine.run(plan.probe_cells, {0, probes}, {herd.rows / kProbes, cells});

  Sorted sorted{std::vector<uint32_t>(machine.worlds()), std::vector<uint32_t>(probes)};
  const std::array downloads = {Download{storage[own.end_row], sorted.ends},
                                Download{storage[own.cell], sorted.probed}};
  machine.target->download(std::span(downloads).first(probes != 0 ? 2 : 1));
  return sorted;
}

void sort(Machine& machine, KindId kind) {
  Herd& herd = machine.herds[kind];
  Storage& storage = machine.storage;
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const CommitPlan& plan = machine.plan.commits[kind];
  choose_grid(machine, kind);
  const Sorted sorted = find_order(machine, kind);
  if (!sorted.probed.empty() && fit_to_crowds(machine, kind, sorted.probed))
    find_order(machine, kind);
  if (plan.new_refs != kNoColumn) storage.fill(plan.new_refs, {0, herd.rows});

  for (uint32_t world = 0; world < machine.worlds(); ++world)
    herd.ledgers[world].end_row = sorted.ends[world];
  herd.rows = sorted.ends.back();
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
