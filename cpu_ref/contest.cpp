#include "cpu_ref/contest.h"

#include <algorithm>

#include "model/sums.h"

namespace droves::ref {
namespace {

bool passes_bound(const Bid& bid, double change) {
  const double total = bid.is_float32 ? static_cast<float>(bid.base + change) : bid.base + change;
  return bid.amount > 0 ? total > bid.bound : total < bid.bound;
}

}  // namespace

std::vector<bool> hold_contest(const std::vector<Bid>& bids, uint64_t& crowded_out) {
  std::map<Bid::Pool, std::vector<size_t>> lines;
  for (size_t i = 0; i < bids.size(); ++i) {
    if (!passes_bound(bids[i], bids[i].amount)) lines[bids[i].pool].push_back(i);
  }
  std::vector<bool> won(bids.size());
  for (auto& [pool, line] : lines) {
    // One agent's bids have the same ticket, and keep the order of its rules.
    std::stable_sort(line.begin(), line.end(),
                     [&](size_t a, size_t b) { return bids[a].ticket < bids[b].ticket; });
    ExactSum granted;
    crowded_out += line.size();
    for (const size_t i : line) {
      granted += ExactSum::of(bids[i].amount);
      if (passes_bound(bids[i], granted.value())) break;
      won[i] = true;
      --crowded_out;
    }
  }
  return won;
}

}  // namespace droves::ref
