// The part of a run's report that shows its family trees.
#pragma once

#include <span>

#include "host/inspect/family_tree.h"
#include "host/report/page.h"

namespace droves::report {

/// The simulation is where the trees' lineage ends.
void add_family_trees(Page& page, std::span<const FamilyTree> trees, const Simulation& simulation);

}  // namespace droves::report
