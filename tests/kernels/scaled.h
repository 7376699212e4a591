// The built-in scenarios, at any size.
#pragma once

#include <cmath>
#include <map>
#include <set>
#include <string>

#include "host/sim/initial_state.h"
#include "tests/scenario/make_setup.h"

namespace droves::test {

/// The param that scales a scenario, and at least how many agents there are for each unit of it.
inline const std::map<std::string, std::pair<std::string, float>> kScales = {
    {"ants", {"ants", 1}},         {"brains", {"bugs", 2}},     {"boids", {"birds", 1}},
    {"drivers", {"players", 1}},   {"runners", {"players", 1}}, {"epidemic", {"people", 1}},
    {"household", {"people", 3}},  {"island", {"grazers", 4}},  {"village", {"villagers", 3.5F}},
    {"wolf_sheep", {"flock", 13}}, {"zone", {"squads", 4.5F}}};

/// Those in which nobody is born.
inline const std::set<std::string> kGridModels = {"life", "forest_fire", "schelling"};

/// A built-in scenario with about this many agents, at its usual density.
inline InitialState scaled(const std::string& name, float agents) {
  if (name == "bench") return open_initial_state(name, 1, {{"n", agents * 0.7F}});
  if (name == "realms") return open_initial_state(name, 1, {{"prospectors", agents / 4}});
  if (name == "patchwork") return open_initial_state(name, 1, {{"side", 4 * std::sqrt(agents)}});
  if (name == "colony") return open_initial_state(name, 1, {{"villages", std::ceil(agents / 750)}});
  if (name == "frontier")
    return open_initial_state(name, 1, {{"camps", agents / 50}, {"elbow_room", 1.9F}});
  if (name == "schelling")
    return open_initial_state(name, 1,
                              {{"side", std::sqrt(agents * 0.6F)}, {"people", agents * 0.45F}});
  if (kGridModels.contains(name)) return open_initial_state(name, 1, {{"side", std::sqrt(agents)}});
  if (const auto scale = kScales.find(name); scale != kScales.end()) {
    return open_initial_state(name, 1, {{scale->second.first, agents / scale->second.second}});
  }
  const InitialState usual = open_initial_state(name);
  const Setup setup = make_setup(usual.model(), 1);
  const float times = agents / 40;
  return open_initial_state(name, 1,
                            {{"founders", 10 * times},
                             {"food_per_day", 30 * times},
                             {"side", setup.width * std::sqrt(times)}});
}

}  // namespace droves::test
