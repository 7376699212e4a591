// The statistics of many runs of one setting: pass rates, confidence intervals and first failures.
// Nothing here depends on the order of the runs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/lab/history.h"
#include "host/lab/lab.h"

namespace droves::lab {

struct Interval {
  double low = 0;
  double high = 1;
};

/// Wilson's 95% score interval for the chance behind so many successes.
Interval wilson_interval(uint64_t successes, uint64_t trials);

/// Whether so many successes make up this share, which was written as a decimal.
bool reaches(uint64_t successes, uint64_t trials, float share);

/// One expectation over the runs.
struct Score {
  struct Failure {
    uint64_t seed = 0;
    Verdict verdict;
    std::string cause = {};  ///< The message of the incident that failed it, if one did.
  };

  uint64_t held = 0;
  uint64_t cut_short = 0;                     ///< Runs that exploded before it was settled.
  uint64_t shortfall = 0;                     ///< The sum, in millionths.
  std::optional<Failure> first_failure = {};  ///< On the lowest seed.
};

/// The runs that had one kind of incident.
struct IncidentCount {
  uint64_t runs = 0;
  uint64_t first_seed = 0;   ///< The lowest.
  std::string message = {};  ///< Of that seed's run.
};

struct Tally {
  uint64_t runs = 0;
  uint64_t exploded = 0;
  uint64_t peak = 0;
  std::vector<Score> scores = {};  ///< By expectation.
  std::map<Incident, IncidentCount> incidents = {};
  uint64_t digest = 0;  ///< Of all that the expectations read.

  void add(const Outcome& outcome);
  void merge(const Tally& other);

  uint64_t runs_with(Incident incident) const;
  double share(size_t expectation) const;
  Interval interval(size_t expectation) const;
  bool meets(const Expectations& all, size_t expectation) const;
  /// Empty if it meets them all.
  std::vector<size_t> unmet(const Expectations& all) const;
};

struct Seeds {
  uint64_t first = 1;
  uint64_t count = 1;
};

/// Throws an InputError if they would pass the last seed that there is.
void require_seeds(Seeds seeds);

/// Runs every setting on the same seeds.
std::vector<Tally> assess(Lab& lab, std::span<const Overrides> settings, Seeds seeds,
                          const JobOptions& job_options);
/// The same for one. Its runs also go into `history`, unless that is null.
Tally assess(Lab& lab, const Overrides& setting, Seeds seeds, const JobOptions& job_options,
             History* history = nullptr);

}  // namespace droves::lab
