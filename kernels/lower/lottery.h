// Lowers the lottery that shares out something scarce: seats, links with a limit, or a var's room
// to rise or fall.
//
// Agents append their bids to one queue, which is sorted by pool and then by ticket. One thread
// grants each pool's bids, and the results go back to the bidders.
#pragma once

#include <functional>
#include <span>

#include "kernels/lower/scope.h"

namespace droves::kernels {

struct Bid {
  Value made = {};  ///< A truth. Where it is false, the rest may be anything.
  /// Which var or link, or which kind's seats: a whole number below `limits::kClaims`.
  Value resource = {};
  Value owner = {};  ///< A ref. A bid for nobody's loses.
  Number amount = {};
  Long base = {};  ///< What the pool holds, as a float64.
  Number least = {};
  Number most = {};
  /// A truth: the total is rounded before it is checked against the bounds.
  Value is_rounded = {};

  // For an addition to a bag, as in `GrantJob`.
  Value good = {};
  Value stack = {};
  Value spare = {};

  /// Takes in another of the same agent's. At most one of them may be made on any row.
  void merge(const Bid& other);
};

/// Where each of the bids that is made could fit alone.
Value could_all_win(std::span<const Bid> bids);

/// Where a bidder finds its answer, once the lottery is over.
struct BidResult {
  ColumnId outcome = kNoColumn;  ///< Missing if no bid can be made.
  KeptNumber amount = {};

  Value won(Builder& code) const;
  Value lost(Builder& code) const;
  /// For a bid that is settled in some other way.
  void grant(Builder& code, Value when) const;
};

class Lottery {
 public:
  explicit Lottery(LoweredModel& lowered) : lowered_(lowered) {}

  /// One agent's bids rank in the order in which they are entered. If all have a number of ticks
  /// that they have `waited`, the longest wait comes first, and each makes just one bid.
  BidResult enter(Builder& code, std::string_view lottery, const Bid& bid,
                  std::optional<Value> waited = {});
  /// The bids of one claim, which all win or else none is used: one may be granted though another
  /// is not. Where any is made, the first is.
  std::vector<BidResult> enter_together(Builder& code, std::string_view lottery,
                                        std::span<const Bid> bids);
  /// After the programs that entered. It adds nothing to the stage if there were none.
  void hold(Stage& stage);

 private:
  struct Entry {
    KindId kind = 0;
    BidResult result;
  };

  /// Returns the bid's ref in the queue, which it joins only where `may_win` holds.
  Value append(Builder& code, std::string_view lottery, const Bid& bid, std::optional<Value> waited,
               Value may_win);

  LoweredModel& lowered_;
  std::vector<Entry> entries_;
  bool has_joint_bids_ = false;
  ColumnId bids_ = kNoColumn;  ///< How many are in the queue. It is 0 between lotteries.
};

// Seats: see seats.cpp.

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
