// The cells of a grid kind, which are numbered line by line, as their ids are.
#pragma once

#include "cpu_ref/tick/scope.h"
#include "model/geometry.h"

namespace droves::ref {

class Cells {
 public:
  Cells(const Scope& scope, KindId grid)
      : world_(scope.world),
        shape_(world_.model.kinds[grid].grid.value()),
        side_(scope.value(shape_.side)),
        columns_(maths::to_count(scope.value(shape_.columns))),
        lines_(maths::to_count(scope.value(shape_.rows))) {}

  uint32_t count() const { return columns_ * lines_; }

  uint32_t under(Point position) const {
    return geometry::cell_at(position.y / side_, lines_) * columns_ + geometry::cell_at(position.x / side_, columns_);
  }

  Point centre(uint32_t cell) const {
    const uint32_t line = cell / columns_;
    return {geometry::cell_centre(static_cast<float>(cell % columns_), side_, world_.setup.width),
            geometry::cell_centre(static_cast<float>(line), side_, world_.setup.height)};
  }

  /// The cell that is a step from this one. Nobody, beyond a wall.
  Reference beside(uint64_t cell, std::array<int32_t, 2> step) const {
    const int64_t column = static_cast<int64_t>(cell % columns_) + step[kX];
    const int64_t line = static_cast<int64_t>(cell / columns_) + step[kY];
    const bool is_outside = column < 0 || column >= columns_ || line < 0 || line >= lines_;
    if (is_outside && !world_.model.world.wraps) return 0;
    const auto wrapped = [](int64_t at, int64_t cells) { return (at % cells + cells) % cells; };
    return static_cast<Reference>(wrapped(line, lines_) * columns_ + wrapped(column, columns_) + 1);
  }

 private:
  const World& world_;
  const Lattice& shape_;
  float side_;
  uint32_t columns_;
  uint32_t lines_;
};

}  // namespace droves::ref
