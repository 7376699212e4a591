// The part of `droves stress` that moves several params at once, each within the range that is
// safe for it alone.
#pragma once

#include <optional>
#include <span>

#include "host/lab/axis.h"
#include "host/lab/probe_tester.h"

namespace droves::lab {

/// One side of the box that is searched.
struct BoxSide {
  const Axis* axis;
  double low = 0;
  double high = 0;
};

struct Combinations {
  uint64_t tried = 0;
  uint64_t corners = 0;    ///< Of those.
  uint64_t undecided = 0;  ///< Those that failed or exploded, but are not confirmed to break.
  std::optional<Probe> broken = {};
};

/// Tries the box's corners and a sample of its inside, the nearest first, until one is confirmed to
/// break. That one is given without the params that its break does not need.
Combinations try_combinations(ProbeTester& tester, std::span<const BoxSide> box);

}  // namespace droves::lab
