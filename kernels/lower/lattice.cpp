#include "kernels/lower/lattice.h"

#include <algorithm>

namespace droves::kernels {
namespace {

Value whole_of(Value number) { return compute(Opcode::CellAt, number, whole(1U << 30U)); }

/// A coordinate of any size, on a torus of so many cells.
Value wrapped_cell(Value cell, Value cells) {
  return cell - cells * compute(Opcode::Floor, cell / cells);
}

}  // namespace

bool is_in_id_order(const LoweredModel& lowered, KindId kind) {
  return lowered.model.kinds[kind].grid && !lowered.commits[kind].spatial;
}

int32_t reach_of(const Kind& grid) {
  int32_t reach = 0;
  for (const Link& link : grid.links) reach = std::max({reach, link.step[kX], link.step[kY]});
  return reach;
}

Cells::Cells(Builder& code, KindId grid) : code_(code), grid_(grid) {
  const Lattice& shape = code.model.kinds[grid].grid.value();
  const Value own_world = code.world_ref();
  code.set_world(whole(1));
  const Scope first_world{code};
  side_ = first_world.value(shape.side);
  columns_ = compute(Opcode::ToCount, first_world.value(shape.columns));
  lines_ = compute(Opcode::ToCount, first_world.value(shape.rows));
  code.set_world(own_world);
}

Value Cells::under(Point position) const {
  const Value column = compute(Opcode::CellAt, position.x / side_, columns_);
  return plus(times(compute(Opcode::CellAt, position.y / side_, lines_), columns_), column);
}

// There are at most 2^24 cells, so the quotient never rounds up to a whole number.
CellPlace Cells::place_of(Value number) const {
  const Value line = compute(Opcode::Floor, to_float(number) / to_float(columns_));
  return {to_float(number) - line * to_float(columns_), line};
}

Point Cells::centre(Value number) const {
  const CellPlace place = place_of(number);
  const Value x = geometry::cell_centre(place.column, side_, code_.width());
  return {x, geometry::cell_centre(place.line, side_, code_.height())};
}

Value Cells::own_number() const {
  if (code_.is_blank() || code_.layout().options.many_worlds ||
      !is_in_id_order(code_.lowered, grid_))
    return code_.get(code_.columns().id.low);
  return minus(code_.own_ref(), whole(1));
}

Value Cells::ref_by_id(Value number) const {
  return plus(plus(times(minus(code_.world_ref(), whole(1)), count()), whole(1)), number);
}

Value Cells::ref_of(Value number, Value when) const {
  const KindLayout& cells = code_.layout().kinds[grid_];
  // While a grid is being created, it has no rows yet.
  if (code_.is_blank()) when = when & nonzero(code_.of_world(cells.end_row));
  const Value ref = only_if(when, ref_by_id(number));
  return is_in_id_order(code_.lowered, grid_) ? ref : code_.follow(cells.by_id, ref);
}

Value Cells::passes_edge(CellPlace place, std::array<int32_t, 2> step, uint32_t axis) const {
  const Value at = axis == kX ? place.column : place.line;
  const auto by = static_cast<float>(step[axis]);
  if (by == 0) return kFalse;
  return by < 0 ? at < -by : to_float(axis == kX ? columns_ : lines_) - by <= at;
}

Value Cells::ref_beside(Value number, std::array<int32_t, 2> step, Value when) const {
  const CellPlace from = place_of(number);
  CellPlace to = {from.column + static_cast<float>(step[kX]),
                  from.line + static_cast<float>(step[kY])};
  if (code_.model.world.wraps) {
    to = {wrapped_cell(to.column, to_float(columns_)), wrapped_cell(to.line, to_float(lines_))};
  } else {
    when = when & !passes_edge(from, step, kX) & !passes_edge(from, step, kY);
  }
  return ref_of(plus(times(whole_of(to.line), columns_), whole_of(to.column)), when);
}

Value Cells::has_neighbour(std::array<int32_t, 2> step) const {
  if (code_.model.world.wraps) return kTrue;
  const CellPlace place = place_of(own_number());
  return (!passes_edge(place, step, kX)) & !passes_edge(place, step, kY);
}

/// Both may be negative.
Value Cells::rows_away(CellPlace by) const {
  const auto signed_whole = [](Value v) { return minus(whole_of(v), whole_of(-v)); };
  return plus(times(signed_whole(by.line), columns_), signed_whole(by.column));
}

Value Cells::read_neighbour(ColumnId column, std::array<int32_t, 2> step, Value when,
                            bool is_interior) const {
  const CellPlace by = {static_cast<float>(step[kX]), static_cast<float>(step[kY])};
  if (is_interior) return code_.beside(column, when, rows_away(by), true);
  if (!code_.model.world.wraps)
    return code_.beside(column, when & has_neighbour(step), rows_away(by));

  // A step is first cut to less than a lap. It then passes each edge once, or not at all.
  struct Way {
    Value when;
    Value by;
  };
  const CellPlace place = place_of(own_number());
  const auto ways = [&](Value at, int32_t cells_away, Value cells) -> std::vector<Way> {
    if (cells_away == 0) return {{kTrue, 0.0F}};
    const Value forward = wrapped_cell(static_cast<float>(cells_away), cells);
    const Value stays_inside = at < cells - forward;
    return {{stays_inside, forward}, {!stays_inside, forward - cells}};
  };
  Value value;
  for (const Way& down : ways(place.line, step[kY], to_float(lines_))) {
    for (const Way& across : ways(place.column, step[kX], to_float(columns_)))
      value = value |
              code_.beside(column, when & down.when & across.when, rows_away({across.by, down.by}));
  }
  return value;
}

}  // namespace droves::kernels
