// How much of the language a set of comparisons really ran.
#pragma once

#include <string>
#include <vector>

#include "host/verify/compare.h"

namespace droves {

class Coverage {
 public:
  void add(const Comparison& comparison);

  /// Each count is a sum over comparisons of the most that any contender reported.
  const ref::CoverageCounts& total() const { return total_; }
  uint64_t buffer_growths() const { return buffer_growths_; }
  /// The spellings of the operators and functions that never ran.
  std::vector<std::string> unused_ops() const;

 private:
  ref::CoverageCounts total_;
  uint64_t buffer_growths_ = 0;
};

}  // namespace droves
