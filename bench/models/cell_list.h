// A cell list for neighbour search: a counting sort of agents by their cell of a uniform grid.
#pragma once

#include <initializer_list>
#include <numeric>
#include <vector>

namespace plain {

using Column = std::vector<float>;

/// Lists of neighbours are padded to a multiple of this, so that their loops have no scalar tail.
constexpr int kLanes = 16;

constexpr int padded(int count) { return (count + kLanes - 1) / kLanes * kLanes; }

class CellList {
 public:
  CellList(int agents, int cells) : cells_(cells), cell_(agents), row_(agents), spare_(agents) {}

  /// Reorders the columns so that the agents of each cell are adjacent.
  void sort(auto cell_of, std::initializer_list<Column*> columns) {
    const int agents = static_cast<int>(cell_.size());
    for (int i = 0; i < agents; ++i) cell_[i] = cell_of(i);
    // The counts go two places along. Handing out the rows then leaves each cell's first in place.
    first_.assign(cells_ + 2, 0);
    for (const int cell : cell_) ++first_[cell + 2];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (int i = 0; i < agents; ++i) row_[i] = first_[cell_[i] + 1]++;
    for (Column* column : columns) {
      for (int i = 0; i < agents; ++i) spare_[row_[i]] = (*column)[i];
      column->swap(spare_);
    }
  }

  int begin(int cell) const { return first_[cell]; }
  int end(int cell) const { return first_[cell + 1]; }

 private:
  int cells_;
  std::vector<int> first_, cell_, row_;
  Column spare_;
};

}  // namespace plain
