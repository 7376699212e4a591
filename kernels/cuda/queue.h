// The half of a GPU's `Device` that deals with memory. It counts the work that it gives its
// `Executor`, defers frees, and holds the scratch memory and tables that launches need beside the
// columns. gpu.cpp adds the kernels.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <unordered_map>

#include "kernels/cuda/executor.h"

namespace droves::kernels::gpu {

/// Work is recognised by its bytes, for graphs and for tables, so none of them may be padding.
/// A 32-bit build has no GPU, and on the emulator padding could only make the same work look new.
template <class T>
Bytes bytes_of(std::span<const T> values) {
  static_assert(sizeof(void*) == 4 || std::has_unique_object_representations_v<T>);
  return std::as_bytes(values);
}

class GpuQueue : public GpuDevice {
 public:
  explicit GpuQueue(std::unique_ptr<Executor> executor) : executor_(std::move(executor)) {}
  ~GpuQueue() override;

  uint32_t* allocate(size_t words) final;
  /// Freeing memory takes a wait, so it is put off until the next one, or until the room is needed.
  void release(uint32_t* memory) noexcept final;
  std::optional<uint64_t> own_memory() const final { return executor_->memory(); }
  void fill(uint32_t* memory, size_t words, uint8_t byte) final;
  void copy(const uint32_t* from, uint32_t* to, size_t words) final;
  void upload(std::span<const uint32_t> from, uint32_t* to) final {
    upload_bytes(std::as_bytes(from), to);
  }
  void download(std::span<const Download> downloads) final;
  void submit() final { executor_->submit(); }
  Statistics statistics() const final { return counts_; }

  Executor& executor() const { return *executor_; }
  /// These launch a kernel, unless the shape has no blocks.
  template <class Work>
  void enqueue(BuiltInKernel kernel, LaunchShape shape, const Work& work) {
    if (counted(shape.blocks)) executor_->launch(kernel, shape, bytes_of(std::span(&work, 1)));
  }
  void enqueue(CompiledKernel kernel, LaunchShape shape, Bytes parameter);

  /// Working space until the next call. The card's work is in order, so earlier users are done.
  void* scratch(size_t bytes);
  /// A copy that lasts as long as this object.
  template <class T>
  const T* keep(std::span<const T> values) {
    static_assert(sizeof(T) % sizeof(uint32_t) == 0);
    kept_.reserve(kept_.size() + 1);
    void* memory = kept_.emplace_back(allocate(values.size_bytes() / sizeof(uint32_t)));
    upload_bytes(std::as_bytes(values), memory);
    return static_cast<const T*>(memory);
  }
  /// A copy for the next launch. A steady tick asks for the same ones again, and uploads none.
  const void* table(Bytes bytes);
  /// The same rows, but if the card knows their number, with a bound that seldom changes. That
  /// keeps a launch the same from tick to tick.
  Extent stable_extent(Extent extent);

 private:
  struct Buffer {
    uint32_t* memory = nullptr;
    size_t bytes = 0;
  };

  /// False for no work at all, which a card would refuse.
  bool counted(size_t items);
  void upload_bytes(Bytes from, void* to);
  void free_retired() noexcept;
  void grow(Buffer& buffer, size_t bytes);

  std::unique_ptr<Executor> executor_;
  Statistics counts_;
  bool is_busy_ = false;  ///< It has been given work since the last wait.
  std::vector<uint32_t*> kept_;
  std::vector<void*> retired_;  ///< It has room for every allocation.
  size_t live_allocations_ = 0;
  size_t bytes_since_freeing_ = 0;
  Buffer scratch_;
  Buffer tables_;
  size_t tables_used_ = 0;
  std::unordered_map<std::string, const void*> table_copies_;
  std::map<std::pair<const uint32_t*, const uint32_t*>, uint32_t> bounds_;
};

}  // namespace droves::kernels::gpu
