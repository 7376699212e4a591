// Lowers the counting sort that drops the dead and puts each kind's rows in cell order, which
// builds the spatial hash.
//
// The CPU has its own cache-friendly sort. On a GPU the sort is programs around one prefix sum:
// each row takes a place in its cell, and then moves all its columns there at once.
#include "kernels/lower/lattice.h"
#include "kernels/lower/links.h"
#include "kernels/lower/phases.h"

namespace droves::kernels {
namespace {

using If = Guard::If;

/// Where the fixed target is of this kind.
Value aims_at(Builder& code, KindId moved) {
  const Kind& kind = code.kind();
  const Scope agent{code};
  Value there = kFalse;
  for (uint32_t i = 0; i < kind.actions.size(); ++i) {
    if (!stores_target(code.model, kind, kind.actions[i])) continue;
    const std::span<const Sense> aims = target_senses(kind, kind.actions[i]);
    for (uint32_t part = 0; part < aims.size(); ++part) {
      if (aims[part].of != moved) continue;
      there = there | (same(agent.field(Role::Action), whole(i + 1)) &
                       same(agent.field(Role::TargetPart), whole(part)));
    }
  }
  return there;
}

/// The parts of one kind's sort.
class SortLowering {
 public:
  SortLowering(LoweredModel& lowered, KindId kind)
      : lowered_(lowered), kind_(kind), own_(lowered.layout.kinds[kind]) {}

  Stage on_cpu() {
    Stage stage;
    for (const bool even : {true, false}) {
      if (even || is_probed())
        stage.append(find_cells(even), {even ? If::SortingEvenly : If::SortingUnevenly, kind_});
    }
    stage.steps.emplace_back(Reordering{kind_});
    ColumnId new_refs = own_.new_refs;
    const Stage holders = follow_refs([&](Builder& code, Value ref) {
      if (new_refs == kNoColumn) new_refs = lowered_.layout.add(own_.agents);
      return code.follow(new_refs, ref);
    });
    const bool inverts_order = new_refs != own_.new_refs;
    if (inverts_order) stage.steps.emplace_back(Fill{new_refs, 0});
    stage.append(update_row_counts());
    stage.steps.emplace_back(Fill{own_.column(Role::Dead), 0});
    if (own_.cause != kNoColumn) stage.steps.emplace_back(Fill{own_.cause, 0xff});
    if (inverts_order) {
      Builder code = on_agents();
      code.scatter(new_refs, plus(code.get(own_.order), whole(1)), code.own_ref());
      code.finish_into(stage);
    }
    stage.append(holders);
    return stage;
  }

  /// A grid that is in order of id was made so, and only needs to be counted.
  Stage count_cells() {
    Stage stage;
    Builder world(lowered_, std::nullopt);
    world.set(own_.end_row, times(world.own_ref(), world.get(own_.next_id.low)));
    world.finish_into(stage);
    Builder status(lowered_, std::nullopt);
    status.set(own_.settled, status.follow_long(own_.size, whole(1)).low);
    status.finish_into(stage, {kStatusTable});
    if (own_.cause != kNoColumn) stage.steps.emplace_back(Fill{own_.cause, 0xff});
    stage.steps.emplace_back(Fill{own_.column(Role::Dead), 0});
    return stage;
  }

  /// On a GPU every kind must do this, then `redirect`, and only then `move`.
  Stage bin() {
    Stage stage;
    Builder code = on_agents();
    const Value cell = plus(cell_on_gpu(code, Scope{code}.position()), whole(1));
    const Value dead = Scope{code}.field(Role::Dead);
    code.set(own_.order, code.update(Opcode::Reserve, own_.tally, select(dead, {}, cell)));
    code.finish_into(stage, {own_.agents}, kind_);
    stage.steps.emplace_back(PrefixSum{{own_.cells}, own_.tally, own_.starts});
    return stage;
  }

  Stage redirect() {
    return follow_refs([&](Builder& code, Value ref) {
      return new_ref(code, {code.follow(own_.columns[kX], ref), code.follow(own_.columns[kY], ref)},
                     code.follow(own_.order, ref));
    });
  }

  Stage move() {
    Stage stage;
    Builder code = on_agents();
    const Value place = code.get(own_.order);
    const Value to = new_ref(code, Scope{code}.position(), place);
    for (size_t i = 0; i < own_.lasting.size(); ++i)
      code.scatter(own_.spares[i], to, code.get(own_.lasting[i]));
    code.scatter(own_.column(Role::Dead), only_if(same(place, {}), code.own_ref()), Value{});
    code.finish_into(stage, {own_.agents}, kind_);
    if (own_.cause != kNoColumn) stage.steps.emplace_back(Fill{own_.cause, 0xff});
    stage.steps.emplace_back(Fill{own_.tally, 0});
    for (size_t i = 0; i < own_.lasting.size(); ++i)
      stage.steps.emplace_back(Swap{own_.lasting[i], own_.spares[i]});
    stage.append(update_row_counts());
    return stage;
  }

 private:
  Builder on_agents() const { return {lowered_, kind_}; }

