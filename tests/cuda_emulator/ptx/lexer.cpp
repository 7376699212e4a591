#include "tests/cuda_emulator/ptx/lexer.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "tests/cuda_emulator/error.h"

namespace droves::emulator {
namespace {

constexpr auto kNameCharacters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               c == '_' || c == '$' || c == '%';
  }
  return table;
}();

bool in_name(char c) { return kNameCharacters[static_cast<unsigned char>(c)]; }

/// A directive ends at the next dot, but a mnemonic or a number runs on through its dots.
const char* end_of_token(const char* start) {
  const char* end = start + 1;
  if (*start == '"') {
    end += std::strcspn(end, "\"\n");
    return *end == '"' ? end + 1 : end;
  }
  if (*start == '.') {
    while (in_name(*end)) ++end;
    return end;
  }
  if (!in_name(*start)) return end;
  const bool decimal = *start >= '0' && *start <= '9' && (!in_name(start[1]) || start[1] <= '9');
  for (;;) {
    while (in_name(*end) || *end == '.') ++end;
    if (end[0] == ':' && end[1] == ':') {
      end += 2;
    } else if (decimal && (*end == '-' || *end == '+') && (end[-1] | ' ') == 'e') {
      ++end;
    } else {
      return end;
    }
  }
}

template <class T, class... Base>
T parse_number(const Lexer& lexer, std::string_view text, Base... base) {
  T value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base...);
  if (result.ec != std::errc() || result.ptr != end) lexer.fail("a number was expected");
  return value;
}

std::uint64_t float_bits(double value, Type type) {
  if (size_of(type) == 8) return std::bit_cast<std::uint64_t>(value);
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

}  // namespace

void refuse_ptx(std::uint32_t line, const std::string& cause) {
  refuse(CUDA_ERROR_INVALID_PTX, fmt::format("PTX line {}: {}", line, cause));
}

void Lexer::fail(const std::string& cause) const {
  refuse_ptx(line_, fmt::format("{}, near '{}'", cause, token_));
}

void Lexer::skip_blanks() {
  for (;;) {
    if (*rest_ == ' ' || *rest_ == '\t' || *rest_ == '\r' || *rest_ == '\n') {
      line_ += *rest_++ == '\n';
    } else if (rest_[0] == '/' && rest_[1] == '/') {
      rest_ += std::strcspn(rest_, "\n");
    } else if (rest_[0] == '/' && rest_[1] == '*') {
      const char* end = std::strstr(rest_ + 2, "*/");
      if (end == nullptr) fail("a comment does not end");
      line_ += std::count(rest_, end, '\n');
      rest_ = end + 2;
    } else {
      return;
    }
  }
}

std::string_view Lexer::next() {
  const std::string_view taken = token_;
  skip_blanks();
  const char* start = rest_;
  if (*start != '\0') rest_ = end_of_token(start);
  token_ = {start, rest_};
  return taken;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) fail(fmt::format("'{}' was expected", token));
}

void Lexer::skip_statement() {
  while (!accept(";")) {
    if (token_.empty()) fail("a statement does not end");
    rest_ += std::strcspn(rest_, ";\n/\"");
    next();
  }
}

void Lexer::skip_line() {
  rest_ += std::strcspn(rest_, "\n");
  next();
}

std::uint64_t Lexer::literal(Type type) {
  const bool negative = accept("-");
  std::string_view text = token_;
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
  const std::uint64_t sign = std::uint64_t{negative} << (size_of(type) == 8 ? 63 : 31);
  std::uint64_t bits = 0;
  if (prefix == 'f') {
    const auto single = parse_number<std::uint32_t>(*this, text.substr(2), 16);
    bits = (type == Type::F64 ? float_bits(std::bit_cast<float>(single), type) : single) ^ sign;
  } else if (prefix == 'd') {
    bits = parse_number<std::uint64_t>(*this, text.substr(2), 16);
    bits = float_bits(std::bit_cast<double>(bits), type) ^ sign;
  } else if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    bits = float_bits(parse_number<double>(*this, text), type) ^ sign;
  } else {
    if (is_float(type)) fail("an integer stands for a floating-point operand");
    if (text.ends_with('U')) text.remove_suffix(1);
    int base = text.starts_with('0') ? 8 : 10;
    if (prefix == 'x' || prefix == 'b') {
      base = prefix == 'x' ? 16 : 2;
      text.remove_prefix(2);
    }
    bits = parse_number<std::uint64_t>(*this, text, base);
    if (negative) bits = -bits;
  }
  next();
  return bits;
}

std::int64_t Lexer::displacement() {
  return accept("+") ? static_cast<std::int64_t>(literal(Type::S64)) : 0;
}

Type type_named(std::string_view name) {
  using enum Type;
  static constexpr std::pair<std::string_view, Type> kTypes[] = {
      {"b32", U32}, {"b64", U64}, {"f32", F32}, {"pred", Pred}, {"b16", U16},
      {"f64", F64}, {"b8", U8},   {"u8", U8},   {"u16", U16},   {"u32", U32},
      {"u64", U64}, {"s8", S8},   {"s16", S16}, {"s32", S32},   {"s64", S64}};
  for (const auto& [known, type] : kTypes) {
    if (known == name) return type;
  }
  return None;
}

Declaration read_declaration(Lexer& lexer) {
  Declaration declared;
  bool pointer = false;  // After `.ptr`, a space and an alignment describe what is pointed to.
  while (lexer.first() == '.') {
    const std::string_view word = lexer.next().substr(1);
    if (word == "align") {
      const std::uint64_t alignment = lexer.literal(Type::U32);
      if (!pointer) declared.alignment = alignment;
    } else if (word == "ptr" || pointer) {
      pointer = true;
    } else {
      declared.type = type_named(word);
      if (declared.type == Type::None) lexer.fail(fmt::format("'.{}' is unknown", word));
    }
  }
  declared.size = size_of(declared.type);
  if (declared.size == 0) lexer.fail("a type was expected");
  declared.alignment = std::max(declared.alignment, declared.size);
  declared.name = lexer.next();
  while (lexer.accept("[")) {
    declared.size *= lexer.at_literal() ? lexer.literal(Type::U32) : 0;
    lexer.expect("]");
  }
  return declared;
}

}  // namespace droves::emulator
