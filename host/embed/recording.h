// Inputs as bytes, for a replay or for another player. docs/library.md gives the format.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/sim/inputs.h"

namespace droves::embed {

/// No bytes for no inputs.
std::string encode_recording(std::span<const LoggedCommand> inputs);
/// Of any number of recordings, end to end. Checks their form, and throws an InputError.
std::vector<LoggedCommand> decode_recordings(std::string_view bytes);

}  // namespace droves::embed
