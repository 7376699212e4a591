// One run of a study: the job that asks for it, and the outcome that comes back.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "host/lab/incidents.h"
#include "host/sim/simulation.h"
#include "host/sim/stop_condition.h"
#include "model/state.h"

namespace droves::lab {

/// Unless it is told otherwise, a run explodes past the larger of these: so many agents, and so
/// many times those that it began with.
inline constexpr uint64_t kUsualMostAgents = 1'000'000;
inline constexpr uint64_t kUsualGrowth = 10;

inline constexpr Length kUsualLength = {100, Length::Unit::Days};

/// What all runs of a study share.
struct JobOptions {
  Length length = kUsualLength;
  std::optional<uint64_t> every = {};        ///< Ticks between rows. Empty for a row each day.
  std::optional<uint64_t> most_agents = {};  ///< A tick that ends with more explodes the run.
  bool hashes = false;                       ///< Whether outcomes have `hash` and `last`.
  /// Whether each run is as long as its own setting's expectations need. `length` is then that of
  /// the scenario's own setting.
  bool fits_expectations = false;
};

/// How many of its rows a run keeps.
enum class RowsKept : uint8_t { None, Sampled, Full };

struct Job {
  uint64_t run = 0;  ///< The caller's number for it.
  uint64_t seed = 1;
  Overrides setting = {};
  RowsKept rows_kept = RowsKept::None;
};

/// How one expectation fared in one run.
struct Verdict {
  /// Journals hold these numbers, so none may change.
  enum class Result : uint8_t {
    Held,
    Failed,
    SawNoRow,
    Exploded,
    ConditionNotFinite,  ///< The condition's own arithmetic gave NaN or infinity.
    RunNotFinite,
    NoMap,
  };

  Result result = Result::Held;
  Clock clock = {};                 ///< Of the row that shows a failure, or before the explosion.
  std::vector<double> values = {};  ///< In that row, by `values_read`. NaN is an empty cell.
  float shortfall = 0;              ///< How far it was from holding: 0 if it held, and at most 1.
};

enum class RunStatus : uint8_t { Ok, Exploded, NotFinite, NoMap };

constexpr std::string_view status_name(RunStatus status) {
  constexpr std::array<std::string_view, 4> kNames = {"ok", "exploded", "not_finite", "no_map"};
  return kNames[static_cast<size_t>(status)];
}

/// A run that exploded is described as it was before the tick that did it.
struct Outcome {
  uint64_t run = 0;
  uint64_t seed = 0;
  bool exploded = false;
  uint64_t hash = 0;
  std::optional<MetricRow> last = {};  ///< Empty if it exploded as it began.
  std::vector<Verdict> verdicts = {};
  std::vector<MetricRow> series = {};
  std::vector<Warning> warnings = {};
  uint64_t agent_ticks = 0;
  uint64_t peak = 0;  ///< The most agents at the end of a tick.
  uint32_t revision = kRulesRevision;
  Incidents incidents = {};
  uint64_t digest = 0;  ///< Of all that the expectations read.

  RunStatus status() const {
    if (incidents.contains(Incident::NoMap)) return RunStatus::NoMap;
    if (exploded) return RunStatus::Exploded;
    return incidents.contains(Incident::NotFinite) ? RunStatus::NotFinite : RunStatus::Ok;
  }
};

}  // namespace droves::lab
