// The scenario that a study runs many times, with other seeds and params. It makes the model and
// the setup for each run. Like host/sim, the lab never prints or exits.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "host/sim/initial_state.h"

namespace droves::lab {

/// The map that a seed and a setting give cannot take the scenario, though another's might.
class MapError : public InputError {
 public:
  using InputError::InputError;
};

/// Any thread may use it.
class BaseScenario {
 public:
  /// From a file, a built-in scenario or a snapshot. `fixed` holds in every run.
  static BaseScenario open(const std::string& path_or_name, const Overrides& fixed = {});
  /// The same again from its `bytes`, in a process that need not see the file.
  static BaseScenario from_bytes(const std::string& bytes, bool is_snapshot,
                                 const std::string& file, const Overrides& fixed);
  BaseScenario(InitialState initial, std::string file, Overrides fixed);

  const InitialState& initial() const { return initial_; }
  const Model& model() const { return initial_.model(); }
  const Expectations& expectations() const { return initial_.scenario.expectations; }
  const std::string& file() const { return file_; }
  const Overrides& fixed() const { return fixed_; }
  /// Their values where nothing is varied.
  const std::vector<double>& params() const { return params_; }
  /// The setting, and what is fixed where that is silent.
  Overrides with_fixed(const Overrides& setting) const;
  /// The scenario's text or the snapshot: with `fixed`, all that its runs depend on.
  std::string bytes() const;
  /// The seed that `run` would take.
  uint64_t own_seed() const;

  /// The model to run for this setting. It differs only if a param that shapes the state does.
  const Expectations& variant(const Overrides& setting) const;
  /// Throws an InputError if the scenario refuses the setting, and a MapError if its map does.
  Setup setup(uint64_t seed, const Overrides& setting) const;
  /// The same without the ground, which takes time to make.
  Setup bare_setup(uint64_t seed, const Overrides& setting) const;
  /// Why `droves map` would call the map of this setup unfair, if it would.
  std::optional<std::string> unfairness(const Model& model, const Setup& setup) const;
  /// Where a run from a snapshot begins, in the terms of its variant's model.
  WorldState saved_state(uint64_t seed, const Overrides& setting) const;
  /// About how many agents such a run begins with.
  uint64_t starting_agents(const Setup& setup) const;
  /// The same, with the run's own map counted as the agents that would take as much memory.
  uint64_t expected_agents(const Setup& setup) const;

 private:
  Scenario reloaded(const Overrides& overrides) const;
  std::vector<Command> commands(uint64_t seed, const Overrides& setting) const;

  InitialState initial_;
  std::string file_;
  Overrides fixed_;
  std::vector<double> params_;
  mutable std::mutex mutex_;
  mutable std::map<Overrides, Expectations> variants_;
  /// Of designers' maps that are judged alike on every seed.
  mutable std::map<const Terrain*, std::optional<std::string>> unfairness_;
};

}  // namespace droves::lab
