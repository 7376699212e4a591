// The usual agent-based models in plain C++, on one thread and with no intrinsics, but written so
// that the compiler can vectorise them. Each is the twin of the scenario with the same name.
#pragma once

#include <memory>

#include "bench/models/params.h"
#include "bench/models/random.h"

namespace plain {

class Model {
 public:
  virtual ~Model() = default;
  virtual void step() = 0;
  /// A statistic of the run so far, by which a test tells that the twin did its scenario's work.
  virtual double check() const = 0;
};

std::unique_ptr<Model> make_circles(const Params& params, Random random);
std::unique_ptr<Model> make_diffusion(const Params& params, Random random);
std::unique_ptr<Model> make_flocking(const Params& params, Random random);
std::unique_ptr<Model> make_forest_fire(const Params& params, Random random);
std::unique_ptr<Model> make_life(const Params& params, Random random);
std::unique_ptr<Model> make_schelling(const Params& params, Random random);
std::unique_ptr<Model> make_wolfsheep(const Params& params, Random random);

}  // namespace plain
