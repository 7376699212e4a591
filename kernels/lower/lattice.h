// Lowers the cells of grid kinds: which one an agent is in, and reads of a cell's neighbours.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// A column and a line of cells. Both are floats, which hold them exactly.
struct CellPlace {
  Value column;
  Value line;
};

/// One grid, in the world of a program's row. Its size is the same in every world of a batch.
class Cells {
 public:
  Cells(Builder& code, KindId grid);

  // A cell's number is its id, as a whole number.
  Value count() const { return times(columns_, lines_); }
  Value under(Point position) const;
  Point centre(Value number) const;
  /// Of the cell that the program runs on.
  Value own_number() const;
  /// The row, plus 1, that the cell has if the grid is in order of id.
  Value ref_by_id(Value number) const;
  /// 0 unless `when` holds.
  Value ref_of(Value number, Value when) const;
  /// Of the cell that is a step from this one. 0 beyond a wall.
  Value ref_beside(Value number, std::array<int32_t, 2> step, Value when) const;

  // For a program on the cells themselves, which are in order of id.

  Value has_neighbour(std::array<int32_t, 2> step) const;
  /// As the phase began. It may be anything unless `when` holds. Each read is of consecutive rows.
  Value read_neighbour(ColumnId column, std::array<int32_t, 2> step, Value when,
                       bool is_interior) const;

 private:
  CellPlace place_of(Value number) const;
  Value passes_edge(CellPlace place, std::array<int32_t, 2> step, uint32_t axis) const;
  Value rows_away(CellPlace by) const;

  Builder& code_;
  KindId grid_;
  Value side_;
  Value columns_;
  Value lines_;
};

/// Whether a kind is a grid whose rows stay in order of id, as they do unless it senses or is
/// sensed.
bool is_in_id_order(const LoweredModel& lowered, KindId kind);

/// How many steps away, along either axis, the furthest neighbour is that a grid's cells read.
int32_t reach_of(const Kind& grid);

/// Puts the agents of each kind that `occupies` a grid in cells of their own: see occupancy.cpp.
Stage lower_settling(LoweredModel& lowered);

/// Finds the programs of the Rules phase that are stencils, and the steps that disturb them: see
/// stencils.cpp. Call it when all else is lowered.
void find_stencils(LoweredModel& lowered);

}  // namespace droves::kernels
