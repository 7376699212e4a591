// The utility brain.
#pragma once

#include <vector>

#include "cpu_ref/tick/scope.h"
#include "cpu_ref/trace.h"

namespace droves::ref {

struct Option {
  uint32_t action = 0;
  float score = 0;
  float bucket = 0;
  bool running = false;
};

/// For an action that is available.
Option weigh(const Scope& scope, uint32_t index);
/// The actions with a positive score in the highest bucket that has any, best first.
std::vector<Option> ranked_options(const Scope& scope);
/// Drops the options that `pick` does not name, and leaves the rest in name order.
void keep_candidates(const Brain& brain, float amount, std::vector<Option>& options);

Verdict think_by_score(const Scope& scope);

}  // namespace droves::ref
