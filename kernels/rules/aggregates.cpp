#include "kernels/rules/aggregates.h"

#include <set>

namespace droves::kernels {
namespace {

const Value kSignBit = whole(0x80000000U);
const Long kNobody = {whole(0xffffffffU), whole(0xffffffffU)};

void collect(const Model& model, ExprId id, std::set<uint32_t>& found) {
  if (id == kNoExpr || (model.exprs.uses(id) & uses::kAggregate) == 0) return;
  const Expr& expr = model.exprs[id];
  for (const ExprId arg : expr.args) collect(model, arg, found);
  if (expr.form != Form::Aggregate || !found.insert(expr.index).second) return;
  collect(model, model.aggregates[expr.index].value.expr, found);
  collect(model, model.aggregates[expr.index].condition, found);
}

/// With those that they hold, which come first.
std::set<uint32_t> aggregates_in(const Model& model, ExprId id) {
  std::set<uint32_t> found;
  collect(model, id, found);
  return found;
}

/// A word that is lowest, as a whole number, for the value that is wanted.
Value key_of(const Aggregate& aggregate, Value value) {
  const Value rising = select(value < 0.0F, ~value, value | kSignBit);
  return aggregate.reducer == Reducer::Lowest ? rising : ~rising;
}

Value value_of(const Aggregate& aggregate, Value key) {
  const Value rising = aggregate.reducer == Reducer::Lowest ? key : ~key;
  return select(rising & kSignBit, rising ^ kSignBit, ~rising);
}

Long members(Builder& code, const AggregateLayout& columns) {
  return compute_long(Code::WholeToWide, code.follow_long(columns.count, code.world_ref()).low);
}

Long mean_of(Builder& code, const AggregateLayout& columns, ColumnId sum) {
  return compute_long(Code::WideDivide, code.follow_sum(sum, code.world_ref()),
                      members(code, columns));
}

/// What both passes need of a member.
struct Member {
  Member(Builder& code, const Aggregate& aggregate) {
    const Scope scope{code};
    counts = same(scope.field(Field::Role::Dead), {}) & scope.holds(aggregate.condition);
    world = only_if(counts, code.world_ref());
    raw = scope.value(aggregate.value.expr);
    value = storable(raw);
  }

  Value counts;
  Value world;  ///< 0 for one that does not count.
  Value raw;
  Value value;
};

bool can_be_bad(const Model& model, const Aggregate& aggregate) {
  return aggregate.reducer != Reducer::Count &&
         model.exprs[aggregate.value.expr].form != Form::Slot;
}

void first_pass(const Model& model, Plan& plan, uint32_t index, Stage& stage) {
  const Aggregate& aggregate = model.aggregates[index];
  const AggregateLayout columns = plan.layout.world.aggregates[index];
  Builder code(model, plan, aggregate.kind);
  const Member member(code, aggregate);

  stage.steps.emplace_back(Fill{columns.count, 0});
  code.count(columns.count, only_if(member.counts, whole(1)));
  if (is_extreme(aggregate)) {
    stage.steps.emplace_back(Fill{columns.total, 0xff});
    code.effect(Code::Lower, columns.total, member.world, key_of(aggregate, member.value));
  } else if (aggregate.reducer != Reducer::Count) {
    stage.steps.emplace_back(Fill{columns.total, 0});
    code.effect(Code::Sum, columns.total, member.world, member.value);
  }
  if (can_be_bad(model, aggregate)) {
    const Long id = Scope{code}.id();
    stage.steps.emplace_back(Fill{columns.bad_id, 0xff});
    code.effect(Code::Lower, columns.bad_id,
                only_if(compute(Code::NotFinite, member.raw), member.world), id.low, id.high);
  }
  code.finish_into(stage);
}

void second_pass(const Model& model, Plan& plan, uint32_t index, Stage& stage) {
  const Aggregate& aggregate = model.aggregates[index];
  const AggregateLayout columns = plan.layout.world.aggregates[index];
  Builder code(model, plan, aggregate.kind);
  const Member member(code, aggregate);
  const Value offset = member.value - narrow(mean_of(code, columns, columns.total));
  stage.steps.emplace_back(Fill{columns.squares, 0});
  code.effect(Code::Sum, columns.squares, member.world, offset * offset);
  code.finish_into(stage);
}

Long reduced(Builder& code, const Aggregate& aggregate, const AggregateLayout& columns) {
  switch (aggregate.reducer) {
    case Reducer::Count: return members(code, columns);
    case Reducer::Sum: return code.follow_sum(columns.total, code.world_ref());
    case Reducer::Mean: return mean_of(code, columns, columns.total);
    case Reducer::Deviation:
      return compute_long(Code::WideDeviation, mean_of(code, columns, columns.squares),
                          mean_of(code, columns, columns.total));
    case Reducer::Lowest:
    case Reducer::Highest:
      return widen(value_of(aggregate, code.follow_long(columns.total, code.world_ref()).low));
  }
  return {};
}

void warn_of_members(const Scope& scope, uint32_t index) {
  Builder& code = scope.code;
  std::set<uint32_t> used = {index};
  collect(code.model, code.model.aggregates[index].value.expr, used);
  collect(code.model, code.model.aggregates[index].condition, used);
  for (const uint32_t each : used) {
    const Aggregate& aggregate = code.model.aggregates[each];
    if (!can_be_bad(code.model, aggregate)) continue;
    const Long id = code.follow_long(code.layout().world.aggregates[each].bad_id, code.world_ref());
    code.warn(scope.used & !same(id, kNobody), aggregate.value.site, id);
  }
}

}  // namespace

void take_aggregates(const Model& model, Plan& plan, ExprId expr, Stage& stage) {
  for (const uint32_t index : aggregates_in(model, expr)) {
    first_pass(model, plan, index, stage);
    if (model.aggregates[index].reducer == Reducer::Deviation)
      second_pass(model, plan, index, stage);
  }
}

Taken read_aggregate(const Scope& scope, uint32_t index) {
  Builder& code = scope.code;
  const Aggregate& aggregate = code.model.aggregates[index];
  const AggregateLayout columns = code.layout().world.aggregates[index];
  if (!code.owner) warn_of_members(scope, index);
  const bool needs_members =
      aggregate.reducer != Reducer::Count && aggregate.reducer != Reducer::Sum;
  const Value empty =
      needs_members ? same(code.follow_long(columns.count, code.world_ref()).low, {}) : kFalse;
  return {select(empty, Long{}, reduced(code, aggregate, columns)), empty};
}

}  // namespace droves::kernels
