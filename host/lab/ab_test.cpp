#include "host/lab/ab_test.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/platform/stopwatch.h"

namespace droves::lab {
namespace {

using AbMeasure = AbResult::Measure;
/// By measure, then seed. NaN is no value.
using AbValues = std::vector<std::vector<double>>;

/// In the order of `cells_of`.
std::vector<std::string> cell_names(const Model& model) {
  std::vector<std::string> names;
  for (const Kind& kind : model.kinds) names.push_back(kind.name);
  for (const Metric& metric : model.metrics) names.push_back(metric.name);
  return names;
}

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

void choose_measures(const Model& a, const Model& b, AbResult& result) {
  const std::vector<std::string>& only = result.options.only;
  const std::vector<std::string> in_a = cell_names(a);
  const std::vector<std::string> in_b = cell_names(b);
  std::vector<std::string> shared;
  for (size_t i = 0; i < in_a.size(); ++i) {
    const bool is_shared = is_among(in_b, in_a[i]);
    if (is_shared) shared.push_back(in_a[i]);
    if (!only.empty() && !is_among(only, in_a[i])) continue;
    if (is_shared) result.measures.push_back({in_a[i], i < a.kinds.size()});
    if (!is_shared) result.unmatched.push_back(in_a[i]);
  }
  for (const std::string& name : in_b) {
    if (only.empty() && !is_among(in_a, name)) result.unmatched.push_back(name);
  }
  if (shared.empty()) throw InputError({}, "the two sides have no kind or metric in common");
  for (const std::string& name : only) {
    if (is_among(shared, name)) continue;
    throw InputError({}, fmt::format("--only: '{}' is not a kind or a metric of both sides. They "
                                     "have: {}",
                                     name, fmt::join(shared, ", ")));
  }
}

/// The mean of each cell over the rows in which it is not empty.
std::vector<double> mean_cells(std::span<const MetricRow> rows, size_t cells) {
  std::vector<double> sums(cells);
  std::vector<double> counts(cells);
  for (const MetricRow& row : rows) {
    const std::vector<double> values = cells_of(row);
    for (size_t i = 0; i < cells; ++i) {
      if (std::isnan(values[i])) continue;
      sums[i] += values[i];
      counts[i] += 1;
    }
  }
  for (size_t i = 0; i < cells; ++i)
    sums[i] = counts[i] == 0 ? std::numeric_limits<double>::quiet_NaN() : sums[i] / counts[i];
  return sums;
}

AbValues run_side(Study& study, const AbResult& result, AbResult::Side& side) {
  const std::vector<std::string> names = cell_names(study.base().model());
  std::vector<size_t> cells;
  cells.reserve(result.measures.size());
  for (const AbMeasure& measure : result.measures)
    cells.push_back(static_cast<size_t>(std::ranges::find(names, measure.name) - names.begin()));
  const bool averages = result.options.averages;
  JobOptions job_options = study.job_options();
  job_options.hashes = !averages;
  AbValues values(cells.size(),
                  std::vector(result.seeds.count, std::numeric_limits<double>::quiet_NaN()));

  side = {study.options().scenario, study.options().overrides};
  const Stopwatch stopwatch;
  study.lab().run(
      result.seeds.count,
      [&](uint64_t nth) {
        return Job{nth, result.seeds.first + nth, {}, averages ? RowsKept::Full : RowsKept::None};
      },
      job_options,
      [&](const Outcome& outcome) {
        if (outcome.exploded || outcome.status() == RunStatus::NoMap) {
          ++side.unfinished;
          return;
        }
        const std::vector<double> row =
            averages ? mean_cells(outcome.series, names.size()) : cells_of(outcome.last.value());
        for (size_t i = 0; i < cells.size(); ++i) values[i][outcome.run] = row[cells[i]];
      });
  side.seconds = stopwatch.seconds();
  return values;
}

/// A measure that is the same on every seed cannot raise a false alarm, so it is not corrected for.
void judge_measures(std::vector<AbMeasure>& measures, bool has_runs) {
  std::vector<AbMeasure*> tested;
  std::vector<double> p_values;
  for (AbMeasure& measure : measures) {
    if (has_runs && measure.test.is_identical && measure.one_sided == 0) continue;
    measure.verdict = AbMeasure::Verdict::TooFewValues;
    if (!measure.test.p) continue;
    tested.push_back(&measure);
    p_values.push_back(*measure.test.p);
  }
  const std::vector<double> adjusted = holm_adjusted(p_values);
  for (size_t i = 0; i < tested.size(); ++i) {
    tested[i]->adjusted_p = adjusted[i];
    tested[i]->verdict =
        adjusted[i] < kSignificance ? AbMeasure::Verdict::Differs : AbMeasure::Verdict::Chance;
  }
}

bool is_within(const AbMeasure& measure, double tolerance) {
  if (measure.verdict == AbMeasure::Verdict::Identical) return true;
  // A change of exactly the tolerance passes, however it was rounded.
  return measure.test.change && std::abs(*measure.test.change) <= tolerance * (1 + 1e-12);
}

}  // namespace

// The seeds that finished are no fair sample if others did not.
bool AbResult::passed() const {
  if (!options.tolerance) return true;
  return sides[0].unfinished + sides[1].unfinished == 0 &&
         std::ranges::all_of(measures, [](const Measure& measure) {
           return measure.is_within_tolerance.value_or(true);
         });
}

AbResult run_ab_test(Study& a, Study& b, const AbOptions& options) {
  AbResult result = {options, a.seeds(), a.job_options().length};
  choose_measures(a.base().model(), b.base().model(), result);
  const AbValues of_a = run_side(a, result, result.sides[0]);
  const AbValues of_b = run_side(b, result, result.sides[1]);
  for (size_t i = 0; i < result.measures.size(); ++i) {
    AbMeasure& measure = result.measures[i];
    measure.test = paired_test(of_a[i], of_b[i]);
    for (size_t seed = 0; seed < of_a[i].size(); ++seed)
      measure.one_sided += std::isnan(of_a[i][seed]) != std::isnan(of_b[i][seed]) ? 1 : 0;
  }
  judge_measures(result.measures, result.sides[0].unfinished < result.seeds.count);
  for (AbMeasure& measure : result.measures) {
    if (options.tolerance) measure.is_within_tolerance = is_within(measure, *options.tolerance);
  }
  return result;
}

}  // namespace droves::lab
