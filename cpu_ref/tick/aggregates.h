// Counts, sums, means and the like, over the agents of a world.
#pragma once

#include <optional>

#include "cpu_ref/tick/world.h"

namespace droves::ref {

/// Empty for any but a count or a sum of nobody.
std::optional<double> evaluate_aggregate(World& world, uint32_t index);

}  // namespace droves::ref
