// The lottery that shares out something scarce: seats, links with a limit, or a var's room to rise
// or fall.
#pragma once

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "cpu_ref/tick/scope.h"

namespace droves::ref {

struct Bid {
  /// Identifies what is asked for: the owner's kind (none for the world) and id, the var or link,
  /// and whether the bid adds to it. Additions and subtractions are separate pools.
  using Pool = std::tuple<std::optional<KindId>, uint64_t, uint32_t, bool>;

  Pool pool;
  Ticket ticket;
  DoubleFloat amount = {};
  double base = 0;          ///< What the pool holds.
  double bound = 0;         ///< The most that it may hold or, for a subtraction, the least.
  bool is_rounded = false;  ///< The total is rounded to a `DoubleFloat` before the check.
  uint32_t waited = 0;      ///< For a seat.

  /// Additions to all the goods of a bag are one pool, in which each good has its own base and
  /// bound.
  struct InBag {
    uint32_t good = 0;
    float stack = 0;
    float spare = 0;  ///< The slots that are empty.
  };
  std::optional<InBag> bag = {};
  bool is_joint = false;  ///< It wins or loses with the bid before it, whose ticket it shares.
};

bool fits_alone(const Bid& bid);

/// Returns which bids win. A bid that cannot fit alone loses, with those that are joined to it. The
/// others take their turns by longest wait and then by ticket, and win if they fit. A single bid
/// that does not fit closes its pool. `crowded_out` counts those that lose in their turn.
std::vector<bool> hold_lottery(const std::vector<Bid>& bids, uint64_t& crowded_out);

// Seats. Only the sitters' own actions record who sits where, so no seat can leak.

/// How many seats are held, by the kind and id of their owner.
using Occupancy = std::map<AgentKey, uint32_t>;

void add_sitter(const Kind& kind, const RunningAction& current, Occupancy& occupancy);
/// Computes the agent's `seats` and `free`, if its kind offers any.
void count_free_seats(const Scope& owner, const Occupancy& occupancy);
void count_free_seats(World& world);

/// Holds the lottery for seats. Each asker is the scope of a running action. Returns the losers,
/// whose actions have failed.
std::vector<Scope> allot_seats(World& world, const std::vector<Scope>& askers);

}  // namespace droves::ref
