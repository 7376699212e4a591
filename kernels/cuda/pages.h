// Whole pages of memory that can be made unreadable.
#pragma once

#include <cstddef>

namespace droves::kernels::on_host {

/// Throws std::bad_alloc. They begin open.
char* map_pages(size_t bytes);
void unmap_pages(char* pages, size_t bytes) noexcept;
void set_open(char* pages, size_t bytes, bool open) noexcept;

}  // namespace droves::kernels::on_host
