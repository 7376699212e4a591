// Chooses the back ends that take part in `compare`, `selftest` and `bench`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/cli/commands.h"
#include "host/verify/compare.h"

namespace droves::cli {

struct BackendList {
  std::vector<EngineSpec> entries;
  std::vector<std::string> left_out;  ///< Each says which and why.
};

/// Every back end that can run here, with `cpu` once for each number of threads.
BackendList available_backends(std::span<const int> cpu_threads);

/// Exactly these, or all that can run if there are none. `threads` is for those that name none.
BackendList requested_backends(std::span<const BackendRequest> requests, int threads);

/// Takes `ref` out if the run begins with more agents than it can step in good time.
void drop_reference_if_slow(BackendList& backends, const InitialState& initial,
                            const EngineOptions& options);

}  // namespace droves::cli
