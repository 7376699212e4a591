// A parallel counting sort of rows by grid cell, for rows that are nearly in order already.
//
// Each thread takes a share of the rows, and the range of cells that those rows were in. The few
// rows that have left their thread's range are listed, and picked up by the thread that owns it.
// Rows of one cell come out in an order that depends on the threads; no result does.
#pragma once

#include <vector>

#include "kernels/cpu/parallel_for.h"

namespace droves::kernels::cpu {

class CellSort {
 public:
  /// As `CpuDevice::sort_by_cell`.
  void run(const ParallelFor& parallel, const uint32_t* cell, uint32_t rows, uint32_t cells,
           uint32_t* order, uint32_t* starts);

 private:
  struct alignas(64) Share {
    Rows strays;  ///< In `strays_`.
    uint32_t kept = 0;
  };

  std::vector<Share> shares_;
  std::vector<uint32_t> strays_;
};

}  // namespace droves::kernels::cpu
