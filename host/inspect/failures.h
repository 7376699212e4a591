// The ways in which the books say that an action can fail, for scripts and for people.
#pragma once

#include <array>
#include <string_view>

#include "model/activity.h"

namespace droves {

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
