// The two halves of `make_setup`, for a loader that has more faults to report with theirs.
#pragma once

#include <optional>
#include <vector>

#include "host/scenario/diagnostics.h"
#include "host/scenario/scenario.h"

namespace droves::loader {

/// Every param's value. Empty if one cannot be worked out.
std::optional<std::vector<double>> settle_params(const Model& model, const Overrides& overrides,
                                                 Report& report);

/// A setup with these params, and the world's size and day that follow from them.
Setup settle_world(const Model& model, std::vector<double> params, Report& report);

/// Reports a grid with no cells, or too many.
void check_grids(const Model& model, std::span<const double> params, Report& report);

}  // namespace droves::loader
