// `droves check` loads a scenario, and reports its errors and warnings.
#include <fmt/format.h>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/format/text.h"
#include "host/platform/system.h"
#include "host/report/output_set.h"
#include "host/save/revisions.h"
#include "kernels/engines.h"
#include "model/float_mode.h"

namespace droves::cli {
namespace {

void emit_ptx(const CheckOptions& options, const InitialState& initial) {
  const std::filesystem::path folder = options.emit_ptx.value();
  if (folder.empty()) throw InputError({}, "--emit-ptx needs the name of a folder");
  const FloatMode mode;
  const std::vector<kernels::PtxModule> modules = kernels::generate_ptx(initial.model());
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw MachineError(
        fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  report::OutputSet outputs;
  outputs.protect_inputs(options.scenario, initial.scenario);
  std::vector<OutputFile*> files;
  for (const auto& [stage, text] : modules) {
    files.push_back(&outputs.open("--emit-ptx", (folder / (stage + ".ptx")).string()));
    files.back()->write(text);
  }
  OutputFile::commit_together(files);
  print(fmt::format("Wrote {} of PTX to {}\n", counted(modules.size(), "module"), folder.string()));
}

}  // namespace

Exit check_command(const CheckOptions& options) {
  const InitialState initial = open_initial_state(options.scenario, std::nullopt, options.overrides,
                                                  default_memory_budget());
  const Model& model = initial.model();
  const Setup setup = current_setup(model, initial.inputs);
  std::vector<Diagnostic> warnings = initial.scenario.warnings;
  if (setup.ground)
    warnings.insert(warnings.end(), setup.ground->warnings.begin(), setup.ground->warnings.end());
  warn(warnings);
  print(fmt::format("{}: ok. {}, {} and {} in a world of {} by {}; {}\n", options.scenario,
                    counted(model.kinds.size(), "kind"), counted(model.params.size(), "param"),
                    counted(model.metrics.size(), "metric"), setup.width, setup.height,
                    counted(warnings.size(), "warning")));
  if (initial.saved) {
    print(fmt::format("It is a snapshot at tick {} (day {}) with seed {}, and its log has {}\n",
                      initial.clock().tick, initial.clock().day, setup.seed,
                      counted(initial.inputs.log.size(), "command")));
    print(fmt::format("It was run under {}\n",
                      against_current(revisions_behind(initial.inputs, initial.clock().tick))));
  }
  if (options.emit_ptx) emit_ptx(options, initial);
  return Exit::Done;
}

}  // namespace droves::cli
