// Keeps links valid: none may dangle, exceed its limit, or be mutual at only one end.
#pragma once

#include <map>
#include <span>

#include "cpu_ref/tick/lottery.h"
#include "cpu_ref/tick/scope.h"

namespace droves::ref {

/// The number of links that point at each agent.
using Holders = std::map<Reference, uint32_t>;

Holders count_holders(std::span<const Agent> agents, uint32_t link);
/// The bid for one more link to `to`. It has no ticket yet.
Bid bid_to_link(World& world, KindId kind, uint32_t link, Reference to, const Holders& holders);

/// Empties each mutual link whose other end does not point back.
void clear_one_sided_links(World& world);
/// Empties the links and fixed targets whose agents have left.
void clear_dangling_references(World& world);
/// Holds the lottery for the limited links of a kind's agents from this row on.
void limit_newborn_links(World& world, KindId kind, size_t first_row);
/// Sets the links that the kind's roster lists, once the founders of every kind are there.
void link_founders(World& world, KindId kind);
void update_tallies(World& world);

}  // namespace droves::ref
