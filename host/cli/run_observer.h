// Something more to do with `run`, such as taking pictures of it.
#pragma once

#include "host/cli/outputs.h"

namespace droves::cli {

/// It must not change the world.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  /// Before the world is built, so that a mistake shows at once. `files` lasts until the end.
  virtual void prepare(const Model& /*model*/, OutputSet& /*files*/) {}
  /// Before the first tick, and after each.
  virtual void look(Simulation& /*simulation*/) {}
  /// Once the run's own outputs are safe.
  virtual void finish(Simulation& /*simulation*/) {}
};

Exit run_command(const RunOptions& options, RunObserver& observer);

}  // namespace droves::cli
