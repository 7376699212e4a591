// Runs a stage on a target: step by step on a host, and by its schedule of launches on a device.
#pragma once

#include "kernels/runtime/engine_state.h"

namespace droves::kernels {

void run_steps(EngineState& state, CpuDevice& cpu, const Stage& stage, Rows in_worlds);
void run_schedule(EngineState& state, GpuDevice& device, const Stage& stage, Rows in_worlds);

}  // namespace droves::kernels
