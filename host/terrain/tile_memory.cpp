#include "host/terrain/tile_memory.h"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "host/platform/per_thread.h"
#include "host/platform/system.h"

namespace droves::terrain {
namespace {

constexpr size_t kLeastPooledBytes = size_t{1} << 18U;
constexpr size_t kMostSpareBlocks = 12;

TilePool*& current_pool() { return per_thread<TilePool*>(); }

/// Sizes go up in quarters, so that lists of much the same size can take each other's blocks.
size_t block_bytes(size_t bytes) {
  const size_t step = std::bit_floor(bytes) / 4;
  return (bytes + step - 1) / step * step;
}

}  // namespace

TilePool::TilePool() {
  spare_.reserve(kMostSpareBlocks);
  outer_ = std::exchange(current_pool(), this);
}

TilePool::~TilePool() {
  current_pool() = outer_;
  for (const Block& block : spare_) ::operator delete(block.memory);
}

void* TilePool::allocate(size_t bytes) {
  if (bytes < kLeastPooledBytes) return ::operator new(bytes);
  if (TilePool* pool = current_pool()) {
    const auto block = std::ranges::find(pool->spare_, block_bytes(bytes), &Block::bytes);
    if (block != pool->spare_.end()) {
      void* memory = block->memory;
      pool->spare_.erase(block);
      return memory;
    }
  }
  void* memory = ::operator new(block_bytes(bytes));
  prefer_huge_pages(memory, bytes);
  return memory;
}

void TilePool::release(void* memory, size_t bytes) noexcept {
  TilePool* pool = current_pool();
  if (bytes < kLeastPooledBytes || pool == nullptr) return ::operator delete(memory);
  if (pool->spare_.size() == kMostSpareBlocks) {
    const auto smallest = std::ranges::min_element(pool->spare_, {}, &Block::bytes);
    ::operator delete(smallest->memory);
    pool->spare_.erase(smallest);
  }
  pool->spare_.push_back({memory, block_bytes(bytes)});
}

}  // namespace droves::terrain
