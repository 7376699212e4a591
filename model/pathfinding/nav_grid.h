// The navigation grid of one kind in one world: free tiles, connected regions, jump distances and
// hub labels. This reads the table that host/terrain/pathfinding/ precomputes.
#pragma once

#include "model/geometry.h"
#include "model/terrain.h"

namespace droves::pathfinding {

/// A position or an offset, in world units.
struct Vec {
  float x = 0;
  float y = 0;
};

DROVES_INLINE Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y}; }
DROVES_INLINE Vec operator*(Vec a, float by) { return {a.x * by, a.y * by}; }
DROVES_INLINE float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
DROVES_INLINE float length(Vec a) { return maths::sqrt(dot(a, a)); }

/// A column and a row, or an offset in tiles.
struct Tile {
  int32_t x = 0;
  int32_t y = 0;
};

DROVES_INLINE Tile operator+(Tile a, Tile b) { return {a.x + b.x, a.y + b.y}; }
DROVES_INLINE Tile operator*(Tile a, int32_t by) { return {a.x * by, a.y * by}; }

/// Wraps a column or a row onto a torus, however far outside it is.
DROVES_INLINE int32_t within(int32_t number, int32_t count) {
  if (number < -count || number >= count) number %= count;
  return number < 0 ? number + count : number;
}

/// East, south, west and north are 0 to 3. Diagonal `direction` lies between `direction` and
/// `direction + 1`.
DROVES_INLINE Tile straight(uint32_t direction) {
  const int32_t sign = (direction & 2U) != 0 ? -1 : 1;
  return (direction & 1U) != 0 ? Tile{0, sign} : Tile{sign, 0};
}
DROVES_INLINE Tile diagonal(uint32_t direction) {
  return straight(direction) + straight(direction + 1);
}

// What a move to the next tile costs. A diagonal one needs both tiles beside it to be free.
inline constexpr uint32_t kStraightCost = 70;
inline constexpr uint32_t kDiagonalCost = 99;

/// A walker aims this share of a tile's side inside it.
inline constexpr float kInset = 0.125F;

/// The table holds a header, a word for each tile, a link for each tile, four words of rays for
/// each tile, and then the corners' hub labels. A corner is a free tile with a blocked diagonal
/// neighbour, where both tiles beside that diagonal are free.
namespace table {
inline constexpr uint32_t kColumns = 0;
inline constexpr uint32_t kRows = 1;
inline constexpr uint32_t kLongestRay = 2;  ///< A ray round a torus may never end.
inline constexpr uint32_t kHeader = 4;
inline constexpr uint32_t kWordsPerTile = 6;

// A tile's word holds its connected region, from 1, and above that its clearance: the Chebyshev
// distance to the nearest blocked tile or edge. A blocked tile has the region of the nearest free
// tile.
inline constexpr uint32_t kRegionBits = 24;
inline constexpr uint32_t kRegionMask = (1U << kRegionBits) - 1;

// A blocked tile's link is the nearest free tile. A corner's link is the offset of its hub label,
// which is a count and then that many pairs of a hub and the cost to reach it, cheapest first. Any
// two corners of a region share a hub that is on a shortest path between them.
DROVES_INLINE uint32_t pack(Tile tile) { return static_cast<uint32_t>(tile.y << 16 | tile.x); }
DROVES_INLINE Tile unpack(uint32_t word) {
  return {static_cast<int32_t>(word & 0xffffU), static_cast<int32_t>(word >> 16U)};
}

// A word of rays has the straight one in its low half and the diagonal one in its high half.
inline constexpr uint32_t kRayStops = 0x8000;
inline constexpr uint32_t kRayLength = 0x7fff;
}  // namespace table

/// A precomputed jump, as in jump point search: how far one can go from a tile in one direction. A
/// straight ray stops on a corner, just past the end of a wall beside it. A diagonal ray stops at a
/// tile from which a straight ray stops.
struct Ray {
  int32_t length = 0;
  bool stops = false;  ///< Else it runs into a wall or an edge.
};

class NavGrid {
 public:
  /// With no table, the world is one free tile.
  DROVES_INLINE NavGrid(const uint32_t* words, float world_width, float world_height, bool wrapping)
      : width(world_width),
        height(world_height),
        wraps(wrapping),
        columns(words != nullptr ? static_cast<int32_t>(words[table::kColumns]) : 1),
        rows(words != nullptr ? static_cast<int32_t>(words[table::kRows]) : 1),
        tile_size{width / static_cast<float>(columns), height / static_cast<float>(rows)},
        words_(words),
        scale_{static_cast<float>(columns) / width, static_cast<float>(rows) / height} {}

  DROVES_INLINE bool is_open() const { return words_ == nullptr; }

