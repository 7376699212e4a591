// Reports on a run's activity counters: the time in each action, why actions failed, the causes of
// death and the emitted events. It also diagnoses agents that flip between actions or stand idle.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/format/json_fwd.h"
#include "host/sim/simulation.h"
#include "model/activity.h"

namespace droves {

class ActivityReport {
 public:
  /// `activity_counts` are as `Engine::activity_counts` gives them. The model must outlive this.
  ActivityReport(const Model& model, std::vector<uint64_t> activity_counts);

  Json json() const;
  std::string text() const;
  /// Of agents that flip between actions, or stand idle with an unmet need.
  std::vector<Diagnostic> warnings() const;

 private:
  class KindReport;

  /// With no kind, the world's.
  Json emitted_json(std::optional<KindId> kind) const;
  std::string emitted_text(std::optional<KindId> kind) const;

  const Model& model_;
  ActivityIndex index_;
  std::vector<uint64_t> activity_counts_;
};

/// A way in which an action can fail, with its names for scripts and for people.
struct FailureReason {
  ActionCounter counter;
  std::string_view key;  ///< Stable: JSON has it.
  std::string_view words;
};

inline constexpr std::array<FailureReason, 7> kFailureReasons = {{
    {ActionCounter::NoTarget, "no_target", "lost its target"},
    {ActionCounter::When, "when", "its 'when' stopped holding"},
    {ActionCounter::Keep, "keep", "its 'keep' stopped holding"},
    {ActionCounter::NoSeat, "no_seat", "got no seat"},
    {ActionCounter::LostClaim, "lost_claim", "its claim was refused"},
    {ActionCounter::LostKill, "lost_kill", "another made the kill"},
    {ActionCounter::OutOfPatience, "out_of_patience", "ran out of patience"},
}};

}  // namespace droves
