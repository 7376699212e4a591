// `droves check`.
#include <fmt/core.h>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/sim/memory.h"
#include "host/sim/text.h"

namespace droves::cli {

Exit check_command(const CheckOptions& options) {
  const Origin origin =
      open_origin(options.scenario, std::nullopt, options.overrides, default_memory_budget());
  const Model& model = origin.model();
  const Setup setup = current_setup(model, origin.inputs);
  std::vector<Diagnostic> warnings = origin.scenario.warnings;
  if (setup.ground)
    warnings.insert(warnings.end(), setup.ground->warnings.begin(), setup.ground->warnings.end());
  report("warning", warnings);
  print(fmt::format("{}: ok. {}, {} and {} in a world of {} by {}; {}\n", options.scenario,
                    counted(model.kinds.size(), "kind"), counted(model.params.size(), "param"),
                    counted(model.metrics.size(), "metric"), setup.width, setup.height,
                    counted(warnings.size(), "warning")));
  if (origin.saved) {
    print(fmt::format("It is a snapshot at tick {} (day {}) with seed {}, and its log has {}\n",
                      origin.clock().tick, origin.clock().day, setup.seed,
                      counted(origin.inputs.log.size(), "command")));
  }
  return Exit::Done;
}

}  // namespace droves::cli
