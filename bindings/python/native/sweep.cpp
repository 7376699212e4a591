#include "bindings/python/native/sweep.h"

#include <limits>
#include <utility>

#include "host/format/text.h"
#include "model/float_mode.h"

namespace droves::python {
namespace {

constexpr double kEmpty = std::numeric_limits<double>::quiet_NaN();

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& all) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Named& each : all) names.push_back(each.name);
  return names;
}

class Lines {
 public:
  Lines(const lab::Design& design, const Model& model)
      : design_(design), width_(2 + model.kinds.size() + model.metrics.size()) {}

  void add(const lab::Outcome& outcome, const MetricRow* row) {
    for (const lab::Design::Factor& factor : design_.factors())
      settings_.push_back(as_written(factor.values[factor.level(design_.setting_of(outcome.run))]));
    runs_.insert(runs_.end(),
                 {outcome.seed, outcome.hash, static_cast<uint64_t>(outcome.status())});
    for (const lab::Verdict& verdict : outcome.verdicts)
      runs_.push_back(verdict.result == lab::Verdict::Result::Held ? 1 : 0);
    if (row == nullptr) {
      rows_.resize(rows_.size() + width_, kEmpty);
      return;
    }
    rows_.push_back(row->clock.tick);
    rows_.push_back(row->clock.day);
    for (const uint64_t count : row->counts) rows_.push_back(static_cast<double>(count));
    for (const std::optional<double>& metric : row->metrics)
      rows_.push_back(metric.value_or(kEmpty));
  }

  void copy_to(SweepResult& result) const {
    result.settings = column_of<double>("float64", settings_);
    result.runs = column_of<uint64_t>("uint64", runs_);
    result.rows = column_of<double>("float64", rows_);
  }

 private:
  const lab::Design& design_;
  size_t width_;
  std::vector<double> settings_;
  std::vector<uint64_t> runs_;
  std::vector<double> rows_;
};

}  // namespace

SweepResult sweep(const SweepRequest& request,
                  const std::function<void(double, uint64_t)>& on_wait) {
  const FloatMode mode;
  const lab::BaseScenario base = lab::BaseScenario::open(request.scenario, request.params);
  const lab::Seeds seeds = {request.first_seed.value_or(base.own_seed()), request.seeds};
  lab::require_seeds(seeds);
  const lab::Design design(base, request.variations, request.sampling, seeds);

  const auto tell = [&](double share) {
    on_wait(share * static_cast<double>(design.runs()), design.runs());
  };
  const auto job = [&](uint64_t run) {
    return lab::Job{run, design.seed_of(run), design.setting(design.setting_of(run)),
                    request.series ? lab::Detail::Full : lab::Detail::None};
  };
  std::vector<lab::Outcome> outcomes(design.runs());
  lab::Lab(base, {request.simulation}, {.on_wait = tell})
      .run(design.runs(), job, request.terms,
           [&](const lab::Outcome& outcome) { outcomes[outcome.run] = outcome; });

  Lines lines(design, base.model());
  WarningLog log;
  std::vector<Diagnostic> map_faults;
  for (lab::Outcome& kept : outcomes) {
    const lab::Outcome outcome = std::move(kept);
    log.note(*base.expectations().model, outcome.warnings);
    const auto no_map = outcome.incidents.find(lab::Incident::NoMap);
    if (no_map != outcome.incidents.end() && map_faults.empty()) map_faults = {no_map->second};
    if (!request.series) lines.add(outcome, outcome.last ? &*outcome.last : nullptr);
    for (const MetricRow& row : outcome.series) lines.add(outcome, &row);
  }

  SweepResult result;
  result.kinds = names_of(base.model().kinds);
  result.metrics = names_of(base.model().metrics);
  result.expectations = names_of(base.expectations().list);
  for (const auto& warnings : {base.initial().scenario.warnings, log.take(), map_faults}) {
    for (const Diagnostic& warning : warnings) result.warnings.push_back(describe(warning));
  }
  lines.copy_to(result);
  return result;
}

}  // namespace droves::python
