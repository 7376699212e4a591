// The steps of `bare_setup`: works out the params and the world's size, and checks them. The
// compiler calls these itself, so that their errors are reported together with its own.
#pragma once

#include <optional>
#include <vector>

#include "host/scenario/diagnostics.h"
#include "host/scenario/scenario.h"

namespace droves::loader {

/// Every param's value. Empty if one cannot be worked out.
std::optional<std::vector<double>> evaluate_params(const Model& model, const Overrides& overrides,
                                                   Diagnostics& diagnostics);

/// A setup with these params, and the world's size and day that follow from them.
Setup evaluate_world(const Model& model, std::vector<double> params, Diagnostics& diagnostics);

/// Reports a grid with no cells, or too many.
void check_grids(const Model& model, std::span<const double> params, Diagnostics& diagnostics);

}  // namespace droves::loader
