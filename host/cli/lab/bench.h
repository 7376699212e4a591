// The part of `droves bench` that times many small worlds against one world of their total size.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/cli/commands.h"
#include "host/format/json_fwd.h"
#include "host/verify/compare.h"

namespace droves::cli {

struct WorldsTrial {
  EngineSpec entry;
  uint64_t worlds = 0;
  uint64_t ticks = 0;
  double many_ns = 0;  ///< For each agent-tick, as is `one_ns`.
  double one_ns = 0;
};

/// Returns those that ran to their end.
std::vector<WorldsTrial> time_many_worlds(std::span<const EngineSpec> entries,
                                          const BenchOptions& options);

std::string worlds_text(std::span<const WorldsTrial> trials);
Json worlds_json(std::span<const WorldsTrial> trials);

}  // namespace droves::cli
