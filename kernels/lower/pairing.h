// Lowers claims on mutual links, in one phase. A claim marks both of its ends with its ticket, and
// wins if the lowest mark on each is the same.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "kernels/lower/lottery.h"

namespace droves::kernels {

class Pairing {
 public:
  Pairing(LoweredModel& lowered) : lowered_(lowered) {}

  /// A claim on the agent at `to`, unless that is 0. The result must say that it has lost so far.
  void propose(Builder& code, uint32_t link, Value to, const BidResult& result, Stage& opening);
  /// Ends a round, after the programs that proposed.
  void decide(Stage& stage);
  /// Notes that some statement empties its own end.
  void may_part(KindId kind, uint32_t link) { touched_.insert({kind, link}); }
  /// Ends the phase: sets, or empties, the other ends.
  void settle(Stage& stage) const;

 private:
  using End = std::pair<KindId, uint32_t>;  ///< A kind, and one of its links.

  struct Outcomes {
    ColumnId proposer = kNoColumn;  ///< Not 0 for one whose own claim has won.
    ColumnId accepted = kNoColumn;  ///< The ref of one whose claim on it has won.
  };
  struct Round {
    ColumnId tickets = kNoColumn;
    Value proposed;  ///< Only an agent's first claim counts.
    std::vector<std::pair<ColumnId, BidResult>> proposals;
  };

  LoweredModel& lowered_;
  std::map<End, Outcomes> outcomes_;
  std::map<End, Round> round_;
  std::set<End> touched_;
};

}  // namespace droves::kernels
