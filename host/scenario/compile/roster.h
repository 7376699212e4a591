// `start = { file = "people.csv" }`: one founder for each row of a table.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// `start` is that table. The kind's slots and DNA must be compiled. Its links are left to
/// `link_rosters`.
Roster read_roster(const Table& start, Context& context, KindId kind);

}  // namespace droves::loader
