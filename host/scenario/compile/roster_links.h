// The link columns of tables of agents. A cell names an agent by the `id` column of that kind's own
// table or, if there is none, by its number from 0.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/scenario/text/csv.h"

namespace droves::loader {

struct Context;

/// The cells of one table that name agents. Each column has a cell for every row.
struct RosterNames {
  std::string file;
  /// A dump, or a table that is stored with its scenario, may name agents that this run lacks.
  bool is_saved = false;
  std::optional<std::vector<Cell>> ids = {};
  std::map<uint32_t, std::vector<Cell>> links = {};
};

/// Fills in the `links` of each roster. Every kind must be compiled.
void link_rosters(Context& context);

}  // namespace droves::loader
