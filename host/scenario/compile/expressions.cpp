#include "host/scenario/compile/expressions.h"

#include <fmt/core.h>

#include "host/scenario/compile/calls.h"
#include "host/scenario/compile/expectations.h"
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

ExprId lower_operation(const Reading& reading, const Syntax& syntax) {
  const ExprId left = lower(reading, syntax.args[0]);
  const ExprId right = syntax.args.size() > 1 ? lower(reading, syntax.args[1]) : kNoExpr;
  if (syntax.op == Op::Power) return power(reading.context, left, right);
  return operation(reading.context, syntax.op, left, right);
}

ExprId lower_by_type(const Reading& reading, const Syntax& syntax) {
  switch (syntax.type) {
    case Syntax::Type::Number: return constant(reading.context, syntax.number);
    case Syntax::Type::Name: return lower_name(reading, syntax);
    case Syntax::Type::Call: return lower_call(reading, syntax);
    case Syntax::Type::Operation: return lower_operation(reading, syntax);
  }
  return kNoExpr;
}

ExprId too_large(const Reading& reading, size_t offset, uint32_t limit, std::string_view unit) {
  return fail(
      reading, offset,
      fmt::format("with its derived values and curves written out, this has more than {} {}", limit,
                  unit));
}

}  // namespace

ExprId fail(const Reading& reading, size_t offset, std::string message) {
  reading.context.report.error(locate(reading.text, offset), std::move(message));
  return kNoExpr;
}

std::optional<Syntax> syntax_of(const Value& value, Report& report) {
  if (value.type == Value::Type::Array || value.type == Value::Type::Table) {
    report.error(locate(value.at),
                 fmt::format("'{}' must be a number or an expression in quotes, not {}", value.path,
                             name_of(value.type)));
    return std::nullopt;
  }
  if (value.type != Value::Type::Text) {
    if (fits_float(value.number)) return Syntax{.number = static_cast<float>(value.number)};
    report.error(locate(value.at),
                 fmt::format("{} is not a number that a 32-bit float can hold", value.number));
    return std::nullopt;
  }
  try {
    return parse_expression(value.text);
  } catch (const SyntaxError& error) {
    report.error(locate(value, error.offset()), error.what());
    return std::nullopt;
  }
}

ExprId lower_labelled(const Reading& reading, const Syntax& syntax) {
  Context& context = reading.context;
  if (++context.terms > limits::kTerms) {
    fail(reading, syntax.offset,
         fmt::format("with its curves written out, the scenario has more than {} terms",
                     limits::kTerms));
    context.report.throw_if_failed();
  }
  if (context.depth == limits::kExprDepth) {
    return too_large(reading, syntax.offset, limits::kExprDepth, "levels");
  }
  ++context.depth;
  ExprId expr = lower_by_type(reading, syntax);
  if (reading.scope.row) expr = through_column(reading, syntax, expr);
  --context.depth;

  if (expr == kNoExpr) return expr;
  if (context.model.exprs.depth(expr) > limits::kExprDepth) {
    return too_large(reading, syntax.offset, limits::kExprDepth, "levels");
  }
  if (context.model.exprs.tree_size(expr) > limits::kExprNodes) {
    return too_large(reading, syntax.offset, limits::kExprNodes, "terms");
  }
  return expr;
}

ExprId lower(const Reading& reading, const Syntax& syntax) {
  if (syntax.label.text.empty()) return lower_labelled(reading, syntax);
  return fail(reading, syntax.label.offset,
              fmt::format("'{} =' cannot stand here; to compare, write '=='", syntax.label.text));
}

ExprId lower(const Reading& reading) {
  const std::optional<Syntax> syntax = syntax_of(reading.text, reading.context.report);
  return syntax ? lower(reading, *syntax) : kNoExpr;
}

}  // namespace droves::loader
