// The description of a stencil: a program over the cells of a grid, which the CPU may skip where
// nothing has changed.
#pragma once

#include <span>

#include "kernels/bytecode/program.h"

namespace droves::kernels {

inline constexpr size_t kMostStencilColumns = 16;

/// A value that a stencil stores. The two are one column unless it has a back buffer.
struct StencilColumn {
  ColumnId now = kNoColumn;
  ColumnId next = kNoColumn;
};

struct StencilJob {
  uint32_t columns = 0;  ///< Of one world's cells, as are `lines`.
  uint32_t lines = 0;
  uint32_t worlds = 0;
  int32_t radius = 0;
  bool wraps = false;
  std::span<const StencilColumn> stored;
  uint64_t disturbances = 0;  ///< It goes up whenever anything else writes what a stencil reads.
};

}  // namespace droves::kernels
