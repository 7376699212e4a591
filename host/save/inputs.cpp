#include "host/save/inputs.h"

#include <algorithm>
#include <ranges>

#include "host/terrain/ground.h"

namespace droves {

bool is_setting(const Command& command) {
  return std::holds_alternative<SetParam>(command) || std::holds_alternative<Reseed>(command);
}

void skip_in_log(std::vector<LoggedCommand>& log, uint32_t tick, const Command& command) {
  size_t first = log.size();  // Of the settings at its end.
  while (first > 0 && is_setting(log[first - 1].command)) --first;
  if (first == 0 || !std::holds_alternative<Gap>(log[first - 1].command)) {
    log.push_back({tick, Gap{}});
    first = log.size();
  }
  if (!is_setting(command)) return;
  const auto is_replaced = [&](const LoggedCommand& entry) {
    const auto* set = std::get_if<SetParam>(&entry.command);
    return entry.command.index() == command.index() &&
           (set == nullptr || set->name == std::get<SetParam>(command).name);
  };
  log.erase(std::remove_if(log.begin() + static_cast<ptrdiff_t>(first), log.end(), is_replaced),
            log.end());
  log.push_back({tick, command});
}

Overrides current_overrides(const Inputs& inputs) {
  Overrides overrides = inputs.overrides;
  for (const LoggedCommand& entry : inputs.log) {
    if (const auto* set = std::get_if<SetParam>(&entry.command)) overrides[set->name] = set->value;
    if (const auto* change = std::get_if<ChangeScenario>(&entry.command)) {
      overrides = change->overrides;
    }
  }
  return overrides;
}

Setup current_setup(const Model& model, const Inputs& inputs) {
  Setup setup = bare_current_setup(model, inputs);
  setup.ground = make_ground(model, setup, inputs.seed);
  return setup;
}

Setup bare_current_setup(const Model& model, const Inputs& inputs) {
  uint64_t seed = inputs.seed;
  for (const LoggedCommand& entry : inputs.log) {
    if (const auto* reseed = std::get_if<Reseed>(&entry.command)) seed = reseed->seed;
  }
  return bare_setup(model, seed, current_overrides(inputs));
}

const Overrides& loaded_overrides(const Inputs& inputs) {
  for (const auto& entry : std::views::reverse(inputs.log)) {
    if (const auto* change = std::get_if<ChangeScenario>(&entry.command)) return change->overrides;
  }
  return inputs.overrides;
}

}  // namespace droves
