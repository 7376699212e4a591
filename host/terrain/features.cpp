// Mountain ranges, lakes and islets.
#include "host/terrain/map_builder.h"

namespace droves::terrain {
namespace {

/// A point of a ridge. The ground falls away from it on all sides.
struct Peak {
  Spot spot;
  float height = 0;
};

class Ranges {
 public:
  explicit Ranges(Draft& draft)
      : draft_(draft),
        dice_(draft.dice("ranges")),
        width_(std::max(3.0F, std::min(0.085F * draft.span, 0.46F * draft.realm))) {}

  float width() const { return width_; }
  const std::vector<Peak>& peaks() const { return peaks_; }

  void add() {
    const uint32_t tile = best_of(dice_, draft_.extent, 200, [&](uint32_t at) {
      const Spot spot = draft_.extent.spot(at);
      float alone = 0.4F * draft_.span;
      for (const Spot other : crests_) alone = std::min(alone, apart(spot, other));
      const float fit = room(spot);
      return fit < 0.3F || alone < width_ ? 0 : fit * alone;
    });
    if (tile == Walks::kNever) return;
    const Spot middle = draft_.extent.spot(tile);
    const float heading = roomiest_heading(middle);
    const size_t earlier = crests_.size();
    for (const float way : {heading, heading + maths::kPi}) wander(middle, way, earlier);
  }

 private:
  /// 1 where a range can have its full height, and 0 at the coast and near a start.
  float room(Spot spot) const {
    const uint32_t tile = draft_.extent.nearest(spot);
    if (draft_.extent.to_edge(spot) < 0) return 0;
    const float free =
        std::min(draft_.from_sea[tile], draft_.from_start[tile] - 1.3F * draft_.home);
    return maths::unit(free / (0.8F * width_));
  }

  float roomiest_heading(Spot from) {
    float best = 0;
    float most = -1;
    for (int nth = 0; nth < 8; ++nth) {
      const float heading = dice_.angle();
      float total = 0;
      for (const float steps : {-2.0F, -1.0F, 1.0F, 2.0F})
        total += room(from + Spot::towards(heading) * (steps * width_));
      if (total <= most) continue;
      most = total;
      best = heading;
    }
    return best;
  }

  void wander(Spot spot, float heading, size_t earlier) {
    const float stride = 0.08F * width_;
    const float length = draft_.recipe.layout == Layout::Islands ? 16 : 30;
    const int steps = static_cast<int>(length * dice_.between(0.7F, 1.3F));
    const float first = heading;
    float bend = 0;
    float swell = 1;
    for (int step = 0; step < steps && room(spot) > 0.25F; ++step) {
      const auto meets = [&](Spot other) { return apart(spot, other) < 0.9F * width_; };
      if (std::any_of(crests_.begin(), crests_.begin() + static_cast<ptrdiff_t>(earlier), meets))
        return;
      swell = std::clamp(swell + dice_.between(-0.09F, 0.09F), 0.75F, 1.05F);
      const float taper = mix(0.5F, 1, ease(0, 14, static_cast<float>(steps - step)));
      const Peak peak{spot, swell * taper * mix(0.35F, 1, room(spot))};
      crests_.push_back(spot);
      peaks_.push_back(peak);
      if (step % 3 == 1)
        spur(peak, heading + (step % 2 == 0 ? 1.0F : -1.0F) * dice_.between(0.9F, 1.7F));
      const auto ahead = [&](float turn) {
        return room(spot + Spot::towards(heading + turn) * (0.7F * width_));
      };
      bend = 0.7F * bend + dice_.between(-0.14F, 0.14F);
      heading += bend + 0.4F * (ahead(0.6F) - ahead(-0.6F));
      heading = std::clamp(heading, first - 0.9F, first + 0.9F);
      spot = spot + Spot::towards(heading) * stride;
    }
  }

  void spur(Peak peak, float heading) {
    const float fall = dice_.between(0.04F, 0.07F);
    while ((peak.height -= fall) > 0.2F) {
      heading += dice_.between(-0.3F, 0.3F);
      peak.spot = peak.spot + Spot::towards(heading) * (0.07F * width_);
      peaks_.push_back(peak);
    }
  }

