// Whole pages of memory that can be made unreadable.
#pragma once

#include <cstddef>

namespace droves::kernels::gpu {

/// Throws std::bad_alloc. Open them before use.
char* map_pages(size_t bytes);
void unmap_pages(char* pages, size_t bytes) noexcept;
/// This may open or close all other such pages too, and only for this thread.
void set_open(char* pages, size_t bytes, bool open) noexcept;

}  // namespace droves::kernels::gpu
