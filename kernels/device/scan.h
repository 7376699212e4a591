// The spatial hash, and the description of a neighbour query ("scan"), which the CPU and a GPU
// share.
//
// The world is cut into horizontal strips of cells. A kind's rows are sorted by world, then strip,
// then cell. So the agents in adjacent cells of one strip are consecutive rows, and the
// surroundings of a point are a few such runs.
#pragma once

#include "kernels/bytecode/memory_ops.h"

namespace droves::kernels {

inline constexpr uint32_t kSensesPerScan = 3;
inline constexpr uint32_t kManyCandidates = 1000;

/// The cells of one world. Every world of a kind has the same number.
struct Grid {
  uint32_t strips = 1;
  uint32_t columns = 1;
  uint32_t even = 1;  ///< If 0, `Edges` say where its cells meet.

  DROVES_INLINE uint32_t cells() const { return strips * columns; }
};

/// The bits of floats that ascend between 0 and the world's side. Null for an even grid.
struct Edges {
  const uint32_t* across = nullptr;
  const uint32_t* down = nullptr;
};

struct ScanSide {
  const float* x = nullptr;
  const float* y = nullptr;
  const uint32_t* rank = nullptr;
  const uint32_t* starts = nullptr;  ///< Each cell's first row.
  Grid grid;
  Edges edges;
  /// If both sides have them, only equal ones meet. A candidate's 0 meets any.
  const uint32_t* regions = nullptr;
  /// The only candidates that could pass. If it is given, `starts` are indices into this list of
  /// rows.
  const uint32_t* shortlist = nullptr;
  bool is_indexed = false;  ///< Its rows are not in cell order, so it always has such a list.
};

/// Each observer's best hit so far. Unless the sense has several parts, these are spare columns,
/// which a scan may use as it likes.
struct BestHitColumns {
  uint32_t* hit_part = nullptr;  ///< Null if the sense has one part.
  float* squared = nullptr;
  float* score = nullptr;      ///< May be null if all scores are 0.
  uint32_t part = 0;           ///< The one that this scan takes.
  float* score_low = nullptr;  ///< Null if `score` is.
};

/// `SenseColumns`, as addresses.
struct ScanSense {
  const float* within = nullptr;
  const float* reach = nullptr;
  const float* floor = nullptr;
  const float* key = nullptr;
  uint32_t* hit = nullptr;
  float* distance = nullptr;
  uint32_t* count = nullptr;
  /// Counts the pairs of those who look at more than `kManyCandidates`, each or on average.
  uint64_t* cost = nullptr;
  BestHitColumns best;
  bool has_one_reach = false;  ///< The same for every observer.
  bool filters = true;         ///< If not, every key passes.
};

struct ScanJob {
  ScanSide observers;
  ScanSide candidates;
  ScanSense senses[kSensesPerScan];
  uint32_t sense_count = 0;
  uint32_t rows = 0;  ///< Of observers.
  uint32_t worlds = 0;
  const float* widths = nullptr;  ///< By world.
  const float* heights = nullptr;
  bool wraps = false;
  bool own_kind = false;
  bool exhaustive = false;
};

/// Cells along an axis. On a torus `end` may pass the last cell, and then counts on from the first.
struct CellRange {
  uint32_t begin = 0;
  uint32_t end = 0;
  bool crosses_seam = false;
};

struct Axis {
  DROVES_INLINE Axis(float length, uint32_t cell_count, const uint32_t* inner_edges, bool wrapping)
      : edges(inner_edges),
        side(length),
        scale(static_cast<float>(cell_count) / length),
        cells(cell_count),
        wraps(wrapping) {}

