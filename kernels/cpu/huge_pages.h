// Asks the system to back a large block with huge pages. Reads that are scattered over a map or a
// large table then miss the processor's cache of addresses far less often.
#pragma once

#include <cstddef>

namespace droves::kernels::cpu {

/// It is only a hint, and changes nothing in the block.
void prefer_huge_pages(void* block, size_t bytes);

}  // namespace droves::kernels::cpu
