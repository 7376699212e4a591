#include "kernels/runtime/grids.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace droves::kernels {
namespace {

/// Crowding is how many share an agent's cell, on average. It is 2.5 to 4 where they are spread
/// evenly.
constexpr float kAlwaysTolerated = 24;
constexpr uint32_t kRowsPerSample = 8;

/// Cells follow the density alone, so no range has to be known, and one agent's long range costs
/// the others nothing. On a host, observers have higher lines: a SIMD group of them is then about
/// square, and a search's first round reaches just one line up and one down. On a device each
/// observer searches alone, so fewer and squarer cells serve it as well, and cost the sort less.
Grid grid_for(const Machine& machine, KindId kind, double width, double height) {
  const bool on_device = machine.plan.layout.shape.on_device;
  const double population = static_cast<double>(machine.herds[kind].rows) / machine.worlds();
  const double spacing = std::sqrt(width * height / std::max(population, 1.0));
  const double line = (on_device                                  ? 2
                       : machine.model.kinds[kind].senses.empty() ? 1.6
                                                                  : 2.55) *
                      spacing;
  const double lines = std::clamp(height / line, 1.0, std::max(population / 16, 1.0));
  return {static_cast<uint32_t>(lines),
          static_cast<uint32_t>(std::max(population / lines / (on_device ? 3 : 1.5), 1.0))};
}

Grid even_grid(const Machine& machine, KindId kind) {
  return grid_for(machine, kind, machine.setups.front().width, machine.setups.front().height);
}

/// One coordinate of some of the agents.
class Sample {
 public:
  Sample(Machine& machine, KindId kind, uint32_t axis, float side) : side_(side) {
    const std::vector<uint32_t> all = machine.storage.download(
        machine.plan.layout.kinds[kind].columns[axis], {0, machine.herds[kind].rows});
    // At the start the rows are in order of birth, where a fixed stride could meet a pattern.
    for (size_t row = 0; row + kRowsPerSample <= all.size(); row += kRowsPerSample)
      places.push_back(from_bits(all[row + draws::mix(row) % kRowsPerSample]));
    sorted_ = places;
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

  std::vector<float> places;

 private:
  float side_;
  std::vector<float> sorted_;
};

float crowding(const Sample& xs, const Sample& ys, const Axis& across, const Axis& down) {
  std::vector<uint32_t> tallies(size_t{across.cells} * down.cells);
  double pairs = 0;
  for (size_t i = 0; i < xs.places.size(); ++i)
    pairs += tallies[size_t{down.cell(ys.places[i])} * across.cells + across.cell(xs.places[i])]++;
  return static_cast<float>(2.5 +
                            2 * kRowsPerSample * pairs / static_cast<double>(xs.places.size()));
}

}  // namespace

// A grid is kept while it roughly fits, so that the rows stay nearly sorted from tick to tick.
void choose_grid(Machine& machine, KindId kind) {
  Herd& herd = machine.herds[kind];
  const bool fits = herd.rows <= 1.3 * herd.gridded_for && herd.gridded_for <= 1.3 * herd.rows;
  if (fits || !machine.plan.commits[kind].spatial) return;
  const bool was_even = std::exchange(herd.grid, even_grid(machine, kind)).even != 0;
  // So many newcomers may all be in one place, and so may a crowd that had cells of its own.
  herd.is_unfamiliar = herd.is_unfamiliar || herd.rows > 2 * herd.gridded_for || !was_even;
  herd.gridded_for = herd.rows;
  herd.tolerated = kAlwaysTolerated;
}

bool is_probed(const Machine& machine, KindId kind) {
  return machine.plan.commits[kind].spatial && machine.worlds() == 1 &&
         machine.herds[kind].rows >= kLeastProbed;
}

bool fit_to_crowds(Machine& machine, KindId kind, uint32_t probed) {
  Herd& herd = machine.herds[kind];
  const float found = static_cast<float>(probed) / kProbes;
  if (found <= herd.tolerated || herd.rows < kLeastProbed) {
    // Slowly, since a probe that happens to miss the crowds says little.
    if (4 * found < herd.tolerated)
      herd.tolerated = std::max(kAlwaysTolerated, 0.98F * herd.tolerated);
    return false;
  }

  const Setup& world = machine.setups.front();
  const Sample xs(machine, kind, kX, world.width);
  const Sample ys(machine, kind, kY, world.height);
  const Grid wanted = grid_for(machine, kind, xs.spread(), ys.spread());
  const std::array edges = {xs.edges(wanted.columns), ys.edges(wanted.lines)};
  const Grid uneven{static_cast<uint32_t>(edges[kY].size() + 1),
                    static_cast<uint32_t>(edges[kX].size() + 1), 0};
  const Grid even = even_grid(machine, kind);
  const auto crowding_in = [&](const Grid& grid) {
    return crowding(xs, ys,
                    {world.width, grid.columns, grid.even ? nullptr : edges[kX].data(), false},
                    {world.height, grid.lines, grid.even ? nullptr : edges[kY].data(), false});
  };
  // Uneven cells are dearer to find, so they must be much better.
  const float if_even = crowding_in(even);
  const float if_uneven = crowding_in(uneven);
  const bool evenly = if_even <= 4 * if_uneven;
  if (evenly && herd.grid.even) {
    herd.tolerated = 2 * found;
    return false;
  }
  herd.tolerated = std::max(kAlwaysTolerated, 2 * (evenly ? if_even : if_uneven));
  herd.grid = evenly ? even : uneven;
  if (evenly) return true;
  const KindLayout& own = machine.plan.layout.kinds[kind];
  machine.make_room(kind, herd.rows, own.lines, std::max(uneven.lines, uneven.columns), 0);
  for (const uint32_t axis : {kX, kY}) machine.storage.upload(own.edges[axis], 0, edges[axis]);
  return true;
}

}  // namespace droves::kernels
