#include "host/scenario/text/ascii_toml.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/scenario/text/encoding.h"

namespace droves::loader {

AsciiToml::AsciiToml(std::string_view original) {
  if (is_ascii(original)) {
    text_ = original;
    line_starts_.clear();  // Every column is then its own.
    return;
  }
  while (!original.empty()) {
    std::string_view token =
        original.substr(0, std::max(opaque_length(original), first_character(original).size()));
    original.remove_prefix(token.size());
    if ((token[0] == '"' || token[0] == '\'') && !is_ascii(token)) {
      put_string(token);
      continue;
    }
    while (!token.empty()) {
      const std::string_view letter = first_character(token);
      put(is_ascii(letter) ? letter : std::string_view(&kMisplaced, 1));
      token.remove_prefix(letter.size());
    }
  }
}

uint32_t AsciiToml::original_column(uint32_t line, uint32_t column) const {
  if (line == 0 || line > line_starts_.size() || column == 0) return column;
  return columns_[std::min(line_starts_[line - 1] + column - 1, text_.size())];
}

void AsciiToml::put(std::string_view ascii) {
  const uint32_t column = columns_.back();
  text_ += ascii;
  columns_.resize(text_.size(), column);
  columns_.push_back(ascii == "\n" ? 1 : column + 1);
  if (ascii == "\n") line_starts_.push_back(text_.size());
}

// A literal string has no escapes, so it becomes a basic one.
void AsciiToml::put_string(std::string_view written) {
  const bool is_literal = written[0] == '\'';
  const bool is_long = written.starts_with("'''");
  bool is_escaped = false;
  for (size_t at = 0; at < written.size();) {
    const std::string_view letter = first_character(written.substr(at));
    const bool may_delimit = !is_long || at < 3 || at + 3 >= written.size();
    if (!is_ascii(letter)) {
      put(is_escaped ? std::string{kMisplaced} : fmt::format("\\U{:08x}", code_point(letter)));
    } else if (is_literal && letter == "'" && may_delimit) {
      put("\"");
    } else if (is_literal && (letter == "\"" || letter == "\\")) {
      put(fmt::format("\\{}", letter));
    } else {
      put(letter);
    }
    is_escaped = !is_literal && !is_escaped && letter == "\\";
    at += letter.size();
  }
}

size_t opaque_length(std::string_view text) {
  if (text[0] == '#') return std::min(text.find('\n'), text.size());
  if (text[0] != '"' && text[0] != '\'') return 1;
  const std::string triple(3, text[0]);
  const std::string_view quote = text.substr(0, text.starts_with(triple) ? 3 : 1);
  size_t end = quote.size();
  while (end < text.size() && !text.substr(end).starts_with(quote)) {
    end += text[0] == '"' && text[end] == '\\' ? 2 : 1;
  }
  // A long string may end with quotes of its own.
  return std::min(text.find_first_not_of(text[0], end), text.size());
}

}  // namespace droves::loader