  /// The cells that can hold a position from `low` to `high`, each once. The range is widened by
  /// more than the rounding of any offset, square or comparison can come to.
  DROVES_INLINE CellRange cover(float low, float high) const {
    const float slack = (side + (high - low)) * 0x1p-19F;
    if (!wraps || (low >= slack && high + slack < side)) {
      // Away from the seam, the size of the world adds no rounding.
      const float little = high * 0x1p-21F + (high - low) * 0x1p-19F + 0x1p-60F;
      return {cell(low - little), cell(high + little) + 1, false};
    }
    low -= slack;
    high += slack;
    const uint32_t first = cell(low < 0 ? low + side : low);
    const uint32_t last = cell(high >= side ? high - side : high);
    if (high - low >= side || last >= first) return {0, cells, true};
    return {first, cells + last + 1, true};
  }

  /// The distance along this axis. It matches `geometry::shortest` to the bit.
  DROVES_INLINE float apart(float from, float to) const {
#ifdef __CUDA_ARCH__
    // Nothing here is NaN, so a GPU's own instructions serve, which take fewer.
    const float direct = fabsf(to - from);
    return wraps ? fminf(side - direct, direct) : direct;
#else
    const float direct = maths::abs(to - from);
    const float round = (wraps ? side : maths::infinity()) - direct;
    return round < direct ? round : direct;
#endif
  }

  DROVES_INLINE uint32_t cell(float position) const {
    if (edges == nullptr) return words::cell_at(position * scale, cells);
    return count_up_to(edges, cells - 1, position > 0 ? to_bits(position) : 0);
  }

  /// Where a cell begins, or the last one ends, to within a few roundings.
  DROVES_INLINE float edge(uint32_t number) const {
    if (edges == nullptr) return static_cast<float>(number) / scale;
    return number == 0 ? 0 : (number < cells ? from_bits(edges[number - 1]) : side);
  }

  /// The length that the axis would have if all its cells were as narrow as those near a position.
  /// A cell at the rim of a crowd reaches far out, so its neighbours are measured too.
  DROVES_INLINE float side_as_at(float position) const {
    const uint32_t own = cell(position);
    float least = side;
    for (uint32_t i = own > 0 ? own - 1 : 0; i <= own + 1 && i < cells; ++i) {
      const float width = edge(i + 1) - edge(i);
      least = width < least ? width : least;
    }
    return maths::max(least * static_cast<float>(cells), side * 0x1p-30F);
  }

  const uint32_t* edges;
  float side;
  float scale;
  uint32_t cells;
  bool wraps;
};

/// The spatial hash of one kind in one world: its cells, and the first row of each.
struct SpatialGrid {
  DROVES_INLINE SpatialGrid(float width, float height, bool wraps, Grid grid, Edges edges,
                            const uint32_t* cell_starts)
      : across(width, grid.columns, edges.across, wraps),
        down(height, grid.strips, edges.down, wraps),
        starts(cell_starts),
        span(width + height) {}

  DROVES_INLINE SpatialGrid(const ScanJob& job, uint32_t world)
      : SpatialGrid(job.widths[world], job.heights[world], job.wraps, job.candidates.grid,
                    job.candidates.edges,
                    job.candidates.starts + size_t{world} * job.candidates.grid.cells()) {
    count_population();
  }

  /// Call this before `near_radius`.
  DROVES_INLINE void count_population() {
    population = starts[size_t{across.cells} * down.cells] - starts[0];
    even_radius_ = radius_in(across.side * down.side);
  }

  /// Within this, some twenty candidates are to be expected. A search for the nearest begins there.
  DROVES_INLINE float near_radius(float x, float y) const {
    return across.edges == nullptr ? even_radius_
                                   : radius_in(across.side_as_at(x) * down.side_as_at(y));
  }

  /// The longest reach that a round of this radius covers in full. Rounds double their radius, and
  /// one that would get half of the way goes all the way.
  DROVES_INLINE float finished_by(float radius) const {
    return 2 * radius >= span ? maths::infinity() : 2 * radius;
  }

  Axis across;
  Axis down;
  const uint32_t* starts;
  float span;  ///< Further than any two positions are apart.
  uint32_t population = 0;

