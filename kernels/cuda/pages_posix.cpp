#include <sys/mman.h>

#include <new>

#include "kernels/cuda/pages.h"

namespace droves::kernels::on_host {

char* map_pages(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(pages);
}

void unmap_pages(char* pages, size_t bytes) noexcept { munmap(pages, bytes); }

void set_open(char* pages, size_t bytes, bool open) noexcept {
  mprotect(pages, bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

}  // namespace droves::kernels::on_host
