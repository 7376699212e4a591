#include <sys/mman.h>

#include <new>

#include "kernels/cuda/pages.h"

namespace droves::kernels::gpu {
#ifdef PKEY_DISABLE_ACCESS
namespace {

/// With a protection key, opening and closing take no system call, which is most of what a small
/// launch would cost. It is -1 where the processor has none.
int protection_key() {
  static const int key = pkey_alloc(0, 0);
  return key;
}

}  // namespace
#endif

char* map_pages(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
#ifdef PKEY_DISABLE_ACCESS
  if (protection_key() >= 0) pkey_mprotect(pages, bytes, PROT_READ | PROT_WRITE, protection_key());
#endif
  return static_cast<char*>(pages);
}

void unmap_pages(char* pages, size_t bytes) noexcept { munmap(pages, bytes); }

void set_open(char* pages, size_t bytes, bool open) noexcept {
#ifdef PKEY_DISABLE_ACCESS
  if (protection_key() >= 0) {
    pkey_set(protection_key(), open ? 0 : PKEY_DISABLE_ACCESS);
    return;
  }
#endif
  mprotect(pages, bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

}  // namespace droves::kernels::gpu
