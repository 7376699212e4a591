#include "host/format/json.h"

#include <algorithm>

namespace droves {
namespace {

/// The length of the string, literal or punctuation mark with which some valid JSON begins.
size_t token_length(std::string_view json) {
  if (json[0] != '"') return std::clamp<size_t>(json.find_first_of(",:[]{}"), 1, json.size());
  size_t end = 1;
  while (json[end] != '"') end += json[end] == '\\' ? 2 : 1;
  return end + 1;
}

}  // namespace

// The library writes 3 as 3.0, and about one short number in a thousand with 17 digits, such as
// 80.21631 as 80.21630999999999. So its fractions are formatted again. It also has no form on one
// line with a space after each comma and colon, which scripts that search the output rely on.
std::string json_text(const Json& json) {
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string line;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view token = rest.substr(0, token_length(rest));
    const bool is_float = token[0] != '"' && token.find_first_of(".+") != std::string_view::npos;
    line += is_float ? number_text(parse_number(token)) : std::string(token);
    if (token == "," || token == ":") line += ' ';
    rest.remove_prefix(token.size());
  }
  return line;
}

}  // namespace droves
