#include "host/terrain/road.h"

namespace droves::terrain {
namespace {

constexpr uint32_t kChords = 32;  ///< For each point, in measuring the length.
constexpr float kStepsInWidth = 12;
constexpr uint32_t kFewestSteps = 64;
constexpr uint32_t kMostSteps = 1U << 16U;

/// `turn` counts points, and the nth pulls hardest at n + 0.5.
Vec2 spline_at(std::span<const Vec2> points, float turn) {
  const float whole = maths::floor(turn + 0.5F);
  const float t = turn + 0.5F - whole;
  const float s = 1 - t;
  const auto point = [&](size_t nth) {
    return points[(static_cast<size_t>(whole) + points.size() - 2 + nth) % points.size()];
  };
  return (point(0) * (s * s * s) + point(1) * (4 + t * t * (3 * t - 6)) +
          point(2) * (4 + s * s * (3 * s - 6)) + point(3) * (t * t * t)) *
         (1.0F / 6);
}

/// `aside` is the distance from the middle, and `blur` the side of a tile.
Rgb surface(const Road& road, float along, float aside, float blur, Rgb grass) {
  constexpr Rgb kAsphalt = {74, 76, 82};
  constexpr Rgb kPaint = {232, 232, 226};
  constexpr Rgb kKerb = {60, 110, 200};
  const float half = road.width / 2;
  const auto within = [&](float edge, float place) {
    return maths::unit((edge - place) / blur + 0.5F);
  };
  const float bend = road.bends[maths::to_count(along / road.step()) % road.bends.size()];
  const bool is_kerb =
      maths::abs(bend) * road.width > 0.25F && maths::to_count(3 * along / road.width) % 2 == 0;
  const float from_start = std::min(along, road.length - along);
  return blend(blend(grass, is_kerb ? kKerb : kPaint, within(1.14F * half, aside)),
               blend(kAsphalt, kPaint, within(0.2F * half, from_start)), within(half, aside));
}

}  // namespace

Road trace_road(std::span<const Vec2> points, float width) {
  std::vector<float> reached = {0};
  Vec2 last = spline_at(points, 0);
  for (uint32_t chord = 1; chord <= kChords * points.size(); ++chord) {
    const Vec2 next = spline_at(points, static_cast<float>(chord) / kChords);
    reached.push_back(reached.back() + distance_between(last, next));
    last = next;
  }
  Road road{width, reached.back(), {}, {}, {}};
  for (size_t nth = 0; nth < points.size(); ++nth) road.marks.push_back(reached[nth * kChords]);

  road.line.resize(
      std::clamp(maths::to_count(kStepsInWidth * road.length / width), kFewestSteps, kMostSteps));
  const size_t steps = road.line.size();
  for (size_t nth = 0, chord = 0; nth < steps; ++nth) {
    const float along = static_cast<float>(nth) * road.step();
    while (chord + 2 < reached.size() && reached[chord + 1] <= along) ++chord;
    const float part =
        maths::storable((along - reached[chord]) / (reached[chord + 1] - reached[chord]));
    road.line[nth] = spline_at(points, (static_cast<float>(chord) + part) / kChords);
  }
  for (size_t nth = 0; nth < steps; ++nth) {
    const Vec2 in = road.line[nth] - road.line[(nth + steps - 1) % steps];
    const Vec2 out = road.line[(nth + 1) % steps] - road.line[nth];
    const float turn = maths::atan2(in.x * out.y - in.y * out.x, in.x * out.x + in.y * out.y);
    road.bends.push_back(maths::storable(turn / road.step()));
  }
  return road;
}

RoadRaster rasterise_road(const Road& road, Extent extent, Vec2 tile, Rgb grass) {
  constexpr size_t kStride = 3;
  RoadRaster raster{{extent, std::vector(extent.tiles(), grass)},
                    std::vector<float>(extent.tiles(), -1)};
  std::vector<float> squares(extent.tiles(), road.width * road.width);
  const size_t steps = road.line.size();
  for (size_t first = 0; first < steps; first += kStride) {
    const size_t last = std::min(first + kStride, steps);
    const Vec2 from = road.line[first];
    const Vec2 run = road.line[last % steps] - from;
    const float shrink = maths::storable(1 / (run.x * run.x + run.y * run.y));
    const Vec2 middle = from + run * 0.5F;
    const float reach = (road.width + run.length() / 2) / std::min(tile.x, tile.y);
    extent.around({middle.x / tile.x, middle.y / tile.y}, reach + 1, [&](uint32_t at, Vec2 spot) {
      const Vec2 offset = Vec2{(spot.x + 0.5F) * tile.x, (spot.y + 0.5F) * tile.y} - from;
      const float part = maths::unit((offset.x * run.x + offset.y * run.y) * shrink);
      const Vec2 aside = offset - run * part;
      const float square = aside.x * aside.x + aside.y * aside.y;
      if (square >= squares[at]) return;
      squares[at] = square;
      raster.along[at] =
          road.step() * mix(static_cast<float>(first), static_cast<float>(last), part);
    });
  }
  for (uint32_t at = 0; at < extent.tiles(); ++at) {
    if (raster.along[at] < 0) continue;
    raster.picture.pixels[at] =
        surface(road, raster.along[at], maths::sqrt(squares[at]), tile.x, grass);
  }
  return raster;
}

Rgb blend(Rgb from, Rgb to, float share) {
  for (size_t nth = 0; nth < 3; ++nth)
    from[nth] = static_cast<uint8_t>(maths::round(mix(from[nth], to[nth], share)));
  return from;
}

}  // namespace droves::terrain
