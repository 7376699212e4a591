// The twin of configs/life.toml. A cell is a float, as in the engine. Bytes would be faster.
#include "bench/models/models.h"
#include "bench/models/torus_grid.h"

namespace plain {
namespace {

class Life final : public Model {
 public:
  Life(int side, float density, Random random)
      : alive_(side, [&] { return random.uniform() < density; }) {}

  void step() override {
    alive_.step([](const float* cell, int pitch) {
      const float *above = cell - pitch, *below = cell + pitch;
      const float neighbours =
          above[-1] + above[0] + above[1] + cell[-1] + cell[1] + below[-1] + below[0] + below[1];
      return neighbours == 3 ? 1.0F : neighbours == 2 ? *cell : 0.0F;
    });
  }

  /// The share of the cells that are alive.
  double check() const override {
    return alive_.mean([](double alive) { return alive; });
  }

 private:
  TorusGrid alive_;
};

}  // namespace

std::unique_ptr<Model> make_life(const Params& params, Random random) {
  return std::make_unique<Life>(params.get("side", 3, kMaxSide), params.get("density", 0.0F, 1.0F),
                                random);
}

}  // namespace plain
