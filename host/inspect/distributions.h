// Histograms of agents' values, and the differences between two worlds.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace droves {

class Simulation;
struct Model;

struct AgentValue {
  std::string kind;
  std::string name;  ///< One of `value_names`.
  bool operator==(const AgentValue&) const = default;
};

std::vector<AgentValue> all_agent_values(const Model& model);

struct Histogram {
  AgentValue value;
  uint64_t count = 0;
  double mean = 0;  ///< 0 for nobody, as is `deviation`.
  double deviation = 0;
  double low = 0;  ///< The bins are equally wide, and run from `low` to `high`.
  double high = 0;
  std::vector<uint64_t> bins = {};
};

inline constexpr size_t kBins = 24;

/// Over the range of the values. Empty if the model has no such value.
std::optional<Histogram> take_histogram(Simulation& simulation, const AgentValue& which);

/// One number in two worlds. A side is empty where the world lacks it.
struct NumberPair {
  std::string name;
  std::optional<double> a, b;
};

/// One value in two worlds, over the same bins.
struct HistogramPair {
  Histogram a, b;
};

/// All but `histograms` are in name order.
struct WorldDiff {
  bool same_state = false;     ///< The hashes are equal.
  bool same_scenario = false;  ///< So are the scenarios, comments and layout aside.
  /// Of the rules that led to each world: see `revisions_behind`.
  std::array<std::vector<uint32_t>, 2> revisions;
  std::vector<NumberPair> params;  ///< Only those that differ.
  std::vector<NumberPair> counts;
  std::vector<NumberPair> metrics;
  std::vector<HistogramPair> histograms;  ///< Each of `value_names` that a kind has in both worlds.
};

WorldDiff diff_worlds(Simulation& a, Simulation& b);

/// A sentence if the two worlds were run under different revisions of the rules, or else nothing.
std::string revisions_caveat(const WorldDiff& found);

}  // namespace droves
