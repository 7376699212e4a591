// Hands a scan to the target, and keeps track of which senses are dear.
#pragma once

#include "kernels/runtime/engine_state.h"
#include "model/engine.h"

namespace droves::kernels {

void run_scan(EngineState& state, CpuDevice& cpu, const Scan& scan);

/// Since the last call.
std::vector<SenseCost> take_sense_costs(EngineState& state);

}  // namespace droves::kernels
