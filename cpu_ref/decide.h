// The steps of one agent's decision, so that a trace can watch the very code that decides.
#pragma once

#include <vector>

#include "cpu_ref/scope.h"
#include "cpu_ref/trace.h"

namespace droves::ref {

struct Option {
  uint32_t action = 0;
  float score = 0;
  float bucket = 0;
  bool running = false;
};

bool is_running(const Scope& scope, uint32_t action);
Obstacle obstacle_to(const Scope& scope, uint32_t index);
/// For an action that is available.
Option weigh(const Scope& scope, uint32_t index);
/// The actions with a positive score in the highest bucket that has any, best first.
std::vector<Option> ranked_options(const Scope& scope);
/// Drops the options that `pick` does not name, and leaves the rest in name order.
void keep_candidates(const Brain& brain, float amount, std::vector<Option>& options);

/// A decision is these two. The first ends a running action that is not available, and says why.
Obstacle drop_failed_action(const Scope& scope);
Verdict decide_for(const Scope& scope);

}  // namespace droves::ref
