// Chooses the cells of each kind's spatial hash, and fits them to crowds. No result depends on the
// choice.
#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/runtime/commit.h"

namespace droves::kernels {
namespace {

/// Crowding is how many share an agent's cell, on average. It is 2.5 to 4 where they are spread
/// evenly.
constexpr float kAlwaysTolerated = 24;
constexpr float kHeap = 256;
constexpr uint32_t kRowsPerSample = 8;

/// Cells follow the density alone, so no range has to be known, and one agent's long range costs
/// the others nothing. On the CPU, observers have taller strips: a SIMD group of them is then about
/// square, and a search's first round reaches just one strip up and one down. On a GPU each
/// observer searches alone, so fewer and squarer cells serve it as well, and cost the sort less.
Grid grid_for(const EngineState& state, KindId kind, double width, double height) {
  const bool on_gpu = state.layout.options.on_gpu;
  const double population = static_cast<double>(state.kinds[kind].rows) / state.worlds();
  const double spacing = std::sqrt(width * height / std::max(population, 1.0));
  const double strip = (on_gpu ? 2 : state.model.kinds[kind].senses.empty() ? 1.6 : 2.55) * spacing;
  const double strips = std::clamp(height / strip, 1.0, std::max(population / 16, 1.0));
  return {static_cast<uint32_t>(strips),
          static_cast<uint32_t>(std::max(population / strips / (on_gpu ? 3 : 1.5), 1.0))};
}

Grid even_grid(const EngineState& state, KindId kind) {
  return grid_for(state, kind, state.setups.front().width, state.setups.front().height);
}

/// One coordinate of some of the agents.
class Sample {
 public:
  Sample(EngineState& state, KindId kind, uint32_t axis, float side) : side_(side) {
    const std::vector<uint32_t> all =
        state.storage.download(state.layout.kinds[kind].columns[axis], {0, state.kinds[kind].rows});
    // At the start the rows are in order of birth, where a fixed stride could meet a pattern.
    for (size_t row = 0; row + kRowsPerSample <= all.size(); row += kRowsPerSample)
      positions.push_back(from_bits(all[row + draws::mix(row) % kRowsPerSample]));
    sorted_ = positions;
    std::ranges::sort(sorted_);
  }

  /// The width of the narrowest stretch that holds a quarter of them.
  double spread() const {
    const size_t quarter = sorted_.size() / 4;
    float least = side_;
    for (size_t i = 0; i + quarter < sorted_.size(); ++i) {
      const float width = sorted_[i + quarter] - sorted_[i];
      if (width > 0) least = std::min(least, width);
    }
    return least;
  }

  /// Those of up to so many cells, with about as many agents in each.
  std::vector<uint32_t> edges(uint32_t cells) const {
    std::vector<uint32_t> edges;
    float last = 0;
    for (uint64_t i = 1; i < cells; ++i) {
      const float edge = sorted_[sorted_.size() * i / cells];
      if (edge > last && edge < side_) edges.push_back(to_bits(last = edge));
    }
    return edges;
  }

  std::vector<float> positions;

 private:
  float side_;
  std::vector<float> sorted_;
};

float crowding(const Sample& xs, const Sample& ys, const Axis& across, const Axis& down) {
  std::vector<uint32_t> tallies(size_t{across.cells} * down.cells);
  double pairs = 0;
  for (size_t i = 0; i < xs.positions.size(); ++i)
    pairs +=
        tallies[size_t{down.cell(ys.positions[i])} * across.cells + across.cell(xs.positions[i])]++;
  return static_cast<float>(2.5 +
                            2 * kRowsPerSample * pairs / static_cast<double>(xs.positions.size()));
}

/// No grid helps bodies that share one spot, but they soon spread. So a heap of them is fitted
/// again after 1, 2, 4 and more probes, and in the end after every 32.
bool is_heap_due(KindTable& kind_table, float found) {
  const uint32_t probes = kind_table.probes_of_heap =
      found > kHeap ? kind_table.probes_of_heap + 1 : 0;
  return probes != 0 && ((probes & (probes - 1)) == 0 || probes % 32 == 0);
}

}  // namespace

// A grid is kept while it roughly fits, so that the rows stay nearly sorted from tick to tick.
void choose_grid(EngineState& state, KindId kind) {
  KindTable& kind_table = state.kinds[kind];
  const bool fits = kind_table.rows <= 1.3 * kind_table.gridded_for &&
                    kind_table.gridded_for <= 1.3 * kind_table.rows;
  if (fits || !state.lowered.commits[kind].spatial) return;
  const bool was_even = std::exchange(kind_table.grid, even_grid(state, kind)).even != 0;
  // So many newcomers may all be in one place, and so may a crowd that had cells of its own.
  kind_table.needs_check =
      kind_table.needs_check || kind_table.rows > 2 * kind_table.gridded_for || !was_even;
  kind_table.gridded_for = kind_table.rows;
  kind_table.tolerated_crowding = kAlwaysTolerated;
}

bool is_probed(const EngineState& state, KindId kind) {
  return state.lowered.commits[kind].spatial && state.worlds() == 1 &&
         state.kinds[kind].rows >= kLeastProbed;
}

bool fit_to_crowds(EngineState& state, KindId kind, uint32_t probed) {
  KindTable& kind_table = state.kinds[kind];
  const float found = static_cast<float>(probed) / kProbes;
  if (state.model.kinds[kind].radius && is_heap_due(kind_table, found))
    kind_table.tolerated_crowding = kAlwaysTolerated;
  if (found <= kind_table.tolerated_crowding || kind_table.rows < kLeastProbed) {
    // Slowly, since a probe that happens to miss the crowds says little.
    if (4 * found < kind_table.tolerated_crowding)
      kind_table.tolerated_crowding =
          std::max(kAlwaysTolerated, 0.98F * kind_table.tolerated_crowding);
    return false;
  }

  const Setup& world = state.setups.front();
  const Sample xs(state, kind, kX, world.width);
  const Sample ys(state, kind, kY, world.height);
  const Grid wanted = grid_for(state, kind, xs.spread(), ys.spread());
  const std::array edges = {xs.edges(wanted.columns), ys.edges(wanted.strips)};
  const Grid uneven{static_cast<uint32_t>(edges[kY].size() + 1),
                    static_cast<uint32_t>(edges[kX].size() + 1), 0};
  const Grid even = even_grid(state, kind);
  const auto crowding_in = [&](const Grid& grid) {
    return crowding(xs, ys,
                    {world.width, grid.columns, grid.even ? nullptr : edges[kX].data(), false},
                    {world.height, grid.strips, grid.even ? nullptr : edges[kY].data(), false});
  };
  // Uneven cells cost more to look up, so they must be much better.
  const float if_even = crowding_in(even);
  const float if_uneven = crowding_in(uneven);
  const bool evenly = if_even <= 4 * if_uneven;
  if (evenly && kind_table.grid.even) {
    kind_table.tolerated_crowding = 2 * found;
    return false;
  }
  kind_table.tolerated_crowding = std::max(kAlwaysTolerated, 2 * (evenly ? if_even : if_uneven));
  kind_table.grid = evenly ? even : uneven;
  if (evenly) return true;
  const KindLayout& own = state.layout.kinds[kind];
  state.make_room(kind, kind_table.rows, own.strips, std::max(uneven.strips, uneven.columns), 0);
  for (const uint32_t axis : {kX, kY}) state.storage.upload(own.edges[axis], 0, edges[axis]);
  return true;
}

}  // namespace droves::kernels
