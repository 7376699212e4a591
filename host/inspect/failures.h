// The ways in which the books say that an action can fail, for scripts and for people.
#pragma once

#include <array>
#include <string_view>

#include "model/activity.h"

namespace droves {

struct Failure {
  Deed deed;
  std::string_view key;  ///< Stable: JSON has it.
  std::string_view words;
};

inline constexpr std::array<Failure, 7> kFailures = {{
    {Deed::NoTarget, "no_target", "lost its target"},
    {Deed::When, "when", "its 'when' stopped holding"},
    {Deed::Keep, "keep", "its 'keep' stopped holding"},
    {Deed::NoSeat, "no_seat", "got no seat"},
    {Deed::LostClaim, "lost_claim", "its claim was refused"},
    {Deed::LostKill, "lost_kill", "another made the kill"},
    {Deed::OutOfPatience, "out_of_patience", "ran out of patience"},
}};

}  // namespace droves
