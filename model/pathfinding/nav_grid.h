// The navigation grid of one kind in one world: a view of a table in the format of nav_table.h.
#pragma once

#include "model/geometry.h"
#include "model/pathfinding/nav_table.h"

namespace droves::pathfinding {

/// A position or an offset, in world units unless it says otherwise.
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
DROVES_INLINE bool operator==(Tile a, Tile b) { return a.x == b.x && a.y == b.y; }

DROVES_INLINE int32_t magnitude(int32_t number) { return number < 0 ? -number : number; }
DROVES_INLINE int32_t smaller(int32_t a, int32_t b) { return a < b ? a : b; }
DROVES_INLINE int32_t larger(int32_t a, int32_t b) { return a < b ? b : a; }
DROVES_INLINE int32_t chebyshev(Tile by) { return larger(magnitude(by.x), magnitude(by.y)); }

/// Each coordinate is below 2^14. The top four bits are free for flags.
DROVES_INLINE uint32_t pack(Tile tile) { return static_cast<uint32_t>(tile.y << 14 | tile.x); }
DROVES_INLINE Tile unpack(uint32_t word) {
  return {static_cast<int32_t>(word & 0x3fffU), static_cast<int32_t>(word >> 14U & 0x3fffU)};
}

/// A position in fixed point, in tiles. Lines of sight between spots are exact.
struct Spot {
  uint32_t x = 0;
  uint32_t y = 0;
};

/// Wraps a column or a row onto a torus, however far outside it is.
DROVES_INLINE int32_t within(int32_t number, int32_t count) {
  if (number < -count || number >= count) number %= count;
  return number < 0 ? number + count : number;
}

/// The shorter way round a torus, given the plain difference of two whole numbers on it.
DROVES_INLINE int32_t shorter_way(int32_t offset, int32_t count) {
  return 2 * offset > count ? offset - count : (2 * offset < -count ? offset + count : offset);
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

/// The length of a diagonal step.
inline constexpr float kDiagonal = 1.41421356F;

/// An agent that is put on a tile stands this share of its side inside it.
inline constexpr float kInset = 0.125F;

/// One sector's record.
class Sector {
 public:
  DROVES_INLINE explicit Sector(const uint32_t* words) : words_(words) {}

  DROVES_INLINE uint32_t portals(uint32_t side) const {
    return words_[table::kPortalCounts] >> 8 * side & 0xffU;
  }
  /// How many portals the earlier sides have.
  DROVES_INLINE uint32_t portals_before(uint32_t side) const {
    return words_[table::kPortalCounts] * 0x01010100U >> 8 * side & 0xffU;
  }
  /// How far along its side a portal is.
  DROVES_INLINE int32_t place(uint32_t side, uint32_t nth) const {
    return static_cast<int32_t>(words_[table::kPortalPlaces + side] >> 4 * nth & 0xfU);
  }
  DROVES_INLINE float least_slowness() const { return from_bits(words_[table::kSlowness]); }
  DROVES_INLINE uint32_t checksum() const { return words_[table::kChecksum]; }
  DROVES_INLINE uint32_t components() const { return words_[table::kComponents]; }
  DROVES_INLINE uint32_t component_of_portal(uint32_t side, uint32_t nth) const {
    return words_[table::kPortalComponents + 2 * side + nth / 4] >> 8 * (nth % 4) & 0xffU;
  }

 private:
  const uint32_t* words_;
};

class NavGrid {
 public:
  DROVES_INLINE explicit NavGrid(const uint32_t* words)
      : NavGrid(words, from_bits(words[table::kWidth]), from_bits(words[table::kHeight]),
                words[table::kWraps] != 0) {}
  /// With no table, the world is one free tile.
  DROVES_INLINE NavGrid(const uint32_t* words, float world_width, float world_height, bool wrapping)
      : width(world_width),
        height(world_height),
        wraps(wrapping),
        columns(words != nullptr ? static_cast<int32_t>(words[table::kColumns]) : 1),
        rows(words != nullptr ? static_cast<int32_t>(words[table::kRows]) : 1),
        words_(words) {}

  DROVES_INLINE bool is_open() const { return words_ == nullptr; }
  DROVES_INLINE bool has_paces() const { return !is_open() && words_[table::kPaces] != 0; }

  DROVES_INLINE Vec tile_size() const {
    return is_open() ? Vec{width, height}
                     : Vec{number(table::kTileWidth), number(table::kTileHeight)};
  }

  /// In tiles, from the corner of the first. It needs a table.
  DROVES_INLINE Vec in_tiles(Vec position) const {
    return {position.x * number(table::kColumnsPerUnit) + shift(),
            position.y * number(table::kRowsPerUnit) + shift()};
  }

  /// For a body of width 1, the same as `tile_along`.
  DROVES_INLINE Tile tile_at(Vec position) const {
    if (is_open()) return {};
    const Vec scaled = in_tiles(position);
    return {number_at(scaled.x, columns), number_at(scaled.y, rows)};
  }

  DROVES_INLINE bool holds(Tile tile) const {
    return static_cast<uint32_t>(tile.x) < static_cast<uint32_t>(columns) &&
           static_cast<uint32_t>(tile.y) < static_cast<uint32_t>(rows);
  }

  /// On a torus, the tile of the map that one beyond an edge stands for.
  DROVES_INLINE Tile folded(Tile tile) const {
    return wraps && !holds(tile) ? Tile{within(tile.x, columns), within(tile.y, rows)} : tile;
  }

  /// Of any tile. One beyond the edge of the world is blocked.
  DROVES_INLINE uint32_t word(Tile tile) const {
    tile = folded(tile);
    if (!holds(tile)) return table::kBlocked;
    return is_open() ? 1U << table::kClearanceShift : word_at(index_of(tile));
  }
  DROVES_INLINE bool is_free(Tile tile) const { return (word(tile) & table::kBlocked) == 0; }
  DROVES_INLINE bool is_opaque(Tile tile) const { return (word(tile) & table::kOpaque) != 0; }
  /// No tile of the map that is nearer than this is blocked.
  DROVES_INLINE int32_t clearance(Tile tile) const {
    return static_cast<int32_t>(word(tile) >> table::kClearanceShift & table::kMostDistance);
  }

  DROVES_INLINE Vec offset(Vec from, Vec to) const {
    const Vec plain{to.x - from.x, to.y - from.y};
    return wraps ? Vec{geometry::shortest(plain.x, width), geometry::shortest(plain.y, height)}
                 : plain;
  }
  DROVES_INLINE Tile offset(Tile from, Tile to) const {
    const Tile plain{to.x - from.x, to.y - from.y};
    return wraps ? Tile{shorter_way(plain.x, columns), shorter_way(plain.y, rows)} : plain;
  }

  // The rest need a table, and tiles that are on the map.

  DROVES_INLINE const uint32_t* words() const { return words_; }
  DROVES_INLINE uint32_t index_of(Tile tile) const {
    return static_cast<uint32_t>(tile.y * columns + tile.x);
  }
  DROVES_INLINE uint32_t word_at(uint32_t index) const { return words_[table::kHeader + index]; }

  /// Two free tiles have the same region if a path joins them. A blocked tile has 0.
  DROVES_INLINE uint32_t region(Tile tile) const {
    const uint32_t bits = word_at(index_of(tile));
    return (bits & table::kBlocked) != 0 ? 0 : region_of(bits & table::kComponentMask);
  }
  DROVES_INLINE uint32_t region_of(uint32_t component) const {
    return word_at(static_cast<uint32_t>(columns * rows) + component);
  }

  DROVES_INLINE float slowness_at(uint32_t index) const {
    return has_paces() ? from_bits(words_[words_[table::kPaces] + index]) : 1;
  }
  DROVES_INLINE float slowness(Tile tile) const { return slowness_at(index_of(tile)); }
  DROVES_INLINE float least_slowness() const { return number(table::kLeastSlowness); }

  DROVES_INLINE uint32_t body_width() const { return words_[table::kBodyWidth]; }
  /// The tiles for a body of even width are centred on the corners of the terrain's.
  DROVES_INLINE float shift() const { return body_width() % 2 == 0 ? 0.5F : 0; }

  DROVES_INLINE Vec middle(Tile tile) const {
    return {(static_cast<float>(tile.x) + (0.5F - shift())) * tile_size().x,
            (static_cast<float>(tile.y) + (0.5F - shift())) * tile_size().y};
  }

  /// The point of a tile, a little inside it, that is nearest to a position. Neither is wrapped.
  DROVES_INLINE Vec nearest_in(Tile tile, Vec position) const {
    const auto held = [&](float v, int32_t number, float size) {
      const float edge = static_cast<float>(number) - shift();
      return maths::clamped(v, (edge + kInset) * size, (edge + (1 - kInset)) * size);
    };
    return {held(position.x, tile.x, tile_size().x), held(position.y, tile.y, tile_size().y)};
  }

  DROVES_INLINE uint32_t fraction_bits() const { return words_[table::kFractionBits]; }
  /// On the terrain's own tiles, whatever the body's width.
  DROVES_INLINE Spot spot_at(Vec position) const {
    const auto unit = static_cast<float>(1U << fraction_bits());
    const int32_t extra = shift() != 0 && !wraps ? 1 : 0;
    return {geometry::cell_at(position.x * number(table::kColumnsPerUnit) * unit,
                              static_cast<uint32_t>(columns - extra) << fraction_bits()),
            geometry::cell_at(position.y * number(table::kRowsPerUnit) * unit,
                              static_cast<uint32_t>(rows - extra) << fraction_bits())};
  }
  DROVES_INLINE Vec position_of(Spot spot) const {
    const float unit = 1 / static_cast<float>(1U << fraction_bits());
    return {static_cast<float>(spot.x) * unit * tile_size().x,
            static_cast<float>(spot.y) * unit * tile_size().y};
  }

  DROVES_INLINE uint32_t sector_count() const { return words_[table::kSectorCount]; }
  DROVES_INLINE uint32_t sector_of(Tile tile) const {
    return static_cast<uint32_t>(tile.y) / table::kSectorSide * words_[table::kSectorColumns] +
           static_cast<uint32_t>(tile.x) / table::kSectorSide;
  }
  DROVES_INLINE Sector sector(uint32_t number) const {
    return Sector(words_ + (words_[table::kSectors] + number * table::kSectorWords));
  }
  DROVES_INLINE const uint32_t* costs_of(uint32_t sector) const {
    return words_ + (words_[table::kCosts] + sector * table::kCostsPerSector);
  }
  /// The tile that is so far along a side of the sector that holds `inside`.
  DROVES_INLINE Tile on_side(Tile inside, uint32_t side, int32_t place) const {
    const Tile first{inside.x & -table::kSectorSide, inside.y & -table::kSectorSide};
    const int32_t out = side < 2 ? table::kSectorSide - 1 : 0;
    return side % 2 == 0 ? Tile{smaller(first.x + out, columns - 1), first.y + place}
                         : Tile{first.x + place, smaller(first.y + out, rows - 1)};
  }

  float width;
  float height;
  bool wraps;
  int32_t columns;
  int32_t rows;

 private:
  DROVES_INLINE int32_t number_at(float scaled, int32_t count) const {
    const auto tile = static_cast<int32_t>(geometry::walled(scaled, 0x1p30F));
    return tile < count ? tile : (wraps && shift() != 0 ? 0 : count - 1);
  }
  DROVES_INLINE float number(table::Header field) const { return from_bits(words_[field]); }

  const uint32_t* words_;
};

}  // namespace droves::pathfinding
