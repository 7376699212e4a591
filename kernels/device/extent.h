// Ranges of rows, whose exact length may be known only on the device, and the jobs of the sort and
// the prefix sum.
#pragma once

#include "model/portable.h"

namespace droves::kernels {

struct Rows {
  uint32_t begin = 0;
  uint32_t end = 0;

  DROVES_INLINE uint32_t size() const { return end - begin; }
};

/// Where an address is given, the word there replaces that end of `rows`. There are then no more
/// rows than `rows` has, which is all that the host need know to size a launch.
struct Extent {
  Rows rows;
  const uint32_t* begin = nullptr;
  const uint32_t* end = nullptr;

  /// Only the device may call this.
  DROVES_INLINE Rows get() const {
    return {begin != nullptr ? *begin : rows.begin, end != nullptr ? *end : rows.end};
  }
};

struct SortItem {
  uint64_t key = 0;
  uint32_t row = 0;
};

/// A `Sort`, as addresses. Its rows begin at 0, as do those of a `PrefixSumJob`.
struct SortJob {
  const uint64_t* keys = nullptr;
  const uint64_t* ties = nullptr;
  uint32_t* order = nullptr;
  Extent rows;

  DROVES_INLINE bool is_before(SortItem a, SortItem b) const {
    if (a.key != b.key) return a.key < b.key;
    if (ties != nullptr && ties[a.row] != ties[b.row]) return ties[a.row] < ties[b.row];
    return a.row < b.row;
  }
};

struct PrefixSumJob {
  const uint32_t* from = nullptr;
  uint32_t* to = nullptr;
  Extent rows;
};

}  // namespace droves::kernels
