#include "host/scenario/compile/turns.h"

#include <algorithm>

namespace droves::loader {

void compile_every(const Section& kind, KindId id) {
  if (!kind.table().has("every")) return;
  Context& context = kind.context();
  const Formula every =
      kind.in({.description = "a kind's 'every'", .kind = id}).formula("every", 1);
  context.model.kinds[id].every = every;
  const ExprPool& exprs = context.model.exprs;
  const auto is_dt = [&](ExprId node) { return exprs[node].form == Form::Skipped; };
  if (context.model.kinds[id].grid) {
    kind.error("every", "a grid's cells take no turns; give its rules an 'every' instead");
  } else if (std::ranges::any_of(exprs.nodes_of({every.expr}), is_dt)) {
    kind.error("every", "'every' cannot read 'dt', which follows from it");
  } else if (const float ticks = constant_value(context, every.expr).value_or(1); ticks < 1) {
    kind.error("every", "'every' counts the ticks from one turn to the next, and cannot be {}",
               ticks);
  }
}

ExprId read_dt(Context& context, KindId kind, Subject subject) {
  if (!context.symbols.kinds[kind].table.has("every")) return constant(context, 1);
  return operation(context, Op::Add, agent_node(context, Form::Skipped, subject),
                   constant(context, 1));
}

void scale_steps_by_dt(Context& context) {
  for (KindId id = 0; id < context.model.kinds.size(); ++id) {
    Kind& kind = context.model.kinds[id];
    if (!kind.every) continue;
    const ExprId ticks = agent_node(context, Form::Allowance, {});
    for (Action& action : kind.actions) {
      if (action.move != Move::Stay)
        action.speed.expr = operation(context, Op::Multiply, action.speed.expr, ticks);
    }
    // A wanderer's heading is a random walk, which spreads as the root of the time.
    kind.turn.expr =
        operation(context, Op::Multiply, kind.turn.expr, operation(context, Op::Sqrt, ticks));
  }
}

}  // namespace droves::loader
