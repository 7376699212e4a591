// Lowers the syntax tree of an expression to the model's expression nodes.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "host/scenario/compile/context.h"
#include "model/random.h"

namespace droves::loader {

/// Hands out a random number stream to each draw under one key, in the order that they are written.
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

/// One string of the scenario that is being lowered, with its scope.
struct Lowering {
  Context& context;
  const Value& text;
  Scope scope;
  RandomStreams& streams;
};

/// Reports an error at this byte of the string, and returns `kNoExpr`.
ExprId fail(const Lowering& lowering, size_t offset, std::string message);
template <class Arg, class... More>
ExprId fail(const Lowering& lowering, size_t offset, Format<Arg, More...> format, const Arg& arg,
            const More&... more) {
  return fail(lowering, offset, fmt::format(format, arg, more...));
}
/// The same, for a function that returns an optional.
inline std::nullopt_t refuse(const Lowering& lowering, size_t offset, std::string message) {
  fail(lowering, offset, std::move(message));
  return std::nullopt;
}
template <class Arg, class... More>
std::nullopt_t refuse(const Lowering& lowering, size_t offset, Format<Arg, More...> format,
                      const Arg& arg, const More&... more) {
  return refuse(lowering, offset, fmt::format(format, arg, more...));
}

/// The expression, with the string that is being lowered as its site.
inline Formula formula_of(const Lowering& lowering, ExprId expr) {
  return {expr, site_of(lowering.context, lowering.text)};
}

/// Reports a value that is neither a number nor a well-formed expression.
std::optional<Syntax> syntax_of(const Value& value, Diagnostics& diagnostics);

/// Stops the load if the scenario, written out, has too many terms. This one is at `offset`.
void count_term(Context& context, const Value& text, size_t offset);
/// The same for work that costs as much as so many terms.
void count_terms(Context& context, const Value& text, size_t offset, size_t count);
[[noreturn]] void stop_for_too_many_terms(Context& context, Location location);

/// A quoted label is looked for in the `expected` list, and one of another list is an error.
Term lower_term(const Lowering& lowering, const Syntax& syntax, ListId expected = {});
inline ExprId lower(const Lowering& lowering, const Syntax& syntax) {
  return lower_term(lowering, syntax).expr;
}
/// The whole of `lowering.text`, which may also be a number or a boolean.
ExprId lower(const Lowering& lowering, ListId expected = {});
/// Allows an argument's `KEY =`, which `lower_term` refuses.
Term lower_keyed(const Lowering& lowering, const Syntax& syntax, ListId expected);
/// Lowers two values that are compared or are alternatives, so that a label in one can take its
/// list from the other.
std::pair<Term, Term> lower_alike(const Lowering& lowering, const Syntax& a, const Syntax& b,
                                  ListId expected = {});
/// The scope for the parts of a term that an expectation must leave to the engine as a whole.
Lowering outside_rows(Lowering lowering);

Term lower_call(const Lowering& lowering, const Syntax& call, ListId expected);

Words function_names(const SymbolTable& symbols);

inline constexpr size_t kAnyNumber = std::numeric_limits<size_t>::max();

/// Reports a call with too few or too many arguments.
bool check_arity(const Lowering& lowering, const Syntax& call, size_t least, size_t most);

/// Reports a kind with no DNA, and constant letters that are not in it.
bool check_letters(const Lowering& lowering, size_t offset, KindId kind, ExprId first,
                   ExprId count);

/// Reads `[labels]`. Each list has at least one label.
std::vector<LabelList> read_lists(const Table& table, Diagnostics& diagnostics);
/// The list that a value names. Empty after an error.
ListId list_named(const std::vector<LabelList>& lists, const Value& name, Diagnostics& diagnostics);
/// The list that the table's key names. Empty if it has no such key, or one with an error.
ListId list_under(const std::vector<LabelList>& lists, const Table& table, std::string_view key,
                  Diagnostics& diagnostics);

/// Reports a label that is not in the list.
std::optional<uint32_t> label_index(const Lowering& lowering, const Word& label, uint32_t list);
/// Lowers a quoted label. If no list is expected, it must be in only one.
Term lower_label(const Lowering& lowering, const Word& label, ListId expected);
/// Reports two values that are labels of different lists.
bool check_lists(const Lowering& lowering, size_t offset, ListId a, ListId b);

}  // namespace droves::loader