  Draft& draft_;
  Dice dice_;
  float width_;
  std::vector<Spot> crests_;
  std::vector<Peak> peaks_;
};

/// No part of a blot is further from its centre than this many radii.
constexpr float kBlotReach = 1.7F;

/// Calls `visit(tile)` within a ragged outline of about this radius.
template <class Visit>
void blot(const Draft& draft, Dice& dice, Spot centre, float radius, Visit visit) {
  constexpr std::array kLobes = {0.26F, 0.17F, 0.1F, 0.07F};
  std::array<float, kLobes.size()> phases{};
  for (float& phase : phases) phase = dice.angle();
  draft.extent.around(centre, kBlotReach * radius, [&](uint32_t tile, Spot spot) {
    const Spot offset = spot - centre;
    const float angle = maths::atan2(offset.y, offset.x);
    float edge = 1 + 0.1F * draft.grain[tile];
    for (size_t lobe = 0; lobe < kLobes.size(); ++lobe)
      edge += kLobes[lobe] * maths::sin(static_cast<float>(lobe + 2) * angle + phases[lobe]);
    if (offset.length() <= radius * std::min(edge, kBlotReach)) visit(tile);
  });
}

/// Of some places whose near shore is at `water_reach`, the clearest.
Spot pond_site(const Draft& draft, Dice& dice, const Field& from_water, Spot start, float radius) {
  Spot best;
  float highest = -maths::infinity();
  for (int nth = 0; nth < 16; ++nth) {
    const Spot spot = start + Spot::towards(dice.angle()) * (draft.water_reach() + 0.75F * radius);
    const uint32_t tile = draft.extent.nearest(spot);
    const float free = std::min({from_water[tile], draft.extent.to_edge(spot), 2 * radius + 2});
    const float score =
        free / radius - 8 * draft.lift[tile] - (draft.biomes[tile] == Biome::Lake ? 9.0F : 0.0F);
    if (score <= highest) continue;
    highest = score;
    best = spot;
  }
  return best;
}

struct Disc {
  Spot centre;
  float radius = 0;
};

/// How far a place is from the reach of all these blots, up to `most`.
float clear_of(const std::vector<Disc>& blots, Spot spot, float most) {
  for (const Disc& disc : blots)
    most = std::min(most, apart(spot, disc.centre) - kBlotReach * disc.radius);
  return most;
}

}  // namespace

void lay_ranges(Draft& draft) {
  Ranges ranges(draft);
  for (uint32_t nth = 0; nth < draft.recipe.ranges; ++nth) ranges.add();
  if (ranges.peaks().empty()) return;

  const Extent extent = draft.extent;
  const float width = ranges.width();
  Field cones(extent.tiles());
  for (const Peak& peak : ranges.peaks()) {
    const float reach = 1.25F * width * peak.height;
    extent.around(peak.spot, reach, [&](uint32_t tile, Spot spot) {
      // Steep at the top, with a long skirt of foothills.
      const float near = std::max(1 - apart(spot, peak.spot) / reach, 0.0F);
      cones[tile] = std::max(cones[tile], peak.height * near * (0.3F + 0.7F * near * near));
    });
  }
  const Field east = draft.noise("crags east", 0.4F * width, 0.55F);
  const Field south = draft.noise("crags south", 0.3F * width, 0.55F);
  const float crags = 0.06F + 0.16F * draft.recipe.roughness;
  extent.each([&](uint32_t tile, Spot spot) {
    const float cone =
        sample(extent, cones, spot + Spot{east[tile], south[tile]} * (0.04F * width));
    const float ridged = 1.5F - maths::abs(east[tile]) - maths::abs(south[tile]);
    const float lift = cone + crags * ridged * std::min(cone, 0.35F);
    draft.lift[tile] =
        maths::unit(lift) * draft.clear_of_home(tile) * ease(0, 0.3F * width, draft.from_sea[tile]);
  });
}

void dig_lakes(Draft& draft) {
  Dice dice = draft.dice("lakes");
  if (draft.recipe.lakes == 0) return;
  const Field room = distance_to(draft.extent, mask_of(draft.extent, [&](uint32_t tile) {
                                   return is_water(draft.biomes[tile]) ||
                                          draft.lift[tile] > 1.3F * kHillLift ||
                                          draft.from_start[tile] < 1.3F * draft.water_reach();
                                 }));
  std::vector<Disc> lakes;
  for (uint32_t nth = 0; nth < draft.recipe.lakes; ++nth) {
    const float wanted = std::min(0.05F * draft.span, 0.24F * draft.realm) * dice.between(0.6F, 1);
    const auto fit = [&](uint32_t tile) {
      const Spot spot = draft.extent.spot(tile);
      const float free = std::min(clear_of(lakes, spot, room[tile]), draft.extent.to_edge(spot));
      return std::min(free / (kBlotReach + 0.2F), wanted);
    };
    const uint32_t tile = best_of(dice, draft.extent, 200, fit);
    if (tile == Walks::kNever || fit(tile) < 1) continue;
    lakes.push_back({draft.extent.spot(tile), fit(tile)});
    blot(draft, dice, lakes.back().centre, lakes.back().radius,
         [&](uint32_t at) { draft.biomes[at] = Biome::Lake; });
  }
}

void dig_ponds(Draft& draft) {
  if (draft.recipe.ponds == 0) return;
  Dice dice = draft.dice("ponds");
  const Field from_water = distance_to(draft.extent, draft.where_not(Biome::Meadow));
  const float radius = std::max(1.6F, 0.38F * draft.home);
  Mask ponds(draft.extent.tiles());
  for (const uint32_t start : draft.starts) {
    for (uint32_t nth = 0; nth < draft.recipe.ponds; ++nth) {
      const Spot centre = pond_site(draft, dice, from_water, draft.extent.spot(start), radius);
      blot(draft, dice, centre, radius, [&](uint32_t tile) {
        if (from_water[tile] < 2 || draft.from_start[tile] < draft.water_reach()) return;
        draft.biomes[tile] = Biome::Lake;
        ponds[tile] = 1;
      });
    }
  }
  level_lakes(draft, std::move(ponds));
}

void add_islets(Draft& draft) {
  if (draft.recipe.layout == Layout::Inland || draft.recipe.islets == 0) return;
  Dice dice = draft.dice("islets");
  const Field offshore = distance_to(draft.extent, draft.where_not(Biome::Sea));
  const float strait = std::max(3.0F, 0.012F * draft.span);
  std::vector<Disc> islets;
  for (uint32_t nth = 0; nth < draft.recipe.islets; ++nth) {
    const float wanted = std::max(1.2F, draft.span * dice.between(0.012F, 0.04F));
    const auto fit = [&](uint32_t tile) {
      const Spot spot = draft.extent.spot(tile);
      const float free =
          std::min(clear_of(islets, spot, offshore[tile]), draft.extent.to_edge(spot));
      return std::min((free - strait) / kBlotReach, wanted);
    };
    const uint32_t tile = best_of(dice, draft.extent, 120, fit);
    if (tile == Walks::kNever || fit(tile) < 1) continue;
    islets.push_back({draft.extent.spot(tile), fit(tile)});
    blot(draft, dice, islets.back().centre, islets.back().radius,
         [&](uint32_t at) { draft.biomes[at] = Biome::Meadow; });
  }
}

}  // namespace droves::terrain
