// The lexer, which splits an expression or a statement into words, numbers, labels and operators.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace droves::loader {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(size_t offset, const std::string& message)
      : std::runtime_error(message), offset_(offset) {}
  size_t offset() const { return offset_; }

 private:
  size_t offset_;
};

struct Token {
  enum class Type : uint8_t { Word, Number, Label, Sign, End };

  Type type = Type::End;
  std::string_view text = {};
  size_t offset = 0;
  double number = 0;
};

/// The last token is an `End`. Throws a SyntaxError.
std::vector<Token> tokenise(std::string_view text);

/// Whether the text is letters, digits and underscores, and does not start with a digit.
bool is_word(std::string_view text);

/// Whether a float32 can hold the number, to within rounding.
bool fits_float(double number);

/// Whether the text at this byte is the "5" of something like "0,5".
bool follows_decimal_comma(std::string_view text, size_t offset);
/// For the end of a message about a list that is too long.
inline constexpr std::string_view kDecimalAdvice = "; a decimal takes a point, not a comma";

}  // namespace droves::loader
