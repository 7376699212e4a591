// Where the players start, and the land that grows from there.
#include <queue>

#include "host/terrain/map_builder.h"

namespace droves::terrain {
namespace {

size_t nearest_of(const std::vector<Spot>& spots, Spot to) {
  size_t nearest = 0;
  float least = maths::infinity();
  for (size_t nth = 0; nth < spots.size(); ++nth) {
    const Spot offset = spots[nth] - to;
    if (const float squared = offset.x * offset.x + offset.y * offset.y; squared < least) {
      least = squared;
      nearest = nth;
    }
  }
  return nearest;
}

/// Round the middle, so that everyone has two neighbours and a coast.
std::vector<Spot> in_a_ring(const Draft& draft, Dice& dice) {
  const auto players = static_cast<float>(draft.recipe.players);
  const Spot middle = draft.extent.middle();
  const float reach =
      (players == 1 ? 0.12F : 0.7F - 0.4F / players) * maths::sqrt(draft.recipe.land);
  const float first = dice.angle();
  std::vector<Spot> spots;
  for (uint32_t player = 0; player < draft.recipe.players; ++player) {
    const float turn = (static_cast<float>(player) + dice.between(-0.08F, 0.08F)) / players;
    const Spot way = Spot::towards(first + 2 * maths::kPi * turn) * (1.13F * reach);
    spots.push_back(middle + Spot{way.x * middle.x, way.y * middle.y});
  }
  return spots;
}

/// Each moves towards the middle of what is nearest to it, and towards those that have more.
std::vector<Spot> spread_out(const Draft& draft, Dice& dice) {
  constexpr int kSamples = 48;
  constexpr int kRounds = 40;
  const Spot whole = draft.extent.middle() * 2;
  const size_t players = draft.recipe.players;
  std::vector<Spot> spots(players);
  for (Spot& spot : spots) {
    spot.x = whole.x * dice.between(0.1F, 0.9F);
    spot.y = whole.y * dice.between(0.1F, 0.9F);
  }
  const float cell = draft.span / maths::sqrt(static_cast<float>(players));
  for (int round = 0; round < kRounds; ++round) {
    std::vector<Spot> sums(players);
    std::vector<float> areas(players);
    Extent{kSamples, kSamples}.each([&](uint32_t, Spot at) {
      const Spot spot{(at.x + 0.5F) * whole.x / kSamples, (at.y + 0.5F) * whole.y / kSamples};
      const size_t owner = nearest_of(spots, spot);
      sums[owner] = sums[owner] + spot;
      areas[owner] += 1;
    });
    const std::vector<Spot> before = spots;
    const float share = static_cast<float>(players) / (kSamples * kSamples);
    for (size_t one = 0; one < players; ++one) {
      const float pull = round < 8 ? 1 : 0.02F;
      if (areas[one] > 0)
        spots[one] = spots[one] + (sums[one] * (1 / areas[one]) - spots[one]) * pull;
      for (size_t other = 0; other < players && round >= 8; ++other) {
        const Spot offset = before[other] - before[one];
        const float near = ease(1.6F * cell, cell, offset.length());
        spots[one] = spots[one] + offset * (0.08F * near * share * (areas[other] - areas[one]));
      }
    }
  }
  // Islands are evened out as they grow, so they need not stand in rows.
  const float stray = draft.recipe.layout == Layout::Islands ? 0.13F * cell : 0;
  for (Spot& spot : spots) {
    const Spot moved = spot + Spot::towards(dice.angle()) * stray;
    spot = {mix(moved.x, whole.x / 2, stray / draft.span / 2),
            mix(moved.y, whole.y / 2, stray / draft.span / 2)};
  }
  return spots;
}

float shore_width(const Draft& draft) {
  return std::max(1.0F, std::min(0.011F * draft.span, 0.07F * draft.realm));
}

/// Players take tiles in turn, each the cheapest that touches its own.
class Growth {
 public:
  explicit Growth(Draft& draft)
      : draft_(draft),
        extent_(draft.extent),
        owners_(extent_.tiles()),
        frontiers_(draft.starts.size()) {
    for (const uint32_t start : draft.starts) starts_.push_back(extent_.spot(start));
    const bool islands = draft.recipe.layout == Layout::Islands;
    const float size =
        islands ? draft.realm : draft.realm * maths::sqrt(static_cast<float>(starts_.size()));
    costs_ = draft.noise("coast", (islands ? 0.85F : 0.6F) * size,
                         0.46F + 0.18F * draft.recipe.roughness);
    const Field room = islands ? room_in_zones() : Field();
    if (islands) keep_starts_inland(room);
    const float margin = std::max(1.0F, 0.012F * draft.span);
    extent_.each([&](uint32_t tile, Spot spot) {
      const float to_edge = extent_.to_edge(spot) - margin;
      const float free = islands ? std::min(to_edge, room[tile]) : to_edge;
      const float crowded = 1 - maths::unit(free / (0.45F * size));
      const float core = ease(3.2F * draft.home, 1.2F * draft.home, draft.from_start[tile]);
      float& cost = costs_[tile];
      cost = size * (0.25F * cost * (1 - core) + 0.8F * crowded * crowded * crowded - 0.35F * core);
      if (!islands) cost += 0.45F * apart(spot, extent_.middle());
      if (free < 0) owners_[tile] = kForbidden;
    });
    pull_ = islands ? 0.8F : 0.4F;
    for (size_t player = 0; player < starts_.size(); ++player)
      frontiers_[player].push(draft.starts[player]);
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
  /// A cost in the high word and a tile in the low one, so no two are equal.
  using Frontier = std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>>;

  /// Shares the map out along wavy lines, and gives the distance from the straits that follow them.
  Field room_in_zones() {
    const Field east = draft_.noise("zones east", 1.4F * draft_.realm, 0.45F);
    const Field south = draft_.noise("zones south", 1.4F * draft_.realm, 0.45F);
    zones_.resize(extent_.tiles());
    extent_.each([&](uint32_t tile, Spot spot) {
      const float sway = 0.2F * draft_.realm * ease(0, draft_.realm, draft_.from_start[tile]);
      zones_[tile] =
          static_cast<uint8_t>(nearest_of(starts_, spot + Spot{east[tile], south[tile]} * sway));
    });
    Field room = distance_to(
        extent_, mask_of(extent_, [&](uint32_t tile) {
          bool border = false;
          extent_.beside(tile, [&](uint32_t next) { border |= zones_[next] != zones_[tile]; });
          return border;
        }));
    for (float& free : room) free -= std::max(1.2F, 0.012F * draft_.span);
    return room;
  }

  /// On a crowded map a start may lie by a strait. It goes to the heart of its zone.
  void keep_starts_inland(const Field& room) {
    const auto free = [&](uint32_t tile) {
      return std::min(room[tile], extent_.to_edge(extent_.spot(tile)) - 1);
    };
    for (size_t player = 0; player < starts_.size(); ++player) {
      uint32_t& start = draft_.starts[player];
      if (free(start) >= 1.5F * draft_.home) continue;
      for (uint32_t tile = 0; tile < extent_.tiles(); ++tile) {
        if (zones_[tile] == player && free(tile) > free(start)) start = tile;
      }
      starts_[player] = extent_.spot(start);
      draft_.measure_from_starts();
    }
  }

  float cost_of(uint32_t tile, size_t player) const {
    const float neighbour = 0.0018F * draft_.span;
    const int x = extent_.x(tile);
    const int y = extent_.y(tile);
    int owned = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) owned += is_owned(extent_.nearest(x + dx, y + dy));
    }
    const float distance = apart(extent_.spot(tile), starts_[player]);
    const float trespass = distance - draft_.from_start[tile];
    return costs_[tile] + pull_ * distance + 0.7F * trespass -
           neighbour * static_cast<float>(owned);
  }

