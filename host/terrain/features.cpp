// Steps of the map generator that add mountain ranges, lakes and islets.
#include "host/terrain/map_builder.h"

namespace droves::terrain {
namespace {

/// A point of a ridge. The ground falls away from it on all sides.
struct Peak {
  Vec2 spot;
  float height = 0;
};

class Ranges {
 public:
  explicit Ranges(MapBuilder& map)
      : map_(map),
        rng_(map.rng("ranges")),
        width_(std::max(3.0F, std::min(0.085F * map.span, 0.46F * map.territory_radius))) {}

  float width() const { return width_; }
  const std::vector<Peak>& peaks() const { return peaks_; }

  void add() {
    const uint32_t tile = best_of(rng_, map_.extent, 200, [&](uint32_t at) {
      const Vec2 spot = map_.extent.spot(at);
      float alone = 0.4F * map_.span;
      for (const Vec2 other : crests_) alone = std::min(alone, distance_between(spot, other));
      const float fit = room(spot);
      return fit < 0.3F || alone < width_ ? 0 : fit * alone;
    });
    if (tile == WalkDistances::kNever) return;
    const Vec2 middle = map_.extent.spot(tile);
    const float heading = roomiest_heading(middle);
    const size_t earlier = crests_.size();
    for (const float way : {heading, heading + maths::kPi}) wander(middle, way, earlier);
  }

 private:
  /// 1 where a range can have its full height, and 0 at the coast and near a start.
  float room(Vec2 spot) const {
    const uint32_t tile = map_.extent.nearest(spot);
    if (map_.extent.to_edge(spot) < 0) return 0;
    const float free = std::min(map_.from_sea[tile], map_.from_start[tile] - 1.3F * map_.home);
    return maths::unit(free / (0.8F * width_));
  }

  float roomiest_heading(Vec2 from) {
    float best = 0;
    float most = -1;
    for (int nth = 0; nth < 8; ++nth) {
      const float heading = rng_.angle();
      float total = 0;
      for (const float steps : {-2.0F, -1.0F, 1.0F, 2.0F})
        total += room(from + Vec2::towards(heading) * (steps * width_));
      if (total <= most) continue;
      most = total;
      best = heading;
    }
    return best;
  }

  void wander(Vec2 spot, float heading, size_t earlier) {
    const float stride = 0.08F * width_;
    const float length = map_.recipe.layout == Layout::Islands ? 16 : 30;
    const int steps = static_cast<int>(length * rng_.between(0.7F, 1.3F));
    const float first = heading;
    float bend = 0;
    float swell = 1;
    for (int step = 0; step < steps && room(spot) > 0.25F; ++step) {
      const auto meets = [&](Vec2 other) { return distance_between(spot, other) < 0.9F * width_; };
      if (std::any_of(crests_.begin(), crests_.begin() + static_cast<ptrdiff_t>(earlier), meets))
        return;
      swell = std::clamp(swell + rng_.between(-0.09F, 0.09F), 0.75F, 1.05F);
      const float taper = mix(0.5F, 1, smoothstep(0, 14, static_cast<float>(steps - step)));
      const Peak peak{spot, swell * taper * mix(0.35F, 1, room(spot))};
      crests_.push_back(spot);
      peaks_.push_back(peak);
      if (step % 3 == 1)
        spur(peak, heading + (step % 2 == 0 ? 1.0F : -1.0F) * rng_.between(0.9F, 1.7F));
      const auto ahead = [&](float turn) {
        return room(spot + Vec2::towards(heading + turn) * (0.7F * width_));
      };
      bend = 0.7F * bend + rng_.between(-0.14F, 0.14F);
      heading += bend + 0.4F * (ahead(0.6F) - ahead(-0.6F));
      heading = std::clamp(heading, first - 0.9F, first + 0.9F);
      spot = spot + Vec2::towards(heading) * stride;
    }
  }

