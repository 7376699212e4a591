// The twin of flocking.toml. As there, numbers are 32-bit floats and all the birds steer at once.
#include <algorithm>
#include <cmath>

#include "bench/models/cell_list.h"
#include "bench/models/models.h"

namespace plain {
namespace {

class Flocking final : public Model {
 public:
  Flocking(float side, int count, float vision, Random random)
      : side_(side),
        vision_(vision),
        count_(count),
        across_(static_cast<int>(side / vision)),
        cells_(count, across_ * across_),
        birds_(count),
        near_(count + kLanes),
        steered_x_(count),
        steered_y_(count) {
    for (int i = 0; i < count; ++i) {
      birds_.x[i] = side * random.uniform();
      birds_.y[i] = side * random.uniform();
      birds_.vx[i] = 2 * random.uniform() - 1;
      birds_.vy[i] = 2 * random.uniform() - 1;
    }
  }

  void step() override {
    sort_by_cell();
    for (int row = 0, cell = 0; row < across_; ++row) {
      for (int column = 0; column < across_; ++column, ++cell) {
        if (cells_.begin(cell) == cells_.end(cell)) continue;
        const int candidates = gather_around(column, row);
        for (int i = cells_.begin(cell); i < cells_.end(cell); ++i) steer(i, candidates);
      }
    }
    fly();
    ++tick_;
  }

  /// The mean number of others that a bird has seen on a step.
  double check() const override { return seen_ / count_ / tick_; }

 private:
  static constexpr float kCohere = 0.03F, kSeparate = 0.015F, kMatch = 0.05F;
  static constexpr float kFarAway = 1e6F;  // The x of padding, which no bird can see.

  struct Birds {
    explicit Birds(int count) : x(count), y(count), vx(count), vy(count) {}
    Column x, y, vx, vy;
  };

  void sort_by_cell() {
    const auto line = [last = across_ - 1, scale = static_cast<float>(across_) / side_](float at) {
      return std::min(static_cast<int>(at * scale), last);
    };
    cells_.sort(
        [&, across = across_](int i) { return line(birds_.y[i]) * across + line(birds_.x[i]); },
        {&birds_.x, &birds_.y, &birds_.vx, &birds_.vy});
  }

  /// Copies the birds of nine cells into `near_`, unwrapped, and gives their number with padding.
  int gather_around(int column, int row) {
    const float side = side_;
    int count = 0;
    for (int y = row - 1; y <= row + 1; ++y) {
      for (int x = column - 1; x <= column + 1; ++x) {
        const int wraps_x = (x >= across_) - (x < 0), wraps_y = (y >= across_) - (y < 0);
        const int cell = (y - wraps_y * across_) * across_ + x - wraps_x * across_;
        for (int j = cells_.begin(cell); j < cells_.end(cell); ++j, ++count) {
          near_.x[count] = birds_.x[j] + static_cast<float>(wraps_x) * side;
          near_.y[count] = birds_.y[j] + static_cast<float>(wraps_y) * side;
          near_.vx[count] = birds_.vx[j];
          near_.vy[count] = birds_.vy[j];
        }
      }
    }
    // What is left in the other columns of the padding is finite, and is multiplied by zero.
    std::fill_n(&near_.x[count], kLanes, kFarAway);
    return padded(count);
  }

  void steer(int i, int candidates) {
    const float x = birds_.x[i], y = birds_.y[i], vision_squared = vision_ * vision_;
    // The bird is among its own candidates, so the sums start with its terms taken away.
    float sum_x = -kMatch * birds_.vx[i], sum_y = -kMatch * birds_.vy[i], seen = -1;
    for (int j = 0; j < candidates; ++j) {
      const float dx = near_.x[j] - x, dy = near_.y[j] - y, squared = dx * dx + dy * dy;
      const float in_sight = squared <= vision_squared;
      const float pull = squared < 1 ? kCohere - kSeparate : kCohere;
      sum_x += in_sight * (pull * dx + kMatch * near_.vx[j]);
      sum_y += in_sight * (pull * dy + kMatch * near_.vy[j]);
      seen += in_sight;
    }
    seen_ += seen;
    steered_x_[i] = birds_.vx[i] + sum_x / std::max(seen, 1.0F);
    steered_y_[i] = birds_.vy[i] + sum_y / std::max(seen, 1.0F);
  }

  void fly() {
    const auto wrapped = [side = side_](float at) { return at - side * std::floor(at / side); };
    for (int i = 0; i < count_; ++i) {
      const float vx = steered_x_[i], vy = steered_y_[i], speed = std::sqrt(vx * vx + vy * vy);
      birds_.vx[i] = vx / speed;
      birds_.vy[i] = vy / speed;
    }
    for (int i = 0; i < count_; ++i) birds_.x[i] = wrapped(birds_.x[i] + birds_.vx[i]);
    for (int i = 0; i < count_; ++i) birds_.y[i] = wrapped(birds_.y[i] + birds_.vy[i]);
  }

  float side_, vision_;
  int count_;
  int across_;  // Cells along each edge.
  CellList cells_;
  Birds birds_, near_;
  Column steered_x_, steered_y_;  // The next velocity, before it is scaled to a length of 1.
  int tick_ = 0;
  double seen_ = 0;
};

}  // namespace

std::unique_ptr<Model> make_flocking(const Params& params, Random random) {
  const float side = params.get<float>("side", 3, kMaxSide);
  // With fewer than three cells across, the nine around a bird would not all be different.
  const float vision = params.get("vision", 1.0F, std::floor(side / 3));
  return std::make_unique<Flocking>(side, params.get("birds", 1, kMaxAgents), vision, random);
}

}  // namespace plain
