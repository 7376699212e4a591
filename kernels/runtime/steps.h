// Runs a stage on the device: step by step on the CPU, and as a schedule of fused kernels on a GPU.
#pragma once

#include "kernels/runtime/engine_state.h"
#include "model/engine.h"

namespace droves::kernels {

void run_steps(EngineState& state, CpuDevice& cpu, const Stage& stage, Rows in_worlds);
void run_schedule(EngineState& state, GpuDevice& device, const Stage& stage, Rows in_worlds);

// Neighbour scans: see sensing.cpp.

void run_scan(EngineState& state, CpuDevice& cpu, const Scan& scan);

/// Since the last call.
std::vector<SenseCost> take_sense_costs(EngineState& state);

/// Puts all that lasts of a kind's agents in the order that `KindLayout::order` gives.
void permute_agents(EngineState& state, CpuDevice& cpu, KindId kind, uint32_t rows);

// Indexed kinds: see turns.cpp.

/// Fills in `KindTable::turns`, once `LoweredModel::turns` has run.
void list_turns(EngineState& state);
/// Drops the dead, and fills in the kind's `by_cell`, `starts` and `new_refs`.
void reindex(EngineState& state, CpuDevice& cpu, KindId kind);

// Grids on the CPU: see stencils.cpp.

StencilJob job_for(const EngineState& state, const Stencil& stencil);
/// Fills `KindLayout::rim`, if the kind has one.
void mark_rim(EngineState& state, KindId kind);

// Clocks: see clocks.cpp. Each world has its own, and `end_day` lets their days drift apart.

bool is_any_dawn(const EngineState& state);
bool is_any_dusk(const EngineState& state);

/// Runs the test of which worlds an event is due in. False if it is due in none.
bool fires(EngineState& state, size_t event);

/// Advances the host's copies. `LoweredModel::end_tick` advances the device's.
void advance_clocks(EngineState& state);

}  // namespace droves::kernels
