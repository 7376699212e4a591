// `droves compare` steps several back ends side by side, and names the first difference.
#include "host/verify/compare.h"

#include <fmt/format.h>

#include "host/cli/backend_list.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/progress.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/platform/terminal.h"
#include "host/report/output_set.h"
#include "host/report/page.h"
#include "host/save/hash.h"
#include "model/float_mode.h"

namespace droves::cli {
namespace {

Json divergence_json(const Divergence& divergence) {
  const Difference& found = divergence.difference;
  return {
      {"tick", divergence.tick}, {"phase", divergence.phase}, {"kind", null_if_empty(found.kind)},
      {"agent", found.agent},    {"field", found.field},      {"backends", divergence.contenders},
      {"values", found.values}};
}

std::string comparison_json(const Comparison& comparison) {
  std::vector<Json> backends;
  for (const Comparison::Result& result : comparison.results) {
    backends.push_back(
        {{"backend", result.name}, {"hash", hash_text(result.hash)}, {"seconds", result.seconds}});
  }
  const std::optional<Divergence>& divergence = comparison.divergence;
  return json_line({{"same", !divergence},
                    {"ticks", comparison.clock.tick},
                    {"days", comparison.clock.day},
                    {"revision", kRulesRevision},
                    {"backends", backends},
                    {"difference", divergence ? divergence_json(*divergence) : Json()}});
}

std::string comparison_text(const Comparison& comparison) {
  TextTable table = {{"back end", "hash", "time"}};
  for (const Comparison::Result& result : comparison.results) {
    table.push_back({result.name, hash_text(result.hash), duration_text(result.seconds)});
  }
  const std::string verdict =
      comparison.divergence ? "They differ at " + describe(*comparison.divergence)
                            : fmt::format("The same after every phase, up to tick {} (day {})",
                                          comparison.clock.tick, comparison.clock.day);
  return fmt::format("{}\n{}.\n", table_text(table, "<<>"), verdict);
}

/// `left_out` says which back ends did not run, and why.
std::string comparison_html(const InitialState& initial, const Comparison& comparison,
                            std::span<const std::string> left_out) {
  const std::optional<Divergence>& divergence = comparison.divergence;
  report::Page page(
      "compare", initial.model().name,
      fmt::format("Seed {}. {} at the end.", current_setup(initial.model(), initial.inputs).seed,
                  counted(comparison.agents, "agent")),
      divergence ? report::Tone::Bad : report::Tone::Good,
      divergence ? "The back ends differ."
                 : fmt::format("All {} back ends agree, bit for bit.", comparison.results.size()),
      divergence ? fmt::format("First at {}.", describe(*divergence))
                 : fmt::format("After every phase, up to tick {} (day {}).", comparison.clock.tick,
                               comparison.clock.day));
  TextTable table = {{"back end", "runs on", "hash", "time"}};
  report::Chart times = {"Time spent stepping", "seconds"};
  std::vector<report::Tone> tones;
  times.series.push_back({"seconds", "bars"});
  for (const Comparison::Result& result : comparison.results) {
    table.push_back({result.name, result.name == name_of(Backend::Cuda) ? "GPU" : "CPU",
                     hash_text(result.hash), duration_text(result.seconds)});
    tones.push_back(result.hash == comparison.results.front().hash ? report::Tone::Good
                                                                   : report::Tone::Bad);
    times.bar_labels.push_back(result.name);
    times.series[0].y.push_back(result.seconds);
  }
  page.section("Side by side", "A hash stands for every bit of the state at the end.");
  page.table(table, "<<=>", {tones});
  for (const std::string& reason : left_out) page.paragraph("Left out " + reason + ".");
  page.section("Speed",
               "The state is copied out after every phase, which slows each of them. "
               "droves bench measures speed.");
  page.chart(times);
  return page.html();
}

Comparison compare_with_progress(const InitialState& initial, std::span<const Contender> contenders,
                                 const RunSetup& setup) {
  const FloatMode mode;
  const StopCondition finish(initial.clock(), setup.length);
  const uint32_t day_length = current_setup(initial.model(), initial.inputs).day_length;
  Progress progress;
  WarningLog log(setup.simulation.strict);
  const auto pass_on_warnings = [&] {
    log.note(initial.model(), contenders.front().engine->warnings(0));
    const std::vector<Diagnostic> warnings = log.take();
    if (!warnings.empty()) progress.clear();
    warn(warnings);
  };
  Comparison comparison = compare(initial, contenders, setup.length, [&](const Clock& clock) {
    pass_on_warnings();
    progress.show(finish, clock, day_length);
    return !interrupted();
  });
  if (!comparison.divergence) pass_on_warnings();
  return comparison;
}

}  // namespace

Exit compare_command(const CompareOptions& options) {
  const RunSetup& setup = options.setup;
  const EngineOptions machine = setup.simulation.for_engine();
  const InitialState initial =
      open_initial_state(setup.scenario, setup.seed, setup.overrides, machine.memory_budget);

  report::OutputSet files;
  files.reserve_stdout_for_json(options.json);
  files.protect_inputs(setup.scenario, initial.scenario);
  OutputFile* page = files.open_if("--report", options.report);

  BackendList backends = requested_backends(options.backends, machine.threads);
  if (options.backends.empty()) drop_reference_if_slow(backends, initial, machine);
  for (const std::string& reason : backends.left_out) note("leaving out " + reason);
  const std::vector<Contender> contenders =
      make_contenders(initial.scenario.model, backends.entries, machine.memory_budget);

  catch_interrupts();
  const Comparison comparison = compare_with_progress(initial, contenders, setup);
  if (page != nullptr) {
    page->write(comparison_html(initial, comparison, backends.left_out));
    page->commit();
  }
  const bool steps_aside = files.use_standard_output();
  (steps_aside ? print_aside : print)(options.json ? comparison_json(comparison)
                                                   : comparison_text(comparison));
  if (comparison.divergence) return Exit::DidNotHold;
  return interrupted() ? Exit::Interrupted : Exit::Done;
}

}  // namespace droves::cli
