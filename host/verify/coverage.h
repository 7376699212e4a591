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
  const Statistics& total() const { return total_; }
  /// The spellings of the operators and functions that never ran.
  std::vector<std::string> unused_ops() const;

 private:
  Statistics total_;
};

}  // namespace droves
