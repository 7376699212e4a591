#include "host/lab/base_scenario.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "host/platform/utf8_path.h"
#include "host/save/envelope.h"
#include "host/sim/commands.h"
#include "host/terrain/ground.h"
#include "model/float_mode.h"

namespace droves::lab {

BaseScenario BaseScenario::open(const std::string& path_or_name, const Overrides& fixed) {
  // A snapshot takes all of a run's changes together, as it does in `run`.
  const bool is_snapshot = is_snapshot_file(path_or_name);
  return {open_initial_state(path_or_name, {}, is_snapshot ? Overrides{} : fixed), path_or_name,
          fixed};
}

BaseScenario BaseScenario::from_bytes(const std::string& bytes, bool is_snapshot,
                                      const std::string& file, const Overrides& fixed) {
  if (is_snapshot) return {resumed_state(decode_snapshot(bytes, file), file), file, fixed};
  return {InitialState{parse_scenario(bytes, file, fixed)}, file, fixed};
}

BaseScenario::BaseScenario(InitialState initial, std::string file, Overrides fixed)
    : initial_(std::move(initial)), file_(std::move(file)), fixed_(std::move(fixed)) {
  params_ = bare_setup(1, {}).params;
}

std::string BaseScenario::bytes() const {
  if (!initial_.saved) return initial_.scenario.text;
  std::string bytes;
  encode_snapshot(snapshot_of(initial_), [&](std::string_view part) { bytes += part; });
  return bytes;
}

uint64_t BaseScenario::own_seed() const {
  return initial_.saved ? initial_.saved->setup.seed : initial_.inputs.seed;
}

const Expectations& BaseScenario::variant(const Overrides& setting) const {
  Overrides shape;
  for (const Param& param : model().params) {
    const auto set = setting.find(param.name);
    if (param.shapes_state && set != setting.end()) shape.insert(*set);
  }
  if (shape.empty() || initial_.saved) return expectations();
  const std::lock_guard lock(mutex_);
  if (const auto known = variants_.find(shape); known != variants_.end()) return known->second;
  const Scenario scenario = reloaded(with_fixed(setting));
  return variants_.emplace(shape, scenario.expectations).first->second;
}

Setup BaseScenario::setup(uint64_t seed, const Overrides& setting) const {
  Setup made = bare_setup(seed, setting);
  try {
    made.ground =
        make_ground(*variant(setting).model, made, initial_.saved ? initial_.inputs.seed : seed);
  } catch (const InputError& error) {
    throw MapError(error.faults());
  }
  return made;
}

std::optional<std::string> BaseScenario::unfairness(const Model& model, const Setup& setup) const {
  if (!setup.ground) return std::nullopt;
  const auto judged = [&]() -> std::optional<std::string> {
    const std::vector<std::string> faults = fairness_of(model, *setup.ground).faults;
    if (faults.empty()) return std::nullopt;
    return fmt::format("{}", fmt::join(faults, ", and "));
  };
  const TerrainSource& source = *model.terrain;
  if (!source.drawn || !source.recipe.rings.empty()) return judged();
  const std::lock_guard lock(mutex_);
  const auto known = unfairness_.find(source.drawn.get());
  return known != unfairness_.end() ? known->second : unfairness_[source.drawn.get()] = judged();
}

/// The carried text decides. The file is read again only because its lines are the user's own.
Scenario BaseScenario::reloaded(const Overrides& overrides) const {
  std::error_code unused;
  const bool can_reread = !std::filesystem::is_other(path_from_utf8(file_), unused);
  try {
    if (can_reread) {
      Scenario written = load_scenario(file_, overrides);
      if (written.text == initial_.scenario.text) return written;
    }
  } catch (const InputError& in_file) {
    try {
      return parse_scenario(initial_.scenario.text, file_, overrides);
    } catch (const InputError&) {
      throw InputError(in_file.faults());
    }
  }
  return parse_scenario(initial_.scenario.text, file_, overrides);
}

Setup BaseScenario::bare_setup(uint64_t seed, const Overrides& setting) const {
  if (!initial_.saved)
    return droves::bare_setup(*variant(setting).model, seed, with_fixed(setting));
  Inputs inputs = initial_.inputs;
  for (const Command& command : commands(seed, setting))
    inputs.log.push_back({initial_.clock().tick, command});
  return bare_current_setup(model(), inputs);
}

WorldState BaseScenario::saved_state(uint64_t seed, const Overrides& setting) const {
  WorldState state =
      apply_commands(initial_, commands(seed, setting), UINT64_MAX).initial.saved.value();
  // An expectation may read a field that the scenario itself does not keep.
  const Setup setup = state.setup;
  return restore_state(*expectations().model, setup, name_state(model(), std::move(state))).state;
}

uint64_t BaseScenario::expected_agents(const Setup& setup) const {
  constexpr uint32_t kTilesToAgent = 8;
  const TerrainSource* terrain = model().terrain.get();
  const bool has_own_map = terrain != nullptr && !terrain->drawn && !initial_.saved;
  return starting_agents(setup) +
         (has_own_map ? terrain->recipe.extent.tiles() / kTilesToAgent : 0);
}

uint64_t BaseScenario::starting_agents(const Setup& setup) const {
  uint64_t agents = 0;
  if (initial_.saved) {
    for (const Population& kind : initial_.saved->kinds) agents += kind.ids.size();
    return agents;
  }
  const FloatMode mode;
  for (const Kind& kind : model().kinds)
    agents += kind.grid ? cells_of(model(), *kind.grid, setup.params) : 0;
  for (const Statement& statement : model().world.founding) {
    if ((model().exprs.uses(statement.value.expr) & ~uses::kParam) != 0) continue;
    agents += to_count(model().exprs.evaluate(statement.value.expr, setup.params));
  }
  return agents;
}

Overrides BaseScenario::with_fixed(const Overrides& setting) const {
  Overrides all = setting;
  all.insert(fixed_.begin(), fixed_.end());
  return all;
}

std::vector<Command> BaseScenario::commands(uint64_t seed, const Overrides& setting) const {
  std::vector<Command> all = {Reseed{seed}};
  for (const auto& [name, value] : with_fixed(setting)) all.emplace_back(SetParam{name, value});
  return all;
}

}  // namespace droves::lab
