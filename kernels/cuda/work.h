// The kernels that are compiled with the program. Each is a struct: its members are the launch's
// parameter, and its call operator is what one block does.
#pragma once

#include "kernels/cuda/interpreter.h"
#include "kernels/cuda/primitives.h"
#include "kernels/device/crowds.h"
#include "kernels/device/grants.h"
#include "kernels/device/planner.h"
#include "kernels/device/walking.h"

namespace droves::kernels::gpu {

/// A thread for each row, of rows that begin at 0.
template <class Work>
DROVES_DEVICE void each_row(const Block& block, const Extent& rows, Work work) {
  block.each_thread([&](uint32_t thread) {
    const uint32_t ref = ref_of_item(rows, block.index * kRowsPerBlock + thread);
    if (ref != 0) work(ref - 1);
  });
}

struct PlanRows {
  static constexpr uint32_t kThreads = kRowsPerBlock;

  Extent rows;
  uint32_t* const* columns;
  PlanJob job;
  uint32_t unused = 0;  ///< In place of padding.

  DROVES_DEVICE void operator()(const Block& block) const {
    each_row(block, rows, [&](uint32_t row) { Planner(job, columns, row).run(); });
  }
};

struct WalkRows {
  static constexpr uint32_t kThreads = kRowsPerBlock;

  Extent rows;
  uint32_t* const* columns;
  WalkJob job;

  DROVES_DEVICE void operator()(const Block& block) const {
    each_row(block, rows, [&](uint32_t row) { Walker(job, columns, row).run<false>(); });
  }
};

/// The few steps that need a search, whose registers and stack the others are thus spared.
struct RouteRows : WalkRows {
  DROVES_DEVICE void operator()(const Block& block) const {
    each_row(block, rows, [&](uint32_t row) { Walker(job, columns, row).run_deferred(); });
  }
};

/// Apart from `WalkRows`, so that neither pays for the other's registers and stack.
struct SteerRows : WalkRows {
  DROVES_DEVICE void operator()(const Block& block) const {
    each_row(block, rows, [&](uint32_t row) { CrowdWalker<true>(job, columns, row).run(); });
  }
};

/// How many of a kernel's blocks must fit on a multiprocessor, which limits its registers. 0 leaves
/// that to the compiler.
template <class Work>
inline constexpr uint32_t kLeastBlocks = 0;
template <>
inline constexpr uint32_t kLeastBlocks<WalkRows> = 65536 / 64 / kRowsPerBlock;
template <>
inline constexpr uint32_t kLeastBlocks<SteerRows> = kLeastBlocks<WalkRows>;

struct GrantRows {
  static constexpr uint32_t kThreads = kRowsPerBlock;

  Extent rows;
  GrantJob job;

  DROVES_DEVICE void operator()(const Block& block) const {
    each_row(block, rows, [&](uint32_t at) { job(at, rows.get().end); });
  }
};

// X(the kernel's name, its struct).
// clang-format off
#define DROVES_BUILT_IN_KERNELS(X)              \
  X(interpret,  Interpret)                      \
  X(plan,       PlanRows)                       \
  X(walk,       WalkRows)                       \
  X(route,      RouteRows)                      \
  X(steer,      SteerRows)                      \
  X(grant,      GrantRows)                      \
  X(sort_tiles, TaskBatch<SortTiles>)           \
  X(merge_runs, TaskBatch<MergeRuns>)           \
  X(prefix_sum, TaskBatch<PrefixSumTask>)
// clang-format on

}  // namespace droves::kernels::gpu