 private:
  DROVES_INLINE float radius_in(float area) const {
    return 2.5F * maths::sqrt(area / (static_cast<float>(population) + 1));
  }

  float even_radius_ = 0;
};

/// Steps through the runs of rows in some cells: `for (RowRuns runs(...); runs.next();)`.
class RowRuns {
 public:
  DROVES_INLINE RowRuns(const SpatialGrid& space, const CellRange& columns, const CellRange& strips)
      : space_(space), columns_(columns), strips_(strips), strip_(strips.begin) {}

  DROVES_INLINE bool next() {
    if (strip_ == strips_.end) return false;
    const uint32_t strip = strip_ < space_.down.cells ? strip_ : strip_ - space_.down.cells;
    const uint32_t* cells = space_.starts + size_t{strip} * space_.across.cells;
    const bool split = columns_.end > space_.across.cells;
    begin = cells[past_seam_ ? 0 : columns_.begin];
    end = cells[past_seam_ ? columns_.end - space_.across.cells
                           : (split ? space_.across.cells : columns_.end)];
    past_seam_ = split && !past_seam_;
    strip_ += past_seam_ ? 0 : 1;
    return true;
  }

  uint32_t begin = 0;
  uint32_t end = 0;

 private:
  const SpatialGrid& space_;
  CellRange columns_;
  CellRange strips_;
  uint32_t strip_;
  bool past_seam_ = false;
};

/// The best candidate so far, for one observer and one sense.
struct BestHit {
  uint32_t ref = 0;
  uint32_t rank = 0;
  uint32_t count = 0;
  float squared = 0;
  DoubleFloat score = {};

  DROVES_INLINE void offer(uint32_t other_ref, uint32_t other_rank, float other_squared,
                           DoubleFloat other_score) {
    ++count;
    const bool closer = other_squared < squared || (other_squared == squared && other_rank < rank);
    const bool wins_tie = other_score.low > score.low || (other_score.low == score.low && closer);
    if (ref == 0 || other_score.high > score.high || (other_score.high == score.high && wins_tie)) {
      *this = {other_ref, other_rank, count, other_squared, other_score};
    }
  }

  DROVES_INLINE void report(const ScanJob& job, const ScanSense& sense, uint32_t row,
                            float span) const {
    if (sense.count != nullptr) sense.count[row] = count;
    if (sense.best.hit_part != nullptr) return keep_if_better(job, sense, row);
    sense.hit[row] = ref;
    if (sense.distance == nullptr) return;
    const float unfound = maths::is_finite(sense.within[row]) ? sense.within[row] : span;
    sense.distance[row] = ref != 0 ? maths::sqrt(squared) : unfound;
  }

  /// Stores this hit if it beats the one in the columns.
  DROVES_INLINE void keep_if_better(const ScanJob& job, const ScanSense& sense,
                                    uint32_t row) const {
    if (ref == 0 || (sense.hit[row] != 0 && !is_better(job, sense, row))) return;
    const BestHitColumns& best = sense.best;
    sense.hit[row] = ref;
    best.squared[row] = squared;
    if (best.hit_part != nullptr) best.hit_part[row] = best.part;
    if (best.score != nullptr) best.score[row] = score.high;
    if (best.score != nullptr) best.score_low[row] = score.low;
    if (sense.distance != nullptr) sense.distance[row] = maths::sqrt(squared);
  }

 private:
  DROVES_INLINE bool is_better(const ScanJob& job, const ScanSense& sense, uint32_t row) const {
    const BestHitColumns& held = sense.best;
    if (held.score != nullptr) {
      if (score.high != held.score[row]) return score.high > held.score[row];
      if (score.low != held.score_low[row]) return score.low > held.score_low[row];
    }
    if (squared != held.squared[row]) return squared < held.squared[row];
    if (held.hit_part != nullptr && held.part != held.hit_part[row])
      return held.part < held.hit_part[row];
    return rank < job.candidates.rank[sense.hit[row] - 1];
  }
};

}  // namespace droves::kernels
