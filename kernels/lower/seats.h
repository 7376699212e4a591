// Lowers seats. Those that are held are recounted from the sitters whenever the number is needed,
// so none can leak.
#pragma once

#include <functional>

#include "kernels/lower/lottery.h"

namespace droves::kernels {

/// Computes each owner's seats, and how many are free.
Stage lower_free_seats(LoweredModel& lowered);

/// After thinking, an agent stays in the queue for seats only if it still wants one. Idling because
/// it has nowhere to sit counts as waiting.
void review_queueing(Builder& code, Value has_thought);
/// Where a waiting agent could now have a seat, and so rethinks even if it is busy.
Value can_retry_seat(Builder& code);

/// One lottery, for the actions that take their seats in one way.
class Seating {
 public:
  /// Says where a running action is ready to ask.
  using Ready = std::function<Value(Builder&)>;

  /// Adds the lottery to the stage.
  Seating(LoweredModel& lowered, Seat when, const Ready& ready, Stage& stage);

  /// In a later program: seats the winners, ends the losers' actions, and returns where they lost.
  Value settle(Builder& code) const;

 private:
  Seat when_;
  std::map<KindId, BidResult> results_;
};

}  // namespace droves::kernels
