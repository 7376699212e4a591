#include "host/cli/lab/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "host/cli/lab/verdicts.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/save/revisions.h"
#include "model/random.h"

namespace droves::cli {
namespace {

constexpr size_t kMostTraces = 5;
constexpr size_t kMostListed = 30;     ///< Settings, in the summary's table.
constexpr size_t kMostReported = 200;  ///< And in the report's.
constexpr size_t kMostHeatCells = 12;
constexpr size_t kMostMappedFactors = 3;
constexpr size_t kMostPoints = 24;
/// Each sample has a value of its own, so they are pooled until a bin's share means something.
constexpr size_t kSampleBins = 6;

/// A sampled value has more digits than anyone wants to read.
std::string brief(double value) {
  return std::abs(value) < 1000 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
}

size_t bins_for(const lab::Design::Factor& factor, size_t most) {
  return factor.is_sampled ? std::min(most, kSampleBins) : most;
}

}  // namespace

bool is_charted(const lab::Design& design, uint64_t run) {
  if (design.settings() <= lab::kChartedRuns) return run < lab::kChartedRuns;
  return run < design.settings() && draws::mix(run) % design.settings() < lab::kChartedRuns;
}

Bins::Bins(const lab::Design::Factor& of, size_t most) : factor(&of), by_level(of.values.size()) {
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
                                 : brief(low) + " to " + brief(high));
    middles.push_back((low + high) / 2);
  }
}

SweepSummary::SweepSummary(Study& study, const lab::Design& design)
    : study_(study), design_(design) {
  const Model& model = study.base().model();
  for (const Expectation& each : study.expectations().list) names_.push_back(each.name);
  for (const Kind& kind : model.kinds) names_.push_back(kind.name);
  for (const Metric& metric : model.metrics) names_.push_back(metric.name);
  if (design.factors().empty()) {
    traces_.push_back(study.trace(""));
    return;
  }
  const lab::Design::Factor& first = design.factors().front();
  for (const std::string& label : trace_bins_.emplace(first, kMostTraces).labels)
    traces_.push_back(study.trace(label));
}

void SweepSummary::add(const lab::Outcome& outcome) {
  const uint64_t setting = design_.setting_of(outcome.run);
  if (setting == tallies_.size()) {
    tallies_.emplace_back();
    means_.resize(means_.size() + measures());
  }
  tallies_[setting].add(outcome);
  total_.add(outcome);
  ++runs_by_revision_[outcome.revision];

  std::vector<double> values;
  for (const lab::Verdict& verdict : outcome.verdicts)
    values.push_back(verdict.result == lab::Verdict::Result::Held ? 1 : 0);
  if (outcome.last && outcome.status() == lab::RunStatus::Ok) {
    for (const double cell : lab::cells_of(*outcome.last)) values.push_back(cell);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    means_[setting * measures() + i].sum += values[i];
    ++means_[setting * measures() + i].count;
  }
  if (study_.wants_report() && is_charted(design_, outcome.run))
    traces_[trace_bins_ ? trace_bins_->of_setting(setting) : 0].history.add(outcome);
}

template <class Place>
std::vector<SweepSummary::Mean> SweepSummary::pooled(size_t measure, size_t places,
                                                     Place place_of) const {
  std::vector<Mean> pools(places);
  for (uint64_t setting = 0; setting < tallies_.size(); ++setting) {
    const Mean& part = means_[setting * measures() + measure];
    pools[place_of(setting)].sum += part.sum;
    pools[place_of(setting)].count += part.count;
  }
  return pools;
}

/// Not an expectation that is switched off, nor a kind that is gone from every run.
bool SweepSummary::is_telling(size_t measure) const {
  if (is_share(measure)) return study_.expectations().list[measure].share > 0;
  return pooled(measure, 1, [](uint64_t) { return 0U; }).front().sum != 0;
}

std::string SweepSummary::title(size_t measure) const {
  return names_[measure] + ": mean at the end";
}

bool SweepSummary::is_judged() const {
  return total_.runs != 0 &&
         std::ranges::any_of(study_.expectations().list,
                             [](const Expectation& each) { return each.share > 0; });
}

bool SweepSummary::is_balanced(size_t setting) const {
  return tallies_[setting].unmet(study_.expectations()).empty();
}

uint64_t SweepSummary::balanced_settings() const {
  uint64_t count = 0;
  for (size_t i = 0; i < tallies_.size(); ++i) count += is_balanced(i) ? 1 : 0;
  return count;
}

std::string SweepSummary::verdict() const {
  const std::string settings = counted(tallies_.size(), "setting");
  if (!is_judged()) return fmt::format("{} of {}.", counted(total_.runs, "run"), settings);
  const uint64_t balanced = balanced_settings();
  if (tallies_.size() == 1 && balanced == 0)
    return unmet_text(study_.expectations(), tallies_.front()) + ".";
  if (tallies_.size() == 1) return "Every expectation holds.";
  if (balanced == 0) return fmt::format("None of the {} meets every expectation.", settings);
  return fmt::format("{} of {} {} every expectation.", balanced, settings,
                     balanced == 1 ? "meets" : "meet");
}

