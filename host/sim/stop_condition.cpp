#include "host/sim/stop_condition.h"

#include <algorithm>
#include <string>

#include "model/limits.h"

namespace droves {

StopCondition::StopCondition(const Clock& from, Length length)
    : unit_(length.unit), start_(reading(from)), end_(start_ + length.amount) {
  // A rule may end a day early, so all that is sure of a day is that it takes a tick.
  require_ticks(from, length.amount);
}

double StopCondition::progress(const Clock& clock, uint32_t day_length) const {
  if (reached(clock)) return 1;
  auto done = static_cast<double>(reading(clock) - start_);
  if (unit_ == Length::Unit::Days) done += static_cast<double>(clock.since_dawn) / day_length;
  return done / static_cast<double>(end_ - start_);
}

void require_ticks(const Clock& clock, uint64_t more) {
  if (more <= limits::kTicks - std::min(clock.tick, limits::kTicks)) return;
  throw InputError({}, "the run would pass tick " + std::to_string(limits::kTicks) +
                           ", the last that a world's clock can count");
}

}  // namespace droves
