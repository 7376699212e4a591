// Reads what the worlds have to report between ticks: their metrics and their warnings.
#pragma once

#include "kernels/runtime/engine_state.h"

namespace droves::kernels {

/// As `Engine::metrics_of`.
std::vector<Metrics> take_metrics(EngineState& state, std::span<const uint32_t> worlds);
/// A device is asked only if its records have never been read, or if `afresh`.
std::vector<Warning> read_warnings(EngineState& state, uint32_t world, bool afresh);

}  // namespace droves::kernels
