// JSON output, by nlohmann's library. An object keeps its keys in order, and NaN, an infinity and
// an empty optional are all null.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "host/format/json_fwd.h"
#include "host/format/text.h"

namespace droves {

template <class Value, class>
struct JsonSerializer : nlohmann::adl_serializer<Value> {};

/// A float32 goes through its shortest text, so that 0.1 is not written as 0.10000000149011612.
template <>
struct JsonSerializer<float> {
  static void to_json(auto& json, float value) { json = parse_number(number_text(value)); }
};

template <class Value>
struct JsonSerializer<std::optional<Value>> {
  static void to_json(auto& json, const std::optional<Value>& value) {
    if (value) json = *value;
  }
};

template <class Items, class Convert>
Json json_array(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(std::invoke(convert, item));
  return array;
}

/// An object with a member for each item, under the item's `name`.
template <class Items, class Convert>
Json json_by_name(const Items& items, Convert convert) {
  Json object = Json::object();
  for (const auto& item : items) object[item.name] = std::invoke(convert, item);
  return object;
}

inline Json null_if_empty(std::string_view text) { return text.empty() ? Json() : Json(text); }

/// On one line. Each number has its shortest form, and bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);
inline std::string json_line(const Json& json) { return json_text(json) + "\n"; }

}  // namespace droves
