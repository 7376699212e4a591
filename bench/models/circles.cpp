// The twin of circles.toml. Each circle first lists those in range, so that it takes the sine of no
// other's distance.
#include <algorithm>
#include <cmath>

#include "bench/models/cell_list.h"
#include "bench/models/models.h"

namespace plain {
namespace {

class Circles final : public Model {
 public:
  Circles(int count, Random random)
      : count_(count),
        side_(std::sqrt(static_cast<float>(count) * 3 / 8)),
        across_(static_cast<int>(std::ceil(side_ / kRange))),
        cells_(count, across_ * across_),
        circles_(count),
        moves_(count),
        near_(count + kLanes),
        neighbours_(count + kLanes),
        in_range_(count + kLanes) {
    for (int i = 0; i < count; ++i) {
      circles_.x[i] = side_ * random.uniform();
      circles_.y[i] = side_ * random.uniform();
    }
  }

  void step() override {
    sort_by_cell();
    for (int row = 0, cell = 0; row < across_; ++row) {
      for (int column = 0; column < across_; ++column, ++cell) {
        const int candidates = gather_around(column, row);
        for (int i = cells_.begin(cell); i < cells_.end(cell); ++i) {
          push(i, list_in_range(i, candidates));
        }
      }
    }
    move(circles_.x, moves_.x);
    move(circles_.y, moves_.y);
    ++tick_;
  }

  /// The mean number of others that a circle has had in range on a step.
  double check() const override { return seen_ / count_ / tick_; }

 private:
  static constexpr float kRange = 2;

  struct Points {
    explicit Points(int count) : x(count), y(count) {}
    Column x, y;
  };

  void sort_by_cell() {
    const auto line = [last = across_ - 1](float at) {
      return std::min(static_cast<int>(at / kRange), last);
    };
    cells_.sort(
        [&, across = across_](int i) { return line(circles_.y[i]) * across + line(circles_.x[i]); },
        {&circles_.x, &circles_.y});
  }

  /// Copies the circles of up to nine cells into `near_`, and gives their number.
  int gather_around(int column, int row) {
    int count = 0;
    for (int y = std::max(row - 1, 0); y <= std::min(row + 1, across_ - 1); ++y) {
      const int begin = cells_.begin(y * across_ + std::max(column - 1, 0));
      const int end = cells_.end(y * across_ + std::min(column + 1, across_ - 1));
      for (int j = begin; j < end; ++j, ++count) {
        near_.x[count] = circles_.x[j];
        near_.y[count] = circles_.y[j];
      }
    }
    return count;
  }

  /// Copies the candidates in range into `neighbours_`, and gives their number.
  int list_in_range(int i, int candidates) {
    const float x = circles_.x[i], y = circles_.y[i];
    for (int j = 0; j < padded(candidates); ++j) {
      const float dx = near_.x[j] - x, dy = near_.y[j] - y, squared = dx * dx + dy * dy;
      in_range_[j] = (squared <= kRange * kRange) & (squared > 0);
    }
    int count = 0;
    for (int j = 0; j < candidates; ++j) {
      neighbours_.x[count] = near_.x[j];
      neighbours_.y[count] = near_.y[j];
      count += in_range_[j];
    }
    return count;
  }

  void push(int i, int neighbours) {
    const float x = circles_.x[i], y = circles_.y[i];
    // Padding stands on the circle itself, so it pushes nowhere. Its distance is kept above zero.
    std::fill_n(&neighbours_.x[neighbours], kLanes, x);
    std::fill_n(&neighbours_.y[neighbours], kLanes, y);
    float sum_x = 0, sum_y = 0;
    for (int j = 0; j < padded(neighbours); ++j) {
      const float dx = neighbours_.x[j] - x, dy = neighbours_.y[j] - y;
      const float distance = std::sqrt(std::max(dx * dx + dy * dy, 1e-20F));
      const float strength = 0.05F * std::sin(-3.141F * distance) / distance;
      sum_x += strength * dx;
      sum_y += strength * dy;
    }
    seen_ += neighbours;
    moves_.x[i] = sum_x / static_cast<float>(std::max(neighbours, 1));
    moves_.y[i] = sum_y / static_cast<float>(std::max(neighbours, 1));
  }

  void move(Column& places, const Column& moves) const {
    const float side = side_;
    for (int i = 0; i < count_; ++i) places[i] = std::clamp(places[i] + moves[i], 0.0F, side);
  }

  int count_;
  float side_;
  int across_;  // Cells along each edge.
  CellList cells_;
  Points circles_, moves_;
  Points near_,
      neighbours_;  // The candidates of one cell, and those of them in range of one circle.
  std::vector<int> in_range_;
  int tick_ = 0;
  double seen_ = 0;
};

}  // namespace

std::unique_ptr<Model> make_circles(const Params& params, Random random) {
  return std::make_unique<Circles>(params.get("n", 1, kMaxAgents), random);
}

}  // namespace plain
