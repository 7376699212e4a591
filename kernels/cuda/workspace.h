// Device memory that is lent out for a step and kept for the next, so that a tick allocates
// nothing.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/cuda/platform.h"

namespace droves::kernels::DROVES_GPU_NAMESPACE {

/// It is an allocator as Thrust wants one. A block may be lent again while the work that used it is
/// still queued, since the card does its work in order.
class Workspace {
 public:
  using value_type = char;

  explicit Workspace(Card& card) : card_(card) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    for (const Block& block : blocks_) card_.release(block.memory);
  }

  char* allocate(size_t bytes) {
    // The smallest free block that fits; failing that, the largest free one makes way for a new
    // one.
    auto block = std::find_if(blocks_.begin(), blocks_.end(),
                              [&](const Block& each) { return !each.lent && each.bytes >= bytes; });
    if (block == blocks_.end()) block = grow(bytes + bytes / 4 + 256);
    block->lent = true;
    return block->memory;
  }

  void deallocate(const char* memory, size_t /*bytes*/ = 0) {
    for (Block& block : blocks_) block.lent = block.lent && block.memory != memory;
  }

  uint64_t allocations() const { return allocations_; }

  /// Words that go back when it ends.
  class Loan {
   public:
    Loan(Workspace& from, size_t words)
        : from_(from), memory_(from.allocate(words * sizeof(uint32_t))) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { from_.deallocate(memory_); }

    uint32_t* words() const { return reinterpret_cast<uint32_t*>(memory_); }

   private:
    Workspace& from_;
    char* memory_;
  };

 private:
  struct Block {
    char* memory = nullptr;
    size_t bytes = 0;
    bool lent = false;
  };

  std::vector<Block>::iterator grow(size_t bytes) {
    const auto spare = std::find_if(blocks_.rbegin(), blocks_.rend(),
                                    [](const Block& each) { return !each.lent; });
    if (spare != blocks_.rend()) {
      card_.release(spare->memory);
      blocks_.erase(std::next(spare).base());
    }
    ++allocations_;
    const auto place = std::find_if(blocks_.begin(), blocks_.end(),
                                    [&](const Block& each) { return each.bytes > bytes; });
    return blocks_.insert(place, {static_cast<char*>(card_.allocate(bytes)), bytes});
  }

  Card& card_;
  std::vector<Block> blocks_;  ///< Smallest first.
  uint64_t allocations_ = 0;
};

}  // namespace droves::kernels::DROVES_GPU_NAMESPACE
