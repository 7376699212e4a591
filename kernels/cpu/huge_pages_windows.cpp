#include "kernels/cpu/huge_pages.h"

namespace droves::kernels::cpu {

// Windows gives large pages only to a process with a privilege that a game does not have.
void prefer_huge_pages(void* /*block*/, size_t /*bytes*/) {}

}  // namespace droves::kernels::cpu
