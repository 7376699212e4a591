// Sorts and scans, by Thrust and CUB. They have a file of their own because it is slow to compile.
#pragma once

#include "kernels/cuda/workspace.h"

namespace droves::kernels::DROVES_GPU_NAMESPACE {

/// Looks at just the lowest `bits` of each key.
void sort_by_low_bits(Workspace& workspace, const uint32_t* keys, const uint32_t* values,
                      uint32_t size, int bits, uint32_t* sorted_keys, uint32_t* sorted_values);
void stable_sort_pairs(Workspace& workspace, uint64_t* keys, uint64_t* values, uint32_t size);
void scan_in_place(Workspace& workspace, uint32_t* values, uint32_t size);

}  // namespace droves::kernels::DROVES_GPU_NAMESPACE
