#include "kernels/cuda/queue.h"

#include <algorithm>
#include <utility>

namespace droves::kernels::gpu {
namespace {

constexpr size_t kTableSpace = size_t{1} << 20U;
constexpr size_t kTableAlignment = 16;
/// How much is allocated at most while old memory waits to be freed.
constexpr size_t kMostBesideRetired = size_t{256} << 20U;
/// Threads that find no row cost next to nothing, so a bound has this much to spare at the least.
constexpr uint32_t kLeastSlack = 512;

}  // namespace

GpuQueue::~GpuQueue() {
  for (uint32_t* memory : kept_) release(memory);
  release(scratch_.memory);
  release(tables_.memory);
  free_retired();
}

bool GpuQueue::counted(size_t items) {
  if (items == 0) return false;
  ++counts_.device_ops;
  is_busy_ = true;
  return true;
}

uint32_t* GpuQueue::allocate(size_t words) {
  const size_t bytes = std::max<size_t>(words * sizeof(uint32_t), 1);
  if (!retired_.empty() && (bytes_since_freeing_ += bytes) > kMostBesideRetired) free_retired();
  if (retired_.capacity() <= live_allocations_) retired_.reserve(2 * live_allocations_ + 1);
  void* memory = nullptr;
  try {
    memory = executor_->allocate(bytes);
  } catch (const OutOfMemory&) {
    free_retired();
    memory = executor_->allocate(bytes);
  }
  ++counts_.allocations;
  ++live_allocations_;
  return static_cast<uint32_t*>(memory);
}

void GpuQueue::release(uint32_t* memory) noexcept {
  if (memory != nullptr) retired_.push_back(memory);
}

void GpuQueue::free_retired() noexcept {
  if (retired_.empty()) return;
  if (std::exchange(is_busy_, false)) ++counts_.waits;
  for (void* memory : retired_) executor_->release(memory);
  live_allocations_ -= retired_.size();
  retired_.clear();
  bytes_since_freeing_ = 0;
}

void GpuQueue::fill(uint32_t* memory, size_t words, uint8_t byte) {
  if (counted(words)) executor_->fill(memory, byte, words * sizeof(uint32_t));
}

void GpuQueue::copy(const uint32_t* from, uint32_t* to, size_t words) {
  if (counted(words)) executor_->copy(from, to, words * sizeof(uint32_t));
}

void GpuQueue::upload_bytes(Bytes from, void* to) {
  if (!counted(from.size())) return;
  ++counts_.uploads;
  executor_->upload(from, to);
}

void GpuQueue::download(std::span<const Download> downloads) {
  for (const Download& each : downloads) counted(each.to.size());
  if (!std::exchange(is_busy_, false)) return;
  ++counts_.waits;
  executor_->download(downloads);
  free_retired();
}

void GpuQueue::enqueue(CompiledKernel kernel, LaunchShape shape, Bytes parameter) {
  if (!counted(shape.blocks)) return;
  ++counts_.generated_launches;
  executor_->launch(kernel, shape, parameter);
}

void GpuQueue::grow(Buffer& buffer, size_t bytes) {
  release(std::exchange(buffer, {}).memory);
  buffer = {allocate((bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t)), bytes};
}

void* GpuQueue::scratch(size_t bytes) {
  if (bytes > scratch_.bytes) grow(scratch_, bytes + bytes / 2);
  return scratch_.memory;
}

const void* GpuQueue::table(Bytes bytes) {
  std::string key(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (const auto known = table_copies_.find(key); known != table_copies_.end())
    return known->second;
  if (tables_used_ + bytes.size() > tables_.bytes) {
    table_copies_.clear();
    tables_used_ = 0;
    if (16 * bytes.size() > tables_.bytes) grow(tables_, std::max(kTableSpace, 32 * bytes.size()));
  }
  uint32_t* copy = tables_.memory + tables_used_ / sizeof(uint32_t);
  upload_bytes(bytes, copy);
  table_copies_.emplace(std::move(key), copy);
  tables_used_ += (bytes.size() / kTableAlignment + 1) * kTableAlignment;
  return copy;
}

Extent GpuQueue::stable_extent(Extent extent) {
  const uint32_t most = extent.rows.size();
  if (most == 0) return {};
  if (extent.end == nullptr) return extent;
  uint32_t& bound = bounds_[{extent.begin, extent.end}];
  const uint32_t roomy = most + most / 8 + kLeastSlack;
  if (most > bound || bound > 2 * roomy) bound = roomy;
  extent.rows = {0, bound};
  return extent;
}

}  // namespace droves::kernels::gpu