/// Where the settings that meet every expectation lie.
std::string SweepSummary::balance_text() const {
  std::vector<std::string> spans;
  for (const lab::Design::Factor& factor : design_.factors()) {
    double low = maths::infinity();
    double high = -low;
    for (size_t i = 0; i < tallies_.size(); ++i) {
      if (!is_balanced(i)) continue;
      low = std::min(low, factor.values[factor.level(i)]);
      high = std::max(high, factor.values[factor.level(i)]);
    }
    const auto text = [&](double value) {
      return factor.is_sampled ? brief(value) : exact_text(value);
    };
    spans.push_back(low == high
                        ? fmt::format("{} = {}", factor.name, exact_text(low))
                        : fmt::format("{} from {} to {}", factor.name, text(low), text(high)));
  }
  return fmt::format("{} {}.", balanced_settings() == 1 ? "It has" : "They are among those with",
                     listed(spans));
}

std::string SweepSummary::nearest_text() const {
  const Expectations& all = study_.expectations();
  const auto nearest = std::ranges::min_element(tallies_, {}, [&](const lab::Tally& tally) {
    double lack = 0;
    for (const size_t i : tally.unmet(all)) lack += all.list[i].share - tally.share(i);
    return lack;
  });
  return fmt::format(
      "The nearest has {}, where {}.",
      setting_text(design_.setting(static_cast<uint64_t>(nearest - tallies_.begin()))),
      unmet_text(all, *nearest));
}

std::string SweepSummary::detail() const {
  std::string text;
  const auto say = [&](const std::string& sentence) {
    text += (text.empty() ? "" : "\n") + sentence;
  };
  if (is_judged() && tallies_.size() > 1 && balanced_settings() < tallies_.size())
    say(balanced_settings() == 0 ? nearest_text() : balance_text());
  if (is_judged()) say(looks_note(study_));
  if (total_.exploded != 0)
    say(fmt::format("{} of {} exploded.", total_.exploded, counted(total_.runs, "run")));
  for (const std::string& note : incident_notes(total_)) say(note);
  for (const auto& [revision, runs] : runs_by_revision_) {
    if (revision == kRulesRevision) continue;
    say(fmt::format("{} of {} followed {}.", runs, counted(total_.runs, "run"),
                    against_current({revision})));
  }
  if (total_.runs != design_.runs())
    say(fmt::format("The sweep was stopped, with {} still to do.",
                    counted(design_.runs() - total_.runs, "run")));
  return text;
}

TextTable SweepSummary::table() const {
  TextTable rows(tallies_.size() + 1);
  if (is_judged()) {
    rows[0].emplace_back("");
    for (size_t i = 0; i < tallies_.size(); ++i)
      rows[i + 1].emplace_back(is_balanced(i) ? "ok" : "FAILED");
  }
  for (const lab::Design::Factor& factor : design_.factors()) {
    rows[0].push_back(factor.name);
    for (size_t i = 0; i < tallies_.size(); ++i)
      rows[i + 1].push_back(exact_text(factor.values[factor.level(i)]));
  }
  for (size_t measure = 0; measure < counts_end(); ++measure) {
    if (!is_telling(measure)) continue;
    rows[0].push_back(is_share(measure) ? names_[measure] : "mean " + names_[measure]);
    for (size_t i = 0; i < tallies_.size(); ++i) {
      const Mean& mean = means_[i * measures() + measure];
      rows[i + 1].push_back(is_share(measure) ? fmt::format("{} of {}", mean.sum, mean.count)
                            : mean.count == 0 ? "-"
                                              : fmt::format("{:.1f}", mean.value()));
    }
  }
  return rows;
}

std::string SweepSummary::alignment(const TextTable& rows) const {
  std::string letters(rows[0].size(), '>');
  if (is_judged()) letters[0] = '<';
  return letters;
}

std::string SweepSummary::text() const {
  const std::string more = detail();
  std::string text =
      fmt::format("{}: {}\n{}\n{}", study_.base().model().name, study_.extent_text(study_.seeds()),
                  verdict(), more.empty() ? "" : more + "\n");
  if (tallies_.empty() || tallies_.size() > kMostListed) return text;
  const TextTable rows = table();
  return text + "\n" + table_text(rows, alignment(rows));
}

Json SweepSummary::json() const {
  std::vector<Json> settings;
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const Overrides setting = design_.setting(i);
    Json members = {{"params", setting_json(setting)}, {"passed", is_balanced(i)}};
    members.update(incidents_json(tallies_[i]));
    members["expectations"] = scores_json(study_, setting, tallies_[i]);
    settings.push_back(members);
  }
  Json revisions = Json::object();
  for (const auto& [revision, runs] : runs_by_revision_) revisions[std::to_string(revision)] = runs;
  Json members = {{"runs", total_.runs}, {"revisions", revisions}};
  members.update(incidents_json(total_));
  members["settings"] = settings;
  return members;
}

