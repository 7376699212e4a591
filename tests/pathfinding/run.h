// Runs a scenario, and reads its agents by name.
#pragma once

#include <gmock/gmock.h>

#include "model/float_mode.h"
#include "tests/kernels/agreement.h"

namespace droves::test {

class Outing {
 public:
  Outing(EngineSpec entry, std::string_view text, const Overrides& params = {}, uint64_t seed = 1)
      : initial(from_text(text, params, seed)), engine(engine_for(initial, entry)) {
    initial.begin(*engine);
  }

  Outing& tick(uint32_t ticks = 1) {
    test::tick(*engine, ticks);
    return *this;
  }

  /// A var or a coordinate of each agent, by id.
  std::vector<float> all(const std::string& kind, const std::string& slot) const {
    const std::vector<Kind>& kinds = initial.model().kinds;
    const auto found = std::ranges::find(kinds, kind, &Kind::name);
    const auto column = std::ranges::find(found->slots, slot, &Slot::name) - found->slots.begin();
    const WorldState state = engine->state(0);
    std::vector<float> values;
    for (const uint32_t bits : state.kinds.at(found - kinds.begin()).columns.at(column))
      values.push_back(from_bits(bits));
    return values;
  }
  float first(const std::string& kind, const std::string& slot) const {
    return all(kind, slot).at(0);
  }

 private:
  FloatMode mode_;

 public:
  const InitialState initial;
  const std::unique_ptr<Engine> engine;
};

class OnHostBackEnds : public testing::TestWithParam<int> {
 protected:
  static Outing start(std::string_view text, const Overrides& params = {}) {
    return {std::array{kRef, kCpu, kCudaOnHost}.at(GetParam()), text, params};
  }
};

}  // namespace droves::test
