// Base 64, with no padding.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace droves::loader {

void append_base64(std::string_view bytes, std::string& out);
/// Empty if the text has anything but digits, and perhaps a carriage return at its end.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace droves::loader
