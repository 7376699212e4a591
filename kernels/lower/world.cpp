// Lowers the world's start, rules, events, metrics and clock. These are programs too, over a table
// with a row for each world, so that nothing has to leave the device.
#include <memory>

#include "kernels/lower/links.h"
#include "kernels/lower/phases.h"
#include "kernels/lower/turns.h"

namespace droves::kernels {
namespace {

/// An aggregate may read vars that earlier statements wrote, so it ends one program and begins
/// another. Conditions are kept in columns, which outlive that.
class WorldLowering {
 public:
  explicit WorldLowering(Pending& pending) : lowered_(pending.lowered), pending_(pending) {}

  void lower(ColumnId condition, const Statements& statements) {
    for (const Statement& statement : statements) {
      if (statement.type == Statement::Type::When && !statement.is_simultaneous) {
        lower(narrowed(condition, statement.condition), statement.body);
        continue;
      }
      if (statement.type != Statement::Type::Emit || lowered_.layout.options.watch.world)
        lower_aggregates_in(statement.value.expr);
      lower_aggregates_in(statement.which);
      for (const Statement& part : statement.body) {
        lower_aggregates_in(part.value.expr);
        lower_aggregates_in(part.which);
      }
      for (const Argument& argument : statement.arguments) lower_aggregates_in(argument.value.expr);
      lower_statement(scope(condition), statement, pending_);
    }
  }

  void lower(ColumnId condition, const Rule& rule) {
    lower_aggregates_in(rule.every.expr);
    lower(narrowed(keep(condition, is_due(scope(condition), rule)), rule.when), rule.body);
  }

  /// Leaves a condition in the column that says which worlds are due.
  void set_due(ExprId condition) {
    lower_aggregates_in(condition);
    code_->set(lowered_.layout.world.due, scope(kNoColumn).holds(condition));
  }

  /// Returns a column that holds the bound, as a whole number.
  ColumnId keep_bound(ColumnId condition, const Formula& bound) {
    lower_aggregates_in(bound.expr);
    return code_->keep(scope(condition).count_bound(bound));
  }

  Stage finish() {
    code_->finish_into(stage_);
    return stage_;
  }

 private:
  /// No column is no condition.
  Scope scope(ColumnId condition) const {
    return {*code_, condition == kNoColumn ? kTrue : holds(code_->get(condition))};
  }

  void lower_aggregates_in(ExprId expr) {
    if (expr == kNoExpr || (lowered_.model.exprs.uses(expr) & uses::kAggregate) == 0) return;
    code_->finish_into(stage_);
    lower_aggregates(lowered_, expr, stage_);
    code_ = std::make_unique<Builder>(lowered_, std::nullopt);
  }

  ColumnId keep(ColumnId condition, Value also) {
    if (also.is(kTrue)) return condition;
    const ColumnId both = code_->add_column();
    code_->set(both, scope(condition).used & also);
    return both;
  }

  ColumnId narrowed(ColumnId condition, ExprId also) {
    lower_aggregates_in(also);
    return keep(condition, scope(condition).holds(also));
  }

