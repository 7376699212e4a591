#include "kernels/lower/turns.h"

namespace droves::kernels {
namespace {

Value turn_word(Turn turn) { return whole(static_cast<uint32_t>(turn)); }
Value fewer(Value a, Value b) { return select(below(a, b), a, b); }

void give_turns(Builder& code, const Formula& every) {
  const Scope agent{code};
  const Value period = agent.count_bound(every);
  const Value is_sudden =
      same(agent.field(Role::Resting), {}) | !below(agent.field(Role::Skipped), period);
  const Long count = plus(agent.id(), code.tick());
  const Value is_due = same(ticks_of_turn(code), period) |
                       compute(Opcode::IsMultiple, count.low, count.high, period);
  code.set(code.column(Role::HasTurn),
           select(is_sudden, turn_word(Turn::Sudden), only_if(is_due, turn_word(Turn::Due))));
  code.set(code.column(Role::Resting), whole(1));
  code.set(code.columns().period, period);
}

/// Takes out of `columns` those that the step may read for an agent that has no turn.
void spare_those_read(const Step& step, std::set<ColumnId>& columns) {
  if (const auto* copy = std::get_if<Copy>(&step)) columns.erase(copy->from);
  if (const auto* walking = std::get_if<Walking>(&step)) columns.erase(walking->job.mode);
  if (const auto* planning = std::get_if<Planning>(&step)) columns.erase(planning->job.thinks);
  const auto* run = std::get_if<Run>(&step);
  if (run == nullptr) return;
  columns.erase(run->program.mask);
  for (const Instruction& each : run->program.instructions) {
    const bool is_own =
        each.code == Opcode::Store || (each.code == Opcode::Load && run->is_by_turn);
    if (has_column(each.code) && !is_own) columns.erase(each.immediate);
  }
}

}  // namespace

Stage lower_turns(LoweredModel& lowered) {
  Stage stage;
  for_each_kind(lowered, stage, [&](Builder& code) {
    const std::optional<Formula>& every = code.kind().every;
    if (!every) return;
    give_turns(code, *every);
    // No ref may be left to point past the end of a table.
    for (const HitLayout& hit : code.columns().hits) {
      if (hit.part == 0 && hit.ref != kNoColumn && !lowered.layout.options.on_gpu)
        stage.steps.emplace_back(Fill{hit.ref, 0});
    }
  });
  return stage;
}

void allow_ticks(Builder& code, Value earlier) {
  const Scope agent{code};
  const Value action = only_if(agent.field(Role::Status), agent.field(Role::Action));
  const Value begins_now = same(agent.field(Role::HasTurn), turn_word(Turn::Sudden)) &
                           !same(action, agent.field(Role::LastAction));
  code.set(code.column(Role::Allowance),
           select(begins_now, whole(1), plus(agent.field(Role::Allowance), ticks_of_turn(code))));
  code.set(code.column(Role::LastAction), action);
  code.set(code.columns().goes_on, same(action, earlier));
}

void note_ticks_walked(Builder& code, Value speed, Value spent) {
  const Value most = minus(allowance_of(code), whole(1));
  const Value left = to_float(allowance_of(code)) * ((speed - spent) / speed);
  code.set(code.columns().walked,
           only_if(spent > 0.0F, minus(most, fewer(compute(Opcode::ToCount, left), most))));
}

Value ticks_left_over(const Scope& keys, const Action& action, Value performed, Value lasts) {
  Builder& code = keys.code;
  if (!code.kind().every || action.move == Move::Wander || action.move == Move::Away) return {};
  const Value left = fewer(minus(performed, select(lasts, lasts, whole(1))),
                           minus(ticks_to_perform(code), whole(1)));
  const Value is_long = nonzero(code.get(code.columns().goes_on)) |
                        below(keys.field(Role::Skipped), minus(allowance_of(code), left));
  return only_if(keys.used & (!below(performed, lasts)) & is_long, left);
}

void count_skipped_ticks(Builder& code) {
  if (!code.kind().every) return;
  const Value ticks = ticks_of_turn(code);
  const Value most = whole(limits::kMostSkipped);
  code.set(code.column(Role::Skipped),
           select(code.get(code.column(Role::HasTurn)), {}, fewer(ticks, most)));
}

Value only_after_turn(Builder& code, Stage& stage) {
  if (!code.kind().every) return kTrue;
  Builder all(code.lowered, code.owner);
  const ColumnId had_turn = all.keep(same(all.get(all.column(Role::Skipped)), {}));
  all.finish_into(stage);
  return code.only_where(had_turn);
}

void drop_needless_clearing(LoweredModel& lowered) {
  std::set<ColumnId>& columns = lowered.cleared_between_turns;
  for (const auto& [name, stage] : lowered.stages()) {
    for (const Step& step : stage->steps) spare_those_read(step, columns);
  }
  for (const auto& [name, stage] : lowered.stages()) {
    std::erase_if(stage->steps, [&](const Step& step) {
      const auto* fill = std::get_if<Fill>(&step);
      return fill != nullptr && columns.contains(fill->column);
    });
  }
}

}  // namespace droves::kernels
