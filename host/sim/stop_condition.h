// The length of a run, in days or ticks, and the test of whether it has got that far.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "model/errors.h"
#include "model/limits.h"
#include "model/state.h"

namespace droves {

struct Length {
  enum class Unit : uint8_t { Days, Ticks };

  uint64_t amount = 0;
  Unit unit = Unit::Days;
};

/// Throws an InputError if the clock cannot count this many more ticks.
inline void require_ticks(const Clock& clock, uint64_t more) {
  if (more <= limits::kTicks - std::min(clock.tick, limits::kTicks)) return;
  throw InputError({}, "the run would pass tick " + std::to_string(limits::kTicks) +
                           ", the last that a world's clock can count");
}

class StopCondition {
 public:
  /// That much further on. A day that is under way counts as the first. Throws an InputError if
  /// the clock cannot count so far.
  StopCondition(const Clock& from, Length length)
      : unit_(length.unit), start_(reading(from)), end_(start_ + length.amount) {
    // A rule may end a day early, so all that is sure of a day is that it takes a tick.
    require_ticks(from, length.amount);
  }

  bool reached(const Clock& clock) const { return reading(clock) >= end_; }
  /// From 0 to 1. It takes the current day to run its full length.
  double progress(const Clock& clock, uint32_t day_length) const {
    if (reached(clock)) return 1;
    auto done = static_cast<double>(reading(clock) - start_);
    if (unit_ == Length::Unit::Days) done += static_cast<double>(clock.since_dawn) / day_length;
    return done / static_cast<double>(end_ - start_);
  }

 private:
  uint32_t reading(const Clock& clock) const {
    return unit_ == Length::Unit::Days ? clock.day : clock.tick;
  }

  Length::Unit unit_;
  uint64_t start_;
  uint64_t end_;
};

}  // namespace droves
