#include "host/report/run_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/format/text.h"
#include "host/inspect/trend.h"
#include "host/report/family_trees.h"
#include "host/report/figures.h"
#include "host/report/verdicts.h"
#include "host/save/codec.h"
#include "host/save/hash.h"
#include "model/float_mode.h"

namespace droves::report {
namespace {

std::string ending_text(const Model& model, const MetricRow& row) {
  std::string counts;
  for (size_t i = 0; i < model.kinds.size(); ++i)
    counts += fmt::format("{}{} {}", i == 0 ? "" : ", ", row.counts[i], model.kinds[i].name);
  return fmt::format("After {} and {}{}{}.", counted(row.clock.day, "day"),
                     counted(row.clock.tick, "tick"), counts.empty() ? "" : ": ", counts);
}

TextTable ending_table(const Model& model, const MetricRow& row) {
  TextTable table = {{}, {}};
  for (const Kind& kind : model.kinds) table[0].push_back(kind.name);
  for (const Metric& metric : model.metrics) table[0].push_back(metric.name);
  for (const double cell : lab::cells_of(row))
    table[1].push_back(std::isnan(cell) ? "-" : rounded_text(cell));
  return table;
}

}  // namespace

RunReport::RunReport(Scenario scenario, Simulation& simulation, std::optional<uint64_t> every)
    : scenario_(std::move(scenario)),
      simulation_(simulation),
      every_(every),
      checker_(scenario_.expectations, simulation.setup().params, !every) {}

std::string RunReport::add(const MetricRow& row) {
  const FloatMode mode;
  note_not_finite(simulation_.engine().warnings(0));
  return look(row, lab::ExpectationChecker::Moment::Row);
}

void RunReport::begin_lineage(uint32_t tick) {
  std::vector<FamilyTree>& trees = trees_.emplace();
  for (const std::vector<KindId>& kinds : species_of(*scenario_.model))
    trees.emplace_back(kinds, tick);
}

void RunReport::add(const Kinship& row) {
  for (FamilyTree& tree : trees_.value()) tree.add(row);
}

std::string RunReport::look_between_rows() {
  const FloatMode mode;
  const bool is_newly_not_finite = note_not_finite(simulation_.engine().recent_warnings(0));
  if (!is_newly_not_finite && !checker_.looks_between_rows(simulation_.clock())) return "";
  return look(simulation_.row(), lab::ExpectationChecker::Moment::BetweenRows);
}

std::string RunReport::look(const MetricRow& row, lab::ExpectationChecker::Moment moment) {
  const MetricRow watched = with_watched_columns(row);
  take(row, watched, moment);
  return to_bytes(to_bytes(row, watched, moment, not_finite_));
}

void RunReport::restore(std::string& bytes) {
  const FloatMode mode;
  std::string_view left = bytes;
  while (left.size() >= sizeof(uint64_t) &&
         left.size() - sizeof(uint64_t) >= from_bytes<uint64_t>(left)) {
    Decoder in(left.substr(sizeof(uint64_t)));
    const auto row = in.next<MetricRow>();
    const auto watched = in.next<MetricRow>();
    take(row, watched, in.next<lab::ExpectationChecker::Moment>());
    in(not_finite_);
    left.remove_prefix(left.size() - in.left());
  }
  bytes.erase(0, bytes.size() - left.size());
}

void RunReport::take(const MetricRow& row, const MetricRow& watched,
                     lab::ExpectationChecker::Moment moment) {
  checker_.check(watched, moment);
  if (moment == lab::ExpectationChecker::Moment::BetweenRows) return;
  sketch_.add(row);
  last_ = row;
}

bool RunReport::note_not_finite(std::span<const Warning> warnings) {
  if (!not_finite_.empty() || warnings.empty()) return false;
  not_finite_ = lab::incidents_in(*scenario_.model, warnings)[lab::Incident::NotFinite].message;
  return !not_finite_.empty();
}

// The run's own model lacks the columns that only expectations read, so a copy works them out.
MetricRow RunReport::with_watched_columns(MetricRow row) {
  const std::shared_ptr<const Model>& watched = scenario_.expectations.model;
  if (watched->metrics.size() == row.metrics.size() || !checker_.needs_metrics(row.clock.day))
    return row;
  if (!callbacks_) callbacks_ = make_engine(Backend::Cpu, watched, {});
  const Restored copy = restore_state(*watched, simulation_.setup(),
                                      name_state(simulation_.model(), simulation_.state()));
  callbacks_->load({&copy.state, 1});
  row.metrics = callbacks_->metrics(0);
  return row;
}

std::string RunReport::html() {
  const Model& model = *scenario_.model;
  const Expectations& all = scenario_.expectations;
  const FloatMode mode;
  checker_.check(with_watched_columns(last_), lab::ExpectationChecker::Moment::End);
  std::vector<lab::Verdict> verdicts = checker_.verdicts();
  if (!not_finite_.empty())
    std::ranges::fill(verdicts, lab::Verdict{lab::Verdict::Result::RunNotFinite});
  TextTable table = {{"expectation", "test", "looked at", "in this run"}};
  std::vector<std::string> failed;
  std::vector<Tone> tones;
  for (size_t i = 0; i < verdicts.size(); ++i) {
    if (all.list[i].share == 0) continue;
    const bool held = verdicts[i].result == lab::Verdict::Result::Held;
    if (!held) failed.push_back(quoted_name(all, i));
    tones.push_back(held ? Tone::Good : Tone::Bad);
    table.push_back(
        {all.list[i].name, test_text(all, i), looks_text(all.list[i], every_),
         held ? "held" : "failed: " + failure_text(all, i, {0, verdicts[i], not_finite_})});
  }
  const std::string ending = ending_text(model, last_);
  const bool is_judged = table.size() > 1;
  const std::string verdict = failed.empty() ? "Every expectation held in this run."
                                             : listed(failed) + " failed in this run.";
  Page page("run", model.name,
            fmt::format("Seed {}, hash {}. {} on {}. {}", simulation_.setup().seed,
                        hash_text(simulation_.hash()), duration_text(simulation_.seconds()),
                        name_of(simulation_.backend()), model.about),
            is_judged ? (failed.empty() ? Tone::Good : Tone::Bad) : Tone::Plain,
            is_judged ? verdict : ending, is_judged ? ending : "");
  page.section("Expectations", "One run is one roll of the dice: droves test tries many seeds.");
  if (is_judged) page.table(table, "<=<<", {tones});

  lab::NamedHistory named = {"", lab::History(every_.has_value())};
  named.history.add({.series = sketch_.closed_buckets()});
  add_histories(page, scenario_, {&named, 1}, simulation_.setup().params);
  if (trees_) add_family_trees(page, *trees_, simulation_);
  page.section("At the end");
  const TextTable ends = ending_table(model, last_);
  page.table(ends, std::string(ends[0].size(), '>'));
  add_params(page, model, simulation_.setup().params);
  return page.html();
}

}  // namespace droves::report
