// The formulas that are worked out for each tile, and the navigation tables that they give.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// `blocked`, `pace` or `opaque`, of the terrain or of a kind. Missing if it is absent or bad.
std::optional<Formula> for_each_tile(const Section& owner, std::string_view key,
                                     std::optional<KindId> kind = {});
bool is_same_everywhere(const Context& context, ExprId expr);
/// Holds on the tiles where the condition is sure to have this truth, whatever the cells, the
/// world's vars and the agent's labels are.
ExprId is_surely(Context& context, ExprId condition, bool truth);

/// Makes a table for each combination of the labels that the source reads.
std::optional<TableChoice> tables_by_label(const Section& section, KindId id,
                                           const TableSource& source);
/// Adds tables for the widths that the kind's body may have. A radius that differs from agent to
/// agent is rounded up to one of a few widths.
TableChoice tables_by_width(Context& context, KindId id, const TableChoice& ground,
                            const Formula& radius);

}  // namespace droves::loader
