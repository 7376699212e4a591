// Lowers the `undo` of each action that has begun and will never finish.
#include "kernels/lower/phases.h"
#include "kernels/lower/running_action.h"

namespace droves::kernels {
namespace {

/// Whether the agent is dead, or its action is sure to fail because its fixed target is. The `undo`
/// can then still read that target.
Value is_ended_by_death(Builder& code) {
  const RunningAction current(code);
  Value is_ended = nonzero(Scope{code}.field(Role::Dead));
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    const Action& action = code.kind().actions[i];
    if (action.undo.empty() || !keeps_target(code.model, action)) continue;
    const std::span<const Sense> aims = target_senses(code.kind(), action);
    for (uint32_t part = 0; part < aims.size(); ++part) {
      const Value holds_it = current.runs(i) & current.has(Status::Performing) &
                             same(current.get(Role::TargetPart), whole(part));
      const ColumnId dead = code.layout().kinds[aims[part].of].column(Role::Dead);
      is_ended =
          is_ended | nonzero(code.follow(dead, only_if(holds_it, code.get(code.columns().target))));
    }
  }
  return is_ended;
}

}  // namespace

Stage lower_undo(LoweredModel& lowered, Undoing which, Spawners& spawners) {
  Stage stage;
  Pending pending(lowered, spawners);
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    if (!has_undo(lowered.model.kinds[kind])) continue;
    Builder code(lowered, kind);
    const ColumnId begun = code.column(Role::Begun);
    const Value is_over = which == Undoing::Dead ? is_ended_by_death(code)
                                                 : !RunningAction(code).has(Status::Performing);
    const Scope undoing{code, code.only_where(begun) & is_over};
    for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
      lower_statements(undoing.where(same(code.get(begun), whole(i + 1))),
                       code.kind().actions[i].undo, pending);
    }
    code.set_if(undoing.used, begun, {});
    code.finish_into(stage);
  }
  pending.settle(stage);
  return stage;
}

}  // namespace droves::kernels
