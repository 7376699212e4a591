// From an expression's syntax to the model's nodes.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "host/scenario/compile/context.h"
#include "model/random.h"

namespace droves::loader {

/// Hands out the streams of the draws that are written under one key, in the order written.
class Streams {
 public:
  Streams() = default;
  Streams(std::string_view owner, std::string key) : owner_(owner), key_(std::move(key)) {}
  uint64_t next() { return draws::stream_named(owner_, key_, taken_++); }

 private:
  std::string_view owner_;
  std::string key_;
  uint32_t taken_ = 0;
};

/// One string of the scenario, as it is being lowered.
struct Reading {
  Context& context;
  const Value& text;
  Scope scope;
  Streams& streams;
};

/// Reports a fault at this byte of the string, and returns `kNoExpr`.
ExprId fail(const Reading& reading, size_t offset, std::string message);
/// The same, for a statement.
inline std::optional<Statement> refuse(const Reading& reading, size_t offset, std::string message) {
  fail(reading, offset, std::move(message));
  return std::nullopt;
}

/// Reports a value that is neither a number nor a well-formed expression.
std::optional<Syntax> syntax_of(const Value& value, Report& report);

/// A quoted label is looked for in the `expected` list, and one of another list is a fault.
Term lower_term(const Reading& reading, const Syntax& syntax, ListId expected = {});
inline ExprId lower(const Reading& reading, const Syntax& syntax) {
  return lower_term(reading, syntax).expr;
}
/// The whole of `reading.text`, which may also be a number or a boolean.
ExprId lower(const Reading& reading, ListId expected = {});
/// Allows an argument's `KEY =`, which `lower_term` refuses.
Term lower_keyed(const Reading& reading, const Syntax& syntax, ListId expected);
/// Two values that are compared, or that stand in for each other.
std::pair<Term, Term> lower_alike(const Reading& reading, const Syntax& a, const Syntax& b,
                                  ListId expected = {});
/// For the parts of a term that an expectation must leave to the engine as a whole.
Reading outside_rows(Reading reading);

}  // namespace droves::loader
