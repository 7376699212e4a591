#include "kernels/runtime/sensing.h"

#include <numeric>

namespace droves::kernels {
namespace {

float* floats(uint32_t* column) { return reinterpret_cast<float*>(column); }

ScanSide side_of(const Machine& machine, KindId kind, ColumnId regions) {
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const Storage& storage = machine.storage;
  const Grid grid = machine.herds[kind].grid;
  return {floats(storage[own.columns[kX]]),
          floats(storage[own.columns[kY]]),
          storage[own.rank],
          storage[own.starts],
          grid,
          grid.even ? Edges{} : Edges{storage[own.edges[kX]], storage[own.edges[kY]]},
          storage[regions]};
}

Standing standing_of(const Machine& machine, const Scan& scan, const FindLayout& find) {
  const Storage& storage = machine.storage;
  if (find.finder != kNoColumn)
    return {storage[find.finder], floats(storage[find.squared]), floats(storage[find.score]),
            find.part, floats(storage[find.score_low])};
  const auto& spares = machine.plan.layout.kinds[scan.observers].spares;
  return {nullptr, floats(storage[spares[0]]), scan.pairs ? floats(storage[spares[1]]) : nullptr, 0,
          scan.pairs ? floats(storage[spares[2]]) : nullptr};
}

ScanSense addresses_of(const Machine& machine, const Scan& scan, const SenseColumns& sense) {
  const Storage& storage = machine.storage;
  return {floats(storage[sense.within]),
          floats(storage[sense.reach]),
          floats(storage[sense.floor]),
          floats(storage[sense.key]),
          storage[sense.find.ref],
          floats(storage[sense.find.distance]),
          storage[sense.count],
          longs(storage[sense.cost]),
          standing_of(machine, scan, sense.find),
          sense.has_one_reach,
          sense.floor != kNoColumn || sense.shortlist};
}

/// A shortlist costs a few passes over all candidates. It pays if few of them are eligible, and
/// enough observers would wade through the rest.
bool shortlist_pays(Machine& machine, const Scan& scan, const Shortlist& list) {
  const uint32_t rows = machine.herds[scan.candidates].rows;
  if (rows < kLeastProbed) return false;
  machine.run(list.probe);
  const std::vector<uint32_t> probed = machine.storage.download(list.rows, {0, kProbes});
  const double share = std::accumulate(probed.begin(), probed.end(), 0.0) / kProbes;
  return share <= 0.25 && 4.0 * machine.herds[scan.observers].rows > share * rows;
}

}  // namespace

void take_senses(Machine& machine, HostTarget& host, const Scan& scan) {
  const Storage& storage = machine.storage;
  const Layout& layout = machine.plan.layout;
  const ScanJob blank{.observers = side_of(machine, scan.observers, scan.own_regions),
                      .candidates = side_of(machine, scan.candidates, scan.their_regions),
                      .senses = {},
                      .rows = machine.herds[scan.observers].rows,
                      .worlds = machine.worlds(),
                      .world_refs = storage[layout.kinds[scan.observers].world],
                      .widths = floats(storage[layout.world.width]),
                      .heights = floats(storage[layout.world.height]),
                      .wraps = scan.wraps,
                      .own_kind = scan.observers == scan.candidates,
                      .exhaustive = scan.exhaustive};
  if (blank.rows == 0) return;
  const Program* pairs = scan.pairs ? &*scan.pairs : nullptr;
  ScanJob shared = blank;
  for (const SenseColumns& sense : scan.senses) {
    const Shortlist* list = sense.shortlist ? &machine.plan.shortlists[*sense.shortlist] : nullptr;
    if (list == nullptr || !shortlist_pays(machine, scan, *list)) {
      shared.senses[shared.sense_count++] = addresses_of(machine, scan, sense);
      continue;
    }
    ScanJob alone = blank;
    alone.senses[alone.sense_count++] = addresses_of(machine, scan, sense);
    machine.run(list->listing);
    alone.candidates.shortlist = storage[list->rows];
    alone.candidates.starts = storage[list->starts];
    host.scan(alone, pairs, storage.columns());
  }
  if (shared.sense_count != 0) host.scan(shared, pairs, storage.columns());
}

std::vector<SenseCost> take_sense_costs(Machine& machine) {
  std::vector<SenseCost> costs;
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    const std::vector<ColumnId>& columns = machine.plan.layout.kinds[kind].costs;
    for (uint32_t sense = 0; sense < columns.size(); ++sense) {
      const uint64_t pairs = machine.storage.download_longs(columns[sense], {0, 1}).front();
      if (pairs == 0) continue;
      costs.push_back({kind, sense, pairs});
      machine.storage.fill(columns[sense], {0, 1});
    }
  }
  return costs;
}

}  // namespace droves::kernels
