// Seats. Nothing records who sits where but the sitters' own actions, so no seat can be leaked.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "cpu_ref/tick/scope.h"

namespace droves::ref {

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
