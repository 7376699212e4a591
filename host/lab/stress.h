// The sensitivity analysis of `droves stress`: how far each param can move from a setting that
// holds, alone and with others.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/lab/combinations.h"
#include "host/lab/edge_search.h"

namespace droves::lab {

struct Tolerance {
  Axis axis;
  Edge below;
  Edge above;

  const Edge& nearer() const { return above.distance() < below.distance() ? above : below; }
  double value_at(const Probe& probe) const { return probe.setting.at(axis.name()); }
  /// Whether other values were tried, and none changed anything that an expectation reads.
  bool has_no_effect() const;
  /// Those that were tried from one end of the safe range to the other, in order.
  std::vector<double> safe_values() const;
  /// Between two of those.
  double widest_gap() const;
};

struct Stress {
  /// The scenario's own setting on fresh seeds. If it is doubtful, no range is safe. If it is
  /// broken, the rest is empty.
  Probe baseline;
  uint64_t fewest_fresh_seeds = 0;      ///< On which a setting was called safe.
  std::vector<Tolerance> ranking = {};  ///< The param that breaks soonest is first.
  Combinations combinations = {};       ///< Within the safe ranges.
  std::optional<Probe> nearest = {};    ///< That breaks, by one param or by several together.

  bool has_safe_ranges() const { return baseline.finding == Finding::Safe; }
};

/// Throws an InputError unless each axis has the scenario's own value in its range.
void require_inside(std::span<const Axis> axes);

/// The most agents that a search allows a run: well above what the scenario has as it is, and
/// above any count that it is expected to reach and does not.
uint64_t search_limit(const BaseScenario& base, const Tally& baseline);

/// `baseline` is the scenario's own setting on these seeds, which must meet every expectation.
Stress stress(const Expectations& all, const Evaluator& evaluator, std::span<const Axis> axes,
              Seeds seeds, const Tally& baseline);

}  // namespace droves::lab
