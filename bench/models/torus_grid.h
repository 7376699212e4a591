// A square grid of floats that wraps round, for models that update every cell on every step.
#pragma once

#include <algorithm>
#include <vector>

namespace plain {

/// It is double-buffered, and has a border of ghost cells so that no rule tests for an edge.
class TorusGrid {
 public:
  TorusGrid(int side, auto start) : side_(side), now_((side + 2) * (side + 2)), next_(now_) {
    for (float& cell : now_) cell = start();
  }

  /// `rule` gives a cell's next value from its address and the distance between rows.
  void step(auto rule) {
    const int side = side_, pitch = side + 2;
    fill_ghost_cells();
    for (int y = 1; y <= side; ++y) {
      const float* __restrict from = &now_[y * pitch];
      float* __restrict to = &next_[y * pitch];
      for (int x = 1; x <= side; ++x) to[x] = rule(from + x, pitch);
    }
    now_.swap(next_);
  }

  /// The mean of `term` over the values of the cells.
  double mean(auto term) const {
    double sum = 0;
    for (int y = 1; y <= side_; ++y) {
      for (int x = 1; x <= side_; ++x) sum += term(now_[y * (side_ + 2) + x]);
    }
    return sum / side_ / side_;
  }

 private:
  void fill_ghost_cells() {
    const int pitch = side_ + 2;
    for (int y = 1; y <= side_; ++y) {
      float* row = &now_[y * pitch];
      row[0] = row[side_];
      row[side_ + 1] = row[1];
    }
    std::copy_n(&now_[side_ * pitch], pitch, now_.begin());
    std::copy_n(&now_[pitch], pitch, &now_[(side_ + 1) * pitch]);
  }

  int side_;
  std::vector<float> now_, next_;
};

}  // namespace plain
