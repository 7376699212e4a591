// The GPU's merge sort and prefix sum. They are the project's own, and not CUB's, because they take
// their lengths from device memory and serve several lists in one launch. That keeps a tick free of
// waits, and the same from one tick to the next, so that it can be replayed as a graph.
#pragma once

#include "kernels/cuda/platform.h"
#include "kernels/device/extent.h"

namespace droves::kernels::gpu {

/// A launch that gives each task a stretch of its blocks.
template <class Task>
struct TaskBatch {
  static constexpr uint32_t kThreads = Task::kThreads;
  static constexpr uint32_t kMost = 16;

  Task tasks[kMost] = {};
  uint32_t end_blocks[kMost] = {};

  DROVES_DEVICE void operator()(Block block) const {
    uint32_t task = 0;
    while (block.index >= end_blocks[task]) ++task;
    block.index -= task != 0 ? end_blocks[task - 1] : 0;
    tasks[task](block);
  }
};

DROVES_INLINE uint32_t lesser(uint64_t a, uint64_t b) {
  return static_cast<uint32_t>(a < b ? a : b);
}

/// Where a pass of the sort leaves its items: in working space or, at the last, as the job's order.
struct SortOutput {
  SortJob job;
  SortItem* items = nullptr;

  DROVES_DEVICE void put(uint32_t place, SortItem item) const {
    if (items != nullptr) {
      items[place] = item;
    } else {
      job.order[place] = item.row + 1;
    }
  }
};

/// Each block sorts a tile in shared memory, by a bitonic network whose exchanges all ascend. So a
/// tile that is not full needs no padding.
struct SortTiles {
  static constexpr uint32_t kTile = 2048;
  static constexpr uint32_t kThreads = kTile / 2;
  static constexpr uint32_t kSharedBytes = kTile * (sizeof(uint64_t) + sizeof(uint32_t));

  SortOutput output;

  DROVES_DEVICE void operator()(const Block& block) const {
    const SortJob& job = output.job;
    const uint32_t size = job.rows.get().end;
    const uint32_t first = block.index * kTile;
    if (first >= size) return;
    const uint32_t count = lesser(size - first, kTile);
    auto* keys = static_cast<uint64_t*>(block.shared);
    auto* rows = reinterpret_cast<uint32_t*>(keys + kTile);
    const auto each_item = [&](auto work) {
      block.each_thread([&](uint32_t thread) {
        for (uint32_t i = thread; i < count; i += kThreads) work(i);
      });
    };
    each_item([&](uint32_t i) {
      keys[i] = job.keys[first + i];
      rows[i] = first + i;
    });
    block.sync();
    for (uint32_t width = 1; width < count; width *= 2) {
      for (uint32_t gap = width; gap != 0; gap /= 2) {
        block.each_thread([&](uint32_t thread) {
          const uint32_t low = 2 * thread - (thread & (gap - 1));
          const uint32_t high = low ^ (gap == width ? 2 * gap - 1 : gap);
          if (high >= count) return;
          const SortItem a = {keys[low], rows[low]};
          const SortItem b = {keys[high], rows[high]};
          if (!job.is_before(b, a)) return;
          keys[low] = b.key;
          rows[low] = b.row;
          keys[high] = a.key;
          rows[high] = a.row;
        });
        block.sync();
      }
    }
    each_item([&](uint32_t i) { output.put(first + i, {keys[i], rows[i]}); });
  }
};

/// Merges each `fan_in` sorted runs into one. An item's new index is the number of items before it,
/// which its thread finds by a binary search of each run.
struct MergeRuns {
  static constexpr uint32_t kThreads = 128;
  static constexpr uint32_t kSharedBytes = 0;
  static constexpr uint32_t kMostFanIn = 64;
  /// Runs that are searched in step, so that their loads wait for memory together.
  static constexpr uint32_t kUnroll = 4;

  SortOutput output;
  const SortItem* from = nullptr;
  uint32_t length = 0;  ///< Of a run. It is a power of two.
  uint32_t fan_in = 0;

  DROVES_DEVICE void operator()(const Block& block) const {
    block.each_thread([&](uint32_t thread) {
      const uint32_t size = output.job.rows.get().end;
      const uint32_t own = block.index * kThreads + thread;
      if (own >= size) return;
      const SortItem item = from[own];
      const uint32_t first = own / length / fan_in * fan_in * length;
      const uint32_t end = lesser(first + uint64_t{fan_in} * length, size);
      uint32_t place = end - first <= length ? own : first;
      for (uint32_t run = first; end - first > length && run < end; run += kUnroll * length)
        place += count_before(item, run, end);
      output.put(place, item);
    });
  }

