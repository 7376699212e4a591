#include "host/lab/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/lab/expectation_checker.h"
#include "host/platform/stopwatch.h"

namespace droves::lab {
namespace {

JobOptions job_options_of(const StudyOptions& options, const BaseScenario& base) {
  const Length length =
      options.length ? *options.length
                     : length_needed(base.expectations(), base.params(), base.initial().clock());
  return {length, options.every, options.most_agents, false, !options.length};
}

Diagnostic with_seed(Diagnostic diagnostic, uint64_t seed) {
  diagnostic.message.insert(0, fmt::format("seed {}: ", seed));
  return diagnostic;
}

/// Those that look at days which a shortened run never reaches.
std::vector<Diagnostic> cut_off_expectations(const BaseScenario& base, Length length) {
  const Expectations& all = base.expectations();
  const std::vector<double>& params = base.params();
  const double last = base.initial().clock().day + static_cast<double>(length.amount);
  std::vector<Diagnostic> warnings;
  for (const Expectation& expectation : all.list) {
    const double until = std::floor(all.model->exprs.evaluate(expectation.until, params));
    const bool may_fall_short = length.unit == Length::Unit::Ticks || until > last;
    if (expectation.share == 0 || !std::isfinite(until) || !may_fall_short) continue;
    warnings.push_back({expectation.location,
                        fmt::format("'{}' looks as far as day {}, but is judged only on the days "
                                    "that these runs reach",
                                    expectation.name, until)});
  }
  return warnings;
}

}  // namespace

Study::Study(StudyOptions options, const Resources& resources, StudyObserver observer, Ranks* ranks)
    : options_(std::move(options)),
      observer_(std::move(observer)),
      is_strict_(resources.simulation.strict),
      base_(BaseScenario::open(options_.scenario, options_.overrides)),
      job_options_(job_options_of(options_, base_)),
      seeds_{options_.first_seed.value_or(base_.own_seed()), options_.seeds},
      lab_(base_, resources,
           {observer_.on_start, [this](const Outcome& outcome) { note_outcome(outcome); },
            observer_.on_progress},
           ranks) {
  if (!base_.initial().saved) observer_.on_warnings(scenario().warnings);
  require_seeds(seeds_);
  require_ticks(base_.initial().clock(), job_options_.length.amount);
}

void Study::note_outcome(const Outcome& outcome) {
  enforce_strictness(outcome);
  warnings_.note(*expectations().model, outcome.warnings);
  std::vector<Diagnostic> fresh = warnings_.take();
  const auto no_map = outcome.incidents.find(Incident::NoMap);
  if (no_map != outcome.incidents.end() && all_runs_.runs_with(Incident::NoMap) == 0)
    fresh.push_back(no_map->second);
  all_runs_.add(outcome);
  for (Diagnostic& each : fresh) each = with_seed(each, outcome.seed);
  if (!fresh.empty()) observer_.on_warnings(fresh);
}

void Study::enforce_strictness(const Outcome& outcome) const {
  if (!is_strict_) return;
  std::vector<Diagnostic> faults;
  for (const auto& [incident, words] : outcome.incidents) {
    if (incident == Incident::NotFinite || incident == Incident::Overdraft)
      faults.push_back(with_seed(words, outcome.seed));
  }
  if (!faults.empty()) throw InputError(std::move(faults));
}

void Study::require_expectations() const {
  observer_.on_warnings(cut_off_expectations(base_, job_options_.length));
  if (std::ranges::any_of(expectations().list, [](const auto& each) { return each.share > 0; }))
    return;
  const std::vector<Kind>& kinds = base_.model().kinds;
  throw InputError({base_.file()},
                   fmt::format("the scenario has no expectations. Add a table such as [expect] "
                               "with survives = \"{} > 0\"",
                               kinds.empty() ? "KIND" : kinds.front().name));
}

void Study::limit_agents(const Tally& baseline) {
  // The peak of a run that exploded says nothing of the size that the world is meant to have.
  if (!job_options_.most_agents && baseline.exploded == 0)
    job_options_.most_agents = search_limit(base_, baseline);
}

NamedHistory Study::new_history(std::string name) const {
  return {std::move(name), History(job_options_.every.has_value())};
}

Tally Study::assess(const Overrides& setting, Seeds seeds, NamedHistory& runs) {
  return lab::assess(lab_, setting, seeds, job_options_,
                     options_.keeps_histories ? &runs.history : nullptr);
}

TestResult run_test(Study& study) {
  const Stopwatch stopwatch;
  NamedHistory runs = study.new_history("");
  const Tally tally = study.assess({}, study.seeds(), runs);
  return {tally, std::move(runs), tally.unmet(study.expectations()).empty(), stopwatch.seconds()};
}

std::vector<Axis> stress_axes(const Study& study) {
  study.require_expectations();
  std::vector<Axis> axes = search_axes(study.base(), study.options().variations);
  require_inside(axes);
  return axes;
}

StressResult run_stress(Study& study, std::span<const Axis> axes) {
  const Seeds seeds = study.seeds();
  const Tally own = assess(study.lab(), Overrides{}, seeds, study.job_options());
  if (!own.unmet(study.expectations()).empty())
    return {{Probe{{}, 0, Finding::Failed, seeds, own}}, own, study.all_runs()};

  study.limit_agents(own);
  const Evaluator evaluator = {
      [&](std::span<const Overrides> settings, Seeds on) {
        return assess(study.lab(), settings, on, study.job_options());
      },
      [&](const Overrides& setting) { return is_allowed(study.base(), setting); }};
  const Stress found = stress(study.expectations(), evaluator, axes, seeds, own);
  if (found.baseline.finding == Finding::Broken)
    return {{found.baseline}, found.baseline.tally, study.all_runs()};
  return {found, own, study.all_runs()};
}

std::vector<Axis> tune_axes(const Study& study) {
  study.require_expectations();
  if (study.base().initial().saved) {
    throw InputError({study.base().file()},
                     "tune writes a file that extends a scenario, and this is a snapshot");
  }
  std::vector<Axis> axes = search_axes(study.base(), study.options().variations);
  require_seeds({study.seeds().first, seeds_for_tuning(study.seeds().count)});
  return axes;
}

TuneResult run_tune(Study& study, std::span<const Axis> axes, uint64_t tries) {
  const Tally baseline = assess(study.lab(), Overrides{}, study.seeds(), study.job_options());
  study.limit_agents(baseline);
  return {axes, tune(study.lab(), axes, study.seeds(), study.job_options(), baseline, tries),
          study.base().file()};
}

}  // namespace droves::lab
