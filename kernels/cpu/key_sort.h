// Sorts the queue of a lottery or of births. Its keys are spread fairly evenly, by owner, lot or id,
// so a distribution sort puts most in place with no comparison.
#pragma once

#include <vector>

#include "kernels/device/extent.h"

namespace droves::kernels::cpu {

class KeySort {
 public:
  void run(const SortJob& job);

 private:
  void sort(const SortJob& job, size_t first, size_t end);

  std::vector<SortItem> items_;
  std::vector<SortItem> spare_;
  std::vector<uint32_t> counts_;  ///< A stack, with each level's buckets.
};

}  // namespace droves::kernels::cpu
