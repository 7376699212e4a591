#include "host/lab/combinations.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "host/lab/design.h"
#include "model/random.h"

namespace droves::lab {
namespace {

constexpr size_t kMostSidesForAllCorners = 7;
/// So many miss a region of 5% of the box less than one time in 25.
constexpr uint64_t kInnerPoints = 64;
constexpr double kInnerSlack = 0.01;  ///< For rounding, as a share of a side.
constexpr size_t kSettingsInRound = 8;

void move_to(Overrides& setting, const Axis& axis, double value) {
  if (value != axis.value()) setting[axis.name()] = value;
}

/// Of a box with many sides: the lowest, the highest, and a random sample of the others.
std::set<Overrides> corners_of(std::span<const BoxSide> box) {
  const uint64_t count = uint64_t{1} << std::min(box.size(), kMostSidesForAllCorners);
  std::set<Overrides> corners;
  for (uint64_t corner = 0; corner < count; ++corner) {
    Overrides setting;
    for (size_t i = 0; i < box.size(); ++i) {
      const uint64_t bits = box.size() <= kMostSidesForAllCorners ? corner >> i
                            : corner < 2                          ? corner
                                         : draws::mix(corner * box.size() + i);
      move_to(setting, *box[i].axis, (bits & 1U) != 0 ? box[i].high : box[i].low);
    }
    corners.insert(setting);
  }
  return corners;
}

std::vector<Overrides> inner_points_of(std::span<const BoxSide> box) {
  std::vector<Overrides> points(kInnerPoints);
  for (size_t i = 0; i < box.size(); ++i) {
    const auto& [axis, low, high] = box[i];
    const double slack =
        kInnerSlack * std::min(axis->coordinate_of(high) - axis->coordinate_of(low), 1.0);
    const std::vector<double> units = latin_hypercube(i, kInnerPoints, 1);
    for (size_t point = 0; point < points.size(); ++point) {
      const double coordinate = axis->coordinate_of(low + units[point] * (double{high} - low));
      move_to(points[point], *axis, std::clamp(axis->value_at(coordinate, slack), low, high));
    }
  }
  return points;
}

Probe probe_of(std::span<const BoxSide> box, const Overrides& setting) {
  Probe probe = {setting};
  for (const BoxSide& side : box) {
    if (const auto moved = setting.find(side.axis->name()); moved != setting.end())
      probe.distance = std::hypot(probe.distance, side.axis->coordinate_of(moved->second));
  }
  return probe;
}

Probe without_needless_params(ProbeTester& tester, std::span<const BoxSide> box,
                              const Probe& broken) {
  Probe least = broken;
  for (const BoxSide& side : box) {
    Overrides fewer = least.setting;
    if (fewer.erase(side.axis->name()) == 0 || fewer.empty() || !tester.allows(fewer)) continue;
    Probe probe = probe_of(box, fewer);
    tester.screen(std::array{&probe});
    if (probe.finding == Finding::Failed || probe.finding == Finding::Broken) least = probe;
  }
  if (least.finding != Finding::Broken) tester.confirm(std::array{&least});
  return least.finding == Finding::Broken ? least : broken;
}

}  // namespace

Combinations try_combinations(ProbeTester& tester, std::span<const BoxSide> box) {
  const std::set<Overrides> corners = corners_of(box);
  std::set<Overrides> settings = corners;
  for (Overrides& point : inner_points_of(box)) settings.insert(std::move(point));
  std::vector<Probe> probes;
  for (const Overrides& setting : settings) {
    if (setting.size() > 1 && tester.allows(setting)) probes.push_back(probe_of(box, setting));
  }
  std::ranges::stable_sort(probes, {}, &Probe::distance);

  Combinations found;
  for (size_t first = 0; first < probes.size() && !found.broken; first += kSettingsInRound) {
    std::vector<Probe*> round;
    for (size_t i = first; i < std::min(first + kSettingsInRound, probes.size()); ++i)
      round.push_back(&probes[i]);
    tester.screen(round);
    for (Probe* probe : round) {
      ++found.tried;
      found.corners += corners.count(probe->setting);
      if (found.broken) continue;
      if (probe->finding == Finding::Failed) tester.confirm(std::array{probe});
      if (probe->finding == Finding::Doubtful || probe->finding == Finding::Outgrew)
        ++found.undecided;
      if (probe->finding == Finding::Broken)
        found.broken = without_needless_params(tester, box, *probe);
    }
  }
  return found;
}

}  // namespace droves::lab
