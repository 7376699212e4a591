// Tracks which revisions of the simulation's rules a run has passed through, and words the
// warnings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/save/inputs.h"
#include "model/errors.h"

namespace droves {

/// The revisions that led to a world whose clock is at `tick`, in the order of their turns.
std::vector<uint32_t> revisions_behind(const Inputs& inputs, uint32_t tick);

/// Whether this program's revision is the only one.
bool are_current(const std::vector<uint32_t>& revisions);

/// Such as "revision 1" or "revisions 1 and 2".
std::string revisions_text(const std::vector<uint32_t>& revisions);

/// Such as "revision 1 of the rules, and this Droves has revision 2".
std::string against_current(const std::vector<uint32_t>& revisions);

/// Records that this program runs the world from `tick` on. Returns a warning if the program that
/// ran it last had another revision.
std::optional<Diagnostic> take_over(Inputs& inputs, uint32_t tick);

}  // namespace droves