  /// The same as `tile_along`, for a position that is not NaN.
  DROVES_INLINE Tile tile_at(Vec position) const {
    const auto along = [](float scaled, int32_t count) {
      const auto last = static_cast<float>(count - 1);
      scaled = scaled < last ? scaled : last;
      const auto tile = static_cast<int32_t>(scaled > -1 ? scaled : -1);
      return tile > 0 ? tile : 0;
    };
    return {along(position.x * scale_.x, columns), along(position.y * scale_.y, rows)};
  }

  DROVES_INLINE bool holds(Tile tile) const {
    return static_cast<uint32_t>(tile.x) < static_cast<uint32_t>(columns) &&
           static_cast<uint32_t>(tile.y) < static_cast<uint32_t>(rows);
  }

  /// On a torus, the tile of the map that one beyond an edge stands for.
  DROVES_INLINE Tile folded(Tile tile) const {
    return wraps ? Tile{within(tile.x, columns), within(tile.y, rows)} : tile;
  }

  /// 0 for a blocked tile, and for one beyond an edge. All tiles that are nearer are free.
  DROVES_INLINE int32_t clearance(Tile tile) const {
    if (!holds(tile)) {
      if (!wraps) return 0;
      tile = folded(tile);
    }
    return is_open() ? 1 : static_cast<int32_t>(tile_word(tile) >> table::kRegionBits);
  }
  DROVES_INLINE bool is_free(Tile tile) const { return clearance(tile) != 0; }

  /// Two positions have the same region if a path joins their nearest free tiles.
  DROVES_INLINE uint32_t region(Vec position) const {
    return is_open() ? 1 : tile_word(tile_at(position)) & table::kRegionMask;
  }

  DROVES_INLINE Vec offset(Vec from, Vec to) const {
    const Vec plain{to.x - from.x, to.y - from.y};
    return wraps ? Vec{geometry::shortest(plain.x, width), geometry::shortest(plain.y, height)}
                 : plain;
  }

  /// The point of a tile, a little inside it, that is nearest to a position. Neither is wrapped.
  DROVES_INLINE Vec nearest_in(Tile tile, Vec position) const {
    const auto held = [](float v, int32_t number, float size) {
      const float low = (static_cast<float>(number) + kInset) * size;
      const float high = (static_cast<float>(number) + (1 - kInset)) * size;
      return v < low ? low : (v > high ? high : v);
    };
    return {held(position.x, tile.x, tile_size.x), held(position.y, tile.y, tile_size.y)};
  }

  /// The position itself if it is free, or else the closest point of the nearest free tile.
  DROVES_INLINE Vec nearest_free(Vec position) const {
    const Tile tile = tile_at(position);
    if (is_free(tile)) return position;
    const Tile free_tile = table::unpack(link(tile));
    const Vec middle{(static_cast<float>(free_tile.x) + 0.5F) * tile_size.x,
                     (static_cast<float>(free_tile.y) + 0.5F) * tile_size.y};
    return nearest_in(free_tile, middle + offset(middle, position));
  }

  /// Whether a walker can get within `reach` of a goal, which may be on a blocked tile.
  DROVES_INLINE bool can_reach(Vec from, Vec goal, float reach) const {
    const Vec rest = offset(nearest_free(goal), goal);
    return region(from) == region(goal) && dot(rest, rest) <= reach * reach;
  }

  // These need a table, and a tile that is on the map.
  DROVES_INLINE Ray straight_ray(Tile from, uint32_t direction) const {
    return ray(rays(from)[direction % 4]);
  }
  DROVES_INLINE Ray diagonal_ray(Tile from, uint32_t direction) const {
    return ray(rays(from)[direction] >> 16U);
  }
  DROVES_INLINE const uint32_t* label(Tile corner) const { return words_ + link(corner); }
  DROVES_INLINE int32_t longest_ray() const {
    return static_cast<int32_t>(words_[table::kLongestRay]);
  }

  float width;
  float height;
  bool wraps;
  int32_t columns;
  int32_t rows;
  Vec tile_size;

 private:
  static DROVES_INLINE Ray ray(uint32_t half) {
    return {static_cast<int32_t>(half & table::kRayLength), (half & table::kRayStops) != 0};
  }
  DROVES_INLINE uint32_t tiles() const { return static_cast<uint32_t>(columns * rows); }
  DROVES_INLINE uint32_t number(Tile tile) const {
    return static_cast<uint32_t>(tile.y * columns + tile.x);
  }
  DROVES_INLINE uint32_t tile_word(Tile tile) const {
    return words_[table::kHeader + number(tile)];
  }
  DROVES_INLINE uint32_t link(Tile tile) const {
    return words_[table::kHeader + tiles() + number(tile)];
  }
  DROVES_INLINE const uint32_t* rays(Tile tile) const {
    return words_ + (table::kHeader + 2 * tiles() + 4 * number(tile));
  }

  const uint32_t* words_;
  Vec scale_;
};

}  // namespace droves::pathfinding
