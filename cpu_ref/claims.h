// The claims of one phase, which may be settled in several rounds.
#pragma once

#include <map>
#include <vector>

#include "cpu_ref/contest.h"
#include "cpu_ref/scope.h"
#include "model/sums.h"

namespace droves::ref {

class Claims {
 public:
  explicit Claims(World& world) : world_(world) {}

  void enter(const Scope& claimant, const Claim& claim);
  /// Says which of those entered since the last round win, and leaves their writes with the world.
  std::vector<bool> settle();

 private:
  World& world_;
  std::vector<Bid> bids_;
  std::map<Bid::Pool, ExactSum> granted_;
};

}  // namespace droves::ref
