// The map generator's first steps, which place the players' starts and grow the land from them.
#include <bit>
#include <optional>
#include <queue>
#include <utility>

#include "host/terrain/map_builder.h"

namespace droves::terrain {
namespace {

size_t nearest_of(const std::vector<Vec2>& spots, Vec2 to) {
  size_t nearest = 0;
  float least = maths::infinity();
  for (size_t nth = 0; nth < spots.size(); ++nth) {
    const Vec2 offset = spots[nth] - to;
    if (const float squared = offset.x * offset.x + offset.y * offset.y; squared < least) {
      least = squared;
      nearest = nth;
    }
  }
  return nearest;
}

/// Round the middle, so that everyone has two neighbours and a coast.
std::vector<Vec2> in_a_ring(const MapBuilder& map, Rng& rng) {
  const auto players = static_cast<float>(map.recipe.players);
  const Vec2 middle = map.extent.middle();
  const float reach = (players == 1 ? 0.12F : 0.7F - 0.4F / players) * maths::sqrt(map.recipe.land);
  const float first = rng.angle();
  std::vector<Vec2> spots;
  for (uint32_t player = 0; player < map.recipe.players; ++player) {
    const float turn = (static_cast<float>(player) + rng.between(-0.08F, 0.08F)) / players;
    const Vec2 way = Vec2::towards(first + 2 * maths::kPi * turn) * (1.13F * reach);
    spots.push_back(middle + Vec2{way.x * middle.x, way.y * middle.y});
  }
  return spots;
}

/// Each moves towards the middle of what is nearest to it, and towards those that have more.
std::vector<Vec2> spread_out(const MapBuilder& map, Rng& rng) {
  constexpr int kSamples = 48;
  constexpr int kRounds = 40;
  const Vec2 whole = map.extent.middle() * 2;
  const size_t players = map.recipe.players;
  std::vector<Vec2> spots(players);
  for (Vec2& spot : spots) {
    spot.x = whole.x * rng.between(0.1F, 0.9F);
    spot.y = whole.y * rng.between(0.1F, 0.9F);
  }
  const float cell = map.span / maths::sqrt(static_cast<float>(players));
  for (int round = 0; round < kRounds; ++round) {
    std::vector<Vec2> sums(players);
    std::vector<float> areas(players);
    Extent{kSamples, kSamples}.each([&](uint32_t, Vec2 at) {
      const Vec2 spot{(at.x + 0.5F) * whole.x / kSamples, (at.y + 0.5F) * whole.y / kSamples};
      const size_t owner = nearest_of(spots, spot);
      sums[owner] = sums[owner] + spot;
      areas[owner] += 1;
    });
    const std::vector<Vec2> before = spots;
    const float share = static_cast<float>(players) / (kSamples * kSamples);
    for (size_t one = 0; one < players; ++one) {
      const float pull = round < 8 ? 1 : 0.02F;
      if (areas[one] > 0)
        spots[one] = spots[one] + (sums[one] * (1 / areas[one]) - spots[one]) * pull;
      for (size_t other = 0; other < players && round >= 8; ++other) {
        const Vec2 offset = before[other] - before[one];
        const float near = smoothstep(1.6F * cell, cell, offset.length());
        spots[one] = spots[one] + offset * (0.08F * near * share * (areas[other] - areas[one]));
      }
    }
  }
  // Islands are evened out as they grow, so they need not stand in rows.
  const float stray = map.recipe.layout == Layout::Islands ? 0.13F * cell : 0;
  for (Vec2& spot : spots) {
    const Vec2 moved = spot + Vec2::towards(rng.angle()) * stray;
    spot = {mix(moved.x, whole.x / 2, stray / map.span / 2),
            mix(moved.y, whole.y / 2, stray / map.span / 2)};
  }
  return spots;
}

float shore_width(const MapBuilder& map) {
  return std::max(1.0F, std::min(0.011F * map.span, 0.07F * map.territory_radius));
}

/// The tiles that one player could take next, cheapest first. Most wait unsorted in buckets of
/// similar cost, and only the cheapest bucket is a heap, so that the heap stays small.
class Frontier {
 public:
  /// Any cost may be given, but it is fastest if they are from `lowest` to four times that.
  explicit Frontier(float lowest)
      : first_bits_(to_bits(lowest)),
        shift_(23 - static_cast<uint32_t>(std::bit_width(maths::to_count(lowest)))),
        buckets_((2U << 23U >> shift_) + 1) {}

