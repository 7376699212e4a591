// Prepares each neighbour scan for the CPU, and reports which senses are expensive.
#include <numbers>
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
          storage[regions],
          storage[own.by_cell],
          own.is_indexed()};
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

/// Roughly how many times the scan would look at each candidate, for an indexed kind of observers.
double looks_at_each(const EngineState& state, const Scan& scan, const SenseColumns& sense) {
  const float* reach = floats(state.storage[sense.reach]);
  const double area = double{state.setups.front().width} * state.setups.front().height;
  double looks = 0;
  for (const Rows run : state.kinds[scan.observers].turns.runs) {
    const double radius = std::max(reach[run.begin], 0.0F);
    looks += run.size() * std::min(std::numbers::pi * radius * radius / area, 1.0);
  }
  return looks;
}

/// A shortlist costs a few passes over all candidates. It pays if few of them are eligible, and
/// enough observers would have to skip the rest.
bool shortlist_pays(EngineState& state, const Scan& scan, const SenseColumns& sense,
                    const Shortlist& list) {
  constexpr double kLooksWorthAList = 4;
  const uint32_t rows = state.kinds[scan.candidates].rows;
  if (rows < kLeastProbed) return false;
  if (state.layout.kinds[scan.observers].is_indexed() &&
      looks_at_each(state, scan, sense) < kLooksWorthAList)
    return false;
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
  const std::span<const Rows> turns = state.kinds[scan.observers].turns.runs;
  ScanJob shared = blank;
  for (const SenseColumns& sense : scan.senses) {
    const Shortlist* list = sense.shortlist ? &state.lowered.shortlists[*sense.shortlist] : nullptr;
    if (list == nullptr || !shortlist_pays(state, scan, sense, *list)) {
      shared.senses[shared.sense_count++] = addresses_of(state, scan, sense);
      continue;
    }
    ScanJob alone = blank;
    alone.senses[alone.sense_count++] = addresses_of(state, scan, sense);
    state.run(list->listing);
    alone.candidates.shortlist = storage[list->rows];
    alone.candidates.starts = storage[list->starts];
    cpu.scan(alone, turns, pairs, storage.columns());
  }
  if (shared.sense_count != 0) cpu.scan(shared, turns, pairs, storage.columns());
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
