// Reads what the worlds have to report between ticks: their metrics and their warnings.
#pragma once

#include "kernels/machine.h"

namespace droves::kernels {

/// As `Engine::metrics_of`.
std::vector<Metrics> take_metrics(Machine& machine, std::span<const uint32_t> worlds);
/// One world's row of `WorldLayout::warnings`.
std::vector<uint32_t> records_of_warnings(Machine& machine, uint32_t world);

}  // namespace droves::kernels
