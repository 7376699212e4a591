#include "host/lab/sweep_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/format/text.h"
#include "model/random.h"

namespace droves::lab {
namespace {

constexpr size_t kMostHistories = 5;

}  // namespace

bool is_charted(const Design& design, uint64_t run) {
  if (design.settings() <= kChartedRuns) return run < kChartedRuns;
  return run < design.settings() && draws::mix(run) % design.settings() < kChartedRuns;
}

std::string brief_text(double value) {
  return std::abs(value) < 1000 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
}

Bins::Bins(const Design::Factor& of, size_t most) : factor(&of), by_level(of.values.size()) {
  std::vector<size_t> order(of.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t level) { return of.values[level]; });
  const size_t bins = std::min(most, order.size());
  for (size_t bin = 0; bin < bins; ++bin) {
    const size_t begin = bin * order.size() / bins;
    const size_t end = (bin + 1) * order.size() / bins;
    for (size_t i = begin; i < end; ++i) by_level[order[i]] = bin;
    const double low = of.values[order[begin]];
    const double high = of.values[order[end - 1]];
    labels.push_back(low == high ? exact_text(of.values[order[begin]])
                                 : brief_text(low) + " to " + brief_text(high));
    middles.push_back((low + high) / 2);
  }
}

SweepSummary::SweepSummary(const Study& study, const Design& design)
    : study_(study), design_(design) {
  const Model& model = study.base().model();
  for (const Expectation& each : study.expectations().list) names_.push_back(each.name);
  for (const Kind& kind : model.kinds) names_.push_back(kind.name);
  for (const Metric& metric : model.metrics) names_.push_back(metric.name);
  if (design.factors().empty()) {
    histories_.push_back(study.new_history(""));
    return;
  }
  const Design::Factor& first = design.factors().front();
  for (const std::string& label : history_bins_.emplace(first, kMostHistories).labels)
    histories_.push_back(study.new_history(label));
}

void SweepSummary::add(const Outcome& outcome) {
  const uint64_t setting = design_.setting_of(outcome.run);
  if (setting == tallies_.size()) {
    tallies_.emplace_back();
    means_.resize(means_.size() + measures());
  }
  tallies_[setting].add(outcome);
  total_.add(outcome);
  ++runs_by_revision_[outcome.revision];

  std::vector<double> values;
  for (const Verdict& verdict : outcome.verdicts)
    values.push_back(verdict.result == Verdict::Result::Held ? 1 : 0);
  if (outcome.last && outcome.status() == RunStatus::Ok) {
    for (const double cell : cells_of(*outcome.last)) values.push_back(cell);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    means_[setting * measures() + i].sum += values[i];
    ++means_[setting * measures() + i].count;
  }
  if (study_.options().keeps_histories && is_charted(design_, outcome.run))
    histories_[history_bins_ ? history_bins_->of_setting(setting) : 0].history.add(outcome);
}

std::vector<SweepSummary::Mean> SweepSummary::pooled(
    size_t measure, size_t groups, const std::function<size_t(uint64_t)>& group_of) const {
  std::vector<Mean> pools(groups);
  for (uint64_t setting = 0; setting < tallies_.size(); ++setting) {
    Mean& pool = pools[group_of(setting)];
    pool.sum += mean(setting, measure).sum;
    pool.count += mean(setting, measure).count;
  }
  return pools;
}

bool SweepSummary::is_informative(size_t measure) const {
  if (is_share(measure)) return study_.expectations().list[measure].share > 0;
  return pooled(measure, 1, [](uint64_t) { return 0U; }).front().sum != 0;
}

bool SweepSummary::is_judged() const {
  return total_.runs != 0 &&
         std::ranges::any_of(study_.expectations().list,
                             [](const Expectation& each) { return each.share > 0; });
}

bool SweepSummary::passes(size_t setting) const {
  return tallies_[setting].unmet(study_.expectations()).empty();
}

uint64_t SweepSummary::passing_settings() const {
  uint64_t count = 0;
  for (size_t i = 0; i < tallies_.size(); ++i) count += passes(i) ? 1 : 0;
  return count;
}

uint64_t SweepSummary::nearest_to_passing() const {
  const Expectations& all = study_.expectations();
  const auto nearest = std::ranges::min_element(tallies_, {}, [&](const Tally& tally) {
    double lack = 0;
    for (const size_t i : tally.unmet(all)) lack += all.list[i].share - tally.share(i);
    return lack;
  });
  return static_cast<uint64_t>(nearest - tallies_.begin());
}

}  // namespace droves::lab
