#include "host/sim/update.h"

#include <fmt/format.h>

#include <utility>

#include "host/sim/renames.h"
#include "model/float_mode.h"

namespace droves {

EditResult update_world(InitialState saved, const ScenarioLoader& load, const Overrides& given,
                        uint64_t memory_budget) {
  const FloatMode mode;
  EditResult edited = {std::move(saved)};
  InitialState& world = edited.initial;
  Scenario next = load(given);
  const Overrides earlier = current_overrides(world.inputs);
  const std::vector<Param> renamed = with_later_names(world.model(), *next.model).params;
  Overrides overrides = given;
  for (const auto& [name, value] : earlier) {
    const std::string& now = renamed[index_named(world.model().params, name).value()].name;
    if (find_named(next.model->params, now) != nullptr) {
      overrides.try_emplace(now, value);
    } else {
      edited.resets.push_back(fmt::format("the param '{}', which was set, is gone", name));
    }
  }
  if (next.text == world.scenario.text && overrides == earlier) return edited;
  if (overrides != given) next = load(overrides);
  LoggedCommand entry = {world.clock().tick, ChangeScenario{next.text, overrides}};
  change_scenario(edited, std::move(next), overrides, memory_budget);
  world.inputs.log.push_back(std::move(entry));
  return edited;
}

}  // namespace droves
