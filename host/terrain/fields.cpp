#include "host/terrain/fields.h"

#include <hwy/cache_control.h>

#include <bit>
#include <utility>

namespace droves::terrain {
namespace {

/// On the cubic through four points, since a plain mean leaves creases that shading shows.
float midpoint(float before, float from, float to, float after) {
  return (9 * (from + to) - (before + after)) / 16;
}

/// Halves the spacing of a lattice, along its rows and then along its columns. The outermost points
/// have no midpoints, and are lost.
Field subdivided(Extent& extent, const Field& field) {
  const Extent finer{2 * extent.columns - 5, 2 * extent.rows - 5};
  const auto columns = static_cast<size_t>(finer.columns);
  Field result(finer.tiles());
  // The last four rows, each with its own midpoints.
  std::array<Field, 4> recent;
  recent.fill(Field(columns));
  for (int y = 0; y < extent.rows; ++y) {
    std::ranges::rotate(recent, recent.begin() + 1);
    const float* from = &field[extent.tile(0, y)];
    float* wide = recent[3].data();
    for (size_t x = 0; x < columns / 2; ++x) {
      wide[2 * x] = from[x + 1];
      wide[2 * x + 1] = midpoint(from[x], from[x + 1], from[x + 2], from[x + 3]);
    }
    wide[columns - 1] = from[extent.columns - 2];
    if (y >= 2) std::ranges::copy(recent[2], &result[finer.tile(0, 2 * y - 4)]);
    if (y < 3) continue;
    float* between = &result[finer.tile(0, 2 * y - 5)];
    for (size_t x = 0; x < columns; ++x)
      between[x] = midpoint(recent[0][x], recent[1][x], recent[2][x], recent[3][x]);
  }
  extent = finer;
  return result;
}

/// `scale` times `sample` at `step` times each tile's spot. It interpolates along each row of the
/// lattice only once.
Field resampled(Extent lattice, const Field& values, Extent extent, float step, float scale) {
  std::vector<Between> columns;
  for (int x = 0; x < extent.columns; ++x)
    columns.emplace_back(static_cast<float>(x) * step, lattice.columns);
  std::array<Field, 2> rows = {Field(columns.size()), Field(columns.size())};
  std::array<int, 2> held = {-1, -1};
  const auto along = [&](int y) {
    float* row = rows[y % 2].data();
    if (std::exchange(held[y % 2], y) == y) return row;
    const float* from = &values[lattice.tile(0, y)];
    for (size_t x = 0; x < columns.size(); ++x)
      row[x] = mix(from[columns[x].from], from[columns[x].to], columns[x].share);
    return row;
  };
  Field field(extent.tiles());
  for (int y = 0; y < extent.rows; ++y) {
    const Between down(static_cast<float>(y) * step, lattice.rows);
    const float* above = along(down.from);
    const float* below = along(down.to);
    float* to = &field[extent.tile(0, y)];
    for (size_t x = 0; x < columns.size(); ++x) to[x] = scale * mix(above[x], below[x], down.share);
  }
  return field;
}

/// The second pass of Meijster's distance transform, along one row at a time.
class RowDistances {
 public:
  RowDistances(int columns, int far) : columns_(columns), far_(far), envelope_(columns) {}

  /// `heights` are the distances within each column. `result` must be all zeros.
  void run(const int16_t* heights, float* result) {
    // Nothing beyond a tile of the mask can be the nearest, so each gap is done by itself.
    const int16_t* const end = heights + columns_;
    for (const int16_t* gap = heights; gap != end;) {
      gap = std::find_if(gap, end, [](int16_t height) { return height != 0; });
      const int16_t* const gap_end = std::find(gap, end, 0);
      if (gap == gap_end) break;
      fill(heights, std::max(static_cast<int>(gap - heights) - 1, 0),
           std::min(static_cast<int>(gap_end - heights) + 1, columns_), result);
      gap = gap_end;
    }
  }

 private:
  /// The squared distance to the nearest tile in column `site`, from x, is x^2 + offset - 2 x site.
  struct Parabola {
    int site = 0;
    int offset = 0;
    int begin = 0;  ///< The first x at which it is the lowest.

    float at(int x) const { return static_cast<float>(x * (x - 2 * site) + offset); }
  };

  int skip_far(const int16_t* heights, int x, int end) const {
    return static_cast<int>(
        std::find_if(heights + x, heights + end, [&](int16_t height) { return height < far_; }) -
        heights);
  }

