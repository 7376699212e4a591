#include "host/scenario/compile/context.h"
#include "host/scenario/text/document.h"

#include <utility>

namespace droves::loader {

ExprId operation(Context& context, Op op, ExprId a, ExprId b, ExprId c) {
  ++context.operations;
  const std::array<ExprId, 3> args = {a, b, c};
  std::array<DoubleFloat, 3> values = {};
  bool folds = true;
  for (size_t i = 0; i < static_cast<size_t>(info(op).arity); ++i) {
    if (args[i] == kNoExpr) return kNoExpr;
    const Expr& arg = context.model.exprs[args[i]];
    folds = folds && arg.form == Form::Constant;
    values[i] = {arg.value, arg.low};
  }
  if (folds)
    return constant(context, to_double(extended::evaluate(op, values[0], values[1], values[2])));
  return context.model.exprs.operation(op, a, b, c);
}

ExprId ceiling(Context& context, ExprId expr) {
  return operation(context, Op::Negate,
                   operation(context, Op::Floor, operation(context, Op::Negate, expr)));
}

ExprId sum_of(Context& context, const std::vector<ExprId>& terms) {
  ExprId sum = terms.empty() ? constant(context, 0) : terms.front();
  for (size_t i = 1; i < terms.size(); ++i) sum = operation(context, Op::Add, sum, terms[i]);
  return sum;
}

ExprId rewrite(Context& context, ExprId expr, const std::function<ExprId(Expr)>& change) {
  std::map<ExprId, ExprId> done = {{kNoExpr, kNoExpr}};
  const std::function<ExprId(ExprId)> visit = [&](ExprId id) {
    if (const auto known = done.find(id); known != done.end()) return known->second;
    ++context.operations;
    Expr node = context.model.exprs[id];
    for (ExprId& arg : node.args) {
      if (arg != kNoExpr && (arg = visit(arg)) == kNoExpr) return done[id] = kNoExpr;
    }
    const bool reads_agent = node.form >= Form::Slot && node.form <= Form::Normal;
    return done[id] = reads_agent ? change(node) : context.model.exprs.add(node);
  };
  return visit(expr);
}

std::optional<float> constant_value(const Context& context, ExprId expr) {
  if (expr == kNoExpr || context.model.exprs[expr].form != Form::Constant) return std::nullopt;
  return context.model.exprs[expr].value;
}

std::optional<float> value_at_load(const Context& context, ExprId expr) {
  const ExprPool& pool = context.model.exprs;
  if (expr == kNoExpr || !context.param_values || pool.uses(expr) != uses::kParam) {
    return constant_value(context, expr);
  }
  return static_cast<float>(pool.evaluate(expr, *context.param_values));
}

SiteId add_site(Context& context, Site site) {
  context.model.sites.push_back(std::move(site));
  return static_cast<SiteId>(context.model.sites.size() - 1);
}

SiteId site_of(Context& context, const Value& value) {
  const auto [entry, fresh] = context.sites.try_emplace(&value);
  if (fresh) {
    const bool is_text = value.type == Value::Type::Text;
    entry->second = add_site(
        context, {locate(value.at), value.path, is_text ? value.text : write_inline(value)});
  }
  return entry->second;
}

}  // namespace droves::loader
