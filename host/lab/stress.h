// Walks away from a setting that holds until an expectation breaks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/lab/axis.h"
#include "host/lab/tally.h"

namespace droves::lab {

struct Probe {
  Overrides setting;
  double distance = 0;  ///< From the scenario's own setting, along the axes.
  Tally tally = {};
};

/// How far one direction is safe.
struct Edge {
  enum class End : uint8_t {
    Bound,    ///< It held as far as the range goes.
    Breaks,   ///< At `beyond`.
    Outgrew,  ///< At `beyond`, too many runs exploded to tell.
  };

  End end = End::Bound;
  Probe safe = {};                   ///< The furthest that held.
  std::optional<Probe> beyond = {};  ///< The nearest that did not.
  std::vector<Probe> probes = {};    ///< All that were tried.

  /// Infinite unless it breaks.
  double distance() const;
};

struct Tolerance {
  Axis axis;
  Edge below;
  Edge above;

  const Edge& nearer() const { return above.distance() < below.distance() ? above : below; }
};

struct Stress {
  std::vector<Tolerance> ranking;  ///< The param that breaks soonest is first.
  std::optional<Probe> nearest;    ///< That breaks, by one param or by several together.
};

/// Throws an InputError unless each axis has the scenario's own value in its range.
void require_inside(std::span<const Axis> axes);

/// The most agents that a search allows a run: well above what the scenario has as it is, and
/// above any count that it is expected to reach and does not.
uint64_t search_limit(const Specimen& specimen, const Tally& baseline);

/// `baseline` is the scenario's own setting on these seeds, which must meet every expectation.
Stress stress(Lab& lab, std::span<const Axis> axes, Seeds seeds, const Terms& terms,
              const Tally& baseline);

}  // namespace droves::lab
