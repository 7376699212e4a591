#include "kernels/cuda/mock_card.h"

#include <cstring>
#include <numeric>
#include <stdexcept>

#include "kernels/cuda/pages.h"

namespace droves::kernels::on_host {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kSharedChunk = size_t{1} << 20U;

}  // namespace

Card::Access::Access(Card& card) : card_(card) {
  if (card_.accesses_++ != 0) return;
  for (const auto& [pages, chunk] : card_.chunks_) set_open(pages, chunk.size, true);
}

Card::Access::~Access() {
  if (--card_.accesses_ != 0) return;
  for (const auto& [pages, chunk] : card_.chunks_) set_open(pages, chunk.size, false);
}

Card::~Card() {
  for (const auto& [pages, chunk] : chunks_) unmap_pages(pages, chunk.size);
}

void* Card::allocate(size_t bytes) {
  const size_t size = (bytes / kAlignment + 1) * kAlignment;
  const bool alone = size > kSharedChunk / 8;
  char* pages = filling_;
  if (alone || pages == nullptr || chunks_[pages].used + size > kSharedChunk) {
    const Chunk fresh{.size = alone ? size : kSharedChunk};
    pages = map_pages(fresh.size);
    chunks_[pages] = fresh;
    if (!alone) filling_ = pages;
  }
  Chunk& chunk = chunks_[pages];
  char* memory = pages + std::exchange(chunk.used, chunk.used + size);
  ++chunk.allocations;
  allocations_[memory] = bytes;

  set_open(pages, chunk.size, true);
  std::memset(memory, kPoison, size);
  set_open(pages, chunk.size, accesses_ != 0);
  return memory;
}

void Card::release(void* memory) noexcept {
  const auto allocation = allocations_.find(static_cast<char*>(memory));
  const auto home = std::prev(chunks_.upper_bound(static_cast<char*>(memory)));
  auto& [pages, chunk] = *home;
  if (--chunk.allocations == 0 && pages != filling_) {
    unmap_pages(pages, chunk.size);
    chunks_.erase(home);
  } else {
    set_open(pages, chunk.size, true);
    std::memset(memory, kPoison, allocation->second);
    set_open(pages, chunk.size, accesses_ != 0);
  }
  allocations_.erase(allocation);
}

void Card::require_inside(const void* memory, size_t bytes) const {
  const auto* first = static_cast<const char*>(memory);
  const auto after = allocations_.upper_bound(first);
  if (after == allocations_.begin() ||
      first + bytes > std::prev(after)->first + std::prev(after)->second) {
    throw std::logic_error("the GPU pipeline used memory that is not inside a device allocation");
  }
}

void Card::fill(void* memory, uint8_t byte, size_t bytes) {
  require_inside(memory, bytes);
  const Access access(*this);
  std::memset(memory, byte, bytes);
}

void Card::copy(const void* from, void* to, size_t bytes) {
  require_inside(from, bytes);
  upload(from, to, bytes);
}

void Card::upload(const void* from, void* to, size_t bytes) {
  require_inside(to, bytes);
  const Access access(*this);
  std::memcpy(to, from, bytes);
}

void Card::download(std::span<const Download> downloads) {
  const Access access(*this);
  for (const Download& each : downloads) {
    require_inside(each.from, each.to.size_bytes());
    std::copy_n(each.from, each.to.size(), each.to.begin());
  }
}

void Card::check_shape(const Launch& shape) {
  if (shape.blocks == 0 || shape.threads == 0 || shape.threads > Launch::kLargestBlock ||
      shape.shared_words > Launch::kSharedWords) {
    throw std::logic_error("the GPU pipeline asked for a launch that a card would refuse");
  }
}

std::vector<uint32_t> Card::shuffled(uint32_t size) {
  std::vector<uint32_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (uint32_t left = size; left > 1; --left)
    std::swap(order[left - 1], order[draws::mix(++shuffles_) % left]);
  return order;
}

}  // namespace droves::kernels::on_host
