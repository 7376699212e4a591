// Finds stencils: programs that work out a grid's cells from themselves and their neighbours, and
// do nothing else. Where nothing nearby changed on the last tick, such a program would change
// nothing on this one, so the CPU skips those cells.
#include <algorithm>
#include <set>

#include "kernels/lower/lattice.h"
#include "model/statements.h"

namespace droves::kernels {
namespace {

/// The columns on which the stores and the warnings depend. Empty unless it is a stencil. A warning
/// keeps only its first tick, so to raise it again changes nothing. It may read any row of `map`.
std::set<ColumnId> inputs_of(const Program& program, ColumnId map) {
  std::set<ColumnId> inputs;
  std::vector<bool> counts(program.registers);
  for (size_t at = program.instructions.size(); at-- > 0;) {
    const Instruction& each = program.instructions[at];
    const Opcode code = each.code;
    if (!is_effect(code) && !writes_column(code) && !counts[each.out]) continue;
    const bool stays_near = !has_column(code) || at < program.prologue || code == Opcode::Load ||
                            code == Opcode::LoadFlag || code == Opcode::Beside ||
                            code == Opcode::OfWorld || code == Opcode::Store ||
                            code == Opcode::Warn || each.immediate == map;
    if (!stays_near) return {};
    if (!is_effect(code)) counts[each.out] = false;
    if (has_column(code) && code != Opcode::Warn) inputs.insert(each.immediate);
    for (size_t i = 0; i < (code == Opcode::Warn ? 1 : std::size(each.in)); ++i)
      counts[each.in[i]] = true;
  }
  return inputs;
}

void find_stencil(LoweredModel& lowered, Run& run, KindId kind) {
  // Diffusion looks up the walls round each cell.
  bool diffuses = false;
  for_each_statement(lowered.model.kinds[kind],
                     [&](const Statement& each) { diffuses = diffuses || each.is_diffusion; });
  std::set<ColumnId> inputs = inputs_of(run.program, diffuses ? lowered.layout.ground : kNoColumn);
  if (inputs.empty() || inputs.contains(lowered.layout.world.tick)) return;
  Stencil stencil{kind, reach_of(lowered.model.kinds[kind])};
  for (const Instruction& each : run.program.instructions) {
    if (each.code != Opcode::Store) continue;
    StencilColumn& stored =
        stencil.stored.emplace_back(StencilColumn{each.immediate, each.immediate});
    for (const Step& step : lowered.rules.steps) {
      const auto* swap = std::get_if<Swap>(&step);
      if (swap != nullptr && swap->first == stored.next) stored.now = swap->second;
    }
    inputs.insert(stored.now);
    // Or the first tick would stall while the system mapped its pages.
    if (stored.next != stored.now) lowered.layout.columns[stored.next].blank = 0;
  }
  if (stencil.stored.size() > kMostStencilColumns) return;
  for (const ColumnId input : inputs) lowered.layout.columns[input].feeds_stencil = true;
  run.stencil = stencil;
}

/// Steps of other types write only working columns, or the rows of kinds that are not in id order.
bool disturbs(const Layout& layout, const Step& step, const std::set<ColumnId>& back_buffers) {
  const auto feeds = [&](ColumnId column) { return layout.columns[column].feeds_stencil; };
  if (const auto* run = std::get_if<Run>(&step)) {
    return !run->stencil &&
           std::ranges::any_of(run->program.instructions, [&](const Instruction& each) {
             return writes_column(each.code) && feeds(each.immediate);
           });
  }
  if (const auto* swap = std::get_if<Swap>(&step))
    return !back_buffers.contains(swap->first) && (feeds(swap->first) || feeds(swap->second));
  if (const auto* copy = std::get_if<Copy>(&step)) return feeds(copy->to);
  const auto* fill = std::get_if<Fill>(&step);
  return fill != nullptr && feeds(fill->column);
}

}  // namespace

void find_stencils(LoweredModel& lowered) {
  std::set<ColumnId> back_buffers;
  for (Step& step : lowered.rules.steps) {
    auto* run = std::get_if<Run>(&step);
    if (run == nullptr || run->domain.table <= kBidTable || run->program.mask != kNoColumn)
      continue;
    const KindId kind = Layout::kind_of(run->domain.table);
    if (is_in_id_order(lowered, kind)) find_stencil(lowered, *run, kind);
    if (!run->stencil) continue;
    for (const StencilColumn& stored : run->stencil->stored) back_buffers.insert(stored.next);
  }
  if (back_buffers.empty()) return;
  for (const auto& [name, stage] : lowered.stages()) {
    for (Step& step : stage->steps)
      step.disturbs_stencils = disturbs(lowered.layout, step, back_buffers);
  }
}

}  // namespace droves::kernels
