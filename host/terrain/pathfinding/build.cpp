#include "host/terrain/pathfinding/build.h"
#include "host/terrain/pathfinding/corner_graph.h"

#include <array>
#include <deque>
#include <utility>

namespace droves::pathfinding {
namespace {

/// The first four come before a tile in reading order.
constexpr std::array<Tile, 8> kAround = {
    {{-1, 0}, {0, -1}, {-1, -1}, {1, -1}, {1, 0}, {0, 1}, {1, 1}, {-1, 1}}};

/// Gives each free tile its region.
void flood_regions(const OccupancyGrid& grid, std::span<uint32_t> spots) {
  uint32_t regions = 0;
  std::vector<Tile> open;
  const auto claim = [&](Tile tile) {
    if (!grid.is_free(tile) || spots[grid.number(tile)] != 0) return;
    spots[grid.number(tile)] = regions + 1;
    open.push_back(grid.folded(tile));
  };
  for (int32_t y = 0; y < grid.rows; ++y) {
    for (int32_t x = 0; x < grid.columns; ++x) {
      claim({x, y});
      if (open.empty()) continue;
      while (!open.empty()) {
        const Tile tile = open.back();
        open.pop_back();
        for (const uint32_t way : {1, 3, 0, 2}) claim(tile + straight(way));
      }
      ++regions;
    }
  }
}

/// Links each blocked tile to its shore, and gives it that tile's region. Each takes the nearest
/// of its neighbours' shores, and of equals the first in reading order.
void find_shores(const OccupancyGrid& grid, std::span<uint32_t> spots, std::span<uint32_t> links) {
  constexpr uint64_t kUnknown = ~uint64_t{0};
  std::vector<uint64_t> nearest(grid.tiles(), kUnknown);
  std::vector<uint8_t> queued(grid.tiles());
  std::deque<Tile> changed;
  const auto squared = [&](int32_t offset, int32_t side) {
    const int32_t distance =
        grid.wraps ? std::min(std::abs(offset), side - std::abs(offset)) : offset;
    return static_cast<uint32_t>(distance * distance);
  };
  const auto offer_round = [&](Tile from, Tile shore) {
    for (const Tile by : kAround) {
      if (grid.is_free(from + by) || !grid.exists(from + by)) continue;
      const Tile tile = grid.folded(from + by);
      const uint32_t number = grid.number(tile);
      const uint64_t offer =
          join_words(table::pack(shore), squared(shore.x - tile.x, grid.columns) +
                                             squared(shore.y - tile.y, grid.rows));
      if (offer >= nearest[number]) continue;
      nearest[number] = offer;
      if (std::exchange(queued[number], 1) == 0) changed.push_back(tile);
    }
  };
  for (int32_t y = 0; y < grid.rows; ++y) {
    for (int32_t x = 0; x < grid.columns; ++x) {
      if (spots[grid.number({x, y})] >> table::kRegionBits == 1) offer_round({x, y}, {x, y});
    }
  }
  for (; !changed.empty(); changed.pop_front()) {
    const uint32_t number = grid.number(changed.front());
    queued[number] = 0;
    links[number] = low_word(nearest[number]);
    const Tile shore = table::unpack(links[number]);
    spots[number] = spots[grid.number(shore)] & table::kRegionMask;
    offer_round(changed.front(), shore);
  }
}

void add_clearances(const OccupancyGrid& grid, std::span<uint32_t> spots) {
  std::vector<uint8_t> room(grid.tiles(), 0xff);
  bool changed = false;
  const auto lower = [&](Tile tile, std::span<const Tile, 4> earlier) {
    uint8_t& known = room[grid.number(tile)];
    int least = grid.is_free(tile) ? known : 0;
    for (const Tile by : earlier) {
      if (least > 1)
        least = std::min(least, grid.is_free(tile + by) ? room[grid.number(tile + by)] + 1 : 1);
    }
    changed = changed || least != known;
    known = static_cast<uint8_t>(least);
  };
  do {
    changed = false;
    for (int32_t y = 0; y < grid.rows; ++y) {
      for (int32_t x = 0; x < grid.columns; ++x) lower({x, y}, std::span(kAround).first<4>());
    }
    for (int32_t y = grid.rows; y-- > 0;) {
      for (int32_t x = grid.columns; x-- > 0;) lower({x, y}, std::span(kAround).last<4>());
    }
  } while (changed && grid.wraps);
  for (size_t i = 0; i < spots.size(); ++i) spots[i] |= uint32_t{room[i]} << table::kRegionBits;
}

void add_rays(const OccupancyGrid& grid, std::span<uint32_t> words) {
  std::array<std::vector<uint16_t>, 4> straights;
  for (uint32_t way = 0; way < 4; ++way) {
    const Tile left = straight(way + 3);
    const Tile right = straight(way + 1);
    straights[way] = grid.cast_rays(straight(way), [&](Tile from, Tile next) {
      return (!grid.is_free(from + left) && grid.is_free(next + left)) ||
             (!grid.is_free(from + right) && grid.is_free(next + right));
    });
  }
  for (uint32_t way = 0; way < 4; ++way) {
    const std::vector<uint16_t>& one = straights[way];
    const std::vector<uint16_t>& other = straights[(way + 1) % 4];
    const std::vector<uint16_t> diagonals = grid.cast_rays(diagonal(way), [&](Tile, Tile next) {
      return ((one[grid.number(next)] | other[grid.number(next)]) & table::kRayStops) != 0;
    });
    for (size_t i = 0; i < grid.tiles(); ++i)
      words[4 * i + way] = one[i] | uint32_t{diagonals[i]} << 16U;
  }
}

}  // namespace

Table build_nav_grid(uint32_t columns, uint32_t rows, bool wraps, std::span<const uint8_t> blocked,
                     const Location& where) {
  if (std::ranges::find(blocked, 0) == blocked.end())
    throw InputError(where, "every tile is blocked or has no pace, so there is nowhere to walk");
  const OccupancyGrid grid(columns, rows, wraps, blocked);
  const CornerGraph corners = build_corner_graph(grid);
  const std::optional<HubLabels> labels = corners.tiles.size() <= kMostCorners
                                              ? build_hub_labels(corners, kMostHubEntries)
                                              : std::nullopt;
  if (!labels) {
    throw InputError(where, "the blocked tiles have " + std::to_string(corners.tiles.size()) +
                                " corners, and the paths round them would take too much memory: "
                                "use larger tiles, or fewer and smoother obstacles");
  }

  const size_t tiles = grid.tiles();
  size_t size = table::kHeader + table::kWordsPerTile * tiles;
  Table words;
  words.reserve(std::accumulate(labels->begin(), labels->end(), size, [](size_t sum, auto& label) {
    return sum + 1 + 2 * label.size();
  }));
  words.resize(size);
  words[table::kColumns] = columns;
  words[table::kRows] = rows;
  words[table::kLongestRay] = static_cast<uint32_t>(grid.longest_ray());
  const std::span spots = std::span(words).subspan(table::kHeader, tiles);
  const std::span links = std::span(words).subspan(table::kHeader + tiles, tiles);
  flood_regions(grid, spots);
  add_clearances(grid, spots);
  find_shores(grid, spots, links);
  add_rays(grid, std::span(words).subspan(table::kHeader + 2 * tiles));
  for (size_t corner = 0; corner < labels->size(); ++corner) {
    words[table::kHeader + tiles + corners.tiles[corner]] = static_cast<uint32_t>(words.size());
    words.push_back(static_cast<uint32_t>((*labels)[corner].size()));
    for (const HubEntry& entry : (*labels)[corner])
      words.insert(words.end(), {entry.hub, entry.cost});
  }
  return words;
}

}  // namespace droves::pathfinding
