// Serialises a log of inputs, for a replay or for another player. docs/library.md gives the format.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/save/inputs.h"

namespace droves {

struct Recordings {
  std::vector<LoggedCommand> inputs;
  std::set<uint32_t> revisions;  ///< Of the rules under which they were recorded.
};

/// No bytes for no inputs.
std::string encode_recording(std::span<const LoggedCommand> inputs);
/// Of any number of recordings, end to end. Checks their form, and throws an InputError.
Recordings decode_recordings(std::string_view bytes);

}  // namespace droves
