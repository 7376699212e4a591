// Memory for lists with a value for each tile. The generator makes dozens of them, and on a large
// map the system would take longer to clear fresh pages for each than most passes over them take.
#pragma once

#include <cstddef>
#include <vector>

namespace droves::terrain {

/// While one lives, its thread keeps the large lists that are freed, and uses their memory again.
class TilePool {
 public:
  TilePool();
  TilePool(const TilePool&) = delete;
  TilePool& operator=(const TilePool&) = delete;
  ~TilePool();

  // These work with or without a pool, and a list may outlive the pool that it came from.
  static void* allocate(size_t bytes);
  static void release(void* memory, size_t bytes) noexcept;

 private:
  struct Block {
    void* memory;
    size_t bytes;
  };

  TilePool* outer_;
  std::vector<Block> spare_;
};

template <class Value>
struct TileAllocator {
  using value_type = Value;

  TileAllocator() = default;
  template <class Other>
  explicit TileAllocator(TileAllocator<Other> /*other*/) {}

  Value* allocate(size_t count) {
    return static_cast<Value*>(TilePool::allocate(count * sizeof(Value)));
  }
  void deallocate(Value* values, size_t count) noexcept {
    TilePool::release(values, count * sizeof(Value));
  }
  bool operator==(const TileAllocator&) const = default;
};

template <class Value>
using Tiles = std::vector<Value, TileAllocator<Value>>;

}  // namespace droves::terrain
