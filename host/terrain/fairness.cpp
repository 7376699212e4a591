#include "host/terrain/fairness.h"

#include "model/radix_sort.h"

namespace droves::terrain {
namespace {

size_t ring_of(const WalkDistances& walks, uint32_t tile, const Rings& rings) {
  return maths::to_count(walks.tiles_to(tile) / rings.width);
}

/// Of some of the tiles nearest to the wanted walk, the one furthest from the last few placed.
/// `ring` holds each tile's cost in the high word, and ascends.
uint32_t pick(Extent extent, Rng& rng, const std::vector<uint64_t>& ring, float walk,
              std::span<const uint32_t> placed) {
  const auto place_of = [&](uint32_t cost) {
    return std::ranges::lower_bound(ring, join_words(0, cost)) - ring.begin();
  };
  const uint32_t cost = std::clamp(maths::to_count(walk * WalkDistances::kStraight),
                                   high_word(ring.front()), high_word(ring.back()));
  const auto first = place_of(cost - std::min(cost, WalkDistances::kStraight));
  const auto count = static_cast<size_t>(place_of(cost + WalkDistances::kStraight) - first);
  const auto recent = placed.last(std::min<size_t>(placed.size(), 16));
  uint32_t best = 0;
  float furthest = -1;
  for (int nth = 0; nth < 4; ++nth) {
    const uint32_t tile = low_word(ring[static_cast<size_t>(first) + rng.below(count)]);
    float alone = maths::infinity();
    for (const uint32_t other : recent)
      alone = std::min(alone, distance_between(extent.spot(tile), extent.spot(other)));
    if (alone <= furthest) continue;
    furthest = alone;
    best = tile;
  }
  return best;
}

/// The tiles ascend, and those of equal cost still do afterwards.
void sort_by_cost(std::vector<uint64_t>& ring, RadixSort& sort) {
  std::vector<uint64_t> keys(ring.size());
  std::ranges::transform(ring, keys.begin(), [](uint64_t entry) { return high_word(entry); });
  std::ranges::transform(sort.order_of(keys), keys.begin(),
                         [&](uint32_t nth) { return ring[nth]; });
  ring.swap(keys);
}

void measure_land(const Terrain& terrain, const WalkDistances& walks, float home,
                  std::vector<PlayerShare>& shares) {
  const Extent extent = Extent::of(terrain);
  for (uint32_t tile = 0; tile < extent.tiles(); ++tile) {
    if (walks.reaches(tile)) {
      PlayerShare& share = shares[walks.source[tile]];
      ++share.land;
      share.flats +=
          walks.tiles_to(tile) <= home && gradient_at(terrain, tile).length() < kFlatSlope;
    }
    if (!is_fresh_water(terrain.biomes[tile])) continue;
    extent.beside(tile, [&](uint32_t bank) {
      if (!walks.reaches(bank)) return;
      std::optional<float>& nearest = shares[walks.source[bank]].fresh_water;
      nearest = std::min(nearest.value_or(maths::infinity()), walks.tiles_to(bank));
    });
  }
}

void measure_rings(const Terrain& terrain, const WalkDistances& walks, const Rings& rings,
                   uint64_t seed, Fairness& fairness) {
  for (PlayerShare& share : fairness.shares)
    share.resources.push_back({std::vector<uint32_t>(rings.counts.size())});
  for (const uint32_t tile : place_rings(terrain, walks, rings, seed)) {
    PlayerShare::Resource& resource = fairness.shares[walks.source[tile]].resources.back();
    ++resource.counts[ring_of(walks, tile, rings)];
    resource.mean_walk += walks.tiles_to(tile);
  }
  for (PlayerShare& share : fairness.shares) {
    uint32_t total = 0;
    for (const uint32_t count : share.resources.back().counts) total += count;
    share.resources.back().mean_walk /= static_cast<float>(std::max(total, 1U));
  }
}

/// `slack` is a difference too small to matter, whatever the ratio.
template <class Measure>
void hold_to(Fairness& fairness, const std::string& what, float bar, float slack, Measure measure) {
  float least = maths::infinity();
  float most = 0;
  for (const PlayerShare& share : fairness.shares) {
    least = std::min(least, static_cast<float>(measure(share)));
    most = std::max(most, static_cast<float>(measure(share)));
  }
  if (most <= least * (1 + bar) || most <= least + slack) return;
  const float spread = std::min(most / std::max(least, 1.0F) - 1, 9.99F);
  fairness.excess += spread - bar;
  fairness.faults.push_back(what + " differs by " +
                            (spread < 9.99F
                                 ? std::to_string(maths::to_count(100 * spread) + 1) + "%"
                                 : "more than ten times"));
}

}  // namespace

std::vector<uint32_t> place_rings(const Terrain& terrain, const WalkDistances& walks,
                                  const Rings& rings, uint64_t seed) {
  const size_t count = rings.counts.size();
  std::vector<std::vector<uint64_t>> land(terrain.starts.size() * count);
  for (uint32_t tile = 0; tile < terrain.tiles(); ++tile) {
    if (!walks.reaches(tile) || terrain.biomes[tile] == Biome::Ford) continue;
    const size_t ring = ring_of(walks, tile, rings);
    if (ring < count)
      land[walks.source[tile] * count + ring].push_back(join_words(tile, walks.cost[tile]));
  }
  Rng rng(seed, "rings of " + rings.name);
  std::vector<uint32_t> placed;
  RadixSort sort;
  for (size_t nth = 0; nth < land.size(); ++nth) {
    sort_by_cost(land[nth], sort);
    const size_t ring = nth % count;
    const uint32_t wanted = land[nth].empty() ? 0 : rings.counts[ring];
    for (uint32_t item = 0; item < wanted; ++item) {
      // Every player has the same walks. The first ring leaves room to build.
      const float out = (static_cast<float>(item) + 0.5F) / static_cast<float>(wanted);
      const float walk =
          rings.width * (ring == 0 ? mix(0.4F, 1, out) : static_cast<float>(ring) + out);
      placed.push_back(pick(Extent::of(terrain), rng, land[nth], walk, placed));
    }
  }
  return placed;
}

void keep_apart(const Terrain& terrain, const WalkDistances& walks, const Rings& rings,
                std::vector<uint32_t>& spots, Mask& taken) {
  constexpr float kFurthestShift = 3;
  const Extent extent = Extent::of(terrain);
  for (uint32_t& spot : spots) {
    const uint32_t wanted = spot;
    uint32_t least = taken[wanted] != 0 ? WalkDistances::kNever : 0;
    extent.around(extent.spot(wanted), kFurthestShift, [&](uint32_t tile, Vec2) {
      if (taken[tile] != 0 || walks.source[tile] != walks.source[wanted] ||
          terrain.biomes[tile] == Biome::Ford ||
          ring_of(walks, tile, rings) != ring_of(walks, wanted, rings))
        return;
      const auto [shorter, longer] = std::minmax(walks.cost[tile], walks.cost[wanted]);
      if (longer - shorter >= least) return;
      least = longer - shorter;
      spot = tile;
    });
    taken[spot] = 1;
  }
}

float home_radius(Extent extent, float tiles_each) {
  return std::max(2.0F,
                  std::min(0.24F * maths::sqrt(tiles_each / maths::kPi), 0.06F * extent.span()));
}

Fairness judge(const Terrain& terrain, const FairnessCriteria& criteria, uint64_t seed) {
  Fairness fairness;
  fairness.shares.resize(terrain.starts.size());
  if (terrain.starts.empty()) return fairness;
  const WalkDistances walks = distances_from_starts(terrain);
  measure_land(terrain, walks, criteria.home, fairness.shares);
  hold_to(fairness, "land", Fairness::kAreaTolerance, 0,
          [](const PlayerShare& share) { return share.land; });
  hold_to(fairness, "flat ground", Fairness::kAreaTolerance, 0,
          [](const PlayerShare& share) { return share.flats; });
  if (criteria.fresh_water) {
    hold_to(fairness, "the walk to fresh water", Fairness::kWalkTolerance, 2,
            [](const PlayerShare& share) { return share.fresh_water.value_or(maths::infinity()); });
  }
  for (const Rings& rings : criteria.rings) {
    measure_rings(terrain, walks, rings, seed, fairness);
    const auto is_short = [&](const PlayerShare& share) {
      return share.resources.back().counts != rings.counts;
    };
    if (std::ranges::any_of(fairness.shares, is_short)) {
      fairness.faults.push_back("a ring of " + rings.name + " has no land");
      fairness.excess += 100;
    }
    hold_to(fairness, "the walk to " + rings.name, Fairness::kAreaTolerance, 2,
            [](const PlayerShare& share) { return share.resources.back().mean_walk; });
  }
  return fairness;
}

}  // namespace droves::terrain