void SweepSummary::add_heat_maps(Page& page, size_t across, size_t up) const {
  const lab::Design::Factor& first = design_.factors()[across];
  const lab::Design::Factor& second = design_.factors()[up];
  const Bins columns(first, bins_for(first, kMostHeatCells));
  const Bins rows(second, bins_for(second, kMostHeatCells));
  const size_t width = columns.labels.size();
  std::vector<size_t> cells;
  for (uint64_t setting = 0; setting < tallies_.size(); ++setting)
    cells.push_back(rows.of_setting(setting) * width + columns.of_setting(setting));
  const std::string note =
      fmt::format("{} Blue is darker for more.{}", is_judged() ? kMapsNote : "",
                  design_.factors().size() > 2 ? " Each cell pools the other params' values." : "");
  page.section(fmt::format("By {} and {}", first.name, second.name), up == 1 ? note : "");
  HeatMap map = {"", {first.name, columns.labels}, {second.name, rows.labels}};
  add_verdict_maps(page, study_.expectations(), map, tallies_, cells);

  // Metrics are many, so only the first pair of params gets their maps.
  const size_t end = up == 1 ? measures() : counts_end();
  for (size_t measure = study_.expectations().list.size(); measure < end; ++measure) {
    if (!is_telling(measure)) continue;
    std::vector<double> amounts;
    for (const Mean& mean : pooled(measure, width * rows.labels.size(),
                                   [&](uint64_t setting) { return cells[setting]; })) {
      amounts.push_back(mean.value());
    }
    map.title = title(measure);
    add_amount_map(page, map, amounts);
  }
}

void SweepSummary::add_effects(Page& page, const lab::Design::Factor& factor) const {
  const Bins bins(factor, factor.is_sampled ? 2 * kSampleBins : kMostPoints);
  const auto place_of = [&](uint64_t setting) { return bins.of_setting(setting); };
  Chart shares = {"Expectations by " + factor.name, factor.name, "runs that held", true};
  if (design_.factors().size() == 1) shares.guides = needed_shares(study_.expectations());
  std::vector<Chart> columns;
  for (size_t measure = 0; measure < measures(); ++measure) {
    if (!is_telling(measure)) continue;
    Series series = {names_[measure], "marks"};
    const std::vector<Mean> means = pooled(measure, bins.labels.size(), place_of);
    for (size_t bin = 0; bin < means.size(); ++bin) {
      if (means[bin].count == 0) continue;
      if (is_share(measure)) {
        add_share(series, bins.middles[bin], static_cast<uint64_t>(means[bin].sum),
                  means[bin].count);
      } else {
        series.x.push_back(bins.middles[bin]);
        series.y.push_back(means[bin].value());
      }
    }
    if (!is_share(measure))
      columns.push_back(
          {.title = title(measure), .x_label = factor.name, .is_count = measure < counts_end()});
    (is_share(measure) ? shares : columns.back()).series.push_back(series);
  }
  if (!shares.series.empty()) page.chart(shares);
  // With several factors, the heat maps have shown the columns already.
  if (design_.factors().size() > 1 && !shares.series.empty()) return;
  for (const Chart& chart : columns) page.chart(chart);
}

void SweepSummary::add_table(Page& page) const {
  if (tallies_.size() > kMostReported) return;
  std::vector<Tone> tones;
  for (size_t i = 0; i < tallies_.size() && is_judged(); ++i)
    tones.push_back(is_balanced(i) ? Tone::Good : Tone::Bad);
  const TextTable rows = table();
  page.section("Every setting");
  page.table(rows, alignment(rows), {tones});
}

void SweepSummary::write_report() const {
  const uint64_t balanced = balanced_settings();
  const Tone tone = balanced == 0                 ? Tone::Bad
                    : balanced == tallies_.size() ? Tone::Good
                                                  : Tone::Plain;
  Page page = study_.page("sweep", is_judged() ? tone : Tone::Plain, verdict(), detail());
  const size_t factors = design_.factors().size();
  for (size_t up = 1; up < std::min(factors, kMostMappedFactors); ++up) {
    for (size_t across = 0; across < up; ++across) add_heat_maps(page, across, up);
  }
  page.section("One param at a time",
               factors > 1
                   ? "Each point pools the other params' values, which share their seeds, so "
                     "its interval is only a guide."
               : is_judged() ? "An upright bar is the 95% interval of the share."
                             : "");
  for (const lab::Design::Factor& factor : design_.factors()) add_effects(page, factor);
  std::vector<std::string> varied;
  for (const lab::Design::Factor& factor : design_.factors()) varied.push_back(factor.name);
  add_histories(page, study_.scenario(), traces_,
                factors == 0 ? study_.params() : std::vector<double>{},
                traces_.size() > 1 ? Legend{varied.front(), "ordered"} : Legend{});
  add_table(page);
  study_.write_report(std::move(page), varied);
}

}  // namespace droves::cli
