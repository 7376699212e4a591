#include "host/cli/lab/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/cli/console.h"
#include "host/cli/lab/verdicts.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/lab/judge.h"
#include "host/lab/ranks.h"
#include "host/lab/stress.h"
#include "host/platform/terminal.h"
#include "host/save/codec.h"
#include "host/save/hash.h"

namespace droves::cli {
namespace {

lab::JobOptions terms_of(const StudyOptions& options, const lab::BaseScenario& base) {
  const Length length =
      options.fits_expectations
          ? lab::length_needed(base.expectations(), base.params(), base.initial().clock())
          : options.setup.length;
  return {length, options.every, options.most_agents, false, options.fits_expectations};
}

Diagnostic with_seed(Diagnostic diagnostic, uint64_t seed) {
  diagnostic.message.insert(0, fmt::format("seed {}: ", seed));
  return diagnostic;
}

/// Those that look at days which a shortened run never reaches.
std::vector<Diagnostic> cut_off_expectations(const lab::BaseScenario& base, Length length) {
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

std::string length_unit(Length length) {
  return length.unit == Length::Unit::Days ? "day" : "tick";
}

}  // namespace

Study::Study(const StudyOptions& options, const lab::Resources& resources, lab::Ranks* ranks)
    : options_(options),
      base_(lab::BaseScenario::open(options.setup.scenario, options.setup.overrides)),
      terms_(terms_of(options, base_)),
      seeds_{options.setup.seed.value_or(base_.own_seed()), options.seeds},
      machines_(ranks != nullptr ? " and " + counted(ranks->count(), "rank") : ""),
      lab_(base_, resources, watcher(), ranks) {
  if (!base_.initial().saved) warn(scenario().warnings);
  lab::require_seeds(seeds_);
  require_ticks(base_.initial().clock(), terms_.length.amount);
  files_.spare_json(options.json);
  files_.protect_inputs(options.setup.scenario, scenario());
  if (options.report) report_ = &files_.open("--report", *options.report);
}

lab::Watcher Study::watcher() {
  const auto on_start = [this](const lab::BatchWorkers& workers) {
    if (!workers.backend_reason().empty())
      note(fmt::format("using {}: {}", name_of(workers.backend()), workers.backend_reason()));
    machines_ = fmt::format(" on {} with {}{}", name_of(workers.backend()),
                            counted(workers.appetite().batches, "thread"), machines_);
  };
  const auto on_wait = [this](double share) {
    if (interrupted()) throw Interruption{};
    // A search has many rounds, and each gets a bar and a clock of its own.
    if (share == 1) {
      ++rounds_;
      progress_.reset();
      return;
    }
    if (!progress_) progress_.emplace();
    progress_->show(share, [&] {
      return fmt::format("{}{} done", rounds_ == 0 ? "" : fmt::format("round {}, ", rounds_ + 1),
                         counted(lab_.runs(), "run"));
    });
  };
  return {on_start, [this](const lab::Outcome& outcome) { pass_on_warnings(outcome); }, on_wait};
}

void Study::pass_on_warnings(const lab::Outcome& outcome) {
  enforce_strictness(outcome);
  warnings_.note(*expectations().model, outcome.warnings);
  std::vector<Diagnostic> fresh = warnings_.take();
  const auto no_map = outcome.incidents.find(lab::Incident::NoMap);
  if (no_map != outcome.incidents.end() && all_runs_.runs_with(lab::Incident::NoMap) == 0)
    fresh.push_back(no_map->second);
  all_runs_.add(outcome);
  for (Diagnostic& each : fresh) each = with_seed(each, outcome.seed);
  if (!fresh.empty() && progress_) progress_->clear();
  warn(fresh);
}

void Study::enforce_strictness(const lab::Outcome& outcome) const {
  if (!options_.setup.simulation.strict) return;
  std::vector<Diagnostic> faults;
  for (const auto& [incident, words] : outcome.incidents) {
    if (incident == lab::Incident::NotFinite || incident == lab::Incident::Overdraft)
      faults.push_back(with_seed(words, outcome.seed));
  }
  if (!faults.empty()) throw InputError(std::move(faults));
}

lab::Identity Study::identity() const {
  const Overrides& fixed = base_.fixed();
  const std::map<std::string, float> rounded(fixed.begin(), fixed.end());
  return {{"the scenario", hash_text(hash_bytes(base_.bytes()))},
          {"--set", to_bytes(rounded) + to_bytes(fixed)},
          {"--seed", to_bytes(seeds_.first)},
          {"the runs' length", to_bytes(std::pair(terms_.length.amount, terms_.length.unit))},
          {"--every", to_bytes(terms_.every)},
          {"--max-agents", to_bytes(terms_.most_agents)}};
}

void Study::require_expectations() const {
  warn(cut_off_expectations(base_, terms_.length));
  if (std::ranges::any_of(expectations().list, [](const auto& each) { return each.share > 0; }))
    return;
  const std::vector<Kind>& kinds = base_.model().kinds;
  throw InputError({base_.file()},
                   fmt::format("the scenario has no expectations. Add a table such as [expect] "
                               "with survives = \"{} > 0\"",
                               kinds.empty() ? "KIND" : kinds.front().name));
}

Trace Study::trace(std::string name) const {
  return {std::move(name), lab::History(terms_.every.has_value())};
}

lab::Tally Study::assess(const Overrides& setting, lab::Seeds seeds, Trace& trace) {
  return lab::assess(lab_, setting, seeds, terms_, wants_report() ? &trace.history : nullptr);
}

void Study::limit_agents(const lab::Tally& baseline) {
  // The peak of a run that exploded says nothing of the size that the world is meant to have.
  if (!terms_.most_agents && baseline.exploded == 0)
    terms_.most_agents = lab::search_limit(base_, baseline);
}

std::string Study::extent_text(lab::Seeds seeds) const {
  return fmt::format("{}, on {}", counted(terms_.length.amount, length_unit(terms_.length)),
                     seeds_text(seeds));
}

std::string Study::settings_text(const Overrides& setting) const {
  std::string text;
  for (const auto& [name, value] : base_.with_fixed(setting))
    text += fmt::format(" --set {}={}", name, exact_text(value));
  return text;
}

std::string Study::test_flags(const Overrides& setting, lab::Seeds seeds) const {
  const Length length = terms_.fits_expectations
                            ? lab::length_needed(base_.variant(setting),
                                                 base_.bare_setup(seeds.first, setting).params,
                                                 base_.initial().clock())
                            : terms_.length;
  return fmt::format("--{}s {}{} --seed {} --seeds {}", length_unit(length), length.amount,
                     terms_.every ? fmt::format(" --every {}", *terms_.every) : "", seeds.first,
                     seeds.count);
}

std::string Study::replay_command(uint64_t seed, const Overrides& setting,
                                  const Clock& clock) const {
  const Clock start = base_.initial().clock();
  const bool ends_day = clock.since_dawn == 0 && clock.day > start.day;
  return fmt::format("droves view {} --seed {}{} {}", path_word(base_.file()), seed,
                     settings_text(setting),
                     ends_day ? fmt::format("--days {}", clock.day - start.day)
                              : fmt::format("--ticks {}", clock.tick - start.tick));
}

Json Study::json_head() const {
  return {{"scenario", base_.model().name},
          {"seed", seeds_.first},
          {"seeds", seeds_.count},
          {length_unit(terms_.length) + "s", terms_.length.amount}};
}

Page Study::page(std::string_view command, Tone tone, std::string_view verdict,
                 std::string_view detail) const {
  const std::string fixed = setting_text(base_.fixed());
  return {command,
          base_.model().name,
          fmt::format("Runs of {}{}{}. {}", extent_text(seeds_), fixed.empty() ? "" : ", with ",
                      fixed, base_.model().about),
          tone,
          verdict,
          detail};
}

void Study::write_report(Page page, std::span<const std::string> varied) {
  add_params(page, base_.model(), params(), varied);
  report_->write(page.html());
  report_->commit();
}

void Study::conclude(const std::string& text, const Json& members) {
  progress_.reset();
  if (options_.json) {
    Json all = json_head();
    all.update(members);
    print(json_line(all));
  } else if (files_.use_standard_output()) {
    print_aside(text);
  } else {
    print(text);
  }
  if (lab_.runs() == 0) return;
  note(fmt::format("{} in {}{}", counted(lab_.runs(), "run"), duration_text(stopwatch_.seconds()),
                   machines_));
}

Exit conduct(const StudyOptions& options, const std::function<Exit(Study&)>& command) {
  const std::unique_ptr<lab::Network> network = lab::join_network();
  lab::Resources resources = {options.setup.simulation, options.batch};
  if (const size_t copies = lab::unjoined_copies(); copies > 1) {
    note(
        fmt::format("this is one of {} tasks, and each will do all of its runs. To share them "
                    "out, start it with Open MPI's mpirun",
                    copies));
  }
  catch_interrupts();
  std::optional<lab::Ranks> ranks;
  if (network) {
    resources = lab::share_of_machine(resources, *network);
    if (network->rank() != 0) {
      lab::serve(*network, resources);
      return Exit::Done;
    }
    ranks.emplace(*network);
  }
  try {
    Study study(options, resources, ranks ? &*ranks : nullptr);
    return command(study);
  } catch (const Interruption&) {
    note("interrupted before there was an answer");
    return Exit::Interrupted;
  }
}

}  // namespace droves::cli
