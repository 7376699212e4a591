// The world's own work: its start, its rules and the metrics. It runs as programs too, on a table
// with a row for each world, so that nothing has to leave the device.
#include <memory>

#include "kernels/rules/aggregates.h"
#include "kernels/rules/phases.h"

namespace droves::kernels {
namespace {

/// An aggregate may read vars that earlier statements wrote, so it ends one program and begins
/// another. Conditions are kept in columns, which outlive that.
class WorldLowering {
 public:
  WorldLowering(const Model& model, Plan& plan, Pending& pending)
      : model_(model), plan_(plan), pending_(pending), code_(fresh_builder()) {}

  void lower(ColumnId condition, const Statements& statements) {
    for (const Statement& statement : statements) {
      if (statement.type == Statement::Type::When) {
        lower(narrowed(condition, statement.condition), statement.body);
        continue;
      }
      take(statement.value.expr);
      for (const Argument& argument : statement.arguments) take(argument.value.expr);
      lower_statement(scope(condition), statement, pending_);
    }
  }

  void lower(ColumnId condition, const Rule& rule) {
    take(rule.every.expr);
    lower(narrowed(keep(condition, is_due(scope(condition), rule)), rule.when), rule.body);
  }

  Stage finish() {
    code_->finish_into(stage_);
    return stage_;
  }

 private:
  std::unique_ptr<Builder> fresh_builder() const {
    return std::make_unique<Builder>(model_, plan_, std::nullopt);
  }

  /// No column is no condition.
  Scope scope(ColumnId condition) const {
    return {*code_, condition == kNoColumn ? kTrue : holds(code_->get(condition))};
  }

  void take(ExprId expr) {
    if (expr == kNoExpr || (model_.exprs.uses(expr) & uses::kAggregate) == 0) return;
    code_->finish_into(stage_);
    take_aggregates(model_, plan_, expr, stage_);
    code_ = fresh_builder();
  }

  ColumnId keep(ColumnId condition, Value also) {
    if (also.is(kTrue)) return condition;
    const ColumnId both = code_->add_column();
    code_->set(both, scope(condition).used & also);
    return both;
  }

  ColumnId narrowed(ColumnId condition, ExprId also) {
    take(also);
    return keep(condition, scope(condition).holds(also));
  }

  const Model& model_;
  Plan& plan_;
  Pending& pending_;
  std::unique_ptr<Builder> code_;
  Stage stage_;
};

Long measure(const Scope& scope, const Metric& metric) {
  Builder& code = scope.code;
  const WorldLayout& world = code.layout().world;
  const Expr& expr = code.model.exprs[metric.value.expr];
  if (expr.form == Form::Aggregate) {
    const Taken taken = read_aggregate(scope, expr.index);
    return select(taken.empty, widen(maths::nan()), taken.value);
  }
  if (expr.form == Form::WorldVar) return code.get(world.vars[expr.index]);
  if (expr.form == Form::Tick) return compute_long(Code::WholeToWide, code.get(world.tick));
  if (expr.form == Form::Day) return compute_long(Code::WholeToWide, code.get(world.day));
  return widen(scope.checked(metric.value));
}

}  // namespace

Stage lower_start(const Model& model, Plan& plan, std::deque<Nursery>& nurseries) {
  Pending pending{nurseries};
  WorldLowering world(model, plan, pending);
  world.lower(kNoColumn, model.world.start);
  return world.finish();
}

Stage lower_moment(const Model& model, Plan& plan, Moment moment, std::deque<Nursery>& nurseries) {
  // A lone world skips the whole stage when it is not due.
  const bool masked = moment != Moment::Tick && plan.layout.shape.many_worlds;
  const ColumnId due = masked ? plan.layout.world.due : kNoColumn;
  Pending pending{nurseries};
  WorldLowering world(model, plan, pending);
  for (const Rule& rule : model.world.rules) {
    if (rule.on == moment) world.lower(due, rule);
  }
  Stage stage = world.finish();

  Stage agents;
  const auto each_kind = [&](auto lower) {
    for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
      Builder code(model, plan, kind);
      lower(Scope{code, masked ? holds(code.of_world(due)) : kTrue});
      code.finish_into(agents);
    }
  };
  Claims claims(model, plan);
  Contest contest(model, plan);
  each_kind([&](const Scope& scope) {
    for (const Rule& rule : scope.code.kind().rules) {
      if (rule.on != moment || !rule.claim) continue;
      pending.receipts[&rule] =
          contest.enter(scope.code, "[claim]", claims.bid(rule_scope(scope, rule), *rule.claim));
    }
  });
  contest.hold(agents);
  each_kind([&](const Scope& scope) { lower_rules(scope, moment, pending); });
  read_as_begun(plan.layout, agents);
  agents.prepend(claims.opening());
  pending.mail.settle(model, plan, agents);
  stage.append(agents);
  stage.moves = agents.moves;
  return stage;
}

Stage lower_metrics(const Model& model, Plan& plan) {
  Stage stage;
  Builder code(model, plan, std::nullopt);
  for (size_t i = 0; i < model.metrics.size(); ++i) {
    take_aggregates(model, plan, model.metrics[i].value.expr, stage);
    code.set(plan.layout.world.metrics[i], measure({code}, model.metrics[i]));
  }
  code.finish_into(stage);
  return stage;
}

}  // namespace droves::kernels
