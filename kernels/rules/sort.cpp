// The programs around the sort that drops the dead and puts a kind's rows in cell order.
#include "kernels/rules/links.h"
#include "kernels/rules/phases.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

/// Must agree with `Axis` in scan.h. The dead get a cell past any real one.
Program find_cells(Builder&& code, bool even) {
  const Scope agent{code};
  const WorldLayout& world = code.layout().world;
  const Value rows = code.argument(0);
  const Value columns = code.argument(1);
  const auto cell_of = [&](Value place, ColumnId side, ColumnId edges, Value cells) {
    return even ? compute(Code::CellAt, place * (to_float(cells) / code.of_world(side)), cells)
                : code.search(edges, minus(cells, whole(1)), at_least_zero(place));
  };
  const Value row = cell_of(agent.place().y, world.height, code.columns().edges[kY], rows);
  const Value column = cell_of(agent.place().x, world.width, code.columns().edges[kX], columns);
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

Program probe_cells(Builder&& code) {
  const ColumnId starts = code.columns().starts;
  const Value entries = plus(code.argument(1), whole(1));
  const Value cell = code.search(starts, entries, probed_row(code));
  const Value lives = below(cell, entries);
  code.set(code.columns().cell, minus(code.follow(starts, only_if(lives, plus(cell, whole(1)))),
                                      code.follow(starts, only_if(lives, cell))));
  return code.finish();
}

/// Where the fixed target is of this kind.
Value aims_at(Builder& code, KindId moved) {
  const Kind& kind = code.kind();
  const Scope agent{code};
  Value there = kFalse;
  for (uint32_t i = 0; i < kind.actions.size(); ++i) {
    if (!keeps_target(code.model, kind.actions[i])) continue;
    const std::span<const Sense> aims = aims_of(kind, kind.actions[i]);
    for (uint32_t part = 0; part < aims.size(); ++part) {
      if (aims[part].of != moved) continue;
      there = there | (same(agent.field(Role::Action), whole(i + 1)) &
                       same(agent.field(Role::TargetPart), whole(part)));
    }
  }
  return there;
}

/// Brings up to date the fixed targets and links that point into `moved`.
void follow_refs(Builder& code, KindId moved) {
  const auto follow = [&](Value when, ColumnId column) {
    if (when.is_zero()) return;
    ColumnId& new_refs = code.plan.commits[moved].new_refs;
    if (new_refs == kNoColumn) new_refs = code.plan.layout.add(code.layout().table_of(moved));
    code.set_if(when, column, code.follow(new_refs, only_if(when, code.get(column))));
  };
  follow(aims_at(code, moved), code.columns().target);
  const std::vector<Link>& links = code.kind().links;
  for (uint32_t i = 0; i < links.size(); ++i) {
    if (links[i].of == moved && links[i].is_stored())
      follow(kTrue, code.columns().column(Role::Link, i));
  }
}

}  // namespace

Value probed_row(Builder& code) {
  return plus(times(minus(code.own_ref(), whole(1)), code.argument(0)), code.argument(0) >> 1);
}

void lower_sort(const Model& model, Plan& plan, KindId kind) {
  CommitPlan& commit = plan.commits[kind];
  const KindLayout& own = plan.layout.kinds[kind];
  commit.find_cells = find_cells({model, plan, kind}, true);
  commit.find_uneven_cells = find_cells({model, plan, kind}, false);
  commit.probe_cells = probe_cells({model, plan, kind});
  commit.find_world_ends = find_world_ends({model, plan, std::nullopt}, own);

  if (model.kinds[kind].grid) index_cells(model, plan, kind, commit.follow_rows);
  Stage holders;
  for (KindId holder = 0; holder < model.kinds.size(); ++holder) {
    Builder code(model, plan, holder);
    follow_refs(code, kind);
    code.finish_into(holders);
  }
  if (commit.new_refs == kNoColumn) return;
  Builder code(model, plan, kind);
  code.effect(Code::Scatter, commit.new_refs, plus(code.get(own.order), whole(1)), code.own_ref());
  code.finish_into(commit.follow_rows);
  commit.follow_rows.append(holders);
}

}  // namespace droves::kernels
