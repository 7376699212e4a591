// The parser of expressions and statements, and the abstract syntax tree (AST) that it makes.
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
  enum class Type : uint8_t { Number, Label, Name, Call, Operation };

  Type type = Type::Number;
  size_t offset = 0;  ///< Where it starts.
  double number = 0;
  Op op = {};
  std::vector<Word> owners = {};       ///< What stands before each dot of a name or call.
  Word name = {};                      ///< For a label, what is between its quotes.
  Word key = {};                       ///< In an argument `KEY = e`, or `KEY[INDEX] = e`.
  std::vector<Syntax> key_index = {};  ///< Those indices.
  std::vector<Syntax> args = {};       ///< A name has one for each pair of square brackets.
  std::vector<Syntax> indices = {};    ///< In a call `OWNER.NAME[INDEX](...)`.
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
/// A name or a call, as it is written in the text that it was parsed from.
std::string spelling(std::string_view text, const Syntax& syntax);

/// Whether it is one word with no dot or brackets.
inline bool is_bare_name(const Syntax& syntax) {
  return syntax.type == Syntax::Type::Name && syntax.owners.empty() && syntax.args.empty();
}

/// Whether this one word stands before its dot.
inline bool is_of(const Syntax& syntax, std::string_view owner) {
  return syntax.owners.size() == 1 && syntax.owners.front().text == owner;
}

/// Calls `visit` on it and on all of its parts.
template <class Visit>
void for_each_part(const Syntax& syntax, const Visit& visit) {
  visit(syntax);
  for (const Syntax& index : syntax.indices) for_each_part(index, visit);
  for (const Syntax& arg : syntax.args) for_each_part(arg, visit);
}

}  // namespace droves::loader
