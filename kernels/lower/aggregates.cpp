// Lowers aggregates. A program over the members adds to columns of the world, which later programs
// read.
#include <algorithm>
#include <set>

#include "kernels/lower/scope.h"

namespace droves::kernels {
namespace {

const Value kSignBit = whole(0x80000000U);
const Long kNobody = {whole(0xffffffffU), whole(0xffffffffU)};

void collect(const Model& model, ExprId id, std::set<uint32_t>& found);

/// Adds an aggregate, and those nested in it.
void collect_aggregate(const Model& model, uint32_t index, std::set<uint32_t>& found) {
  if (!found.insert(index).second) return;
  for (const Aggregate::Members& members : model.aggregates[index].members) {
    collect(model, members.value.expr, found);
    collect(model, members.condition, found);
  }
}

void collect(const Model& model, ExprId id, std::set<uint32_t>& found) {
  if (id == kNoExpr || (model.exprs.uses(id) & uses::kAggregate) == 0) return;
  const Expr& expr = model.exprs[id];
  for (const ExprId arg : expr.args) collect(model, arg, found);
  if (expr.form == Form::Aggregate) collect_aggregate(model, expr.index, found);
}

/// Maps a float to an integer key, such that the wanted value has the lowest key.
Value key_of(const Aggregate& aggregate, Value value) {
  const Value rising = select(value < 0.0F, ~value, value | kSignBit);
  return aggregate.reducer == Reducer::Highest ? ~rising : rising;
}

Value value_of(const Aggregate& aggregate, Value key) {
  const Value rising = aggregate.reducer == Reducer::Highest ? ~key : key;
  return select(rising & kSignBit, rising ^ kSignBit, ~rising);
}

Long value_of(const Aggregate& aggregate, Long key) {
  return widen(Number{value_of(aggregate, key.high), value_of(aggregate, key.low)});
}

Long mean_of(Builder& code, const AggregateLayout& columns, ColumnId sum, uint32_t power = 1) {
  return compute_long(Opcode::WideDivide, code.follow_bands(sum, power),
                      code.follow_count(columns.count, code.world_ref()));
}

void add_to_band(Builder& code, ColumnId sums, Value world, Value term, uint32_t power = 1) {
  const Value band = plus(times(minus(code.world_ref(), whole(1)), whole(bands::kCount)),
                          plus(compute(Opcode::Band, term), whole(1)));
  const Value scaled = compute(Opcode::ScaledInBand, term);
  code.effect(Opcode::Sum, sums, only_if(holds(term), only_if(world, band)),
              power == 2 ? scaled * scaled : scaled);
}

/// What every pass needs of a member.
struct Member {
  Member(Builder& code, const Aggregate::Members& members) {
    const Scope scope{code};
    counts = same(scope.field(Role::Dead), {}) & scope.holds(members.condition);
    world = only_if(counts, code.world_ref());
    const Number exact = scope.exact(members.value.expr);
    raw = exact.high;
    value = {storable(raw), exact.low};
  }

  Value counts;
  Value world;  ///< 0 for one that does not count.
  Value raw;
  Number value;
};

bool can_be_bad(const Model& model, const Aggregate& aggregate) {
  return aggregate.reducer != Reducer::Count &&
         std::ranges::any_of(aggregate.members, [&](const Aggregate::Members& members) {
           return model.exprs[members.value.expr].form != Form::Slot;
         });
}

class AggregateLowering {
 public:
  AggregateLowering(LoweredModel& lowered, uint32_t index, Stage& stage)
      : lowered_(lowered),
        aggregate_(lowered.model.aggregates[index]),
        columns_(lowered.layout.world.aggregates[index]),
        stage_(stage) {}

  void lower() {
    add_up();
    if (aggregate_.reducer == Reducer::Deviation) add_squares();
    if (aggregate_.reducer == Reducer::Quantile) find_quantile();
  }

 private:
  void fill(ColumnId column, uint8_t byte) { stage_.steps.emplace_back(Fill{column, byte}); }

  template <class Visit>
  void pass(Visit visit) {
    for (const Aggregate::Members& each : aggregate_.members) {
      Builder code(lowered_, each.kind);
      visit(code, Member(code, each));
      code.finish_into(stage_);
    }
  }

  void add_up() {
    const bool extreme = is_extreme(aggregate_);
    const bool sums =
        !extreme && aggregate_.reducer != Reducer::Count && aggregate_.reducer != Reducer::Quantile;
    const bool checks = can_be_bad(lowered_.model, aggregate_);
    fill(columns_.count, 0);
    if (extreme || sums) fill(columns_.total, extreme ? 0xff : 0);
    if (checks) fill(columns_.bad_id, 0xff);
    pass([&](Builder& code, const Member& member) {
      code.count(columns_.count, only_if(member.counts, whole(1)));
      if (extreme) {
        code.effect(Opcode::Lower, columns_.total, member.world,
                    key_of(aggregate_, member.value.low), key_of(aggregate_, member.value.high));
      }
      if (sums) {
        for (const Value part : {member.value.high, member.value.low})
          add_to_band(code, columns_.total, member.world, part);
      }
      if (!checks) return;
      const Long id = Scope{code}.id();
      code.effect(Opcode::Lower, columns_.bad_id,
                  only_if(compute(Opcode::NotFinite, member.raw), member.world), id.low, id.high);
    });
  }

