// JSON for `--json`. Numbers are written here, because the library that escapes the strings would
// print a float32 with the digits of a float64.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace droves {

class Json {
 public:
  using Members = std::vector<std::pair<std::string, Json>>;

  Json() = default;  ///< null.
  static Json text(std::string_view value);
  static Json boolean(bool value) { return Json(value ? "true" : "false"); }
  static Json number(std::integral auto value) { return Json(std::to_string(value)); }
  /// null if it is not finite.
  static Json number(double value);
  /// Likewise, with the digits of a float32.
  static Json real(float value);
  /// Likewise, with the digits that a var or a param holds.
  static Json exact(double value);
  /// A finite number that is in its final form.
  static Json digits(std::string value) { return Json(std::move(value)); }
  static Json array(const std::vector<Json>& items);
  template <class Item, class Write>
  static Json array(const std::vector<Item>& items, Write write) {
    std::vector<Json> written(items.size());
    std::ranges::transform(items, written.begin(), write);
    return array(written);
  }
  template <std::integral Whole>
  static Json numbers(const std::vector<Whole>& values) {
    return array(values, [](Whole value) { return number(value); });
  }
  static Json object(const Members& members);

  std::string line() const { return source_ + "\n"; }

 private:
  explicit Json(std::string source) : source_(std::move(source)) {}

  std::string source_ = "null";
};

}  // namespace droves
