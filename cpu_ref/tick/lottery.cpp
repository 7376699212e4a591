#include "cpu_ref/tick/lottery.h"

#include <algorithm>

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

}  // namespace

std::vector<bool> hold_lottery(const std::vector<Bid>& bids, uint64_t& crowded_out) {
  std::map<Bid::Pool, std::vector<size_t>> queues;
  for (size_t i = 0; i < bids.size(); ++i) {
    if (!passes_bound(bids[i], to_double(bids[i].amount))) queues[bids[i].pool].push_back(i);
  }
  std::vector<bool> won(bids.size());
  for (auto& [pool, queue] : queues) {
    // One agent's bids have the same ticket, and keep the order of its rules.
    std::ranges::stable_sort(queue, [&](size_t a, size_t b) {
      return std::tie(bids[b].waited, bids[a].ticket) < std::tie(bids[a].waited, bids[b].ticket);
    });
    std::map<uint32_t, ExactSum> granted;  // By good.
    float slots_taken = 0;
    crowded_out += queue.size();
    for (const size_t i : queue) {
      const Bid& bid = bids[i];
      ExactSum& change = granted[bid.bag ? bid.bag->good : 0];
      const float slots_before = slots_filled(bid, change);
      change += ExactSum::of(bid.amount);
      slots_taken += slots_filled(bid, change) - slots_before;
      if (passes_bound(bid, change.value()) || (bid.bag && slots_taken > bid.bag->spare)) break;
      won[i] = true;
      --crowded_out;
    }
  }
  return won;
}

}  // namespace droves::ref
