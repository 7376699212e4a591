// Lowers links: following them, enforcing their limits, and summing over them.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// Where one of an agent's links leads. If `is_own`, the agent is the row, with its own writes.
AgentRef follow_link(Builder& code, AgentRef from, bool is_own, uint32_t link);
/// The same agent, unless it is marked as dead.
Value if_living(Builder& code, AgentRef agent);

/// Adds steps that count, in the returned 64-bit column of the agents pointed at, those who point
/// at each. `counts` says who does.
ColumnId count_holders(LoweredModel& lowered, KindId kind, uint32_t link,
                       const std::function<Value(Builder&)>& counts, Stage& stage);
/// Empties a mutual link wherever its other end does not point back.
void clear_one_sided_links(LoweredModel& lowered, KindId kind, uint32_t link, Stage& stage);

// These follow a commit's sorts.
/// The lottery for the limited links of the newborn.
Stage lower_link_limits(LoweredModel& lowered);
/// If `masked`, only in the worlds that are due.
Stage lower_tallies(LoweredModel& lowered, bool masked);
/// Sets the links that rosters list, once the founders of every kind are there. The model must
/// already have its `link_limits` and `tallies`, which this runs again.
Stage lower_linking(LoweredModel& lowered);
/// Fills the column with the refs of each world's agents in order of id. Their ids have no gaps.
void list_by_id(LoweredModel& lowered, KindId kind, ColumnId by_id, Stage& stage);

}  // namespace droves::kernels
