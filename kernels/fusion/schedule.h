// Kernel fusion: packs the steps of a stage into as few launches as their dependencies allow.
//
// Independent steps share a launch. So does a step that needs only what an earlier one left in the
// same row, since one thread can run both. Any other dependency takes the end of a launch, which is
// the only barrier that a GPU has.
#pragma once

#include "kernels/fusion/kernel.h"

namespace droves::kernels {

/// A column that a launch reads, or one that it writes. This is what `Statistics::bytes_moved`
/// counts: each row once in each launch, since the caches serve the rest. Accesses that few rows
/// are likely to make are left out: masked programs, conditional writes to other rows, and bids.
struct Traffic {
  ColumnId column = kNoColumn;
  std::vector<std::pair<Guard, Domain>> users;
};

/// A kernel, or else steps that are all of one other type, or else nothing. Then any swaps, which
/// cost the device nothing.
struct Launch {
  std::optional<size_t> kernel;
  std::vector<const Step*> steps;  ///< With the swaps.
  std::vector<Traffic> traffic;
};

struct Schedule {
  std::vector<Launch> launches;
  std::vector<Kernel> kernels;
  bool may_warn = false;
  // For whoever runs it.
  uint64_t runs = 0;
  bool is_compiled = false;
};

/// It points into the stage.
Schedule schedule_of(const LoweredModel& lowered, const Stage& stage);

}  // namespace droves::kernels
