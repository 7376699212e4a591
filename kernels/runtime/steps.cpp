#include "kernels/runtime/steps.h"

#include <algorithm>
#include <array>

namespace droves::kernels {
namespace {

/// A stage is compiled if it runs on at least one tick in this many. Its first runs are always
/// interpreted, so a comparison of back ends tries both ways.
constexpr uint64_t kRarestCompiled = 16;
constexpr uint64_t kInterpretedRuns = 2;

/// Runs the steps that are not programs or scans, which the CPU and a GPU do in the same way. The
/// sorts among them share one call, as do the prefix sums.
void run_primitives(EngineState& state, std::span<const Step* const> steps) {
  Device& device = *state.device;
  Storage& storage = state.storage;
  const auto extent_of = [&](const Domain& domain) {
    return state.extent_of(domain, state.all_worlds());
  };
  const auto agents_of = [&](KindId kind) { return extent_of({state.layout.table_of(kind)}); };
  std::vector<SortJob> sorts;
  std::vector<PrefixSumJob> sums;
  for (const Step* step : steps) {
    if (!state.holds(step->guard)) continue;
    if (const auto* swap = std::get_if<Swap>(step)) {
      storage.swap(swap->first, swap->second);
    } else if (const auto* sort = std::get_if<Sort>(step)) {
      sorts.push_back({longs(storage[sort->keys]), longs(storage[sort->ties]), storage[sort->order],
                       extent_of(sort->domain)});
    } else if (const auto* sum = std::get_if<PrefixSum>(step)) {
      sums.push_back({storage[sum->from], storage[sum->to], extent_of(sum->domain)});
    } else if (const auto* planning = std::get_if<Planning>(step)) {
      device.find_plans(planning->job, storage.columns(), agents_of(planning->kind));
    } else if (const auto* walking = std::get_if<Walking>(step)) {
      WalkJob job = walking->job;
      for (uint32_t i = 0; i < job.body_kinds; ++i)
        job.bodies[i].grid = state.kinds[walking->others[i]].grid;
      job.own.grid = state.kinds[walking->kind].grid;
      device.walk(job, storage.columns(), agents_of(walking->kind));
    } else {
      const BidLayout& queue = state.layout.bids;
      const auto& granting = std::get<Granting>(*step);
      device.grant(
          {storage[queue.order], longs(storage[queue.keys]), longs(storage[queue.amounts]),
           longs(storage[queue.bases]), longs(storage[queue.bounds]), storage[queue.bags[0]],
           storage[queue.bags[1]], storage[queue.bags[2]], storage[queue.granted], granting.pass,
           longs(storage[queue.turns]), longs(storage[queue.claims]),
           reinterpret_cast<BidProgress*>(storage[queue.progress])},
          extent_of(granting.domain));
    }
  }
  if (!sorts.empty()) device.sort(sorts);
  if (!sums.empty()) device.prefix_sum(sums);
}

void reorder(EngineState& state, CpuDevice& cpu, KindId kind) {
  const Storage& storage = state.storage;
  const KindLayout& own = state.layout.kinds[kind];
  if (own.is_indexed()) return reindex(state, cpu, kind);
  const uint32_t cells = state.arguments_for(kind).words[kCellsOfAllWorlds];
  cpu.sort_by_cell(storage[own.cell], state.kinds[kind].rows, cells, storage[own.order],
                   storage[own.starts]);
  permute_agents(state, cpu, kind, storage[own.starts][cells]);
}

void run_program(EngineState& state, CpuDevice& cpu, const Run& run, Rows in_worlds) {
  const Columns columns = state.storage.columns();
  if (run.stencil) return cpu.run_stencil(run.program, columns, job_for(state, *run.stencil));
  if (run.is_by_turn && state.layout.kinds[Layout::kind_of(run.domain.table)].is_indexed()) {
    for (const Rows part : state.kinds[Layout::kind_of(run.domain.table)].turns.parts)
      cpu.run(run.program, columns, part, {});
    return;
  }
  cpu.run(run.program, columns, state.extent_of(run.domain, in_worlds).get(),
          run.grid ? state.arguments_for(*run.grid) : Arguments{});
}

void launch_kernel(EngineState& state, GpuDevice& device, const Kernel& kernel, Rows in_worlds) {
  std::vector<Extent> extents;
  std::vector<PassArguments> arguments;
  for (const Chain& chain : kernel.chains) {
    bool is_on = false;
    for (const Pass& pass : chain.passes) {
      const bool holds = state.holds(pass.guard);
      is_on = is_on || holds;
      if (pass.takes_arguments())
        arguments.push_back({pass.grid ? state.arguments_for(*pass.grid) : Arguments{}, holds,
                             pass.scan ? pass.scan->parts : 0});
    }
    extents.push_back(is_on ? state.extent_of(chain.domain, in_worlds) : Extent{});
  }
  device.launch(kernel, extents, arguments, state.storage.columns());
}

uint64_t bytes_moved_by(const EngineState& state, const Launch& launch, Rows in_worlds) {
  uint64_t words = 0;
  for (const Traffic& traffic : launch.traffic) {
    uint32_t rows = 0;
    for (const auto& [guard, domain] : traffic.users) {
      if (state.holds(guard)) rows = std::max(rows, state.extent_of(domain, in_worlds).rows.size());
    }
    const Domain all = {state.layout.columns[traffic.column].table};
    words += state.storage.words(traffic.column,
                                 std::min(rows, state.extent_of(all, in_worlds).rows.size()));
  }
  return words * sizeof(uint32_t);
}

}  // namespace

void permute_agents(EngineState& state, CpuDevice& cpu, KindId kind, uint32_t rows) {
  static_assert(kColumnsPerPermutation == Permutation::kMost);
  Storage& storage = state.storage;
  const KindLayout& own = state.layout.kinds[kind];
  for (size_t first = 0; first < own.lasting.size(); first += Permutation::kMost) {
    Permutation batch;
    batch.columns =
        static_cast<uint32_t>(std::min<size_t>(Permutation::kMost, own.lasting.size() - first));
    for (uint32_t i = 0; i < batch.columns; ++i) {
      batch.from[i] = storage[own.lasting[first + i]];
      batch.to[i] = storage[own.spares[i]];
      storage.swap(own.lasting[first + i], own.spares[i]);
    }
    cpu.permute(storage[own.order], rows, batch);
  }
}

void run_steps(EngineState& state, CpuDevice& cpu, const Stage& stage, Rows in_worlds) {
  Storage& storage = state.storage;
  const auto rows_of_column = [&](ColumnId column) {
    return state.extent_of({state.layout.columns[column].table}, in_worlds).get();
  };
  for (const Step& step : stage.steps) {
    if (!state.holds(step.guard)) continue;
    if (step.disturbs_stencils) cpu.disturb_stencils();
    if (const auto* run = std::get_if<Run>(&step)) {
      run_program(state, cpu, *run, in_worlds);
    } else if (const auto* fill = std::get_if<Fill>(&step)) {
      storage.fill(fill->column, rows_of_column(fill->column), fill->byte);
    } else if (const auto* copy = std::get_if<Copy>(&step)) {
      const Rows rows = rows_of_column(copy->from);
      cpu.copy(storage.at(copy->from, rows.begin), storage.at(copy->to, rows.begin), rows.size());
    } else if (const auto* scan = std::get_if<Scan>(&step)) {
      run_scan(state, cpu, *scan);
    } else if (const auto* reordering = std::get_if<Reordering>(&step)) {
      reorder(state, cpu, reordering->kind);
    } else {
      run_primitives(state, std::array{&step});
    }
  }
}

void run_schedule(EngineState& state, GpuDevice& device, const Stage& stage, Rows in_worlds) {
  auto known = state.schedules.find(&stage);
  if (known == state.schedules.end())
    known = state.schedules.emplace(&stage, schedule_of(state.lowered, stage)).first;
  Schedule& schedule = known->second;
  if (++schedule.runs > kInterpretedRuns && !schedule.is_compiled &&
      (schedule.runs - kInterpretedRuns) * kRarestCompiled >= state.ticks_run) {
    schedule.is_compiled = true;
    device.compile(schedule.kernels);
  }
  state.may_have_warned = state.may_have_warned || schedule.may_warn;

  for (const Launch& launch : schedule.launches) {
    state.bytes_moved += bytes_moved_by(state, launch, in_worlds);
    if (launch.kernel) launch_kernel(state, device, schedule.kernels[*launch.kernel], in_worlds);
    run_primitives(state, launch.steps);
  }
}

}  // namespace droves::kernels