  void add_squares() {
    fill(columns_.squares, 0);
    pass([&](Builder& code, const Member& member) {
      const Number mean = split(mean_of(code, columns_, columns_.total));
      const Value offset = (member.value.high - mean.high) + (member.value.low - mean.low);
      add_to_band(code, columns_.squares, member.world, offset, 2);
    });
  }

  static Value counter_of(Builder& code, Value digit) {
    return plus(times(minus(code.world_ref(), whole(1)), whole(kQuantileDigits)),
                plus(digit, whole(1)));
  }

  void find_quantile() {
    Builder world(lowered_, std::nullopt);
    const Value count = world.follow_long(columns_.count, world.own_ref()).low;
    const Value rank =
        compute(Opcode::ToCount, ceil(Scope{world}.value(aggregate_.share) * to_float(count)));
    world.set(columns_.rank, select(rank, select(below(count, rank), count, rank), whole(1)));
    const bool is_extended = lowered_.precision.has_extended_terms(aggregate_);
    world.set(columns_.key, Long{is_extended ? Value{} : key_of(aggregate_, {}), {}});
    world.finish_into(stage_);
    find_key(false);
    if (is_extended) find_key(true);
  }

  /// A radix select, for the key of the high part or, among members that share it, of the low part.
  void find_key(bool of_low_part) {
    const ColumnId key = of_low_part ? columns_.key.low : columns_.key.high;
    for (uint32_t shift = 32; shift != 0;) {
      shift -= 4;
      fill(columns_.digits, 0);
      pass([&](Builder& code, const Member& member) {
        const Value high = key_of(aggregate_, member.value.high);
        const Value head = (of_low_part ? key_of(aggregate_, member.value.low) : high) >> shift;
        const Value agrees = same(head >> 4, code.of_world(key)) &
                             (of_low_part ? same(high, code.of_world(columns_.key.high)) : kTrue);
        code.effect(
            Opcode::Count, columns_.digits,
            only_if(member.counts & agrees, counter_of(code, head & whole(kQuantileDigits - 1))),
            whole(1));
      });
      take_digit(key);
    }
  }

  void take_digit(ColumnId key) {
    Builder world(lowered_, std::nullopt);
    Value rank = world.get(columns_.rank);
    Value digit;
    Value further = kTrue;
    for (uint32_t i = 0; i + 1 < kQuantileDigits; ++i) {
      const Value count = world.follow_long(columns_.digits, counter_of(world, whole(i))).low;
      further = further & below(count, rank);
      rank = minus(rank, only_if(further, count));
      digit = select(further, whole(i + 1), digit);
    }
    world.set(columns_.rank, rank);
    world.set(key, world.get(key) << 4 | digit);
    world.finish_into(stage_);
  }

  LoweredModel& lowered_;
  const Aggregate& aggregate_;
  AggregateLayout columns_;
  Stage& stage_;
};

Long reduced(Builder& code, const Aggregate& aggregate, const AggregateLayout& columns) {
  switch (aggregate.reducer) {
    case Reducer::Count: return code.follow_count(columns.count, code.world_ref());
    case Reducer::Sum: return code.follow_bands(columns.total, 1);
    case Reducer::Mean: return mean_of(code, columns, columns.total);
    case Reducer::Deviation:
      return compute_long(Opcode::WideDeviation, mean_of(code, columns, columns.squares, 2),
                          mean_of(code, columns, columns.total));
    case Reducer::Quantile: return value_of(aggregate, code.of_world(columns.key));
    case Reducer::Lowest:
    case Reducer::Highest:
      return value_of(aggregate, code.follow_long(columns.total, code.world_ref()));
  }
  return {};
}

void warn_of_members(const Scope& scope, uint32_t index) {
  Builder& code = scope.code;
  std::set<uint32_t> used;
  collect_aggregate(code.model, index, used);
  for (const uint32_t each : used) {
    const Aggregate& aggregate = code.model.aggregates[each];
    if (!can_be_bad(code.model, aggregate)) continue;
    const Long id = code.follow_long(code.layout().world.aggregates[each].bad_id, code.world_ref());
    code.warn(scope.used & !same(id, kNobody), aggregate.members.front().value.site, id);
  }
}

}  // namespace

void lower_aggregates(LoweredModel& lowered, ExprId expr, Stage& stage) {
  std::set<uint32_t> used;  // Nested aggregates sort first.
  collect(lowered.model, expr, used);
  for (const uint32_t index : used) AggregateLowering(lowered, index, stage).lower();
}

AggregateValue read_aggregate(const Scope& scope, uint32_t index) {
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