  bool take_one(size_t player) {
    Frontier& frontier = frontiers_[player];
    while (!frontier.empty() && owners_[low_word(frontier.top())] != 0) frontier.pop();
    if (frontier.empty()) return false;
    const uint32_t tile = low_word(frontier.top());
    frontier.pop();
    owners_[tile] = static_cast<uint8_t>(player + 1);
    if (draft_.biomes[tile] == Biome::Sea) draft_.biomes[tile] = Biome::Meadow;
    extent_.beside(tile, [&](uint32_t next) {
      if (owners_[next] != 0) return;
      // Positive floats are in the same order as their bits.
      frontier.push(join_words(next, to_bits(cost_of(next, player) + 4 * draft_.span)));
    });
    return true;
  }

  /// A strip round all that is owned. A thread of cheap tiles becomes a broad neck.
  void add_shore() {
    const Field out =
        distance_to(extent_, mask_of(extent_, [&](uint32_t tile) { return is_owned(tile); }));
    const float width = shore_width(draft_);
    for (uint32_t tile = 0; tile < out.size(); ++tile) {
      if (out[tile] <= width && owners_[tile] == 0 && draft_.biomes[tile] == Biome::Sea)
        draft_.biomes[tile] = Biome::Meadow;
    }
  }

  bool is_owned(uint32_t tile) const { return owners_[tile] != 0 && owners_[tile] != kForbidden; }

