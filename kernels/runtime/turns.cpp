// Keeps the rows of a kind that takes turns, on the CPU, so that an agent between turns costs
// little.
//
// Its rows are grouped by the ticks on which they take their turns, and by cell within each group.
// So most of a tick's work is on one or two stretches of rows. They are grouped again only now and
// then. In between, a commit sorts just an index, and fills the rows of the dead from the end of
// the table.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "kernels/runtime/steps.h"

namespace droves::kernels {
namespace {

constexpr uint32_t kTurnBlock = 64;
constexpr uint32_t kLongestRun = 256;  ///< So that threads can share them out.
/// A row on its own costs about as much as this many more in a run.
constexpr uint32_t kWorkOfRun = 4;
constexpr uint32_t kTurnGroups = 256;

uint32_t count_turns(const uint32_t* turns, uint32_t size) {
  uint32_t count = 0;
#pragma omp simd reduction(+ : count)
  for (size_t i = 0; i < size; ++i) count += turns[i] != 0 ? 1 : 0;
  return count;
}

void add_runs(const uint32_t* turns, Rows block, uint32_t count, std::vector<Rows>& runs) {
  for (uint32_t row = block.begin; count != 0; ++row) {
    if (turns[row] == 0) continue;
    if (runs.empty() || runs.back().end != row || runs.back().size() == kLongestRun)
      runs.push_back({row, row});
    ++runs.back().end;
    --count;
  }
}

void list_turns_of(const uint32_t* turns, uint32_t rows, TurnRows& list) {
  // Each part costs a call for each program.
  const uint32_t shortest_part = std::max(4 * kTurnBlock, rows / 256);
  list.runs.clear();
  list.parts.clear();
  list.count = 0;
  uint32_t done = 0;
  const auto cut = [&](uint32_t end) {
    if (end != done) list.parts.push_back({std::exchange(done, end), end});
  };
  Rows busy;
  const auto end_busy_rows = [&] {
    if (busy.size() < shortest_part) return;
    cut(busy.begin);
    cut(busy.end);
  };
  for (uint32_t first = 0; first < rows; first += kTurnBlock) {
    const Rows block{first, std::min(first + kTurnBlock, rows)};
    const uint32_t count = count_turns(turns + first, block.size());
    list.count += count;
    add_runs(turns, block, count, list.runs);
    if (4 * count < block.size()) {
      end_busy_rows();
      busy.begin = block.end;
    }
    busy.end = block.end;
  }
  end_busy_rows();
  cut(rows);
  list.work += list.count + kWorkOfRun * list.runs.size();
}

/// Grouping costs less than a turn for every agent, and comes after the work of several.
bool needs_grouping(const KindTable& kind_table) {
  return kind_table.turns.work >= uint64_t{4} * kind_table.rows ||
         kind_table.rows > kind_table.turns.grouped_for + kind_table.turns.grouped_for / 4;
}

/// Returns how many rows are left.
uint32_t fill_rows_of_dead(const Storage& storage, const KindLayout& own, uint32_t rows,
                           uint32_t cells) {
  uint32_t* const cell = storage[own.cell];
  uint32_t* const new_refs = storage[own.new_refs];
#pragma omp simd
  for (uint32_t row = 0; row < rows; ++row) new_refs[row] = cell[row] < cells ? row + 1 : 0;
  const auto has_dead = [&](uint32_t first) {
    uint32_t highest = 0;
#pragma omp simd reduction(| : highest)
    for (size_t i = 0; i < kTurnBlock; ++i) highest |= cell[first + i];
    return highest == UINT32_MAX;
  };
  for (uint32_t row = 0; row < rows; ++row) {
    while (row % kTurnBlock == 0 && row + kTurnBlock < rows && !has_dead(row)) row += kTurnBlock;
    if (cell[row] < cells) continue;
    while (--rows > row && cell[rows] >= cells) {
    }
    if (rows == row) break;
    for (const ColumnId column : own.lasting) storage[column][row] = storage[column][rows];
    cell[row] = cell[rows];
    new_refs[rows] = row + 1;
  }
  return rows;
}

/// A stable counting sort of the index, by group. The rows are then put in that order.
void group_by_turn(EngineState& state, CpuDevice& cpu, KindId kind, uint32_t living) {
  const Storage& storage = state.storage;
  const KindLayout& own = state.layout.kinds[kind];
  KindTable& kind_table = state.kinds[kind];
  uint32_t* const group = storage[own.cell];
  uint32_t* const index = storage[own.by_cell];
  uint32_t* const order = storage[own.order];
  uint32_t* const new_refs = storage[own.new_refs];
  const uint32_t* const periods = storage[own.period];
  const uint32_t* const ids = storage[own.id.low];
  // Periods that are powers of two share no group. Others may, which costs only time.
  for (uint32_t row = 0; row < kind_table.rows; ++row)
    group[row] = periods[row] > 1 ? (periods[row] + ids[row] % periods[row]) % kTurnGroups : 0;
  std::array<uint32_t, kTurnGroups> next = {};
  for (uint32_t i = 0; i < living; ++i) ++next[group[index[i]]];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});
  std::fill_n(new_refs, kind_table.rows, 0);
  for (uint32_t i = 0; i < living; ++i) {
    const uint32_t old_row = index[i];
    index[i] = next[group[old_row]]++;
    order[index[i]] = old_row;
    new_refs[old_row] = index[i] + 1;
  }
  permute_agents(state, cpu, kind, living);
  kind_table.turns.work = 0;
  kind_table.turns.grouped_for = living;
}

}  // namespace

void list_turns(EngineState& state) {
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    const KindLayout& own = state.layout.kinds[kind];
    if (!own.is_indexed()) continue;
    KindTable& kind_table = state.kinds[kind];
    list_turns_of(state.storage[own.column(Role::HasTurn)], kind_table.rows, kind_table.turns);
    if (kind_table.rows != 0 && needs_grouping(kind_table)) kind_table.unsorted = true;
  }
}

void reindex(EngineState& state, CpuDevice& cpu, KindId kind) {
  const Storage& storage = state.storage;
  const KindLayout& own = state.layout.kinds[kind];
  const uint32_t cells = state.arguments_for(kind).words[kCellsOfAllWorlds];
  const bool groups = needs_grouping(state.kinds[kind]);
  const uint32_t rows = state.kinds[kind].rows;
  cpu.sort_by_cell(storage[own.cell], groups ? rows : fill_rows_of_dead(storage, own, rows, cells),
                   cells, storage[own.by_cell], storage[own.starts]);
  if (groups) group_by_turn(state, cpu, kind, storage[own.starts][cells]);
}

}  // namespace droves::kernels
