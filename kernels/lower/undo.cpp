// Lowers the `undo` of each action that has begun and will never finish.
#include "kernels/lower/phases.h"
#include "kernels/lower/running_action.h"

namespace droves::kernels {

Stage lower_undo(LoweredModel& lowered, Undoing which, Spawners& spawners) {
  Stage stage;
  Pending pending(lowered, spawners);
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    if (!has_undo(lowered.model.kinds[kind])) continue;
    Builder code(lowered, kind);
    const ColumnId begun = code.column(Role::Begun);
    const Value is_over = which == Undoing::Dead ? nonzero(Scope{code}.field(Role::Dead))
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