  void fill(const int16_t* heights, int begin, int end, float* result) {
    Parabola* const first = envelope_.data();
    Parabola* top = first;  // One past the last.
    for (int x = begin; x < end; ++x) {
      if (heights[x] >= far_) {
        x = skip_far(heights, x, end) - 1;
        continue;
      }
      const int offset = x * x + heights[x] * heights[x];
      while (top != first && offset - top[-1].offset < 2 * (x - top[-1].site) * top[-1].begin)
        --top;
      if (top == first) {
        *top++ = {x, offset, begin};
        continue;
      }
      const int from = 1 + (offset - top[-1].offset) / (2 * (x - top[-1].site));
      *top = {x, offset, from};
      top += from < end ? 1 : 0;
    }
    if (top == first) {
      std::fill(result + begin, result + end, static_cast<float>(far_));
      return;
    }
    // The first and the last parabola are often the lowest for long, and those loops vectorise.
    const auto fill_from = [&](Parabola lowest, int from, int to) {
      for (int x = from; x < to; ++x) result[x] = lowest.at(x);
    };
    const int inner_begin = top - first > 1 ? first[1].begin : begin;
    const int inner_end = (--top)->begin;
    fill_from(*first, begin, inner_begin);
    fill_from(*top, inner_end, end);
    for (int x = inner_end - 1; x >= inner_begin; --x) {
      result[x] = top[-1].at(x);
      top -= x == top[-1].begin ? 1 : 0;
    }
    for (int x = begin; x < end; ++x) result[x] = maths::sqrt(result[x]);
  }

  int columns_;
  int far_;
  std::vector<Parabola> envelope_;
};

/// Dial's algorithm: costs are small whole numbers, so a ring of lists stands in for a heap.
class Dial {
 public:
  Dial(Extent extent, const Mask& tile_costs)
      : extent_(extent), padded_{extent.columns + 2, extent.rows + 2}, cells_(padded_.tiles()) {
    uint8_t most = 0;
    for (int y = 0; y < extent.rows; ++y) {
      const uint8_t* from = &tile_costs[extent.tile(0, y)];
      uint64_t* to = &cells_[padded_.tile(1, y + 1)];
      for (int x = 0; x < extent.columns; ++x) {
        to[x] = kUnreached | from[x];
        most = std::max(most, from[x]);
      }
    }
    due_.resize(std::bit_ceil(most * WalkDistances::kDiagonal + 1));
  }

  void run(std::span<const uint32_t> sources) {
    for (uint32_t source = 0; source < sources.size(); ++source) {
      offer(padded_.tile(extent_.x(sources[source]) + 1, extent_.y(sources[source]) + 1),
            uint64_t{source} << kSourceShift);
    }
    const auto stride = static_cast<uint32_t>(padded_.columns);
    for (uint32_t cost = 0, idle = 0; idle < due_.size(); ++cost) {
      std::vector<uint32_t>& cells = due_[cost & (due_.size() - 1)];
      idle = cells.empty() ? idle + 1 : 0;
      for (size_t nth = 0; nth < cells.size(); ++nth) {
        const uint32_t later = cells[std::min(nth + kLookAhead, cells.size() - 1)];
        for (const uint32_t cell : {later - stride, later, later + stride})
          hwy::Prefetch(&cells_[cell]);
        if (high_word(cells_[cells[nth]]) == cost) step_from(cells[nth], stride);
      }
      cells.clear();
    }
  }

  WalkDistances result() const {
    WalkDistances walks{Tiles<uint32_t>(extent_.tiles()), Tiles<uint32_t>(extent_.tiles())};
    for (int y = 0; y < extent_.rows; ++y) {
      const uint64_t* from = &cells_[padded_.tile(1, y + 1)];
      uint32_t* costs = &walks.cost[extent_.tile(0, y)];
      uint32_t* sources = &walks.source[extent_.tile(0, y)];
      for (int x = 0, columns = extent_.columns; x < columns; ++x) {
        const uint32_t cost = high_word(from[x]);
        costs[x] = cost;
        sources[x] = cost == WalkDistances::kNever ? cost : low_word(from[x]) >> kSourceShift;
      }
    }
    return walks;
  }

 private:
  static constexpr uint32_t kSourceShift = 8;
  static constexpr uint64_t kMultiplier = 0xff;
  static constexpr uint64_t kUnreached = ~kMultiplier;
  static constexpr size_t kLookAhead = 8;

  void offer(uint32_t cell, uint64_t way) {
    const uint64_t known = cells_[cell];
    way |= known & kMultiplier;
    if (way >= known) return;
    cells_[cell] = way;
    if (high_word(way) != high_word(known))
      due_[high_word(way) & (due_.size() - 1)].push_back(cell);
  }