  void push(uint32_t tile, float cost) {
    // Positive floats are in the same order as their bits.
    const uint64_t entry = join_words(tile, to_bits(cost));
    const size_t bucket = std::min<size_t>(
        (std::max(to_bits(cost), first_bits_) - first_bits_) >> shift_, buckets_.size() - 1);
    if (bucket < next_bucket_) {
      heap_.push(entry);
    } else {
      buckets_[bucket].push_back(entry);
    }
  }

  /// Removes the cheapest tile that is still free, and all before it. Ties go to the lowest tile.
  template <class IsFree>
  std::optional<uint32_t> pop(IsFree is_free) {
    for (;;) {
      while (!heap_.empty()) {
        const uint32_t tile = low_word(heap_.top());
        heap_.pop();
        if (is_free(tile)) return tile;
      }
      if (next_bucket_ == buckets_.size()) return std::nullopt;
      for (const uint64_t entry : std::exchange(buckets_[next_bucket_++], {})) {
        if (is_free(low_word(entry))) heap_.push(entry);
      }
    }
  }

 private:
  uint32_t first_bits_;
  uint32_t shift_;
  // An entry has a cost in its high word and a tile in its low one.
  std::vector<std::vector<uint64_t>> buckets_;
  size_t next_bucket_ = 0;  ///< Those before it have gone into the heap.
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> heap_;
};

/// Players take tiles in turn, each the cheapest that touches its own.
class Growth {
 public:
  explicit Growth(MapBuilder& map)
      : map_(map),
        extent_(map.extent),
        owners_(extent_.tiles()),
        frontiers_(map.starts.size(), Frontier(2 * map.span)) {
    for (const uint32_t start : map.starts) starts_.push_back(extent_.spot(start));
    const bool islands = map.recipe.layout == Layout::Islands;
    const float size = islands
                           ? map.territory_radius
                           : map.territory_radius * maths::sqrt(static_cast<float>(starts_.size()));
    costs_ =
        map.noise("coast", (islands ? 0.85F : 0.6F) * size, 0.46F + 0.18F * map.recipe.roughness);
    const Field room = islands ? room_in_zones() : Field();
    if (islands) keep_starts_inland(room);
    const float margin = std::max(1.0F, 0.012F * map.span);
    extent_.each([&](uint32_t tile, Vec2 spot) {
      const float to_edge = extent_.to_edge(spot) - margin;
      const float free = islands ? std::min(to_edge, room[tile]) : to_edge;
      const float crowded = 1 - maths::unit(free / (0.45F * size));
      const float core = smoothstep(3.2F * map.home, 1.2F * map.home, map.from_start[tile]);
      float& cost = costs_[tile];
      cost = size * (0.25F * cost * (1 - core) + 0.8F * crowded * crowded * crowded - 0.35F * core);
      if (!islands) cost += 0.45F * distance_between(spot, extent_.middle());
      if (free < 0) owners_[tile] = kForbidden;
    });
    pull_ = islands ? 0.8F : 0.4F;
    for (size_t player = 0; player < starts_.size(); ++player)
      frontiers_[player].push(map.starts[player], 0);
  }

