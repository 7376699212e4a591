// The questions about a map that expressions and phases ask. The reference calls the functions, and
// bytecode reaches them through `answer_query`.
#pragma once

#include "model/pathfinding/route.h"
#include "model/pathfinding/sweep.h"

namespace droves::pathfinding {

// What `banks_of` gives besides a region.
inline constexpr uint32_t kSeveralRegions = 0;
inline constexpr uint32_t kNoRegion = 0xffffffffU;

/// False if the sectors within so many tiles are sure to hold no other region.
DROVES_INLINE bool may_have_other_region(const NavGrid& nav, Tile tile, int32_t tiles,
                                         uint32_t region) {
  const Tile first = tile + Tile{-tiles, -tiles};
  const Tile last = tile + Tile{tiles, tiles};
  if (tiles > table::kSectorSide / 2 || !nav.holds(first) || !nav.holds(last)) return true;
  for (uint32_t corner = 0; corner < 4; ++corner) {
    const uint32_t sector =
        nav.sector_of({corner % 2 != 0 ? last.x : first.x, corner >= 2 ? last.y : first.y});
    for (uint32_t i = nav.sector(sector).components(); i-- > 0;) {
      if (nav.region_of(i * nav.sector_count() + sector) != region) return true;
    }
  }
  return false;
}

/// The region from which a position can be acted on.
DROVES_INLINE uint32_t banks_of(const NavGrid& nav, Vec position, float reach) {
  const Tile tile = nav.tile_at(position);
  uint32_t region = nav.region(tile);
  const Vec tiles = nav.in_tiles({reach, reach});
  const auto furthest = static_cast<int32_t>(maths::min(maths::max(tiles.x, tiles.y), 99)) + 1;
  if (region != 0 && !may_have_other_region(nav, tile, furthest, region)) return region;
  const Spot goal = nav.spot_at(position);
  const uint32_t range = reach_in_spots(nav, reach);
  if (region == 0) {
    const NearestTile bank = standpoint(nav, goal, range, TileFilter::kAny, 0);
    if (!bank.is_found()) return kNoRegion;
    region = nav.region(unpack(bank.tile));
  }
  return standpoint(nav, goal, range, TileFilter::kOutsideRegion, region).is_found()
             ? kSeveralRegions
             : region;
}

/// Each takes three words. They are floats, or four numbers of 24 bits, the last of which is spread
/// over the top bytes.
enum class Query : uint8_t {
  // Two spots.
  Sight,
  Reach,
  // A spot, a reach in the same units, and a region.
  HasStandpoint,
  ComesNear,
  // x and y.
  FreeX,
  FreeY,
  Region,  ///< Of the nearest free tile.
  WideRegion,
  // x, y and a length.
  Banks,
  WallAcross,
  WallDown,
};

/// A truth is the float 1 or 0.
DROVES_CALLED uint32_t answer_query(const uint32_t* words, Query query, uint32_t b, uint32_t c,
                                    uint32_t d) {
  const NavGrid nav(words);
  const Vec position{from_bits(b), from_bits(c)};
  const Spot first{b & 0xffffffU, c & 0xffffffU};
  const Spot second{d & 0xffffffU, b >> 24U | c >> 24U << 8U | d >> 24U << 16U};
  const auto truth = [](bool holds) { return to_bits(holds ? 1.0F : 0.0F); };
  switch (query) {
    case Query::Sight: return truth(has_line_of_sight(nav, first, second));
    case Query::Reach: return truth(has_line_of_reach(words, first, second));
    case Query::HasStandpoint:
      return truth(standpoint(nav, first, second.x, TileFilter::kInRegion, second.y).is_found());
    case Query::ComesNear: return truth(approach(nav, first, second.x, second.y).is_found());
    case Query::FreeX:
    case Query::FreeY: {
      const Vec point = nearest_free(nav, position);
      return to_bits(query == Query::FreeX ? point.x : point.y);
    }
    case Query::Region: return region_near(nav, position, maths::infinity());
    case Query::WideRegion: return wide_region(nav, position);
    case Query::Banks: return banks_of(nav, position, from_bits(d));
    case Query::WallAcross:
    case Query::WallDown:
      return to_bits(wall_along(nav, position, query == Query::WallDown, from_bits(d)));
  }
  return 0;
}

/// A position in one word, for `travel_cost_between`.
DROVES_INLINE uint32_t pack(Spot spot) { return spot.x >> 8U | spot.y >> 8U << 16U; }

/// `travel_cost`, from the middle of what each word stands for. `lengths` has the top half of the
/// limit's bits, and below that the top half of the reach's.
DROVES_INLINE float travel_cost_between(const uint32_t* words, uint32_t* pool, uint32_t from,
                                        uint32_t to, uint32_t lengths) {
  const NavGrid nav(words);
  const auto position = [&](uint32_t word) {
    return nav.position_of({(word & 0xffffU) << 8U | 0x80U, word >> 16U << 8U | 0x80U});
  };
  return travel_cost(words, pool, position(from), position(to), from_bits(lengths << 16U),
                     from_bits(lengths | 0xffffU));
}

}  // namespace droves::pathfinding
