// Generates and mutates race tracks.
#include <fmt/format.h>

#include "host/courses/course.h"

namespace droves::courses {
namespace {

// In widths of the road.
constexpr float kMargin = 1.2F;     ///< From its middle to the edge of the world.
constexpr float kClearance = 2.1F;  ///< Between the middles of two stretches.
constexpr float kOneBend = 4;  ///< Along the road: nearer than this, places are on one stretch.

/// To whole units, or less for a narrow road, which keeps the numbers short in a file.
Vec2 snapped(Vec2 spot, float width) {
  float grain = 1;
  while (grain > width / 8) grain /= 2;
  return {maths::round(spot.x / grain) * grain + 0.0F, maths::round(spot.y / grain) * grain + 0.0F};
}

/// Leaves the track as it was, unless it is valid with the point moved.
bool try_move(Track& track, size_t nth, Vec2 by) {
  const Vec2 was = track.points[nth];
  track.points[nth] = snapped(was + by, track.width);
  if (is_valid(track)) return true;
  track.points[nth] = was;
  return false;
}

Vec2 anywhere_within(float reach, Rng& rng) {
  const Vec2 way = Vec2::towards(rng.angle());
  return way * (reach * maths::sqrt(rng.between(0, 1)));
}

/// All its turning, in which a tight bend counts for more than a wide one.
float curviness(const Track& track) {
  const terrain::Road road = track.road();
  float sum = 0;
  for (const float bend : road.bends) sum += maths::abs(bend) * maths::sqrt(maths::abs(bend));
  return sum * road.step();
}

/// Cars start from rest, so the start goes where that wastes no bend.
void start_on_a_straight(Track& track) {
  const terrain::Road road = track.road();
  const auto bent = [&](float mark) {
    const size_t first = maths::to_count(mark / road.step());
    float most = 0;
    for (size_t nth = 0; nth < 40; ++nth)
      most = std::max(most, maths::abs(road.bends[(first + nth) % road.bends.size()]));
    return most;
  };
  Track turned = track;
  const auto first = std::ranges::min_element(road.marks, {}, bent) - road.marks.begin();
  std::ranges::rotate(turned.points, turned.points.begin() + first);
  if (is_valid(turned)) track = std::move(turned);
}

}  // namespace

bool is_valid(const Track& track) {
  const terrain::Road road = track.road();
  const float margin = kMargin * road.width;
  const bool is_inside = std::ranges::all_of(road.line, [&](Vec2 spot) {
    return std::min({spot.x, spot.y, track.size.x - spot.x, track.size.y - spot.y}) >= margin;
  });
  const bool is_smooth = std::ranges::all_of(
      road.bends, [&](float bend) { return maths::abs(bend) * road.width <= 1; });
  if (!is_inside || !is_smooth || road.length < 2 * kOneBend * road.width) return false;

  // Within one stretch, bends of that radius cannot bring the road back to itself.
  const size_t steps = road.line.size();
  const size_t stretch = maths::to_count(kOneBend * road.width / road.step());
  const size_t stride = std::max<size_t>(1, stretch / 16);
  for (size_t a = 0; a < steps; a += stride) {
    for (size_t b = a + stretch; b < steps && b + stretch <= a + steps;) {
      const float spare = distance_between(road.line[a], road.line[b]) - kClearance * road.width;
      if (spare < 0) return false;
      b += std::max<size_t>(stride, maths::to_count(spare / road.step()));
    }
  }
  return true;
}

std::optional<Track> random_track(Vec2 size, float width, uint32_t sections, Rng& rng) {
  Track track{size, width, {}};
  const auto count = static_cast<float>(sections);
  const float step = (rng.below(2) == 0 ? 2 : -2) * maths::kPi / count;
  for (uint32_t nth = 0; nth < sections; ++nth) {
    const Vec2 way = Vec2::towards(step * static_cast<float>(nth));
    track.points.push_back(
        snapped({size.x * (0.5F + 0.4F * way.x), size.y * (0.5F + 0.4F * way.y)}, width));
  }
  if (!is_valid(track)) return std::nullopt;
  const float reach = 1.3F * track.road().length / count;
  for (uint32_t moves = sections * (2 + rng.below(10)); moves > 0; --moves) {
    const size_t nth = rng.below(sections);
    try_move(track, nth, anywhere_within(reach, rng));
  }
  start_on_a_straight(track);
  return track;
}

void mutate(Track& track, Mutation change, Rng& rng) {
  constexpr int kOptions = 10;
  const size_t count = track.points.size();
  const float strength = change.by == 0 ? 0.5F : maths::abs(change.by);
  const float reach = (0.1F + 0.5F * strength) * track.road().length / static_cast<float>(count);
  // A section that is only to be different is dull, so it too gets more bent.
  const float wanted = change.by < 0 ? -1 : 1;
  for (uint32_t moves = 1 + maths::to_count(3 * strength); moves > 0; --moves) {
    Track best = track;
    float most = wanted * curviness(track);
    for (int option = 0; option < kOptions; ++option) {
      // Cars crash after the bend that they took too fast, so the point before counts too.
      constexpr std::array<size_t, 5> kBack = {0, 1, 1, 2, 2};
      const size_t nth = (change.section + count + 1 - kBack[rng.below(kBack.size())]) % count;
      Track moved = track;
      if (!try_move(moved, nth, anywhere_within(reach, rng))) continue;
      if (const float value = wanted * curviness(moved); value > most) {
        most = value;
        best = std::move(moved);
      }
    }
    track = std::move(best);
  }
}

std::vector<float> section_starts(const Track& track) {
  terrain::Road road = track.road();
  for (float& mark : road.marks) mark /= road.length;
  return std::move(road.marks);
}

std::string terrain_toml(const Track& track) {
  std::string text = "[terrain.road]\npoints = [\n";
  for (const Vec2 point : track.points) text += fmt::format("  [{}, {}],\n", point.x, point.y);
  return text + "]\n";
}

}  // namespace droves::courses