  /// Must agree with `Axis` in scan.h.
  Value cell_at(Builder& code, Point point, Value is_even) const {
    const WorldLayout& world = lowered_.layout.world;
    const auto along = [&](Value coordinate, ColumnId side, ColumnId edges, Value cells) {
      const Value evenly =
          compute(Opcode::CellAt, coordinate * (to_float(cells) / code.of_world(side)), cells);
      return select(is_even, evenly,
                    code.search(edges, select(is_even, {}, minus(cells, whole(1))),
                                at_least_zero(coordinate)));
    };
    const Value strips = code.argument(kStrips);
    const Value columns = code.argument(kColumns);
    const Value world_number = minus(code.world_ref(), whole(1));
    if (!lowered_.commits[kind_].spatial) return world_number;
    const Value strip = along(point.y, world.height, own_.edges[kY], strips);
    const Value column = along(point.x, world.width, own_.edges[kX], columns);
    return plus(times(plus(times(world_number, strips), strip), columns), column);
  }

  /// The dead get a cell past any real one.
  Stage find_cells(bool even) const {
    Builder code = on_agents();
    code.set(own_.cell, select(Scope{code}.field(Role::Dead), whole(0xffffffffU),
                               cell_at(code, Scope{code}.position(), even ? kTrue : kFalse)));
    Stage stage;
    code.finish_into(stage, {own_.agents}, kind_);
    return stage;
  }

  /// A GPU computes a cell each time that it needs it, which costs less than storing it.
  Value cell_on_gpu(Builder& code, Point point) const {
    return cell_at(code, point, is_probed() ? code.argument(kIsEven) : kTrue);
  }

  /// 0 for the dead, who have no place in their cell.
  Value new_ref(Builder& code, Point point, Value place) const {
    const Value cell = plus(cell_on_gpu(code, point), whole(1));
    return plus(code.follow(own_.starts, only_if(place, cell)), place);
  }

  /// Brings up to date the fixed targets and links that point into this kind.
  template <class NewRef>
  Stage follow_refs(NewRef new_ref_of) const {
    Stage stage;
    for (KindId holder = 0; holder < lowered_.model.kinds.size(); ++holder) {
      Builder code(lowered_, holder);
      const auto follow = [&](Value when, ColumnId column) {
        if (!when.is_zero())
          code.set_if(when, column, new_ref_of(code, only_if(when, code.get(column))));
      };
      follow(aims_at(code, kind_), code.columns().target);
      const std::vector<Link>& links = code.kind().links;
      for (uint32_t i = 0; i < links.size(); ++i) {
        if (links[i].of == kind_ && links[i].is_stored()) follow(kTrue, code.column(Role::Link, i));
      }
      code.finish_into(stage, {code.columns().agents}, kind_);
    }
    return stage;
  }

  /// The worlds of a batch share one grid, and each would need its own edges.
  bool is_probed() const {
    return lowered_.commits[kind_].spatial && !lowered_.layout.options.many_worlds;
  }

  Value rows_left(Builder& code) const {
    return code.follow(own_.starts, plus(code.argument(kCellsOfAllWorlds), whole(1)));
  }

  /// All that follows from `starts`.
  Stage update_row_counts() const {
    Stage stage;
    Builder world(lowered_, std::nullopt);
    const Value next_cell =
        times(world.own_ref(), times(world.argument(kStrips), world.argument(kColumns)));
    world.set(own_.end_row, world.follow(own_.starts, plus(next_cell, whole(1))));
    world.finish_into(stage, {kWorldTable}, kind_);

    Builder status(lowered_, std::nullopt);
    status.effect(Opcode::StoreLong, own_.next_size, rows_left(status));
    status.set(own_.settled, rows_left(status));
    status.finish_into(stage, {kStatusTable}, kind_);
    stage.steps.emplace_back(Swap{own_.size, own_.next_size});

    if (is_probed()) stage.append(probe(), {If::Probing, kind_});
    if (lowered_.model.kinds[kind_].grid) list_by_id(lowered_, kind_, own_.by_id, stage);
    return stage;
  }

  Stage probe() const {
    Builder code = on_agents();
    const Value cell = code.search(own_.starts, code.argument(kCellsOfAllWorlds),
                                   probed_row(code, rows_left(code)));
    code.effect(
        Opcode::Count, own_.crowding, whole(1),
        minus(code.follow(own_.starts, plus(cell, whole(1))), code.follow(own_.starts, cell)));
    Stage stage;
    code.finish_into(stage, {own_.agents, Domain::Part::Probes}, kind_);
    return stage;
  }

  LoweredModel& lowered_;
  KindId kind_;
  const KindLayout& own_;
};

}  // namespace

Value probed_row(Builder& code, Value rows) {
  static_assert(kProbes == 1U << 5U);
  const Value spacing = rows >> 5;
  return plus(times(minus(code.own_ref(), whole(1)), spacing), spacing >> 1);
}

Stage lower_sorting(LoweredModel& lowered) {
  Stage stage;
  const auto for_all_kinds = [&](Stage (SortLowering::*part)()) {
    for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
      if (is_in_id_order(lowered, kind) == (part == &SortLowering::count_cells))
        stage.append((SortLowering(lowered, kind).*part)(), {If::Sorting, kind});
    }
  };
  for_all_kinds(&SortLowering::count_cells);
  if (lowered.layout.options.on_gpu) {
    for (const auto part : {&SortLowering::bin, &SortLowering::redirect, &SortLowering::move})
      for_all_kinds(part);
  } else {
    for_all_kinds(&SortLowering::on_cpu);
  }
  return stage;
}

}  // namespace droves::kernels
