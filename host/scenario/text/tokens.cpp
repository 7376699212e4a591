#include "host/scenario/text/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "host/format/text.h"
#include "host/scenario/text/encoding.h"

namespace droves::loader {
namespace {

constexpr std::array<std::string_view, 22> kSigns = {"<=", ">=", "==", "!=", "+=", "-=", "*=", "<",
                                                     ">",  "=",  "+",  "-",  "*",  "/",  "%",  "^",
                                                     "(",  ")",  ",",  ".",  "[",  "]"};

/// Operators that people bring from other languages.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kForeignSigns = {{
    {"&", "write 'and'"},
    {"|", "write 'or'"},
    {"**", "write '^' for a power"},
    {"/=", "write '*= 1 / ...'"},
    {"<>", "write '!='"},
    {"?", "write if(condition, a, b)"},
    {";", "put several statements in a list, each in its own quotes"},
    {"#", "a comment goes outside the quotes"},
    {"\"", "a label takes single quotes"},
}};

bool is_word_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_letter)};
}

Token number_token(std::string_view rest, size_t offset) {
  double number = 0;
  const char* first = rest.data();
  const auto [end, error] = read_double(first, first + rest.size(), number);
  const std::string_view text(first, end);
  const std::string_view tail = leading_word(rest.substr(text.size()));
  if (!tail.empty()) {
    throw SyntaxError(offset,
                      fmt::format("'{}{}' is not a number; to multiply, write '*'", text, tail));
  }
  if (error != std::errc() || !fits_float(number)) {
    throw SyntaxError(offset, fmt::format("{} is out of range for a 32-bit float", text));
  }
  return {Token::Type::Number, text, offset, number};
}

Token sign_token(std::string_view rest, size_t offset) {
  for (const auto& [sign, advice] : kForeignSigns) {
    if (rest.starts_with(sign))
      throw SyntaxError(offset, fmt::format("unexpected '{}': {}", sign, advice));
  }
  for (const std::string_view sign : kSigns) {
    if (rest.starts_with(sign)) return {Token::Type::Sign, sign, offset};
  }
  const std::string_view advice = rest[0] == '!' ? "write 'not'" : look_alike_advice(rest);
  throw SyntaxError(offset, fmt::format("unexpected '{}'{}{}", first_character(rest),
                                        advice.empty() ? "" : ": ", advice));
}

Token token_at(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(offset);
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return number_token(rest, offset);
  }
  if (rest[0] == '\'') {
    const size_t end = rest.find('\'', 1);
    if (end == std::string_view::npos) {
      if (const size_t curly = find_curly_quote(text); curly != std::string_view::npos)
        throw SyntaxError(curly, "this is a curly quote; close a label with a straight one (')");
      throw SyntaxError(offset, "this label has no closing quote");
    }
    return {Token::Type::Label, rest.substr(0, end + 1), offset};
  }
  if (is_word_letter(rest[0])) return {Token::Type::Word, leading_word(rest), offset};
  return sign_token(rest, offset);
}

}  // namespace

std::vector<Token> tokenise(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  std::vector<Token> tokens;
  size_t offset = text.find_first_not_of(kSpaces);
  while (offset != std::string_view::npos) {
    tokens.push_back(token_at(text, offset));
    offset = text.find_first_not_of(kSpaces, offset + tokens.back().text.size());
  }
  tokens.push_back({.offset = text.size()});
  return tokens;
}

bool is_word(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && leading_word(text) == text;
}

bool follows_decimal_comma(std::string_view text, size_t offset) {
  if (offset < 2 || offset >= text.size() || !is_digit(text[offset]) || text[offset - 1] != ',')
    return false;
  size_t first = offset - 1;
  while (first > 0 && is_digit(text[first - 1])) --first;
  const bool goes_on = first > 0 && (is_word_letter(text[first - 1]) || text[first - 1] == '.');
  return first < offset - 1 && !goes_on;
}

bool fits_float(double number) { return std::isinf(number) || std::abs(number) < 0x1.ffffffp127; }

}  // namespace droves::loader
