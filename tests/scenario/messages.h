// Holds the loader's messages to their words and their place.
#pragma once

#include <vector>

#include "tests/scenario/loading.h"

namespace droves::test {

/// A text, and part of the one message that it must bring. A `@` marks where that must point.
struct Case {
  std::string text;
  std::string message;
};

/// Takes the mark out, and returns "t.toml:LINE:COLUMN: " for it.
inline std::string take_mark(std::string& text) {
  const size_t mark = text.find('@');
  if (mark == std::string::npos) return "";
  text.erase(mark, 1);
  int line = 1;
  int column = 1;
  for (const char byte : text.substr(0, mark)) {
    const bool starts_character = (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U;
    line += byte == '\n' ? 1 : 0;
    column = byte == '\n' ? 1 : column + (starts_character ? 1 : 0);
  }
  return "t.toml:" + std::to_string(line) + ":" + std::to_string(column) + ": ";
}

inline std::string warnings_in(const std::string& text) {
  std::string all;
  for (const Diagnostic& warning : load(text).warnings)
    all += (all.empty() ? "" : "\n") + describe(warning);
  return all;
}

inline void expect_each(const std::string& head, const std::vector<Case>& cases,
                        bool are_warnings = false) {
  for (const Case& one : cases) {
    SCOPED_TRACE(one.text.substr(0, 200));
    std::string text = head + one.text;
    const std::string place = take_mark(text);
    const std::string said = are_warnings ? warnings_in(text) : errors_in(text);
    EXPECT_THAT(said, ::testing::StartsWith(place));
    EXPECT_THAT(said, ::testing::HasSubstr(one.message));
    EXPECT_THAT(said, ::testing::Not(::testing::HasSubstr("\n")));
  }
}

}  // namespace droves::test
