// Rewrites TOML text in ASCII before it is parsed. toml++ 3.3 and 3.4 have undefined behaviour when
// they test certain other characters for white space, as they do with an accented letter outside a
// string or after a line-ending backslash.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace droves::loader {

/// A document with the same meaning and the same lines. Strings spell other characters as escapes.
class AsciiToml {
 public:
  /// Stands for a character that TOML does not allow where it is. Nor does it allow this one.
  static constexpr char kMisplaced = '?';

  explicit AsciiToml(std::string_view original);

  const std::string& text() const { return text_; }
  /// The column in the original of a place in `text`. All count from 1.
  uint32_t original_column(uint32_t line, uint32_t column) const;

 private:
  /// Appends what stands for the next character of the original.
  void put(std::string_view ascii);
  void put_string(std::string_view written);

  std::string text_;
  std::vector<uint32_t> columns_ = {1};  ///< For each byte of the text, and for its end.
  std::vector<size_t> line_starts_ = {0};
};

/// The length of the comment or string that starts the text; 1 if neither does.
size_t opaque_length(std::string_view text);

}  // namespace droves::loader
