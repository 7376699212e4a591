// Splits PTX into tokens, and reads the literals and declarations that all its parts share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tests/cuda_emulator/ptx/program.h"

namespace droves::emulator {

/// A place in PTX text, which must end with a zero byte. A copy resumes from the same place.
class Lexer {
 public:
  Lexer() = default;
  explicit Lexer(const char* text) : rest_(text) { next(); }

  /// The coming token, which is empty at the end of the text.
  std::string_view peek() const { return token_; }
  char first() const { return *token_.data(); }
  std::uint32_t line() const { return line_; }

  std::string_view next();
  bool accept(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }
  void expect(std::string_view token);
  void skip_statement();
  void skip_line();

  bool at_literal() const { return first() == '-' || (first() >= '0' && first() <= '9'); }
  /// Reads a number, and returns its bits as an operand of this type.
  std::uint64_t literal(Type type);
  /// Reads the `+4` or `+-4` that may follow an address.
  std::int64_t displacement();

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void skip_blanks();

  const char* rest_ = "";
  std::string_view token_ = "";
  std::uint32_t line_ = 1;
};

/// The type with this name, such as `u32`, or Type::None.
Type type_named(std::string_view name);

struct Declaration {
  std::string_view name;
  Type type = Type::None;
  std::uint32_t alignment = 0;
  std::uint32_t size = 0;  ///< In bytes. It is zero for an array of no stated length.
};

/// Reads what follows a state space, such as `.align 4 .b8 table[12]`.
Declaration read_declaration(Lexer& lexer);

[[noreturn]] void refuse_ptx(std::uint32_t line, const std::string& cause);

}  // namespace droves::emulator
