// Basic types for making maps: a 2D vector, a grid of tiles, values on tiles and a random number
// generator.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "host/terrain/tile_memory.h"
#include "model/random.h"
#include "model/terrain.h"

namespace droves::terrain {

/// A position or an offset, in tiles. Whole numbers are the middles of tiles.
struct Vec2 {
  float x = 0;
  float y = 0;

  Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
  Vec2 operator-(Vec2 other) const { return {x - other.x, y - other.y}; }
  Vec2 operator*(float factor) const { return {x * factor, y * factor}; }
  float length() const { return maths::sqrt(x * x + y * y); }
  static Vec2 towards(float angle) { return {maths::cos(angle), maths::sin(angle)}; }
};

inline float distance_between(Vec2 a, Vec2 b) { return (a - b).length(); }
inline float mix(float from, float to, float share) { return from + (to - from) * share; }

/// 0 at `from` and 1 at `to`, and level beyond both.
inline float smoothstep(float from, float to, float value) {
  const float t = maths::unit((value - from) / (to - from));
  return t * t * (3 - 2 * t);
}

/// Of tiles, with its edges included.
struct Rectangle {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
};

struct Extent {
  int columns = 0;
  int rows = 0;

  static Extent of(const Terrain& terrain) {
    return {static_cast<int>(terrain.columns), static_cast<int>(terrain.rows)};
  }
  uint32_t tiles() const { return static_cast<uint32_t>(columns * rows); }
  /// The side of a square of the same area. Features are sized by it.
  float span() const { return maths::sqrt(static_cast<float>(tiles())); }
  Vec2 middle() const {
    return Vec2{static_cast<float>(columns - 1), static_cast<float>(rows - 1)} * 0.5F;
  }
  bool holds(int x, int y) const { return x >= 0 && y >= 0 && x < columns && y < rows; }
  uint32_t tile(int x, int y) const { return static_cast<uint32_t>(y * columns + x); }
  uint32_t nearest(int x, int y) const {
    return tile(std::clamp(x, 0, columns - 1), std::clamp(y, 0, rows - 1));
  }
  uint32_t nearest(Vec2 spot) const {
    return nearest(static_cast<int>(spot.x + 0.5F), static_cast<int>(spot.y + 0.5F));  // NOLINT
  }
  int x(uint32_t tile) const { return static_cast<int>(tile) % columns; }
  int y(uint32_t tile) const { return static_cast<int>(tile) / columns; }
  Vec2 spot(uint32_t tile) const {
    return {static_cast<float>(x(tile)), static_cast<float>(y(tile))};
  }
  /// To the nearest of the outermost tiles. Negative outside.
  float to_edge(Vec2 spot) const {
    return std::min({spot.x, spot.y, static_cast<float>(columns - 1) - spot.x,
                     static_cast<float>(rows - 1) - spot.y});
  }

  /// Calls `visit(tile, spot)` for every tile.
  template <class Visit>
  void each(Visit visit) const {
    within({0, 0, columns - 1, rows - 1}, visit);
  }
  /// Likewise, for a square that holds all within `radius` of `centre`.
  template <class Visit>
  void around(Vec2 centre, float radius, Visit visit) const {
    within(square_round(centre, radius), visit);
  }
  /// That square, less what is off the map.
  Rectangle square_round(Vec2 centre, float radius) const {
    const auto whole = [](float v) { return static_cast<int>(maths::floor(v)); };
    return {std::max(whole(centre.x - radius), 0), std::max(whole(centre.y - radius), 0),
            std::min(whole(centre.x + radius) + 1, columns - 1),
            std::min(whole(centre.y + radius) + 1, rows - 1)};
  }
  /// Calls `visit(tile)` for the tiles that share a side with this one.
  template <class Visit>
  void beside(uint32_t at, Visit visit) const {
    beside(at, spot(at), visit);
  }
  /// The same for a caller that knows the tile's spot, which saves a division.
  template <class Visit>
  void beside(uint32_t at, Vec2 its_spot, Visit visit) const {
    const auto stride = static_cast<uint32_t>(columns);
    if (its_spot.x > 0) visit(at - 1);
    if (its_spot.x + 1 < static_cast<float>(columns)) visit(at + 1);
    if (at >= stride) visit(at - stride);
    if (at + stride < tiles()) visit(at + stride);
  }

  /// Calls `visit(tile, spot)` for each tile of a rectangle that is on the map.
  template <class Visit>
  void within(Rectangle area, Visit visit) const {
    const auto stride = static_cast<size_t>(columns);
    for (int row = area.top; row <= area.bottom; ++row) {
      const size_t first = static_cast<size_t>(row) * stride;
      for (int column = area.left; column <= area.right; ++column)
        visit(first + column, Vec2{static_cast<float>(column), static_cast<float>(row)});
    }
  }
};

using Field = Tiles<float>;   ///< A number for each tile.
using Mask = Tiles<uint8_t>;  ///< A flag for each tile.

template <class Test>
Mask mask_of(Extent extent, Test test) {
  Mask mask(extent.tiles());
  // A byte may alias anything, so the loop vectorises only if it writes to a local array.
  std::array<uint8_t, 1024> block;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t first = 0; first < mask.size(); first += block.size()) {
    const size_t size = std::min(block.size(), mask.size() - first);
    for (size_t nth = 0; nth < size; ++nth) block[nth] = test(first + nth);
    std::copy_n(block.begin(), size, &mask[first]);
  }
  return mask;
}

/// Where a coordinate lies between two of `count` columns or rows.
struct Between {
  Between(float coordinate, int count) {
    const float inside = std::clamp(coordinate, 0.0F, static_cast<float>(count - 1));
    from = static_cast<int>(inside);
    to = std::min(from + 1, count - 1);
    share = inside - static_cast<float>(from);
  }

  int from;
  int to;
  float share;
};

/// The field's value between tiles.
inline float sample(Extent extent, const Field& field, Vec2 spot) {
  const Between across(spot.x, extent.columns);
  const Between down(spot.y, extent.rows);
  const auto along = [&](int y) {
    return mix(field[extent.tile(across.from, y)], field[extent.tile(across.to, y)], across.share);
  };
  return mix(along(down.from), along(down.to), down.share);
}

/// A stream of random numbers for one purpose. Never draw twice in one expression, since the order
/// of evaluation is not fixed.
class Rng {
 public:
  Rng(uint64_t seed, std::string_view purpose)
      : key_(draws::key(draws::spread_seed(seed), draws::stream_named("[terrain]", purpose), 0)) {}

  uint64_t key() const { return key_; }
  uint32_t below(size_t count) { return high_word(uint64_t{next()} * count); }
  float between(float low, float high) { return mix(low, high, draws::uniform(next())); }
  float angle() { return between(-maths::kPi, maths::kPi); }

 private:
  uint32_t next() { return draws::bits(key_, count_++); }

  uint64_t key_;
  uint64_t count_ = 0;
};

}  // namespace droves::terrain
