// Reads biomes from a painted map, whose edges may be anti-aliased or blurred.
#include <optional>

#include "host/terrain/layers.h"

namespace droves::terrain {
namespace {

/// Colours this near to each other are the same paint, but for rounding.
constexpr float kSamePaint = 4;
/// In tiles: how far a blend may be from the paints that it mixes.
constexpr int kWidestBlend = 16;
constexpr std::array<std::array<int, 2>, 8> kCompass = {
    {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};

/// The difference between two colours.
struct ColorDelta {
  ColorDelta(Rgb from, Rgb to) {
    for (size_t nth = 0; nth < 3; ++nth) channels[nth] = to[nth] - from[nth];
  }
  double dot(const ColorDelta& other) const {
    return channels[0] * other.channels[0] + channels[1] * other.channels[1] +
           channels[2] * other.channels[2];
  }

  std::array<int, 3> channels = {};
};

float root_of(double squared) { return maths::sqrt(static_cast<float>(std::max(squared, 0.0))); }

float contrast(Rgb a, Rgb b) {
  const ColorDelta shift(a, b);
  return root_of(shift.dot(shift));
}

using Paint = Legend::value_type;

/// The blend of some paints that comes nearest to a colour.
struct Unmixed {
  Biome chief;  ///< The one with the largest share.
  float error;
};

/// Empty unless both have a share.
std::optional<Unmixed> unmix(Rgb color, const Paint& a, const Paint& b) {
  const ColorDelta wanted(a.second, color);
  const ColorDelta to_b(a.second, b.second);
  const double along = wanted.dot(to_b);
  const double whole = to_b.dot(to_b);
  if (along <= 0 || along >= whole) return std::nullopt;
  return Unmixed{2 * along > whole ? b.first : a.first,
                 root_of(wanted.dot(wanted) - along * along / whole)};
}

/// Empty unless all three have a share.
std::optional<Unmixed> unmix(Rgb color, const Paint& a, const Paint& b, const Paint& c) {
  const ColorDelta wanted(a.second, color);
  const ColorDelta to_b(a.second, b.second);
  const ColorDelta to_c(a.second, c.second);
  const double both = to_b.dot(to_c);
  const double whole = to_b.dot(to_b) * to_c.dot(to_c) - both * both;
  const double of_b = wanted.dot(to_b) * to_c.dot(to_c) - wanted.dot(to_c) * both;
  const double of_c = wanted.dot(to_c) * to_b.dot(to_b) - wanted.dot(to_b) * both;
  const double of_a = whole - of_b - of_c;
  if (std::min({of_a, of_b, of_c}) <= 0) return std::nullopt;
  const Paint& chief = of_a >= std::max(of_b, of_c) ? a : (of_b >= of_c ? b : c);
  const double explained = (of_b * wanted.dot(to_b) + of_c * wanted.dot(to_c)) / whole;
  return Unmixed{chief.first, root_of(wanted.dot(wanted) - explained)};
}

class LegendReader {
 public:
  LegendReader(const Legend& legend, const Mask& painted, Terrain& terrain)
      : legend_(legend), painted_(painted), terrain_(terrain), extent_(Extent::of(terrain)) {}

  void read() {
    pure_.resize(extent_.tiles());
    for (uint32_t tile = 0; tile < extent_.tiles(); ++tile) {
      if (painted_[tile] == 0) continue;
      const Paint& paint = nearest_to(terrain_.colors[tile]);
      terrain_.biomes[tile] = paint.first;
      if (contrast(paint.second, terrain_.colors[tile]) <= kSamePaint) pure_[tile] = 1;
      mark_if_flat(tile);
    }
    for (uint32_t tile = 0; tile < extent_.tiles(); ++tile) {
      if (painted_[tile] != 0 && pure_[tile] == 0) terrain_.biomes[tile] = likeliest_biome(tile);
    }
  }

 private:
  const Paint& nearest_to(Rgb color) const {
    return *std::ranges::min_element(legend_, {}, [&](const Paint& paint) {
      const ColorDelta shift(paint.second, color);
      return shift.dot(shift);
    });
  }

  /// Three tiles by three of one colour are no blend, however far that is from the legend's.
  void mark_if_flat(uint32_t tile) {
    const auto beside = [&](const std::array<int, 2>& step) {
      return extent_.nearest(extent_.x(tile) + step[0], extent_.y(tile) + step[1]);
    };
    const auto is_alike = [&](uint32_t other) {
      return painted_[other] != 0 && terrain_.colors[other] == terrain_.colors[tile];
    };
    if (!std::ranges::all_of(kCompass, is_alike, beside)) return;
    pure_[tile] = 1;
    for (const auto& step : kCompass) pure_[beside(step)] = 1;
  }

  /// The first pure paint in each direction, with each biome once.
  Legend paints_round(uint32_t tile) const {
    Legend paints;
    for (const auto& [dx, dy] : kCompass) {
      int x = extent_.x(tile);
      int y = extent_.y(tile);
      for (int steps = 0; steps < kWidestBlend && extent_.holds(x += dx, y += dy); ++steps) {
        const uint32_t other = extent_.tile(x, y);
        if (pure_[other] == 0) continue;
        if (std::ranges::count(paints, terrain_.biomes[other], &Paint::first) == 0)
          paints.emplace_back(terrain_.biomes[other], terrain_.colors[other]);
        break;
      }
    }
    return paints;
  }

  /// More paints can match more colours by chance, so a blend must fit twice as well as the nearest
  /// colour of the legend does, and better still for each further paint.
  Biome likeliest_biome(uint32_t tile) const {
    const Rgb color = terrain_.colors[tile];
    const Paint& nearest = nearest_to(color);
    Unmixed best = {nearest.first, contrast(nearest.second, color)};
    const auto consider = [&](const std::optional<Unmixed>& blend, float handicap) {
      if (!blend) return;
      const float error = 2 * blend->error + handicap * kSamePaint;
      if (error < best.error) best = {blend->chief, error};
    };
    const Legend paints = paints_round(tile);
    for (auto a = paints.begin(); a != paints.end(); ++a) {
      for (auto b = a + 1; b != paints.end(); ++b) {
        consider(unmix(color, *a, *b), 1);
        for (auto c = b + 1; c != paints.end(); ++c) consider(unmix(color, *a, *b, *c), 2);
      }
      // A thin line may have its pure colour nowhere, so any paint counts if it fits exactly.
      for (const Paint& line : legend_) {
        const std::optional<Unmixed> blend = unmix(color, *a, line);
        if (blend && blend->error <= kSamePaint) consider(blend, 2);
      }
    }
    return best.chief;
  }

  const Legend& legend_;
  const Mask& painted_;
  Terrain& terrain_;
  Extent extent_;
  Mask pure_;  ///< The tiles that are surely of one paint.
};

}  // namespace

void apply_legend(const Legend& legend, const Mask& painted, Terrain& terrain) {
  LegendReader(legend, painted, terrain).read();
}

}  // namespace droves::terrain
