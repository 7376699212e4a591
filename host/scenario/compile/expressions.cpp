#include "host/scenario/compile/expressions.h"

#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/limits.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

ExprId power(Context& context, ExprId base, ExprId exponent) {
  const float times = constant_value(context, exponent).value_or(0);
  const bool is_small = times >= 2 && times <= maths::kSmallPower && times == maths::floor(times);
  if (!is_small) return operation(context, Op::Power, base, exponent);
  ExprId product = base;
  for (int factor = 2; factor <= static_cast<int>(times); ++factor) {
    product = operation(context, Op::Multiply, product, base);
  }
  return product;
}

ExprId lower_operation(const Lowering& lowering, const Syntax& syntax) {
  if (const std::optional<ExprId> of_agents = compare_agents(lowering, syntax)) return *of_agents;
  if (syntax.op >= Op::Less && syntax.op <= Op::NotEqual) {
    const auto [left, right] = lower_alike(lowering, syntax.args[0], syntax.args[1]);
    return operation(lowering.context, syntax.op, left.expr, right.expr);
  }
  const ExprId left = lower(lowering, syntax.args[0]);
  const ExprId right = syntax.args.size() > 1 ? lower(lowering, syntax.args[1]) : kNoExpr;
  if (syntax.op == Op::Power) return power(lowering.context, left, right);
  return operation(lowering.context, syntax.op, left, right);
}

Term lower_by_type(const Lowering& lowering, const Syntax& syntax, ListId expected) {
  switch (syntax.type) {
    case Syntax::Type::Number: return constant(lowering.context, syntax.number);
    case Syntax::Type::Label: return lower_label(lowering, syntax.name, expected);
    case Syntax::Type::Name: return lower_name(lowering, syntax);
    case Syntax::Type::Call: return lower_call(lowering, syntax, expected);
    case Syntax::Type::Operation: return lower_operation(lowering, syntax);
  }
  return kNoExpr;
}

ExprId too_large(const Lowering& lowering, size_t offset, uint32_t limit, std::string_view unit) {
  return fail(lowering, offset,
              "with its derived values, curves and functions written out, this has more than {} {}",
              limit, unit);
}

/// Reports what the term reads, perhaps through a derived value, that is not to be had here.
ExprId checked_in_scope(const Lowering& lowering, size_t offset, ExprId expr) {
  const Scope& scope = lowering.scope;
  const ExprPool& pool = lowering.context.model.exprs;
  if (pool.depth(expr) > limits::kExprDepth)
    return too_large(lowering, offset, limits::kExprDepth, "levels");
  if (pool.tree_size(expr) > limits::kExprNodes)
    return too_large(lowering, offset, limits::kExprNodes, "terms");
  if ((pool.uses(expr) & uses::kLink) != 0 && !scope.links) {
    return fail(lowering, offset, "a link cannot be read in {}; a birth rule can read one",
                scope.description);
  }
  if ((pool.uses(expr) & uses::kFree) != 0 && !scope.senses && !scope.other && !scope.input) {
    return fail(lowering, offset, "'free' cannot be read in {}: seats are counted with the senses",
                scope.description);
  }
  return expr;
}

}  // namespace

ExprId fail(const Lowering& lowering, size_t offset, std::string message) {
  if (const CallArguments* call = lowering.scope.bound.arguments)
    message += fmt::format(" (in the call on line {})", locate(*call->text, call->offset).line);
  lowering.context.diagnostics.error(locate(lowering.text, offset), std::move(message));
  return kNoExpr;
}

std::optional<Syntax> syntax_of(const Value& value, Diagnostics& diagnostics) {
  if (value.type == Value::Type::Array || value.type == Value::Type::Table) {
    diagnostics.error(locate(value.at), "'{}' must be a number or an expression in quotes, not {}",
                      value.path, name_of(value.type));
    return std::nullopt;
  }
  if (value.type != Value::Type::Text) {
    if (fits_float(value.number)) return Syntax{.number = value.number};
    diagnostics.error(locate(value.at), "{} is not a number that a 32-bit float can hold",
                      value.number);
    return std::nullopt;
  }
  try {
    return parse_expression(value.text);
  } catch (const SyntaxError& error) {
    diagnostics.error(locate(value, error.offset()), error.what());
    return std::nullopt;
  }
}

void count_term(Context& context, const Value& text, size_t offset) {
  if (++context.terms > limits::kTerms || context.operations > limits::kTerms)
    stop_for_too_many_terms(context, locate(text, offset));
}

void count_terms(Context& context, const Value& text, size_t offset, size_t count) {
  context.terms += count;
  if (context.terms > limits::kTerms) stop_for_too_many_terms(context, locate(text, offset));
}

void stop_for_too_many_terms(Context& context, Location location) {
  context.diagnostics.stop(std::move(location),
                           "with its curves, functions, traits and each 'per' written out, the "
                           "scenario has more than {} terms",
                           limits::kTerms);
}

Term lower_keyed(const Lowering& lowering, const Syntax& syntax, ListId expected) {
  Context& context = lowering.context;
  count_term(context, lowering.text, syntax.offset);
  if (context.depth == limits::kExprDepth) {
    return too_large(lowering, syntax.offset, limits::kExprDepth, "levels");
  }
  ++context.depth;
  const auto [expr, list] = lower_by_type(lowering, syntax, expected);
  --context.depth;
  if (expr == kNoExpr || !check_lists(lowering, syntax.offset, expected, list)) return kNoExpr;
  const ExprId checked = checked_in_scope(lowering, syntax.offset, expr);
  return {lowering.scope.row ? through_column(lowering, syntax, checked) : checked, list};
}

Term lower_term(const Lowering& lowering, const Syntax& syntax, ListId expected) {
  if (syntax.key.text.empty()) return lower_keyed(lowering, syntax, expected);
  return fail(lowering, syntax.key.offset, "'{} =' cannot stand here; to compare, write '=='",
              syntax.key.text);
}

ExprId lower(const Lowering& lowering, ListId expected) {
  const std::optional<Syntax> syntax = syntax_of(lowering.text, lowering.context.diagnostics);
  return syntax ? lower_term(lowering, *syntax, expected).expr : kNoExpr;
}

std::pair<Term, Term> lower_alike(const Lowering& lowering, const Syntax& a, const Syntax& b,
                                  ListId expected) {
  // A quoted label has no draws, so it can wait to be told its list.
  const bool waits = a.type == Syntax::Type::Label;
  const Term first = lower_term(lowering, waits ? b : a, expected);
  const Term second = lower_term(lowering, waits ? a : b, first.list ? first.list : expected);
  return waits ? std::pair(second, first) : std::pair(first, second);
}

Lowering outside_rows(Lowering lowering) {
  lowering.scope.row = false;
  return lowering;
}

}  // namespace droves::loader