 private:
  DROVES_DEVICE uint32_t count_before(SortItem item, uint32_t first, uint32_t end) const {
    uint32_t counts[kUnroll] = {};
    for (uint32_t step = length; step != 0; step /= 2) {
      for (uint32_t i = 0; i < kUnroll; ++i) {
        const uint32_t last = first + i * length + counts[i] + step - 1;
        const bool is_inside = counts[i] + step <= length && last < end;
        const SortItem other = from[is_inside ? last : first];
        counts[i] += is_inside && output.job.is_before(other, item) ? step : 0;
      }
    }
    uint32_t total = 0;
    for (const uint32_t count : counts) total += count;
    return total;
  }
};

/// Adds up one number from each of a block's threads, in two levels.
class BlockSums {
 public:
  static constexpr uint32_t kGroup = 16;
  static constexpr uint32_t kThreads = kGroup * kGroup;
  static constexpr uint32_t kWords = kThreads + kGroup;

  template <class NumberOf>
  DROVES_DEVICE BlockSums(const Block& block, NumberOf number_of)
      : in_group_(static_cast<uint32_t*>(block.shared)), groups_(in_group_ + kThreads) {
    block.each_thread([&](uint32_t thread) { in_group_[thread] = number_of(thread); });
    block.sync();
    block.each_thread([&](uint32_t group) {
      if (group < kGroup) groups_[group] = scan(in_group_ + size_t{group} * kGroup, kGroup, 0);
    });
    block.sync();
  }

  /// Replaces each value by `sum` and those before it, and returns the sum of all.
  static DROVES_DEVICE uint32_t scan(uint32_t* values, uint32_t count, uint32_t sum) {
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t value = values[i];
      values[i] = sum;
      sum += value;
    }
    return sum;
  }

  DROVES_DEVICE uint32_t before(uint32_t thread) const {
    return sum_of(groups_, 0, thread / kGroup, 1) + in_group_[thread];
  }
  DROVES_DEVICE uint32_t total() const { return sum_of(groups_, 0, kGroup, 1); }

  static DROVES_DEVICE uint32_t sum_of(const uint32_t* values, uint32_t begin, uint32_t end,
                                       uint32_t stride) {
    uint32_t sum = 0;
    for (uint32_t i = begin; i < end; i += stride) sum += values[i];
    return sum;
  }

 private:
  uint32_t* in_group_;
  uint32_t* groups_;
};

/// A prefix sum by reduce-then-scan. Each block has a stretch of the list. If there are several,
/// a first launch leaves the total of each.
struct PrefixSumTask {
  static constexpr uint32_t kThreads = BlockSums::kThreads;
  static constexpr uint32_t kEach = 15;  ///< It is odd, so that threads use different banks.
  static constexpr uint32_t kChunk = kThreads * kEach;
  static constexpr uint32_t kSharedBytes = (BlockSums::kWords + kChunk) * sizeof(uint32_t);
  static constexpr uint32_t kMostStretches = 1024;

  PrefixSumJob job;
  uint32_t* totals = nullptr;
  uint32_t length = 0;
  uint32_t only_totals = 0;

  DROVES_DEVICE void operator()(const Block& block) const {
    const uint32_t size = job.rows.get().end;
    const uint32_t first = block.index * length;
    if (first >= size) return;
    const uint32_t end = lesser(uint64_t{first} + length, size);
    const uint32_t sum = BlockSums(block, [&](uint32_t thread) {
                           return only_totals != 0
                                      ? BlockSums::sum_of(job.from, first + thread, end, kThreads)
                                      : BlockSums::sum_of(totals, thread, block.index, kThreads);
                         }).total();
    if (only_totals == 0) return scan(block, {first, end}, sum);
    block.each_thread([&](uint32_t thread) {
      if (thread == 0) totals[block.index] = sum;
    });
  }

 private:
  DROVES_DEVICE void scan(const Block& block, Rows stretch, uint32_t sum) const {
    uint32_t* chunk = static_cast<uint32_t*>(block.shared) + BlockSums::kWords;
    for (uint32_t first = stretch.begin; first < stretch.end; first += kChunk) {
      const uint32_t count = lesser(stretch.end - first, kChunk);
      block.each_thread([&](uint32_t thread) {
        for (uint32_t i = thread; i < kChunk; i += kThreads)
          chunk[i] = i < count ? job.from[first + i] : 0;
      });
      block.sync();
      const BlockSums sums(block, [&](uint32_t thread) {
        return BlockSums::sum_of(chunk, thread * kEach, (thread + 1) * kEach, 1);
      });
      block.each_thread([&](uint32_t thread) {
        BlockSums::scan(chunk + size_t{thread} * kEach, kEach, sum + sums.before(thread));
      });
      sum += sums.total();
      block.sync();
      block.each_thread([&](uint32_t thread) {
        for (uint32_t i = thread; i < count; i += kThreads) job.to[first + i] = chunk[i];
      });
    }
  }
};

}  // namespace droves::kernels::gpu
