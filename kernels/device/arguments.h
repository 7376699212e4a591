// What a fused kernel is told at each launch. Generated code and the interpreter take the same
// bytes. For each chain in turn they are its `ChainArguments`, the `PassArguments` of those passes
// that take any, and an address for each of its slots.
#pragma once

#include "kernels/bytecode/program.h"
#include "kernels/device/extent.h"

namespace droves::kernels {

/// Each chain has whole blocks of this many threads, and each thread has one row.
inline constexpr uint32_t kRowsPerBlock = 128;

struct ChainArguments {
  Extent extent;
  uint32_t first_block = 0;
  uint32_t end_block = 0;
};

struct PassArguments {
  Arguments grid;
  uint32_t is_on = 0;  ///< Whether its guard holds.
  uint32_t parts = 0;  ///< As in `ScanCode`. Scans that differ only in these can share their code.
};

/// The ref of a thread's row, or 0 if it has none.
DROVES_INLINE uint32_t ref_of_item(const Extent& extent, uint32_t item) {
  const Rows rows = extent.get();
  return item < rows.size() ? rows.begin + item + 1 : 0;
}

}  // namespace droves::kernels