  void step_from(uint32_t cell, uint32_t stride) {
    const uint64_t way = cells_[cell] & ~kMultiplier;
    const auto step = [&](bool is_clear, uint32_t to, uint64_t length) {
      const uint64_t multiplier = cells_[to] & kMultiplier;
      if (!is_clear || multiplier == 0) return false;
      offer(to, way + (length * multiplier << 32U));
      return true;
    };
    const bool left = step(true, cell - 1, WalkDistances::kStraight);
    const bool right = step(true, cell + 1, WalkDistances::kStraight);
    const bool up = step(true, cell - stride, WalkDistances::kStraight);
    const bool down = step(true, cell + stride, WalkDistances::kStraight);
    step(left && up, cell - stride - 1, WalkDistances::kDiagonal);
    step(right && up, cell - stride + 1, WalkDistances::kDiagonal);
    step(left && down, cell + stride - 1, WalkDistances::kDiagonal);
    step(right && down, cell + stride + 1, WalkDistances::kDiagonal);
  }

  Extent extent_;
  Extent padded_;  ///< With a closed border.
  /// From the highest bits down: the cost so far, 24 bits of the source, and the multiplier. So the
  /// lower of two words is the better way there, and one cache line serves a step.
  Tiles<uint64_t> cells_;
  std::vector<std::vector<uint32_t>> due_;
};

}  // namespace

Field fractal_noise(Extent extent, const Rng& rng, float wavelength, float persistence) {
  wavelength = std::max(wavelength, 1.0F);
  float spacing = wavelength;
  const auto points = [&](int tiles) {
    return static_cast<int>(static_cast<float>(tiles) / wavelength) + 7;
  };
  Extent lattice{points(extent.columns), points(extent.rows)};
  Field values(lattice.tiles());
  float height = 1;
  float variance = 0;
  for (uint32_t level = 0;; ++level) {
    const uint64_t key = draws::mix(rng.key() + level);
    for (size_t point = 0; point < values.size(); ++point) {
      const uint32_t drawn = draws::bits(low_word(key), high_word(key), low_word(point), 0);
      values[point] += height * (2 * draws::uniform(drawn) - 1);
    }
    variance += height * height / 4;
    if (spacing < 2) break;
    values = subdivided(lattice, values);
    spacing /= 2;
    height *= persistence;
  }
  return resampled(lattice, values, extent, 1 / spacing, 1 / maths::sqrt(variance));
}

Field distance_transform(Extent extent, const Mask& mask, float limit) {
  const auto stride = static_cast<size_t>(extent.columns);
  const auto far =
      static_cast<int16_t>(1 + std::min(static_cast<float>(extent.columns + extent.rows), limit));
  const auto one_further = [](int16_t distance) { return static_cast<int16_t>(distance + 1); };
  // Down the map, the distance to the mask above. Then up it, to the mask on either side.
  Tiles<int16_t> upward(extent.tiles());
  std::vector<int16_t> heights(stride, far);
  for (size_t first = 0; first < upward.size(); first += stride) {
    const int16_t* above = first == 0 ? heights.data() : &upward[first - stride];
    for (size_t x = 0; x < stride; ++x) {
      const int16_t further = std::min(one_further(above[x]), far);
      upward[first + x] = mask[first + x] != 0 ? int16_t{0} : further;
    }
  }
  Field field(extent.tiles());
  RowDistances row(extent.columns, far);
  for (size_t first = upward.size(); first != 0;) {
    first -= stride;
    for (size_t x = 0; x < stride; ++x)
      heights[x] = std::min(upward[first + x], one_further(heights[x]));
    row.run(heights.data(), &field[first]);
  }
  return field;
}

// A scanline fill: each tile that is taken from the list fills the whole run of its row.
Mask flood_fill(Extent extent, const Mask& open, std::vector<uint32_t> from) {
  Mask joined(extent.tiles());
  const auto stride = static_cast<uint32_t>(extent.columns);
  const auto list_runs = [&](uint32_t begin, uint32_t end) {
    for (uint32_t tile = begin; tile < end; ++tile) {
      if (!open[tile]) continue;
      if (!joined[tile]) from.push_back(tile);
      tile = static_cast<uint32_t>(std::find(&open[tile], open.data() + end, 0) - open.data());
    }
  };
  while (!from.empty()) {
    uint32_t begin = from.back();
    from.pop_back();
    if (!open[begin] || joined[begin]) continue;
    const uint32_t row = begin - begin % stride;
    const auto end =
        static_cast<uint32_t>(std::find(&open[begin], &open[row] + stride, 0) - open.data());
    while (begin > row && open[begin - 1]) --begin;
    std::fill_n(&joined[begin], end - begin, 1);
    if (row != 0) list_runs(begin - stride, end - stride);
    if (row + stride < extent.tiles()) list_runs(begin + stride, end + stride);
  }
  return joined;
}

WalkDistances walk(Extent extent, const Mask& tile_costs, std::span<const uint32_t> sources) {
  Dial search(extent, tile_costs);
  search.run(sources);
  return search.result();
}

}  // namespace droves::terrain
