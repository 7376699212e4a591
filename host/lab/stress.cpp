#include "host/lab/stress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "host/lab/judge.h"

namespace droves::lab {
namespace {

// Along an axis, where 0.7 is a doubling. They shrink with an axis shorter than 1.
constexpr double kFirstStride = 0.35;
constexpr double kLongestStride = 0.7;
constexpr double kPrecision = 0.02;

constexpr uint64_t kSearchGrowth = 10;
constexpr uint64_t kLeastSearchLimit = 1000;

struct Leg {
  const Axis* axis;
  double weight;  ///< The squares add up to 1.
};

/// A search in one direction: outward in strides until it breaks, then by halves.
class Ray {
 public:
  Ray(std::vector<Leg> legs, double length, const Tally& baseline)
      : legs_(std::move(legs)), length_(length) {
    edge_.safe = {setting_at(0, 0), 0, baseline};
    for (const Leg& leg : legs_) scale_ = std::min(scale_, leg.axis->length());
  }

  /// Empty once the search is over.
  std::optional<Probe> next(const Specimen& specimen) {
    while (!is_over()) {
      const double gap = far_ ? *far_ - near_ : stride();
      const double distance = std::min(near_ + (far_ ? gap / 2 : gap), length_);
      Probe probe = {setting_at(distance, distance == length_ ? 0 : gap / 4)};
      // Rounding has moved a lone param, and the search goes on from where it really is.
      probe.distance = legs_.size() == 1 ? distance_to(probe.setting) : distance;
      if (probe.distance <= near_ || (far_ && probe.distance >= *far_)) break;
      if (is_allowed(specimen, probe.setting)) return probe;
      far_ = probe.distance;
    }
    return std::nullopt;
  }

  void learn(const Probe& probe, const Expectations& all) {
    edge_.probes.push_back(probe);
    if (probe.tally.unmet(all).empty()) {
      near_ = probe.distance;
      edge_.safe = probe;
      return;
    }
    far_ = probe.distance;
    edge_.beyond = probe;
    edge_.end = is_broken(probe.tally, all) ? Edge::End::Breaks : Edge::End::Outgrew;
  }

  const Edge& edge() const { return edge_; }

 private:
  /// Whether it would fail even if every run that exploded had gone on to hold.
  static bool is_broken(const Tally& tally, const Expectations& all) {
    return std::ranges::any_of(tally.unmet(all), [&](size_t i) {
      const Score& score = tally.scores[i];
      return !reaches(score.held + score.cut_short, tally.runs, all.list[i].share);
    });
  }

  double stride() const { return std::clamp(near_, kFirstStride * scale_, kLongestStride); }

  // Worlds just short of exploding are the dearest of all, so that edge is not narrowed down.
  bool is_over() const {
    if (edge_.end == Edge::End::Outgrew) return true;
    return far_ ? *far_ - near_ <= kPrecision * scale_ : near_ >= length_;
  }

  Overrides setting_at(double distance, double slack) const {
    Overrides setting;
    for (const auto& [axis, weight] : legs_) {
      setting[axis->name()] =
          distance == 0 ? axis->value()
                        : axis->value_at(distance * weight, slack * std::abs(weight) + 1e-9);
    }
    return setting;
  }

  double distance_to(const Overrides& setting) const {
    const Axis& axis = *legs_.front().axis;
    return std::abs(axis.place_of(setting.at(axis.name())));
  }

  std::vector<Leg> legs_;
  double length_;
  double scale_ = 1;
  double near_ = 0;
  std::optional<double> far_;
  Edge edge_;
};

/// All rays take each step together, so that their runs fill the machine.
void search(Lab& lab, std::span<Ray> rays, Seeds seeds, const Terms& terms) {
  while (true) {
    std::vector<std::pair<Ray*, Probe>> probes;
    std::vector<Overrides> settings;
    for (Ray& ray : rays) {
      if (const std::optional<Probe> probe = ray.next(lab.specimen())) {
        probes.emplace_back(&ray, *probe);
        settings.push_back(probe->setting);
      }
    }
    if (probes.empty()) return;
    const std::vector<Tally> tallies = assess(lab, settings, seeds, terms);
    for (size_t i = 0; i < probes.size(); ++i) {
      auto& [ray, probe] = probes[i];
      probe.tally = tallies[i];
      ray->learn(probe, lab.specimen().expectations());
    }
  }
}

/// Towards the nearest point of the plane through each param's nearer edge.
std::vector<Leg> all_together(const std::vector<Tolerance>& ranking) {
  std::vector<Leg> legs;
  double squares = 0;
  for (const Tolerance& each : ranking) {
    const Edge& edge = each.nearer();
    if (edge.end != Edge::End::Breaks) continue;
    legs.push_back({&each.axis, (&edge == &each.below ? -1 : 1) / edge.distance()});
    squares += legs.back().weight * legs.back().weight;
  }
  for (Leg& leg : legs) leg.weight /= std::sqrt(squares);
  return legs;
}

}  // namespace

double Edge::distance() const {
  return end == End::Breaks && beyond ? beyond->distance : std::numeric_limits<double>::infinity();
}

void require_inside(std::span<const Axis> axes) {
  for (const Axis& axis : axes) {
    if (axis.value() >= axis.low() && axis.value() <= axis.high()) continue;
    throw InputError({}, fmt::format("--vary {}: the search begins at its value, {}, which is not "
                                     "between {} and {}",
                                     axis.name(), axis.value(), axis.low(), axis.high()));
  }
}

uint64_t search_limit(const Specimen& specimen, const Tally& baseline) {
  const Expectations& all = specimen.expectations();
  uint64_t agents = baseline.peak;
  for (const Threshold& each : thresholds(all, specimen.params())) {
    if (each.column < specimen.model().kinds.size() && !baseline.meets(all, each.expectation))
      agents = std::max<uint64_t>(agents, maths::to_count(each.value));
  }
  return std::max(kLeastSearchLimit, kSearchGrowth * agents);
}

Stress stress(Lab& lab, std::span<const Axis> axes, Seeds seeds, const Terms& terms,
              const Tally& baseline) {
  std::vector<Ray> rays;
  for (const Axis& axis : axes) {
    rays.emplace_back(std::vector<Leg>{{&axis, -1}}, -axis.place_of(axis.low()), baseline);
    rays.emplace_back(std::vector<Leg>{{&axis, 1}}, axis.place_of(axis.high()), baseline);
  }
  search(lab, rays, seeds, terms);

  Stress found;
  for (size_t i = 0; i < axes.size(); ++i)
    found.ranking.push_back({axes[i], rays[2 * i].edge(), rays[2 * i + 1].edge()});
  std::ranges::stable_sort(found.ranking, {},
                           [](const Tolerance& each) { return each.nearer().distance(); });
  const Edge& alone = found.ranking.front().nearer();
  if (alone.end != Edge::End::Breaks) return found;
  found.nearest = alone.beyond;

  const std::vector<Leg> legs = all_together(found.ranking);
  if (legs.size() == 1) return found;
  Ray together(legs, alone.distance(), baseline);
  search(lab, {&together, 1}, seeds, terms);
  if (together.edge().distance() < alone.distance()) found.nearest = together.edge().beyond;
  return found;
}

}  // namespace droves::lab
