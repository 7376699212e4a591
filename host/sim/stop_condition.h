// The length of a run, in days or ticks, and the test of whether it has got that far.
#pragma once

#include <cstdint>

#include "model/state.h"

namespace droves {

struct Length {
  enum class Unit : uint8_t { Days, Ticks };

  uint64_t amount = 0;
  Unit unit = Unit::Days;
};

class StopCondition {
 public:
  /// That much further on. A day that is under way counts as the first. Throws an InputError if
  /// the clock cannot count so far.
  StopCondition(const Clock& from, Length length);

  bool reached(const Clock& clock) const { return reading(clock) >= end_; }
  /// From 0 to 1. It takes the current day to run its full length.
  double progress(const Clock& clock, uint32_t day_length) const;

 private:
  uint32_t reading(const Clock& clock) const {
    return unit_ == Length::Unit::Days ? clock.day : clock.tick;
  }

  Length::Unit unit_;
  uint64_t start_;
  uint64_t end_;
};

/// Throws an InputError if the clock cannot count this many more ticks.
void require_ticks(const Clock& clock, uint64_t more);

}  // namespace droves