  /// The least that any player could take, if each has a zone of its own.
  uint32_t least_room() const {
    if (zones_.empty()) return extent_.tiles();
    std::vector<uint32_t> room(starts_.size());
    for (uint32_t tile = 0; tile < zones_.size(); ++tile)
      room[zones_[tile]] += owners_[tile] != kForbidden;
    return std::ranges::min(room);
  }

  void take(std::vector<uint32_t> counts) {
    for (bool any = true; any;) {
      any = false;
      for (size_t player = 0; player < counts.size(); ++player) {
        if (counts[player] == 0) continue;
        counts[player] = take_one(player) ? counts[player] - 1 : 0;
        any = true;
      }
    }
    add_shore();
    fill_holes();
  }

 private:
  static constexpr uint8_t kForbidden = 255;

  /// Shares the map out along wavy lines, and gives the distance from the straits that follow them.
  Field room_in_zones() {
    const Field east = map_.noise("zones east", 1.4F * map_.territory_radius, 0.45F);
    const Field south = map_.noise("zones south", 1.4F * map_.territory_radius, 0.45F);
    zones_.resize(extent_.tiles());
    extent_.each([&](uint32_t tile, Vec2 spot) {
      const float sway = 0.2F * map_.territory_radius *
                         smoothstep(0, map_.territory_radius, map_.from_start[tile]);
      zones_[tile] =
          static_cast<uint8_t>(nearest_of(starts_, spot + Vec2{east[tile], south[tile]} * sway));
    });
    Field room = distance_to(extent_, [&](uint32_t tile) {
      bool border = false;
      extent_.beside(tile, [&](uint32_t next) { border |= zones_[next] != zones_[tile]; });
      return border;
    });
    for (float& free : room) free -= std::max(1.2F, 0.012F * map_.span);
    return room;
  }

  /// On a crowded map a start may lie by a strait. It goes to the heart of its zone.
  void keep_starts_inland(const Field& room) {
    const auto free = [&](uint32_t tile) {
      return std::min(room[tile], extent_.to_edge(extent_.spot(tile)) - 1);
    };
    for (size_t player = 0; player < starts_.size(); ++player) {
      uint32_t& start = map_.starts[player];
      if (free(start) >= 1.5F * map_.home) continue;
      for (uint32_t tile = 0; tile < extent_.tiles(); ++tile) {
        if (zones_[tile] == player && free(tile) > free(start)) start = tile;
      }
      starts_[player] = extent_.spot(start);
      map_.measure_from_starts();
    }
  }

  float cost_of(int x, int y, size_t player) const {
    const float neighbour = 0.0018F * map_.span;
    const uint32_t tile = extent_.tile(x, y);
    // Beyond an edge, the tile at that edge counts again.
    const uint32_t left = x > 0 ? 1 : 0;
    const uint32_t right = x + 1 < extent_.columns ? 1 : 0;
    const auto in_row = [&](uint32_t middle) {
      return int{is_owned(middle - left)} + int{is_owned(middle)} + int{is_owned(middle + right)};
    };
    const int owned = in_row(extent_.tile(x, std::max(y - 1, 0))) + in_row(tile) +
                      in_row(extent_.tile(x, std::min(y + 1, extent_.rows - 1)));
    const float distance =
        distance_between({static_cast<float>(x), static_cast<float>(y)}, starts_[player]);
    const float trespass = distance - map_.from_start[tile];
    return costs_[tile] + pull_ * distance + 0.7F * trespass -
           neighbour * static_cast<float>(owned);
  }

  bool take_one(size_t player) {
    Frontier& frontier = frontiers_[player];
    const auto is_free = [&](uint32_t tile) { return owners_[tile] == 0; };
    const std::optional<uint32_t> tile = frontier.pop(is_free);
    if (!tile) return false;
    owners_[*tile] = static_cast<uint8_t>(player + 1);
    if (map_.biomes[*tile] == Biome::Sea) map_.biomes[*tile] = Biome::Meadow;
    const auto offer = [&](int x, int y) {
      if (extent_.holds(x, y) && is_free(extent_.tile(x, y)))
        frontier.push(extent_.tile(x, y), cost_of(x, y, player) + 4 * map_.span);
    };
    const int x = extent_.x(*tile);
    const int y = extent_.y(*tile);
    offer(x - 1, y);
    offer(x + 1, y);
    offer(x, y - 1);
    offer(x, y + 1);
    return true;
  }

