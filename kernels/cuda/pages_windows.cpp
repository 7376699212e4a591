#include <windows.h>

#include <new>

#include "kernels/cuda/pages.h"

namespace droves::kernels::gpu {

char* map_pages(size_t bytes) {
  void* pages = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) throw std::bad_alloc();
  return static_cast<char*>(pages);
}

void unmap_pages(char* pages, size_t /*bytes*/) noexcept { VirtualFree(pages, 0, MEM_RELEASE); }

void set_open(char* pages, size_t bytes, bool open) noexcept {
  DWORD before = 0;
  VirtualProtect(pages, bytes, open ? PAGE_READWRITE : PAGE_NOACCESS, &before);
}

}  // namespace droves::kernels::gpu
