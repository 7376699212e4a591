#include "kernels/cpu/key_sort.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace droves::kernels::cpu {
namespace {

constexpr size_t kFewItems = 12;
constexpr int kMostBucketBits = 14;

void insertion_sort(const SortJob& job, std::span<SortItem> items) {
  for (size_t next = 1; next < items.size(); ++next) {
    const SortItem item = items[next];
    size_t at = next;
    for (; at != 0 && job.is_before(item, items[at - 1]); --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

}  // namespace

void KeySort::run(const SortJob& job) {
  const uint32_t size = job.rows.get().end;
  if (items_.size() < size) {
    items_.resize(size);
    spare_.resize(size);
  }
  for (uint32_t row = 0; row < size; ++row) items_[row] = {job.keys[row], row};
  if (size > kFewItems) sort(job, 0, size);
  insertion_sort(job, {items_.data(), size});
  for (uint32_t i = 0; i < size; ++i) job.order[i] = items_[i].row + 1;
}

/// Leaves each item within `kFewItems` of its place.
void KeySort::sort(const SortJob& job, size_t first, size_t end) {
  const std::span items(items_.data() + first, end - first);
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  for (const SortItem& item : items) {
    least = std::min(least, item.key);
    most = std::max(most, item.key);
  }
  if (least == most) {
    std::ranges::sort(items, [&](SortItem a, SortItem b) { return job.is_before(a, b); });
    return;
  }
  const int bits = std::min(static_cast<int>(std::bit_width(items.size())) + 1, kMostBucketBits);
  const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - bits, 0);
  const size_t buckets = ((most - least) >> shift) + 1;
  const size_t base = counts_.size();
  counts_.resize(base + buckets);
  uint32_t* const next = counts_.data() + base;
  for (const SortItem& item : items) ++next[(item.key - least) >> shift];
  uint32_t total = 0;
  uint32_t fullest = 0;
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    fullest = std::max(fullest, next[bucket]);
    total += std::exchange(next[bucket], total);
  }
  for (const SortItem& item : items) spare_[next[(item.key - least) >> shift]++] = item;
  std::copy_n(spare_.begin(), items.size(), items.begin());
  for (size_t bucket = 0, begin = 0; fullest > kFewItems && bucket < buckets; ++bucket) {
    const size_t bucket_end = counts_[base + bucket];
    if (bucket_end - begin > kFewItems) sort(job, first + begin, first + bucket_end);
    begin = bucket_end;
  }
  counts_.resize(base);
}

}  // namespace droves::kernels::cpu
