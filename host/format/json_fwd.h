// Declares `Json`, for headers. Code that makes or reads one includes json.h, which is slow to
// compile.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

namespace droves {

template <class Value, class = void>
struct JsonSerializer;

/// nlohmann's `ordered_json`, with the conversions in json.h.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, int64_t,
                                  uint64_t, double, std::allocator, JsonSerializer>;

}  // namespace droves
