// From an expression's syntax to the model's nodes.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "host/scenario/compile/context.h"
#include "model/random.h"

namespace droves::loader {

/// Hands out the streams of the draws that are written under one key, in the order written.
class RandomStreams {
 public:
  RandomStreams() = default;
  RandomStreams(std::string_view owner, std::string key) : owner_(owner), key_(std::move(key)) {}
  uint64_t next() { return draws::stream_named(owner_, key_, taken_++); }

 private:
  std::string_view owner_;
  std::string key_;
  uint32_t taken_ = 0;
};

/// One string of the scenario, as it is being lowered.
struct Lowering {
  Context& context;
  const Value& text;
  Scope scope;
  RandomStreams& streams;
};

/// Reports a fault at this byte of the string, and returns `kNoExpr`.
ExprId fail(const Lowering& lowering, size_t offset, std::string message);
/// The same, for a statement.
inline std::optional<Statement> refuse(const Lowering& lowering, size_t offset,
                                       std::string message) {
  fail(lowering, offset, std::move(message));
  return std::nullopt;
}

/// Reports a value that is neither a number nor a well-formed expression.
std::optional<Syntax> syntax_of(const Value& value, Diagnostics& diagnostics);

/// A quoted label is looked for in the `expected` list, and one of another list is a fault.
Term lower_term(const Lowering& lowering, const Syntax& syntax, ListId expected = {});
inline ExprId lower(const Lowering& lowering, const Syntax& syntax) {
  return lower_term(lowering, syntax).expr;
}
/// The whole of `lowering.text`, which may also be a number or a boolean.
ExprId lower(const Lowering& lowering, ListId expected = {});
/// Allows an argument's `KEY =`, which `lower_term` refuses.
Term lower_keyed(const Lowering& lowering, const Syntax& syntax, ListId expected);
/// Two values that are compared, or that stand in for each other.
std::pair<Term, Term> lower_alike(const Lowering& lowering, const Syntax& a, const Syntax& b,
                                  ListId expected = {});
/// For the parts of a term that an expectation must leave to the engine as a whole.
Lowering outside_rows(Lowering lowering);

}  // namespace droves::loader
