// Which back ends take part in `compare`, `selftest` and `bench`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/cli/commands.h"
#include "host/verify/compare.h"

namespace droves::cli {

struct Lineup {
  std::vector<EngineSpec> entries;
  std::vector<std::string> left_out;  ///< Each says which and why.
};

/// Every back end that can run here, with `cpu` once for each number of threads.
Lineup all_that_can_run(std::span<const int> cpu_threads);

/// Exactly these, or all that can run if there are none. `threads` is for those that name none.
Lineup requested_lineup(std::span<const BackendRequest> requests, int threads);

/// Takes `ref` out if the run begins with more agents than it can step in good time.
void spare_reference(Lineup& lineup, const InitialState& initial, const EngineOptions& options);

}  // namespace droves::cli
