// The revision of the simulation's rules.
#pragma once

#include <cstdint>

namespace droves {

/// Two builds with the same revision take any state to the same next state, bit for bit. Raise it
/// once in each release that changes the result of any run. Files that do not give theirs are of
/// revision 1.
inline constexpr uint32_t kRulesRevision = 2;

}  // namespace droves
