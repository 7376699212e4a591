// The twin of diffusion.toml.
#include "bench/models/models.h"
#include "bench/models/torus_grid.h"

namespace plain {
namespace {

class Diffusion final : public Model {
 public:
  Diffusion(int side, Random random) : heat_(side, [&] { return random.uniform(); }) {}

  void step() override {
    heat_.step([](const float* cell, int pitch) {
      const float around = (cell[-pitch] + cell[-1] + cell[1] + cell[pitch]) / 4;
      return *cell + 0.5F * (around - *cell);
    });
  }

  /// The variance of the heat. Its mean would tell nothing, since no step changes it.
  double check() const override {
    const double mean = heat_.mean([](double heat) { return heat; });
    return heat_.mean([&](double heat) { return (heat - mean) * (heat - mean); });
  }

 private:
  TorusGrid heat_;
};

}  // namespace

std::unique_ptr<Model> make_diffusion(const Params& params, Random random) {
  return std::make_unique<Diffusion>(params.get("side", 3, kMaxSide), random);
}

}  // namespace plain
