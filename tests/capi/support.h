// What the tests of libdroves share. They see no more of it than a game does.
#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <string>

#include "droves.hpp"

namespace droves::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline std::string data_file(const std::string& name) {
  return DROVES_SOURCE_DIR "/tests/capi/data/" + name;
}

inline std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline Sim pasture(int backend = DROVES_BACKEND_CPU) {
  Sim sim;
  sim.set_option(DROVES_OPTION_BACKEND, backend);
  sim.load(data_file("pasture.toml").c_str());
  return sim;
}

/// One of each sort, over five ticks.
inline void give_every_input(Sim& sim) {
  sim.set_params({{"gain", 2}, {"brood", 1}});
  sim.set("cow", 0, "home", 0);
  sim.step(2);
  sim.set_var("gold", 12.5);
  sim.set("cow", 0, "milk", 50);
  sim.move("cow", 1, 77, 20);
  sim.order("cow", 1, "bolt");
  sim.step(2);
  sim.spawn("cow", {{"x", 1}, {"y", 2}, {"bulk", 3}, {"home", 0}}, "TTTT");
  sim.kill("cow", {2, 3});
  sim.reseed(9);
  sim.step(1);
}

/// What those inputs lead to, by hand.
inline void expect_every_input_was_taken(Sim& sim) {
  EXPECT_EQ(sim.world().tick, 5);
  EXPECT_EQ(sim.world().seed, 9);
  EXPECT_EQ(sim.count("fly"), 5);
  EXPECT_EQ(sim.var("gold"), 12.5);
  EXPECT_EQ(sim.var("graves"), 2);
  EXPECT_EQ(sim.get("cow", 0, "feed"), 7 + 50 + 3 * 2);
  EXPECT_THAT(sim.find_in_circle("cow", 77, 30, 0.5), ElementsAre(1));
  EXPECT_EQ(sim.get("cow", 4, "fed"), 7);
  EXPECT_EQ(sim.get("cow", 4, "dna.0"), 0xff);
}

/// "STATUS: MESSAGE" of what the call throws.
template <class Call>
std::string failure_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return droves_status_text(error.status()) + std::string(": ") + error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace droves::test
