// The programs around the sort that drops the dead and puts a kind's rows in cell order.
#include "kernels/rules/phases.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

/// Must agree with `Axis` in scan.h. The dead get a cell past any real one.
Program find_cells(Builder&& code) {
  const Scope agent{code};
  const WorldLayout& world = code.layout().world;
  const Value rows = code.argument(0);
  const Value columns = code.argument(1);
  const Value row =
      compute(Code::CellAt, agent.place().y * (to_float(rows) / code.of_world(world.height)), rows);
  const Value column = compute(
      Code::CellAt, agent.place().x * (to_float(columns) / code.of_world(world.width)), columns);
  const Value line = plus(times(minus(code.world_ref(), whole(1)), rows), row);
  code.set(code.columns().cell,
           select(agent.field(Role::Dead), whole(0xffffffffU), plus(times(line, columns), column)));
  return code.finish();
}

Program find_world_ends(Builder&& code, const KindLayout& own) {
  const Value next_cell = times(code.own_ref(), times(code.argument(0), code.argument(1)));
  code.set(own.end_row, code.follow(own.starts, plus(next_cell, whole(1))));
  return code.finish();
}

/// Brings up to date the fixed targets that point into `moved`.
void follow_targets(Builder& code, KindId moved) {
  const Kind& kind = code.kind();
  Value points_there = kFalse;
  for (uint32_t i = 0; i < kind.actions.size(); ++i) {
    const Action& action = kind.actions[i];
    if (!keeps_target(code.model, action) || kind.senses[action.target.value()].of != moved)
      continue;
    points_there = points_there | same(Scope{code}.field(Role::Action), whole(i + 1));
  }
  if (points_there.is_zero()) return;
  ColumnId& new_refs = code.plan.commits[moved].new_refs;
  if (new_refs == kNoColumn) new_refs = code.plan.layout.add(code.layout().table_of(moved));
  const ColumnId target = code.columns().target;
  code.set_if(points_there, target, code.follow(new_refs, only_if(points_there, code.get(target))));
}

}  // namespace

void lower_sort(const Model& model, Plan& plan, KindId kind) {
  CommitPlan& commit = plan.commits[kind];
  const KindLayout& own = plan.layout.kinds[kind];
  commit.find_cells = find_cells({model, plan, kind});
  commit.find_world_ends = find_world_ends({model, plan, std::nullopt}, own);

  Stage holders;
  for (KindId holder = 0; holder < model.kinds.size(); ++holder) {
    Builder code(model, plan, holder);
    follow_targets(code, kind);
    code.finish_into(holders);
  }
  if (commit.new_refs == kNoColumn) return;
  Builder code(model, plan, kind);
  code.effect(Code::Scatter, commit.new_refs, plus(code.get(own.order), whole(1)), code.own_ref());
  code.finish_into(commit.follow_rows);
  commit.follow_rows.append(holders);
}

}  // namespace droves::kernels