  void spur(Peak peak, float heading) {
    const float fall = rng_.between(0.04F, 0.07F);
    while ((peak.height -= fall) > 0.2F) {
      heading += rng_.between(-0.3F, 0.3F);
      peak.spot = peak.spot + Vec2::towards(heading) * (0.07F * width_);
      peaks_.push_back(peak);
    }
  }

  MapBuilder& map_;
  Rng rng_;
  float width_;
  std::vector<Vec2> crests_;
  std::vector<Peak> peaks_;
};

/// No part of a blob is further from its centre than this many radii.
constexpr float kBlobReach = 1.7F;

/// Calls `visit(tile)` within a ragged outline of about this radius.
template <class Visit>
void for_each_in_blob(const MapBuilder& map, Rng& rng, Vec2 centre, float radius, Visit visit) {
  constexpr std::array kLobes = {0.26F, 0.17F, 0.1F, 0.07F};
  std::array<float, kLobes.size()> phases{};
  for (float& phase : phases) phase = rng.angle();
  map.extent.around(centre, kBlobReach * radius, [&](uint32_t tile, Vec2 spot) {
    const Vec2 offset = spot - centre;
    const float angle = maths::atan2(offset.y, offset.x);
    float edge = 1 + 0.1F * map.detail_noise[tile];
    for (size_t lobe = 0; lobe < kLobes.size(); ++lobe)
      edge += kLobes[lobe] * maths::sin(static_cast<float>(lobe + 2) * angle + phases[lobe]);
    if (offset.length() <= radius * std::min(edge, kBlobReach)) visit(tile);
  });
}

/// Of some places whose near shore is at `water_reach`, the clearest.
Vec2 pond_site(const MapBuilder& map, Rng& rng, const Field& from_water, Vec2 start, float radius) {
  Vec2 best;
  float highest = -maths::infinity();
  for (int nth = 0; nth < 16; ++nth) {
    const Vec2 spot = start + Vec2::towards(rng.angle()) * (map.water_reach() + 0.75F * radius);
    const uint32_t tile = map.extent.nearest(spot);
    const float free = std::min({from_water[tile], map.extent.to_edge(spot), 2 * radius + 2});
    const float score =
        free / radius - 8 * map.lift[tile] - (map.biomes[tile] == Biome::Lake ? 9.0F : 0.0F);
    if (score <= highest) continue;
    highest = score;
    best = spot;
  }
  return best;
}

struct Disc {
  Vec2 centre;
  float radius = 0;
};

/// How far a position is from the reach of all these blobs, up to `most`.
float clear_of(const std::vector<Disc>& blobs, Vec2 spot, float most) {
  for (const Disc& disc : blobs)
    most = std::min(most, distance_between(spot, disc.centre) - kBlobReach * disc.radius);
  return most;
}

}  // namespace

void lay_ranges(MapBuilder& map) {
  Ranges ranges(map);
  for (uint32_t nth = 0; nth < map.recipe.ranges; ++nth) ranges.add();
  if (ranges.peaks().empty()) return;

  const Extent extent = map.extent;
  const float width = ranges.width();
  Field cones(extent.tiles());
  for (const Peak peak : ranges.peaks()) {
    const float reach = 1.25F * width * peak.height;
    extent.around(peak.spot, reach, [&cones, peak, reach](size_t tile, Vec2 spot) {
      // Steep at the top, with a long skirt of foothills.
      const float near = std::max(1 - distance_between(spot, peak.spot) / reach, 0.0F);
      cones[tile] = std::max(cones[tile], peak.height * near * (0.3F + 0.7F * near * near));
    });
  }
  const Field east = map.noise("crags east", 0.4F * width, 0.55F);
  const Field south = map.noise("crags south", 0.3F * width, 0.55F);
  const float crags = 0.06F + 0.16F * map.recipe.roughness;
  extent.each([&](uint32_t tile, Vec2 spot) {
    if (map.from_sea[tile] == 0) return;
    const float cone =
        sample(extent, cones, spot + Vec2{east[tile], south[tile]} * (0.04F * width));
    if (cone == 0) return;
    const float ridged = 1.5F - maths::abs(east[tile]) - maths::abs(south[tile]);
    const float lift = cone + crags * ridged * std::min(cone, 0.35F);
    map.lift[tile] = maths::unit(lift) * map.clear_of_home(tile) *
                     smoothstep(0, 0.3F * width, map.from_sea[tile]);
  });
}

void dig_lakes(MapBuilder& map) {
  Rng rng = map.rng("lakes");
  if (map.recipe.lakes == 0) return;
  const Field room = distance_to(map.extent, [&](uint32_t tile) {
    return is_water(map.biomes[tile]) || map.lift[tile] > 1.3F * kHillLift ||
           map.from_start[tile] < 1.3F * map.water_reach();
  });
  std::vector<Disc> lakes;
  for (uint32_t nth = 0; nth < map.recipe.lakes; ++nth) {
    const float wanted =
        std::min(0.05F * map.span, 0.24F * map.territory_radius) * rng.between(0.6F, 1);
    const auto fit = [&](uint32_t tile) {
      const Vec2 spot = map.extent.spot(tile);
      const float free = std::min(clear_of(lakes, spot, room[tile]), map.extent.to_edge(spot));
      return std::min(free / (kBlobReach + 0.2F), wanted);
    };
    const uint32_t tile = best_of(rng, map.extent, 200, fit);
    if (tile == WalkDistances::kNever || fit(tile) < 1) continue;
    lakes.push_back({map.extent.spot(tile), fit(tile)});
    for_each_in_blob(map, rng, lakes.back().centre, lakes.back().radius,
                     [&](uint32_t at) { map.biomes[at] = Biome::Lake; });
  }
}

void dig_ponds(MapBuilder& map) {
  if (map.recipe.ponds == 0) return;
  Rng rng = map.rng("ponds");
  const float radius = std::max(1.6F, 0.38F * map.home);
  const Field from_water =
      distance_transform(map.extent, map.where_not(Biome::Meadow), 2 * radius + 2);
  Mask ponds(map.extent.tiles());
  for (const uint32_t start : map.starts) {
    for (uint32_t nth = 0; nth < map.recipe.ponds; ++nth) {
      const Vec2 centre = pond_site(map, rng, from_water, map.extent.spot(start), radius);
      for_each_in_blob(map, rng, centre, radius, [&](uint32_t tile) {
        if (from_water[tile] < 2 || map.from_start[tile] < map.water_reach()) return;
        map.biomes[tile] = Biome::Lake;
        ponds[tile] = 1;
      });
    }
  }
  level_lakes(map, std::move(ponds));
}

void add_islets(MapBuilder& map) {
  if (map.recipe.layout == Layout::Inland || map.recipe.islets == 0) return;
  Rng rng = map.rng("islets");
  const Field offshore = distance_transform(map.extent, map.where_not(Biome::Sea));
  const float strait = std::max(3.0F, 0.012F * map.span);
  std::vector<Disc> islets;
  for (uint32_t nth = 0; nth < map.recipe.islets; ++nth) {
    const float wanted = std::max(1.2F, map.span * rng.between(0.012F, 0.04F));
    const auto fit = [&](uint32_t tile) {
      const Vec2 spot = map.extent.spot(tile);
      const float free = std::min(clear_of(islets, spot, offshore[tile]), map.extent.to_edge(spot));
      return std::min((free - strait) / kBlobReach, wanted);
    };
    const uint32_t tile = best_of(rng, map.extent, 120, fit);
    if (tile == WalkDistances::kNever || fit(tile) < 1) continue;
    islets.push_back({map.extent.spot(tile), fit(tile)});
    for_each_in_blob(map, rng, islets.back().centre, islets.back().radius,
                     [&](uint32_t at) { map.biomes[at] = Biome::Meadow; });
  }
}

}  // namespace droves::terrain
