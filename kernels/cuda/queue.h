// Wraps an `Executor` to count its work, defer frees, and hold the scratch memory and tables that
// launches need beside the columns.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <unordered_map>

#include "kernels/cuda/executor.h"

namespace droves::kernels::gpu {

/// Work is recognised by its bytes, for graphs and for tables, so none of them may be padding.
template <class T>
Bytes bytes_of(std::span<const T> values) {
  static_assert(std::has_unique_object_representations_v<T>);
  return std::as_bytes(values);
}

class Queue {
 public:
  explicit Queue(std::unique_ptr<Executor> executor) : executor_(std::move(executor)) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  Executor& executor() const { return *executor_; }
  const Statistics& counts() const { return counts_; }

  // Any size may be 0.
  void* allocate(size_t bytes);
  /// Freeing memory takes a wait, so it is put off until the next one, or until the room is needed.
  void release(void* memory) noexcept;
  void fill(void* memory, uint8_t byte, size_t bytes);
  void copy(const void* from, void* to, size_t bytes);
  void upload(Bytes from, void* to);
  void download(std::span<const Download> downloads);
  template <class Work>
  void launch(BuiltInKernel kernel, LaunchShape shape, const Work& work) {
    if (counted(shape.blocks)) executor_->launch(kernel, shape, bytes_of(std::span(&work, 1)));
  }
  void launch(CompiledKernel kernel, LaunchShape shape, Bytes parameter);

  /// Working space until the next call. The card's work is in order, so earlier users are done.
  void* scratch(size_t bytes);
  /// A copy that lasts as long as this object.
  template <class T>
  const T* keep(std::span<const T> values) {
    kept_.reserve(kept_.size() + 1);
    void* memory = kept_.emplace_back(allocate(values.size_bytes()));
    upload(std::as_bytes(values), memory);
    return static_cast<const T*>(memory);
  }
  /// A copy for the next launch. A steady tick asks for the same ones again, and uploads none.
  const std::byte* table(Bytes bytes);
  /// The same rows, but if the card knows their number, with a bound that seldom changes. That
  /// keeps a launch the same from tick to tick.
  Extent stable_extent(Extent extent);

 private:
  struct Buffer {
    std::byte* memory = nullptr;
    size_t bytes = 0;
  };

  /// False for no work at all, which a card would refuse.
  bool counted(size_t items);
  void free_retired() noexcept;
  void grow(Buffer& buffer, size_t bytes);

  std::unique_ptr<Executor> executor_;
  Statistics counts_;
  bool is_busy_ = false;  ///< It has been given work since the last wait.
  std::vector<void*> kept_;
  std::vector<void*> retired_;  ///< It has room for every allocation.
  size_t live_allocations_ = 0;
  size_t bytes_since_freeing_ = 0;
  Buffer scratch_;
  Buffer tables_;
  size_t tables_used_ = 0;
  std::unordered_map<std::string, size_t> table_places_;
  std::map<std::pair<const uint32_t*, const uint32_t*>, uint32_t> bounds_;
};

}  // namespace droves::kernels::gpu
