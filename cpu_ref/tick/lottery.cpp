#include "cpu_ref/tick/lottery.h"

#include <algorithm>
#include <span>

#include "model/sums.h"

namespace droves::ref {
namespace {

bool passes_bound(const Bid& bid, double change) {
  const double sum = bid.base + change;
  const double total = bid.is_rounded ? to_double(from_double(sum)) : sum;
  return bid.amount.high > 0 ? total > bid.bound : total < bid.bound;
}

float slots_filled(const Bid& bid, const ExactSum& change) {
  return bid.bag ? maths::ceil(static_cast<float>(bid.base + change.value()) / bid.bag->stack) : 0;
}

/// What has been granted from one pool.
struct PoolState {
  std::map<uint32_t, ExactSum> granted;  ///< By good.
  float slots_taken = 0;
  bool is_closed = false;

  /// Returns whether the bid fits.
  bool take(const Bid& bid) {
    ExactSum& change = granted[bid.bag ? bid.bag->good : 0];
    const float slots_before = slots_filled(bid, change);
    change += ExactSum::of(bid.amount);
    slots_taken += slots_filled(bid, change) - slots_before;
    const bool overfills = bid.bag && slots_taken > bid.bag->spare;
    return !is_closed && !passes_bound(bid, change.value()) && !overfills;
  }
};

/// Bids that win or lose together.
using JointBids = std::span<const Bid>;

std::vector<JointBids> turns_in_order(const std::vector<Bid>& bids) {
  std::vector<JointBids> turns;
  for (const Bid& bid : bids) {
    if (!bid.is_joint) turns.emplace_back(&bid, size_t{0});
    turns.back() = {turns.back().data(), turns.back().size() + 1};
  }
  std::erase_if(turns, [](JointBids turn) { return !std::ranges::all_of(turn, fits_alone); });
  // One agent's bids have the same ticket, and keep the order of its rules.
  std::ranges::stable_sort(turns, [](JointBids a, JointBids b) {
    return std::tie(b[0].waited, a[0].ticket) < std::tie(a[0].waited, b[0].ticket);
  });
  return turns;
}

}  // namespace

bool fits_alone(const Bid& bid) { return !passes_bound(bid, to_double(bid.amount)); }

std::vector<bool> hold_lottery(const std::vector<Bid>& bids, uint64_t& crowded_out) {
  std::vector<bool> won(bids.size());
  std::map<Bid::Pool, PoolState> pools;
  for (const JointBids turn : turns_in_order(bids)) {
    std::map<Bid::Pool, PoolState> after;
    const bool fits = std::ranges::all_of(turn, [&](const Bid& bid) {
      return after.try_emplace(bid.pool, pools[bid.pool]).first->second.take(bid);
    });
    if (fits) {
      for (const auto& [pool, state] : after) pools[pool] = state;
      std::fill_n(won.begin() + (turn.data() - bids.data()), turn.size(), true);
    } else {
      ++crowded_out;
      if (turn.size() == 1) pools[turn[0].pool].is_closed = true;
    }
  }
  return won;
}

}  // namespace droves::ref