  LoweredModel& lowered_;
  Pending& pending_;
  std::unique_ptr<Builder> code_ = std::make_unique<Builder>(lowered_, std::nullopt);
  Stage stage_;
};

Long measure(const Scope& scope, const Metric& metric) {
  Builder& code = scope.code;
  const WorldLayout& world = code.layout().world;
  const Expr& expr = code.model.exprs[metric.value.expr];
  if (expr.form == Form::Aggregate) {
    const AggregateValue taken = read_aggregate(scope, expr.index);
    return select(taken.empty, widen(maths::nan()), taken.value);
  }
  if (expr.form == Form::WorldVar) return code.get(world.vars[expr.index]);
  Value met_empty = kFalse;
  Scope reading = scope;
  reading.met_empty = &met_empty;
  const Number value = reading.exact(metric.value.expr);
  const Long finite = widen(scope.where(!met_empty).checked(value, metric.value.site));
  return select(is_number(value.high) & !met_empty, finite, widen(maths::nan()));
}

Value is_last_tick(Builder& code) {
  const WorldLayout& world = code.layout().world;
  const Value since_dawn = plus(code.get(world.since_dawn), whole(1));
  return (!below(since_dawn, code.get(world.day_length))) | nonzero(code.get(world.day_ends));
}

/// Says which worlds are at their dawn, or their dusk.
Stage mark_due(Builder&& code, Moment moment) {
  const WorldLayout& world = code.layout().world;
  code.set(world.due,
           moment == Moment::Dawn ? same(code.get(world.since_dawn), {}) : is_last_tick(code));
  Stage stage;
  code.finish_into(stage);
  return stage;
}

}  // namespace

Stage lower_start(LoweredModel& lowered, const Statements& statements, Spawners& spawners) {
  Pending pending(lowered, spawners);
  WorldLowering world(pending);
  world.lower(kNoColumn, statements);
  return world.finish();
}

LoweredEvent lower_event(LoweredModel& lowered, const Event& event, Spawners& spawners) {
  const ColumnId due = lowered.layout.world.due;
  Pending pending(lowered, spawners);
  WorldLowering test(pending);
  test.set_due(event.at);
  WorldLowering world(pending);
  world.lower(due, event.body);
  const ColumnId most = event.count ? world.keep_bound(due, *event.count) : kNoColumn;
  LoweredEvent stages = {test.finish(), world.finish()};

  const auto eligible = [&](Builder& code, const Event::Call& call) {
    return holds(code.of_world(due)) & Scope{code}.holds(call.where);
  };
  Stage agents;
  Lottery lottery(lowered);
  std::vector<BidResult> results;
  for (const Event::Call& call :
       event.count ? std::span(event.calls) : std::span<const Event::Call>()) {
    Builder code(lowered, call.kind);
    results.push_back(lottery.enter(code, "[event]" + event.name,
                                    {.made = eligible(code, call),
                                     .owner = code.world_ref(),
                                     .amount = {1.0F},
                                     .most = whole_number(code.of_world(most))}));
    code.finish_into(agents);
  }
  lottery.hold(agents);
  for (size_t i = 0; i < event.calls.size(); ++i) {
    const Event::Call& call = event.calls[i];
    Builder code(lowered, call.kind);
    const Value called = event.count ? results[i].won(code) : eligible(code, call);
    const Value dies = lower_statements({code, called}, call.body, pending);
    wake_agent(code, called);
    if (call.order) code.set_if(called, code.column(Role::Order), whole(*call.order + 1));
    mark_dead(code, call.kind, only_if(dies, code.own_ref()));
    code.finish_into(agents);
  }
  pending.settle(agents);
  stages.fire.append(agents);
  return stages;
}

Stage lower_moment(LoweredModel& lowered, Moment moment, Spawners& spawners) {
  // A lone world skips the whole stage when it is not due.
  const bool masked =
      (moment == Moment::Dawn || moment == Moment::Dusk) && lowered.layout.options.many_worlds;
  const ColumnId due = masked ? lowered.layout.world.due : kNoColumn;
  Pending pending(lowered, spawners);
  WorldLowering world(pending);
  for (const Rule& rule : lowered.model.world.rules) {
    if (rule.on == moment) world.lower(due, rule);
  }
  Stage stage = world.finish();
  if (masked) stage.prepend(mark_due({lowered, std::nullopt}, moment));

  Stage agents;
  const auto each_kind = [&](auto lower) {
    for_each_kind(lowered, agents, [&](Builder& code) {
      if (moment == Moment::Tick) code.only_on_turn();
      if (moment == Moment::Death) code.only_where(code.column(Role::Dead));
      lower(Scope{code, masked ? holds(code.of_world(due)) : kTrue});
    });
  };
  const auto is_dead = [](const Scope& claimant, AgentRef agent) {
    return same(if_living(claimant.code, agent), {});
  };
  each_kind([&](const Scope& scope) {
    for (const Rule& rule : scope.code.kind().rules) {
      if (rule.on != moment || rule.claim.empty()) continue;
      const Attempt attempt = {rule_scope(scope, rule), &rule.claim};
      pending.claim_entries[&rule] = pending.claims.enter(scope.code, {&attempt, 1}, is_dead);
    }
  });
  pending.claims.hold(agents);
  each_kind([&](const Scope& scope) { lower_rules(scope, moment, pending); });
  pending.settle(agents);
  stage.append(agents);
  return stage;
}

Stage lower_metrics(LoweredModel& lowered) {
  Stage stage;
  Builder code(lowered, std::nullopt);
  const Value due =
      lowered.layout.options.many_worlds ? holds(code.get(lowered.layout.world.due)) : kTrue;
  for (size_t i = 0; i < lowered.model.metrics.size(); ++i) {
    lower_aggregates(lowered, lowered.model.metrics[i].value.expr, stage);
    code.set(lowered.layout.world.metrics[i], measure({code, due}, lowered.model.metrics[i]));
  }
  code.finish_into(stage);
  return stage;
}

Stage lower_clocks(LoweredModel& lowered) {
  Builder code(lowered, std::nullopt);
  const WorldLayout& world = lowered.layout.world;
  const Value is_last = is_last_tick(code);
  code.set(world.tick, plus(code.get(world.tick), whole(1)));
  code.set(world.day, plus(code.get(world.day), only_if(is_last, whole(1))));
  code.set(world.since_dawn, select(is_last, {}, plus(code.get(world.since_dawn), whole(1))));
  code.set(world.day_ends, {});
  Stage stage;
  code.finish_into(stage);
  return stage;
}

}  // namespace droves::kernels
