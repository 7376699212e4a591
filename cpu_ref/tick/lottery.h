// The lottery for a share of something: seats, or a var's room to rise or fall.
#pragma once

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "cpu_ref/tick/scope.h"
#include "cpu_ref/tick/world.h"

namespace droves::ref {

struct Bid {
  /// What is asked for: its owner's kind (none for the world) and id, which var or link it
  /// is, and whether the bid adds to it. Takings and additions are counted apart.
  using Pool = std::tuple<std::optional<KindId>, uint64_t, uint32_t, bool>;

  Pool pool;
  Ticket ticket;
  DoubleFloat amount = {};
  double base = 0;          ///< What the pool holds.
  double bound = 0;         ///< The most that it may hold or, for a taking, the least.
  bool is_rounded = false;  ///< To a `DoubleFloat`, before it is held to the bound.
  uint32_t waited = 0;      ///< For a seat.

  /// Additions to all the goods of a bag are one pool, in which each good has its own base and
  /// bound.
  struct InBag {
    uint32_t good = 0;
    float stack = 0;
    float spare = 0;  ///< The slots that are empty.
  };
  std::optional<InBag> bag = {};
};

/// Says which bids win. One that cannot fit alone loses. The rest of each pool's are granted,
/// by the longest wait and then by ticket, until one does not fit; `crowded_out` counts that one
/// and those after it.
std::vector<bool> hold_lottery(const std::vector<Bid>& bids, uint64_t& crowded_out);

// Seats. Nothing records who sits where but the sitters' own actions, so no seat can be leaked.

/// How many seats are held, by the kind and id of their owner.
using Occupancy = std::map<std::pair<KindId, uint64_t>, uint32_t>;

void add_sitter(const Kind& kind, const RunningAction& current, Occupancy& occupancy);
/// Works out the agent's `seats` and `free`, if its kind offers any.
void count_free_seats(const Scope& owner, const Occupancy& occupancy);
void count_free_seats(World& world);

/// Holds the lottery among these, each the scope of a running action's keys. The losers' actions
/// fail, and they are returned.
std::vector<Scope> allot_seats(World& world, const std::vector<Scope>& askers);

}  // namespace droves::ref
