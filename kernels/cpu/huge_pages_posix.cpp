#include <sys/mman.h>

#include <memory>

#include "kernels/cpu/huge_pages.h"

namespace droves::kernels::cpu {

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20U;
  // In a smaller block, the unused part of one page could be much of the whole.
  if (bytes >= 4 * kHugePage && std::align(kHugePage, kHugePage, block, bytes) != nullptr)
    madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace droves::kernels::cpu
