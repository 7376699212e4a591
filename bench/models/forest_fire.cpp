// The twin of configs/forest_fire.toml. It keeps a list of the burning trees, and visits no others.
#include "bench/models/models.h"

namespace plain {
namespace {

class ForestFire final : public Model {
 public:
  /// The first column is on fire. A border of bare ground saves testing for the edges.
  ForestFire(int side, float density, Random random) : pitch_(side + 2), green_(pitch_ * pitch_) {
    for (int y = 1; y <= side; ++y) {
      uint8_t* row = &green_[y * pitch_];
      for (int x = 2; x <= side; ++x) row[x] = random.uniform() < density;
      burning_.push_back(y * pitch_ + 1);
    }
  }

  void step() override {
    const int pitch = pitch_;
    uint8_t* green = green_.data();
    lit_.resize(4 * burning_.size());
    int* lit = lit_.data();
    for (const int tree : burning_) {
      for (const int neighbour : {tree - 1, tree + 1, tree - pitch, tree + pitch}) {
        *lit = neighbour;
        lit += std::exchange(green[neighbour], 0);
      }
    }
    lit_.resize(lit - lit_.data());
    burnt_ += static_cast<int>(burning_.size());
    burning_.swap(lit_);
  }

  /// The number of trees that have burnt out.
  double check() const override { return burnt_; }

 private:
  int pitch_;
  std::vector<uint8_t> green_;
  std::vector<int> burning_, lit_;
  int burnt_ = 0;
};

}  // namespace

std::unique_ptr<Model> make_forest_fire(const Params& params, Random random) {
  return std::make_unique<ForestFire>(params.get("side", 2, kMaxSide),
                                      params.get("density", 0.0F, 1.0F), random);
}

}  // namespace plain
