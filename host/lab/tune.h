// The optimiser of `droves tune`. It searches with NLopt for a setting that meets every
// expectation, and then checks it on fresh seeds.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/lab/axis.h"
#include "host/lab/tally.h"

namespace droves::lab {

/// A setting that was tried, and the tally of its runs.
struct Trial {
  Overrides changes;  ///< Only the params that differ from the scenario's.
  Seeds seeds = {};
  Tally tally = {};
};

struct Tuning {
  std::vector<Trial> tries;  ///< In order. The first is the scenario as it is.
  Trial best;                ///< On the seeds of the search.
  /// Of settings that the search passed, on seeds that it had not seen. The last is of `best`, if
  /// that is confirmed.
  std::vector<Trial> checks;
  bool confirmed = false;
};

/// How many seeds, from the first upward, `tune` may use in all.
uint64_t seeds_for_tuning(uint64_t count);

/// `baseline` is the scenario's own setting on these seeds. It makes about `most_tries` others.
Tuning tune(Lab& lab, std::span<const Axis> axes, Seeds seeds, const JobOptions& job_options,
            const Tally& baseline, uint64_t most_tries);

}  // namespace droves::lab
