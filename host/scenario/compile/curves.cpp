// Compiles response curves, which are inlined wherever they are called.
#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/functions.h"
#include "host/scenario/limits.h"
#include "host/scenario/topological_sort.h"

namespace droves::loader {
namespace {

using Point = std::array<ExprId, 2>;

/// `from.y + (x - from.x) * slope`. The slope reads only params, so it is worked out just once.
ExprId segment(Context& context, const Point& from, const Point& to, ExprId x) {
  const ExprId rise = operation(context, Op::Subtract, to[1], from[1]);
  const ExprId run = operation(context, Op::Subtract, to[0], from[0]);
  const ExprId slope = operation(context, Op::Divide, rise, run);
  const auto is_zero = [&](ExprId expr) { return constant_value(context, expr) == 0.0F; };
  const ExprId along = is_zero(from[0]) ? x : operation(context, Op::Subtract, x, from[0]);
  const ExprId climb = operation(context, Op::Multiply, along, slope);
  return is_zero(from[1]) ? climb : operation(context, Op::Add, from[1], climb);
}

/// Each segment owns its left end, where `x - from.x` is 0, so the curve is exact at its points.
/// A NaN fails every test and comes out of the first segment.
ExprId join_points(Context& context, const std::vector<Point>& points, ExprId x) {
  ExprId y = segment(context, points[0], points[1], x);
  if (constant_value(context, points[0][0]) != 0.0F) {
    y = operation(context, Op::If, operation(context, Op::Less, x, points[0][0]), points[0][1], y);
  }
  for (size_t i = 1; i < points.size(); ++i) {
    const bool is_last = i + 1 == points.size();
    const ExprId from_here = is_last ? points[i][1] : segment(context, points[i], points[i + 1], x);
    y = operation(context, Op::If, operation(context, Op::GreaterEqual, x, points[i][0]), from_here,
                  y);
  }
  return y;
}

/// Empty if the list is malformed.
std::vector<Point> read_points(Context& context, const Value& list) {
  if (list.items.size() < 2 || list.items.size() > limits::kCurvePoints) {
    context.diagnostics.error(locate(list.at), "a curve has from 2 to {} points, not {}",
                              limits::kCurvePoints, list.items.size());
    return {};
  }
  const Scope scope{.description = "a curve's point", .running = false};
  RandomStreams none;
  std::vector<Point> points;
  for (const Value& point : list.items) {
    if (point.type != Value::Type::Array || point.items.size() != 2) {
      context.diagnostics.error(locate(point.at), "a curve's point is a pair, such as [0.5, 0.1]{}",
                                point.items.size() > 2 ? kDecimalAdvice : "");
      return {};
    }
    points.push_back({lower({context, point.items[0], scope, none}),
                      lower({context, point.items[1], scope, none})});
  }
  return points;
}

/// The curves and functions that a formula calls. Functions are numbered after the curves.
void find_calls(const SymbolTable& symbols, const Syntax& formula, std::vector<uint32_t>& calls) {
  for_each_part(formula, [&](const Syntax& part) {
    const auto curve = symbols.curves.index_of(part.name.text);
    if (curve && part.type == Syntax::Type::Call) calls.push_back(*curve);
    if (const auto function = function_called(symbols, part))
      calls.push_back(static_cast<uint32_t>(symbols.curves.entries().size()) + *function);
  });
}

/// The same for a curve's formula or list of points.
void find_calls(Context& context, const Value& value, std::vector<uint32_t>& calls) {
  for (const Value& item : value.items) find_calls(context, item, calls);
  if (value.type != Value::Type::Text) return;
  if (const std::optional<Syntax> syntax = syntax_of(value, context.diagnostics))
    find_calls(context.symbols, *syntax, calls);
}

void compile_curve(Context& context, uint32_t index) {
  const Value& entry = context.symbols.curves.entries()[index];
  Curve& curve = context.curves[index];
  if (entry.type == Value::Type::Array) {
    curve.points = read_points(context, entry);
  } else {
    curve.formula = syntax_of(entry, context.diagnostics);
  }
  curve.usable = curve.formula || !curve.points.empty();
  // One call, on an input that cannot be folded away, reports the errors in a formula just once.
  curve.output = apply_curve(context, index, context.model.exprs.add({.form = Form::Time}));
  curve.usable = curve.output != kNoExpr;
}

}  // namespace

void compile_curves(Context& context) {
  std::vector<DependencyNode> list;
  for (const Value& entry : context.symbols.curves.entries()) {
    list.push_back({entry.key, locate(entry.key_at), {}});
    find_calls(context, entry, list.back().needs);
  }
  const auto curves = static_cast<uint32_t>(list.size());
  context.curves.resize(curves);
  declare_functions(context);
  for (const Value& entry : context.symbols.functions.entries()) {
    const std::optional<Syntax>& formula = context.functions[list.size() - curves].formula;
    list.push_back({entry.key, locate(entry.key_at), {}});
    if (formula) find_calls(context.symbols, *formula, list.back().needs);
  }
  const std::string_view what = context.functions.empty() ? "curves" : "functions or curves";
  for (const uint32_t index : dependency_order(list, what, context.diagnostics))
    index < curves ? compile_curve(context, index) : finish_function(context, index - curves);
}

void check_curve_points(Context& context) {
  for (size_t index = 0; index < context.curves.size(); ++index) {
    const std::vector<Point>& points = context.curves[index].points;
    for (size_t i = 0; i < points.size(); ++i) {
      const Location at = locate(context.symbols.curves.entries()[index].items[i].at);
      const std::optional<float> x = value_at_load(context, points[i][0]);
      const std::optional<float> y = value_at_load(context, points[i][1]);
      if (!x || !y) continue;
      if (i > 0 && *x < value_at_load(context, points[i - 1][0]).value_or(*x)) {
        context.diagnostics.error(at, "a curve's points must run from left to right");
      }
      if (maths::unit(*x) != *x || maths::unit(*y) != *y) {
        context.diagnostics.warn(at, "this point is outside 0..1, to which a curve is clamped");
      }
    }
  }
}

ExprId apply_curve(Context& context, uint32_t curve, ExprId input) {
  const Curve& shape = context.curves[curve];
  if (!shape.usable || input == kNoExpr) return kNoExpr;
  const ExprId x = operation(context, Op::Unit, input);
  if (!shape.formula) return operation(context, Op::Unit, join_points(context, shape.points, x));

  const Scope scope{.description = "a curve", .running = false, .input = x};
  RandomStreams none;
  const Lowering lowering{context, context.symbols.curves.entries()[curve], scope, none};
  return operation(context, Op::Unit, lower(lowering, *shape.formula));
}

}  // namespace droves::loader
