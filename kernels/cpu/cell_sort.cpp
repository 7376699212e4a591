#include "kernels/cpu/cell_sort.h"

#include <array>
#include <utility>

namespace droves::kernels::cpu {
namespace {

/// The first cell of a thread's range: the middle one of a few rows, so that one outlier cannot
/// decide it.
uint32_t first_cell(const uint32_t* cell, uint32_t rows, uint32_t cells, Worker worker) {
  if (worker.number == worker.of) return cells + 1;
  uint32_t first = 0;
  for (uint32_t nth = 1; nth <= worker.number; ++nth) {
    const uint32_t row = Worker{nth, worker.of}.share({0, rows}).begin;
    std::array<uint32_t, 7> sample = {};
    for (uint32_t i = 0; i < sample.size(); ++i) sample[i] = row + i < rows ? cell[row + i] : cells;
    std::nth_element(sample.begin(), sample.begin() + 3, sample.end());
    first = std::max(first, std::min(sample[3], cells));
  }
  return first;
}

/// The cells that one thread counts and fills.
struct CellRange {
  CellRange(const uint32_t* of_row, uint32_t rows, uint32_t all, Worker worker)
      : cell(of_row),
        cells(all),
        low(first_cell(cell, rows, cells, worker)),
        width(first_cell(cell, rows, cells, {worker.number + 1, worker.of}) - low) {}

  /// The dead are sorted too, into one more cell, which costs less than a branch for each.
  uint32_t cell_of(uint32_t row) const { return std::min(cell[row], cells); }
  bool has(uint32_t row) const { return cell_of(row) - low < width; }

  const uint32_t* cell;
  uint32_t cells;
  uint32_t low;
  uint32_t width;
};

}  // namespace

void CellSort::run(const ParallelFor& parallel, const uint32_t* cell, uint32_t rows, uint32_t cells,
                   uint32_t* order, uint32_t* starts) {
  shares_.resize(parallel.size());
  if (parallel.size() > 1 && strays_.size() < rows) strays_.resize(rows + rows / 4);
  starts[0] = 0;
  // Each cell's count, and later its next free index, is kept in the following entry of `starts`.
  // That entry therefore ends up as the start of the next cell.
  uint32_t* const tally = starts + 1;

  const auto each_stray_in = [&](const CellRange& range, Worker worker, auto visit) {
    for (uint32_t other = 0; other < worker.of; ++other) {
      for (uint32_t i = shares_[other].strays.begin; i < shares_[other].strays.end; ++i) {
        if (range.has(strays_[i])) visit(strays_[i]);
      }
    }
  };
  const auto count_own = [&](Worker worker) {
    const Rows mine = worker.share({0, rows});
    const CellRange range(cell, rows, cells, worker);
    std::fill_n(tally + range.low, range.width, 0);
    uint32_t kept = 0;
    uint32_t stray = mine.begin;
    for (uint32_t row = mine.begin; row < mine.end; ++row) {
      if (range.has(row)) {
        ++tally[range.cell_of(row)];
        ++kept;
      } else if (cell[row] < cells) {
        strays_[stray++] = row;
      }
    }
    shares_[worker.number].strays = {mine.begin, stray};
    shares_[worker.number].kept = kept;
  };
  const auto count_strays = [&](Worker worker) {
    const CellRange range(cell, rows, cells, worker);
    uint32_t kept = 0;
    each_stray_in(range, worker, [&](uint32_t row) {
      ++tally[range.cell_of(row)];
      ++kept;
    });
    shares_[worker.number].kept += kept;
  };
  const auto place_all = [&](Worker worker) {
    const Rows mine = worker.share({0, rows});
    const CellRange range(cell, rows, cells, worker);
    uint32_t next = 0;
    for (uint32_t other = 0; other < worker.number; ++other) next += shares_[other].kept;
    for (uint32_t i = range.low; i < range.low + range.width; ++i)
      next += std::exchange(tally[i], next);
    const auto place = [&](uint32_t row) { order[tally[range.cell_of(row)]++] = row; };
    for (uint32_t row = mine.begin; row < mine.end; ++row) {
      if (range.has(row)) place(row);
    }
    each_stray_in(range, worker, place);
  };
  parallel.run(rows, 50, count_own, count_strays, place_all);
}

}  // namespace droves::kernels::cpu
