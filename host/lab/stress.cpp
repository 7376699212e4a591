#include "host/lab/stress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "host/format/text.h"
#include "host/lab/expectation_checker.h"

namespace droves::lab {
namespace {

using Component = EdgeSearch::Component;

constexpr uint64_t kSearchGrowth = 10;
constexpr uint64_t kLeastSearchLimit = 1000;

/// How often a combination may show a failing band that a param's own scan stepped over.
constexpr int kMostRescans = 8;

EdgeSearch along(const Axis& axis, double sign, const Probe& baseline,
                 const std::optional<Probe>& broken = {}) {
  return {{{&axis, sign}},
          sign * axis.coordinate_of(sign < 0 ? axis.low() : axis.high()),
          baseline,
          broken};
}

Edge edge_of(ProbeTester& tester, EdgeSearch search) {
  EdgeSearch::run(tester, {&search, 1});
  return search.edge();
}

std::vector<Tolerance> move_each_alone(ProbeTester& tester, std::span<const Axis> axes) {
  std::vector<EdgeSearch> searches;
  for (const Axis& axis : axes) {
    for (const double sign : {-1, 1}) searches.push_back(along(axis, sign, tester.baseline()));
  }
  EdgeSearch::run(tester, searches);
  std::vector<Tolerance> all;
  for (size_t i = 0; i < axes.size(); ++i)
    all.push_back({axes[i], searches[2 * i].edge(), searches[2 * i + 1].edge()});
  return all;
}

/// Narrows a combination that breaks down to the nearest that does so in its direction.
Probe nearest_towards(ProbeTester& tester, const std::vector<Tolerance>& all, const Probe& broken) {
  std::vector<Component> components;
  for (const Tolerance& each : all) {
    if (!broken.setting.contains(each.axis.name())) continue;
    components.push_back(
        {&each.axis, each.axis.coordinate_of(each.value_at(broken)) / broken.distance});
  }
  return edge_of(tester, {components, broken.distance, tester.baseline(), broken}).furthest();
}

/// If one param turns out to break it alone, its safe range is cut back and the box is tried again.
Combinations move_together(ProbeTester& tester, std::vector<Tolerance>& all) {
  for (int rescans = 0;; ++rescans) {
    std::vector<BoxSide> box;
    for (const Tolerance& each : all)
      box.push_back({&each.axis, each.value_at(each.below.safe), each.value_at(each.above.safe)});
    Combinations found = try_combinations(tester, box);
    if (!found.broken) return found;
    if (found.broken->setting.size() > 1) {
      found.broken = nearest_towards(tester, all, *found.broken);
      return found;
    }
    const auto& [name, value] = *found.broken->setting.begin();
    Tolerance& alone =
        *std::ranges::find(all, name, [](const Tolerance& each) { return each.axis.name(); });
    const bool is_below = value < alone.axis.value();
    (is_below ? alone.below : alone.above) =
        edge_of(tester, along(alone.axis, is_below ? -1 : 1, tester.baseline(), found.broken));
    if (rescans == kMostRescans) return found;
  }
}

/// Towards the nearest point of the plane through each param's nearer edge.
std::vector<Component> all_together(const std::vector<Tolerance>& ranking) {
  std::vector<Component> components;
  double squares = 0;
  for (const Tolerance& each : ranking) {
    const Edge& edge = each.nearer();
    if (edge.end != Edge::End::Breaks) continue;
    components.push_back({&each.axis, (&edge == &each.below ? -1 : 1) / edge.distance()});
    squares += components.back().weight * components.back().weight;
  }
  for (Component& component : components) component.weight /= std::sqrt(squares);
  return components;
}

std::optional<Probe> nearest_break(ProbeTester& tester, const Stress& found) {
  std::optional<Probe> nearest;
  const auto consider = [&](const Probe& broken) {
    if (!nearest || broken.distance < nearest->distance) nearest = broken;
  };
  const Edge& alone = found.ranking.front().nearer();
  if (alone.end == Edge::End::Breaks) consider(alone.furthest());
  if (const std::vector<Component> components = all_together(found.ranking);
      components.size() > 1) {
    const Edge edge = edge_of(tester, {components, alone.distance(), tester.baseline()});
    if (edge.end == Edge::End::Breaks) consider(edge.furthest());
  }
  if (found.combinations.broken) consider(*found.combinations.broken);
  return nearest;
}

}  // namespace

bool Tolerance::has_no_effect() const {
  return below.probes.size() + above.probes.size() > 2 && !below.changed_results &&
         !above.changed_results;
}

std::vector<double> Tolerance::safe_values() const {
  std::set<double> values;
  for (const Edge* edge : {&below, &above}) {
    for (const Probe& probe : edge->probes) {
      if (probe.distance <= edge->safe.distance) values.insert(value_at(probe));
    }
  }
  return {values.begin(), values.end()};
}

double Tolerance::widest_gap() const {
  const std::vector<double> values = safe_values();
  double widest = 0;
  for (size_t i = 1; i < values.size(); ++i) widest = std::max(widest, values[i] - values[i - 1]);
  return widest;
}

void require_inside(std::span<const Axis> axes) {
  for (const Axis& axis : axes) {
    if (axis.value() >= axis.low() && axis.value() <= axis.high()) continue;
    throw InputError({}, fmt::format("--vary {}: the search begins at its value, {}, which is not "
                                     "between {} and {}",
                                     axis.name(), exact_text(axis.value()), exact_text(axis.low()),
                                     exact_text(axis.high())));
  }
}

uint64_t search_limit(const BaseScenario& base, const Tally& baseline) {
  const Expectations& all = base.expectations();
  uint64_t agents = baseline.peak;
  for (const Threshold& each : thresholds(all, base.params())) {
    if (each.column < base.model().kinds.size() && !baseline.meets(all, each.expectation))
      agents = std::max<uint64_t>(agents, to_count(each.value));
  }
  return std::max(kLeastSearchLimit, kSearchGrowth * agents);
}

Stress stress(const Expectations& all, const Evaluator& evaluator, std::span<const Axis> axes,
              Seeds seeds, const Tally& baseline) {
  ProbeTester tester(all, evaluator, seeds, baseline);
  Stress found = {tester.baseline(), tester.fewest_fresh_seeds()};
  if (found.baseline.finding == Finding::Broken) return found;

  found.ranking = move_each_alone(tester, axes);
  if (found.has_safe_ranges()) found.combinations = move_together(tester, found.ranking);
  std::ranges::stable_sort(found.ranking, {}, [](const Tolerance& each) {
    return std::pair(each.nearer().distance(), each.has_no_effect());
  });
  found.nearest = nearest_break(tester, found);

  for (const Tolerance& each : found.ranking) {
    for (const Edge* edge : {&each.below, &each.above}) {
      if (edge->end == Edge::End::Breaks) tester.check_baseline_against(edge->furthest());
    }
  }
  if (found.combinations.broken) tester.check_baseline_against(*found.combinations.broken);
  if (tester.baseline().finding == Finding::Broken) return {tester.baseline()};
  return found;
}

}  // namespace droves::lab
