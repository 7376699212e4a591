// One tree for XML and JSON, so that the same code reads both of Tiled's formats. Each node knows
// its line. Every function here throws an InputError for what it cannot read.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/scenario/editors/map.h"

namespace droves::editors {

/// An element or an attribute of XML, or a value of JSON. The numbers in a JSON array are not
/// children: they are its text, as in CSV. A JSON member that is null is left out.
struct Node {
  std::string name = {};  ///< Empty in an array.
  Place at = {};
  std::string text = {};
  std::vector<Node> children = {};

  const Node* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }
  /// An empty node if there is no such child.
  const Node& operator[](std::string_view key) const;
  /// The elements that are named `element` or, in JSON, the items of the array named `array`.
  std::vector<const Node*> list(std::string_view element, std::string_view array) const;

  // These read a child, which is required unless there is a fallback.
  double number(std::string_view key, std::optional<double> fallback = {}) const;
  int64_t integer(std::string_view key, int64_t least, int64_t most,
                  std::optional<int64_t> fallback = {}) const;
  bool flag(std::string_view key, bool fallback) const;
  /// From an array of two numbers.
  Point pair(std::string_view key) const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<const Args&...> format, const Args&... args) const {
    throw InputError(at.location(), fmt::format(format, args...));
  }
};

/// Counts the memory that reading a map takes, in the same way on every platform. A small file can
/// describe a large map, so each part is counted before it is made.
class MemoryBudget {
 public:
  /// What a node, a property or a tag is taken to cost, besides its text.
  static constexpr uint64_t kItemBytes = 128;

  void spend(uint64_t bytes, Place at);
  void spend_on(const Metadata& metadata, Place at);

 private:
  uint64_t spent_ = 0;
};

/// Gives the line of each of a rising series of offsets.
class LineCounter {
 public:
  LineCounter(std::string_view text, const std::string* file) : text_(text), place_{file, 1} {}
  Place place_of(size_t offset);

 private:
  std::string_view text_;
  Place place_;
  size_t counted_ = 0;
};

// The text is UTF-8.
Node parse_xml(const std::string& text, const std::string* file, MemoryBudget& budget);
Node parse_json(const std::string& text, const std::string* file, MemoryBudget& budget);
void check_depth(size_t depth, Place at);

/// Empty unless the whole text is a number that a float32 can hold.
std::optional<double> parse_decimal(std::string_view text);
/// Calls `visit` with each piece between separators, less the white space round it. A last piece
/// that is empty is left out.
void for_each_piece(std::string_view text, char separator,
                    const std::function<void(std::string_view)>& visit);
/// The start of a text that may be long, for a message.
std::string excerpt(std::string_view text);

}  // namespace droves::editors
