#include "host/terrain/pathfinding/build.h"

#include <array>
#include <deque>
#include <utility>

#include "host/terrain/pathfinding/hub_labels.h"

namespace droves::pathfinding {
namespace {

/// The first four come before a tile in reading order.
constexpr std::array<Tile, 8> kAround = {
    {{-1, 0}, {0, -1}, {-1, -1}, {1, -1}, {1, 0}, {0, 1}, {1, 1}, {-1, 1}}};

/// Gives each free tile its region.
void flood_regions(const FloorPlan& plan, std::span<uint32_t> spots) {
  uint32_t regions = 0;
  std::vector<Tile> open;
  const auto claim = [&](Tile tile) {
    if (!plan.is_free(tile) || spots[plan.number(tile)] != 0) return;
    spots[plan.number(tile)] = regions + 1;
    open.push_back(plan.folded(tile));
  };
  for (int32_t y = 0; y < plan.rows; ++y) {
    for (int32_t x = 0; x < plan.columns; ++x) {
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
void find_shores(const FloorPlan& plan, std::span<uint32_t> spots, std::span<uint32_t> links) {
  constexpr uint64_t kUnknown = ~uint64_t{0};
  std::vector<uint64_t> nearest(plan.tiles(), kUnknown);
  std::vector<uint8_t> queued(plan.tiles());
  std::deque<Tile> changed;
  const auto squared = [&](int32_t offset, int32_t side) {
    const int32_t apart = plan.wraps ? std::min(std::abs(offset), side - std::abs(offset)) : offset;
    return static_cast<uint32_t>(apart * apart);
  };
  const auto offer_round = [&](Tile from, Tile shore) {
    for (const Tile by : kAround) {
      if (plan.is_free(from + by) || !plan.exists(from + by)) continue;
      const Tile tile = plan.folded(from + by);
      const uint32_t number = plan.number(tile);
      const uint64_t offer =
          join_words(table::pack(shore), squared(shore.x - tile.x, plan.columns) +
                                             squared(shore.y - tile.y, plan.rows));
      if (offer >= nearest[number]) continue;
      nearest[number] = offer;
      if (std::exchange(queued[number], 1) == 0) changed.push_back(tile);
    }
  };
  for (int32_t y = 0; y < plan.rows; ++y) {
    for (int32_t x = 0; x < plan.columns; ++x) {
      if (spots[plan.number({x, y})] >> table::kRegionBits == 1) offer_round({x, y}, {x, y});
    }
  }
  for (; !changed.empty(); changed.pop_front()) {
    const uint32_t number = plan.number(changed.front());
    queued[number] = 0;
    links[number] = low_word(nearest[number]);
    const Tile shore = table::unpack(links[number]);
    spots[number] = spots[plan.number(shore)] & table::kRegionMask;
    offer_round(changed.front(), shore);
  }
}

void add_clearances(const FloorPlan& plan, std::span<uint32_t> spots) {
  std::vector<uint8_t> room(plan.tiles(), 0xff);
  bool changed = false;
  const auto lower = [&](Tile tile, std::span<const Tile, 4> earlier) {
    uint8_t& known = room[plan.number(tile)];
    int least = plan.is_free(tile) ? known : 0;
    for (const Tile by : earlier) {
      if (least > 1)
        least = std::min(least, plan.is_free(tile + by) ? room[plan.number(tile + by)] + 1 : 1);
    }
    changed = changed || least != known;
    known = static_cast<uint8_t>(least);
  };
  do {
    changed = false;
    for (int32_t y = 0; y < plan.rows; ++y) {
      for (int32_t x = 0; x < plan.columns; ++x) lower({x, y}, std::span(kAround).first<4>());
    }
    for (int32_t y = plan.rows; y-- > 0;) {
      for (int32_t x = plan.columns; x-- > 0;) lower({x, y}, std::span(kAround).last<4>());
    }
  } while (changed && plan.wraps);
  for (size_t i = 0; i < spots.size(); ++i) spots[i] |= uint32_t{room[i]} << table::kRegionBits;
}

void add_rays(const FloorPlan& plan, std::span<uint32_t> words) {
  std::array<std::vector<uint16_t>, 4> straights;
  for (uint32_t way = 0; way < 4; ++way) {
    const Tile left = straight(way + 3);
    const Tile right = straight(way + 1);
    straights[way] = plan.cast_rays(straight(way), [&](Tile from, Tile next) {
      return (!plan.is_free(from + left) && plan.is_free(next + left)) ||
             (!plan.is_free(from + right) && plan.is_free(next + right));
    });
  }
  for (uint32_t way = 0; way < 4; ++way) {
    const std::vector<uint16_t>& one = straights[way];
    const std::vector<uint16_t>& other = straights[(way + 1) % 4];
    const std::vector<uint16_t> diagonals = plan.cast_rays(diagonal(way), [&](Tile, Tile next) {
      return ((one[plan.number(next)] | other[plan.number(next)]) & table::kRayStops) != 0;
    });
    for (size_t i = 0; i < plan.tiles(); ++i)
      words[4 * i + way] = one[i] | uint32_t{diagonals[i]} << 16U;
  }
}

}  // namespace

Table build_nav_grid(uint32_t columns, uint32_t rows, bool wraps, std::span<const uint8_t> blocked,
                     const Location& where) {
  if (std::ranges::find(blocked, 0) == blocked.end())
    throw InputError(where, "every tile is blocked or has no pace, so there is nowhere to walk");
  const FloorPlan plan(columns, rows, wraps, blocked);
  const Corners corners = find_corners(plan);
  const std::optional<Labels> labels =
      corners.tiles.size() <= kMostCorners ? label_corners(corners, kMostHubEntries) : std::nullopt;
  if (!labels) {
    throw InputError(where, "the blocked tiles have " + std::to_string(corners.tiles.size()) +
                                " corners, and the paths round them would take too much memory: "
                                "use larger tiles, or fewer and smoother obstacles");
  }

  const size_t tiles = plan.tiles();
  size_t size = table::kHeader + table::kWordsPerTile * tiles;
  Table words;
  words.reserve(std::accumulate(labels->begin(), labels->end(), size, [](size_t sum, auto& label) {
    return sum + 1 + 2 * label.size();
  }));
  words.resize(size);
  words[table::kColumns] = columns;
  words[table::kRows] = rows;
  words[table::kLongestRay] = static_cast<uint32_t>(plan.longest_ray());
  const std::span spots = std::span(words).subspan(table::kHeader, tiles);
  const std::span links = std::span(words).subspan(table::kHeader + tiles, tiles);
  flood_regions(plan, spots);
  add_clearances(plan, spots);
  find_shores(plan, spots, links);
  add_rays(plan, std::span(words).subspan(table::kHeader + 2 * tiles));
  for (size_t corner = 0; corner < labels->size(); ++corner) {
    words[table::kHeader + tiles + corners.tiles[corner]] = static_cast<uint32_t>(words.size());
    words.push_back(static_cast<uint32_t>((*labels)[corner].size()));
    for (const HubEntry& entry : (*labels)[corner])
      words.insert(words.end(), {entry.hub, entry.cost});
  }
  return words;
}

}  // namespace droves::pathfinding
