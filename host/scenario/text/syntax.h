// Expressions and statements as they are written, before any name has a meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "host/scenario/text/tokens.h"
#include "model/model.h"

namespace droves::loader {

/// Points into the text that was parsed. Empty if there is none.
struct Word {
  std::string_view text = {};
  size_t offset = 0;
};

struct Syntax {
  enum class Type : uint8_t { Number, Name, Call, Operation };

  Type type = Type::Number;
  size_t offset = 0;  ///< Where it starts.
  float number = 0;
  Op op = {};
  Word owner = {};  ///< What stands before the dot of a name or call.
  Word name = {};
  Word label = {};  ///< In an argument `NAME = e`.
  std::vector<Syntax> args = {};
  uint32_t depth = 1;
};

/// A call such as `die()`, or `subject = value` with one of the assignment signs.
struct StatementSyntax {
  Syntax subject;
  std::optional<Assignment> assignment;
  Syntax value;
};

// These throw a SyntaxError.
Syntax parse_expression(std::string_view text);
StatementSyntax parse_statement(std::string_view text);

/// Whether it is one word with no dot.
inline bool is_bare_name(const Syntax& syntax) {
  return syntax.type == Syntax::Type::Name && syntax.owner.text.empty();
}

/// Calls `visit` on it and on all of its parts.
template <class Visit>
void for_each_part(const Syntax& syntax, const Visit& visit) {
  visit(syntax);
  for (const Syntax& arg : syntax.args) for_each_part(arg, visit);
}

}  // namespace droves::loader
