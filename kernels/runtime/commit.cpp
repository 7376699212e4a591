#include "kernels/runtime/commit.h"

#include <algorithm>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/runtime/births.h"
#include "kernels/runtime/grids.h"
#include "kernels/runtime/live.h"

namespace droves::kernels {
namespace {

// A host can look at its counters as they stand, and so skip most of a quiet commit.

bool has_dead(const Machine& machine, const KindLayout& kind) {
  const std::span deaths(longs(machine.storage[kind.deaths]), machine.worlds());
  return std::ranges::any_of(deaths, [](uint64_t count) { return count != 0; });
}

void note_eventful_kinds(Machine& machine) {
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    const KindLayout& own = machine.plan.layout.kinds[kind];
    const uint32_t* reports = machine.storage[own.reports.count];
    machine.herds[kind].is_eventful = has_dead(machine, own) ||
                                      *machine.storage[own.requested] != 0 ||
                                      (reports != nullptr && *reports != 0);
  }
}

/// A lone world's warnings are asked for on every tick, so on a device they come along.
Census read_census(Machine& machine) {
  const Storage& storage = machine.storage;
  const WorldLayout& world = machine.plan.layout.world;
  Census census{std::vector<uint32_t>(storage.words(world.census, machine.worlds())),
                storage.words(world.census, 1)};
  std::array<Download, 2> downloads = {{{storage[world.census], census.words}}};
  if (machine.worlds() == 1 && std::exchange(machine.may_have_warned, false)) {
    machine.known_warnings.resize(storage.words(world.warnings, 1));
    downloads[1] = {storage[world.warnings], machine.known_warnings};
  }
  machine.target->download(downloads);
  return census;
}

/// Of a herd that has just been sorted.
void work_out_end_rows(Herd& herd) {
  int64_t growth = 0;
  for (Ledger& ledger : herd.ledgers) {
    growth += std::exchange(ledger.growth, 0);
    ledger.end_row = static_cast<uint32_t>(ledger.end_row + growth);
  }
  herd.rows = herd.ledgers.back().end_row;
}

/// Reads what a sort has left. Returns whether the kind must be sorted again, into better cells.
bool check_sort(Machine& machine, KindId kind, bool was_probed) {
  Herd& herd = machine.herds[kind];
  const KindLayout& own = machine.plan.layout.kinds[kind];
  std::vector<uint32_t> ends(machine.worlds());
  uint32_t crowding = 0;
  machine.target->download(std::array{Download{machine.storage[own.end_row], ends},
                                      Download{machine.storage[own.crowding], {&crowding, 1}}});
  for (uint32_t world = 0; world < machine.worlds(); ++world) {
    herd.ledgers[world].end_row = ends[world];
    herd.ledgers[world].growth = 0;
  }
  herd.rows = ends.back();
  herd.is_unfamiliar = herd.awaits_crowding = false;
  if (crowding != 0) machine.storage.fill(own.crowding, {0, 1});
  return was_probed && fit_to_crowds(machine, kind, crowding);
}

/// A host learns of a crowd at once. So does a device after anything unusual, but otherwise it is
/// not stopped to be asked, and the cells are fitted one sort later.
void sort(Machine& machine, bool may_fit) {
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    Herd& herd = machine.herds[kind];
    if (!herd.unsorted) continue;
    if (may_fit) choose_grid(machine, kind);
    machine.make_room(kind, herd.rows, machine.plan.layout.kinds[kind].cells,
                      uint64_t{herd.grid.cells()} * machine.worlds() + 1, 0);
  }
  machine.run(machine.plan.sorting);
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    Herd& herd = machine.herds[kind];
    if (!std::exchange(herd.unsorted, false)) continue;
    herd.index.expire();
    const bool was_probed = is_probed(machine, kind);
    if (herd.is_unfamiliar || (was_probed && !machine.plan.layout.shape.on_device)) {
      herd.unsorted = check_sort(machine, kind, was_probed && may_fit);
      herd.is_unfamiliar = herd.unsorted;
    } else {
      work_out_end_rows(herd);
      herd.awaits_crowding = was_probed;
    }
  }
}

}  // namespace

void sort_unsorted(Machine& machine) {
  for (const bool may_fit : {true, false}) {
    if (std::ranges::any_of(machine.herds, &Herd::unsorted)) sort(machine, may_fit);
  }
}

void commit(Machine& machine, const Stage& tallies) {
  const Plan& plan = machine.plan;
  const bool on_host = !plan.layout.shape.on_device;
  const auto has_any_dead = [&](const KindLayout& kind) { return has_dead(machine, kind); };
  if (!on_host || std::ranges::any_of(plan.layout.kinds, has_any_dead)) machine.run(plan.burial);
  if (on_host) note_eventful_kinds(machine);
  machine.run(plan.census);
  follow_census(machine, tallies);
}

void follow_census(Machine& machine, const Stage& tallies) {
  const Plan& plan = machine.plan;
  const Census census = read_census(machine);
  for (uint32_t world = 0; plan.ends_days && world < machine.worlds(); ++world)
    machine.days_end[world] = census.at(world, 0) != 0 ? 1 : 0;
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    const CensusPlaces& places = plan.layout.kinds[kind].census;
    Herd& herd = machine.herds[kind];
    if (!herd.is_eventful) continue;
    if (plan.layout.shape.watch.wants(kind))
      collect_reports(machine, kind, census.at(0, places.reports));
    if (std::exchange(herd.awaits_crowding, false) &&
        fit_to_crowds(machine, kind, census.at(0, places.crowding)))
      herd.unsorted = true;
    enter_in_ledgers(machine, kind, census);
  }

  // Requests name their callers by row, so every birth comes before any sort.
  bool homeless = false;
  if (std::ranges::any_of(machine.herds, &Herd::born)) machine.run(plan.births);
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    const uint32_t born = std::exchange(machine.herds[kind].born, 0);
    collect_births(machine, kind, born);
    homeless = homeless || (born != 0 && plan.layout.kinds[kind].newborn != kNoColumn);
  }
  machine.run(plan.landfall);
  sort_unsorted(machine);
  make_room_for_requests(machine);
  if (homeless) machine.run(plan.housing);
  machine.run(tallies);
  machine.sensed = false;
}

}  // namespace droves::kernels
