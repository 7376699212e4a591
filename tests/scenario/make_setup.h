// A whole setup for a model, for tests that start an engine themselves.
#pragma once

#include "host/scenario/scenario.h"
#include "host/terrain/ground.h"

namespace droves::test {

inline Setup make_setup(const Model& model, uint64_t seed, const Overrides& overrides = {}) {
  Setup setup = bare_setup(model, seed, overrides);
  setup.ground = make_ground(model, setup, seed);
  return setup;
}

}  // namespace droves::test
