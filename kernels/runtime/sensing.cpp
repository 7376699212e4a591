// Prepares each neighbour scan for the CPU, and reports which senses are expensive.
#include <numeric>

#include "kernels/runtime/steps.h"

namespace droves::kernels {
namespace {

float* floats(uint32_t* column) { return reinterpret_cast<float*>(column); }

ScanSide side_of(const EngineState& state, KindId kind, ColumnId regions) {
  const KindLayout& own = state.layout.kinds[kind];
  const Storage& storage = state.storage;
  const Grid grid = state.kinds[kind].grid;
  return {floats(storage[own.columns[kX]]),
          floats(storage[own.columns[kY]]),
          storage[own.rank],
          storage[own.starts],
          grid,
          grid.even ? Edges{} : Edges{storage[own.edges[kX]], storage[own.edges[kY]]},
          storage[regions]};
}

BestHitColumns best_hit_columns(const EngineState& state, const Scan& scan, const HitLayout& hit) {
  const Storage& storage = state.storage;
  if (hit.hit_part != kNoColumn)
    return {storage[hit.hit_part], floats(storage[hit.squared]), floats(storage[hit.score]),
            hit.part, floats(storage[hit.score_low])};
  const auto& spares = state.layout.kinds[scan.observers].spares;
  return {nullptr, floats(storage[spares[0]]), scan.pairs ? floats(storage[spares[1]]) : nullptr, 0,
          scan.pairs ? floats(storage[spares[2]]) : nullptr};
}

ScanSense addresses_of(const EngineState& state, const Scan& scan, const SenseColumns& sense) {
  const Storage& storage = state.storage;
  return {floats(storage[sense.within]),
          floats(storage[sense.reach]),
          floats(storage[sense.floor]),
          floats(storage[sense.key]),
          storage[sense.hit.ref],
          floats(storage[sense.hit.distance]),
          storage[sense.count],
          longs(storage[sense.cost]),
          best_hit_columns(state, scan, sense.hit),
          sense.has_one_reach,
          sense.floor != kNoColumn || sense.shortlist};
}

/// A shortlist costs a few passes over all candidates. It pays if few of them are eligible, and
/// enough observers would have to skip the rest.
bool shortlist_pays(EngineState& state, const Scan& scan, const Shortlist& list) {
  const uint32_t rows = state.kinds[scan.candidates].rows;
  if (rows < kLeastProbed) return false;
  state.run(list.probe);
  const std::vector<uint32_t> probed = state.storage.download(list.rows, {0, kProbes});
  const double share = std::accumulate(probed.begin(), probed.end(), 0.0) / kProbes;
  return share <= 0.25 && 4.0 * state.kinds[scan.observers].rows > share * rows;
}

}  // namespace

void run_scan(EngineState& state, CpuDevice& cpu, const Scan& scan) {
  const Storage& storage = state.storage;
  const ScanJob blank{.observers = side_of(state, scan.observers, scan.own_regions),
                      .candidates = side_of(state, scan.candidates, scan.their_regions),
                      .senses = {},
                      .rows = state.kinds[scan.observers].rows,
                      .worlds = state.worlds(),
                      .widths = floats(storage[state.layout.world.width]),
                      .heights = floats(storage[state.layout.world.height]),
                      .wraps = scan.wraps,
                      .own_kind = scan.observers == scan.candidates,
                      .exhaustive = scan.exhaustive};
  if (blank.rows == 0) return;
  const Program* pairs = scan.pairs ? &*scan.pairs : nullptr;
  ScanJob shared = blank;
  for (const SenseColumns& sense : scan.senses) {
    const Shortlist* list = sense.shortlist ? &state.lowered.shortlists[*sense.shortlist] : nullptr;
    if (list == nullptr || !shortlist_pays(state, scan, *list)) {
      shared.senses[shared.sense_count++] = addresses_of(state, scan, sense);
      continue;
    }
    ScanJob alone = blank;
    alone.senses[alone.sense_count++] = addresses_of(state, scan, sense);
    state.run(list->listing);
    alone.candidates.shortlist = storage[list->rows];
    alone.candidates.starts = storage[list->starts];
    cpu.scan(alone, pairs, storage.columns());
  }
  if (shared.sense_count != 0) cpu.scan(shared, pairs, storage.columns());
}

std::vector<SenseCost> take_sense_costs(EngineState& state) {
  std::vector<SenseCost> costs;
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    const std::vector<ColumnId>& columns = state.layout.kinds[kind].costs;
    for (uint32_t sense = 0; sense < columns.size(); ++sense) {
      const uint64_t pairs = state.storage.download_longs(columns[sense], {0, 1}).front();
      if (pairs == 0) continue;
      costs.push_back({kind, sense, pairs});
      state.storage.fill(columns[sense], {0, 1});
    }
  }
  return costs;
}

}  // namespace droves::kernels
