// Storage for one value of each agent.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace by_hand {

/// Zeroed, with room for a whole vector past the last row. Pages never touched cost no memory.
template <class Value>
class Column {
 public:
  explicit Column(int capacity) : block_(std::calloc(capacity * sizeof(Value) + 3 * kPage, 1)) {
    if (!block_) throw std::bad_alloc();
    const size_t to_page = kPage - reinterpret_cast<uintptr_t>(block_.get()) % kPage;
    rows_ = static_cast<Value*>(block_.get()) + (to_page + next_skew()) / sizeof(Value);
  }

  Value& operator[](int row) const { return rows_[row]; }
  Value* from(int row) const { return rows_ + row; }

 private:
  static constexpr size_t kPage = 4096;
  static constexpr size_t kCacheLine = 64;

  /// Columns that began at the same place in a page would all compete for the same cache sets.
  static size_t next_skew() {
    static size_t made = 0;
    return ++made * 5 * kCacheLine % kPage;
  }

  struct Free {
    void operator()(void* block) const { std::free(block); }
  };
  std::unique_ptr<void, Free> block_;
  Value* rows_;
};

}  // namespace by_hand