  /// A strip round all that is owned. A thread of cheap tiles becomes a broad neck.
  void add_shore() {
    const float width = shore_width(map_);
    const Field out = distance_to(extent_, [&](size_t tile) { return is_owned(tile); }, width);
    for (uint32_t tile = 0; tile < out.size(); ++tile) {
      if (out[tile] <= width && owners_[tile] == 0 && map_.biomes[tile] == Biome::Sea)
        map_.biomes[tile] = Biome::Meadow;
    }
  }

  bool is_owned(size_t tile) const { return static_cast<uint8_t>(owners_[tile] + 1) > 1; }

  void fill_holes() {
    const Mask ocean = flood_fill(extent_, map_.where(Biome::Sea), {0});
    for (uint32_t tile = 0; tile < ocean.size(); ++tile) {
      if (ocean[tile] || map_.biomes[tile] != Biome::Sea) continue;
      map_.biomes[tile] = Biome::Meadow;
      owners_[tile] = kForbidden;
    }
  }

  MapBuilder& map_;
  Extent extent_;
  std::vector<Vec2> starts_;
  Field costs_;
  float pull_ = 0;
  std::vector<uint8_t> zones_;
  Tiles<uint8_t> owners_;  ///< A player plus 1.
  std::vector<Frontier> frontiers_;
};

/// How much each player must add, to have `least` within its reach, and on islands as much as any.
std::vector<uint32_t> shortfalls(const MapBuilder& map, uint32_t least) {
  std::vector<uint32_t> land(map.starts.size());
  for (const uint32_t player : walk(map.extent, map.walkable(), map.starts).source) {
    if (player != WalkDistances::kNever) ++land[player];
  }
  if (map.recipe.layout == Layout::Islands) least = std::max(least, std::ranges::max(land));
  for (uint32_t& own : land) own = least - std::min(own, least);
  return land;
}

}  // namespace

void place_starts(MapBuilder& map) {
  Rng rng = map.rng("starts");
  const bool ring = map.recipe.layout == Layout::Continent;
  for (const Vec2 spot : ring ? in_a_ring(map, rng) : spread_out(map, rng))
    map.starts.push_back(map.extent.nearest(spot));
  map.measure_from_starts();
}

void grow_land(MapBuilder& map) {
  const auto furnish = [&] {
    map.from_sea = distance_transform(map.extent, map.where(Biome::Sea));
    lay_ranges(map);
    dig_lakes(map);
  };
  if (map.recipe.layout == Layout::Inland) {
    std::ranges::fill(map.biomes, Biome::Meadow);
    return furnish();
  }
  Growth growth(map);
  const uint32_t players = map.recipe.players;
  const uint32_t each =
      std::min(maths::to_count(maths::kPi * map.territory_radius * map.territory_radius),
               growth.least_room() * 4 / 5);
  const uint32_t first = each - each / 4;
  growth.take(std::vector(players, first));
  furnish();

  uint32_t lost = 0;
  for (uint32_t tile = 0; tile < map.lift.size(); ++tile)
    lost += map.lift[tile] >= kMountainLift || map.biomes[tile] == Biome::Lake;
  constexpr int kRepairs = 3;
  for (int repair = 0; repair < kRepairs; ++repair) {
    std::vector<uint32_t> counts = shortfalls(map, each - std::min(each, lost / players));
    if (std::ranges::max(counts) <= each / 40) break;
    for (uint32_t& count : counts) count = std::min(count, each / 3);
    growth.take(counts);
  }
}

}  // namespace droves::terrain