  void fill_holes() {
    const Mask ocean = joined_to(extent_, draft_.where(Biome::Sea), {0});
    for (uint32_t tile = 0; tile < ocean.size(); ++tile) {
      if (ocean[tile] || draft_.biomes[tile] != Biome::Sea) continue;
      draft_.biomes[tile] = Biome::Meadow;
      owners_[tile] = kForbidden;
    }
  }

  Draft& draft_;
  Extent extent_;
  std::vector<Spot> starts_;
  Field costs_;
  float pull_ = 0;
  std::vector<uint8_t> zones_;
  std::vector<uint8_t> owners_;  ///< A player plus 1.
  std::vector<Frontier> frontiers_;
};

/// How much each player must add, to have `least` within its reach, and on islands as much as any.
std::vector<uint32_t> shortfalls(const Draft& draft, uint32_t least) {
  std::vector<uint32_t> land(draft.starts.size());
  for (const uint32_t player : walk(draft.extent, draft.walkable(), draft.starts).source) {
    if (player != Walks::kNever) ++land[player];
  }
  if (draft.recipe.layout == Layout::Islands) least = std::max(least, std::ranges::max(land));
  for (uint32_t& own : land) own = least - std::min(own, least);
  return land;
}

}  // namespace

void place_starts(Draft& draft) {
  Dice dice = draft.dice("starts");
  const bool ring = draft.recipe.layout == Layout::Continent;
  for (const Spot spot : ring ? in_a_ring(draft, dice) : spread_out(draft, dice))
    draft.starts.push_back(draft.extent.nearest(spot));
  draft.measure_from_starts();
}

void grow_land(Draft& draft) {
  const auto furnish = [&] {
    draft.from_sea = distance_to(draft.extent, draft.where(Biome::Sea));
    lay_ranges(draft);
    dig_lakes(draft);
  };
  if (draft.recipe.layout == Layout::Inland) {
    std::ranges::fill(draft.biomes, Biome::Meadow);
    return furnish();
  }
  Growth growth(draft);
  const uint32_t players = draft.recipe.players;
  const uint32_t each = std::min(maths::to_count(maths::kPi * draft.realm * draft.realm),
                                 growth.least_room() * 4 / 5);
  const uint32_t first = each - each / 4;
  growth.take(std::vector(players, first));
  furnish();

  uint32_t lost = 0;
  for (uint32_t tile = 0; tile < draft.lift.size(); ++tile)
    lost += draft.lift[tile] >= kMountainLift || draft.biomes[tile] == Biome::Lake;
  constexpr int kRepairs = 3;
  for (int repair = 0; repair < kRepairs; ++repair) {
    std::vector<uint32_t> counts = shortfalls(draft, each - std::min(each, lost / players));
    if (std::ranges::max(counts) <= each / 40) break;
    for (uint32_t& count : counts) count = std::min(count, each / 3);
    growth.take(counts);
  }
}

}  // namespace droves::terrain
