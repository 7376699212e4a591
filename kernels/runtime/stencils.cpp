// What the CPU must be told of a grid whose cells read their neighbours.
#include "kernels/lower/lattice.h"
#include "kernels/runtime/steps.h"

namespace droves::kernels {

StencilJob job_for(const EngineState& state, const Stencil& stencil) {
  const Lattice& shape = state.model.kinds[stencil.grid].grid.value();
  const uint32_t columns =
      droves::to_count(state.model.exprs.evaluate(shape.columns, state.setups.front().params));
  return {columns,
          state.kinds[stencil.grid].rows / state.worlds() / columns,
          state.worlds(),
          stencil.radius,
          state.model.world.wraps,
          stencil.stored};
}

void mark_rim(EngineState& state, KindId kind) {
  const ColumnId column = state.layout.kinds[kind].rim;
  if (column == kNoColumn || state.kinds[kind].rows == 0) return;
  const Stencil widest{kind, reach_of(state.model.kinds[kind])};
  const StencilJob grid = job_for(state, widest);
  const auto reach = static_cast<uint32_t>(grid.radius);
  std::vector<uint32_t> bytes((state.kinds[kind].rows + 3) / 4);
  const auto mark = [&](uint32_t begin, uint32_t end) {
    for (uint32_t row = begin; row < end; ++row) bytes[row / 4] |= 1U << 8 * (row % 4);
  };
  for (uint32_t line = 0; line < grid.lines * grid.worlds; ++line) {
    const bool is_near_edge = line % grid.lines < reach || line % grid.lines + reach >= grid.lines;
    const uint32_t width = is_near_edge ? grid.columns : std::min(reach, grid.columns);
    mark(line * grid.columns, line * grid.columns + width);
    mark((line + 1) * grid.columns - width, (line + 1) * grid.columns);
  }
  state.storage.upload(column, 0, bytes);
}

}  // namespace droves::kernels
