// The format of a navigation table: the words that describe one map's walls and pace to the CPU and
// to a GPU. `NavEditor` writes it, and `NavGrid` reads it.
//
// The map is cut into square sectors. A *component* is a connected area of free tiles within one
// sector, and a *region* is a connected area of the whole map. A *portal* is a tile at which a path
// may cross from one sector into the next. A table depends only on its tiles, and not on the order
// of the edits that led to them.
#pragma once

#include "model/portable.h"

namespace droves::pathfinding::table {

/// The header. After it come a word for each tile, row by row, and then each component's region.
enum Header : uint8_t {
  kColumns,
  kRows,
  kWraps,
  kBodyWidth,     ///< A tile is free if a square of so many tiles a side fits round its middle.
  kFractionBits,  ///< Of a `Spot`.
  kSectorColumns,
  kSectorCount,
  // Where the other parts begin.
  kSectors,
  kCosts,
  kPaces,  ///< 0 if the pace is 1 everywhere.
  // Floats.
  kWidth,
  kHeight,
  kTileWidth,
  kTileHeight,
  kColumnsPerUnit,
  kRowsPerUnit,
  kLeastSlowness,  ///< Of any free tile. Slowness is one over pace.
  kHeader = 32
};

// A tile's word. The two distances are Chebyshev distances in tiles, up to `kMostDistance`.
inline constexpr uint32_t kComponentMask = 0xffffff;
inline constexpr uint32_t kClearanceShift = 24;  ///< To the nearest blocked tile.
inline constexpr uint32_t kShoreShift = 27;      ///< To the nearest that is blocked but not opaque.
inline constexpr uint32_t kMostDistance = 7;
/// A wide body's table has this in place of the distance to a shore: the terrain's own tile of the
/// same column and row is blocked. Its `kOpaque` too is that tile's.
inline constexpr uint32_t kOverWall = 1U << kShoreShift;
inline constexpr uint32_t kOpaque = 1U << 30U;
inline constexpr uint32_t kBlocked = 1U << 31U;

inline constexpr int32_t kSectorSide = 16;
inline constexpr uint32_t kSectorTiles = kSectorSide * kSectorSide;
/// Component `i` of sector `s` has the number `i * sectors + s`.
inline constexpr uint32_t kMostComponents = kSectorTiles / 2;
inline constexpr uint32_t kPortalsPerSide = kSectorSide / 2;
inline constexpr uint32_t kMostPortals = 4 * kPortalsPerSide;

/// A sector's record. Its sides are east, south, west and north.
enum Sector : uint8_t {
  kPortalCounts,                  ///< A byte for each side.
  kPortalPlaces,                  ///< A word for each side: four bits for each portal.
  kSlowness = kPortalPlaces + 4,  ///< The least, as a float.
  kChecksum,                      ///< Of its walls, and roughly of its pace.
  kComponents,                    ///< How many.
  kPortalComponents,              ///< A byte for each portal, `kPortalsPerSide` to a side.
  kSectorWords = kPortalComponents + kMostPortals / 4
};

/// A sector's costs are a triangle of floats, by its portals in order. Each is the least time from
/// one portal to another within the sector or, on the diagonal, that of the step out of the sector.
inline constexpr uint32_t kCostsPerSector = kMostPortals * (kMostPortals + 1) / 2;
DROVES_INLINE uint32_t cost_index(uint32_t a, uint32_t b) {
  return a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b;
}

/// So that a coordinate of a `Spot` has at most 24 bits.
constexpr uint32_t fraction_bits(uint32_t columns, uint32_t rows) {
  uint32_t bits = 24;
  for (uint32_t last = (columns > rows ? columns : rows) - 1; last != 0; last /= 2) --bits;
  return bits < 20 ? bits : 20;
}

}  // namespace droves::pathfinding::table
