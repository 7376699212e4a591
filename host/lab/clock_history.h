// Maps a run's past ticks back to their days, which may differ in length.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/state.h"

namespace droves::lab {

class ClockHistory {
 public:
  explicit ClockHistory(const Clock& start) : dawn_{start.tick - start.since_dawn, start.day, 0} {}

  /// Call it after each tick.
  void observe(const Clock& clock) {
    if (clock.day == dawn_.day) return;
    const uint32_t length = clock.tick - dawn_.tick;
    if (stretches_.empty() || stretches_.back().day_length != length)
      stretches_.push_back({dawn_, length});
    dawn_ = clock;
  }

  /// The clock as it was when so many ticks were complete.
  Clock at(uint32_t tick) const {
    if (tick >= dawn_.tick) return {tick, dawn_.day, tick - dawn_.tick};
    const auto& [dawn, length] =
        *std::find_if(stretches_.rbegin(), stretches_.rend(),
                      [&](const auto& each) { return each.dawn.tick <= tick; });
    return {tick, dawn.day + (tick - dawn.tick) / length, (tick - dawn.tick) % length};
  }

 private:
  /// Days of one length that follow each other.
  struct Stretch {
    Clock dawn;
    uint32_t day_length = 1;
  };

  Clock dawn_;  ///< The latest.
  std::vector<Stretch> stretches_;
};

}  // namespace droves::lab
