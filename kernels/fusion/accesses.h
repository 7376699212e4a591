// Dependency analysis for kernel fusion: which columns a step reads and writes, and at which rows.
#pragma once

#include <vector>

#include "kernels/lower/lowered_model.h"

namespace droves::kernels {

struct Access {
  enum class Mode : uint8_t {
    Read,
    Write,
    // Updates that give the same result in any order, among those of the same mode.
    Scatter,
    Add,
    Lower,
    Mark,
    Warn,
    Reserve,  ///< Except that one row's appends to a list must keep their order.
  };
  enum class Reach : uint8_t {
    Row,        ///< The own row's one word, always, so that a register could stand in for it.
    WithinRow,  ///< Nothing but the own row.
    Anywhere,
  };

  ColumnId column = kNoColumn;
  Mode mode = Mode::Read;
  Reach reach = Reach::Anywhere;
  /// The rows that may make the access, or empty if few are likely to.
  std::optional<Domain> dense_over = {};
};

Domain domain_of(const Layout& layout, const Step& step);
/// In the order in which they are made. The columns that count the step's rows are among them.
std::vector<Access> accesses_of(const LoweredModel& lowered, const Step& step);

}  // namespace droves::kernels
