#include "host/lab/history.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace droves::lab {
namespace {

constexpr double kEmpty = std::numeric_limits<double>::quiet_NaN();

double quantile(const std::vector<double>& sorted, double share) {
  if (sorted.empty()) return kEmpty;
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - static_cast<double>(below));
}

}  // namespace

std::vector<double> cells_of(const MetricRow& row) {
  std::vector<double> cells;
  for (const uint64_t count : row.counts) cells.push_back(static_cast<double>(count));
  for (const std::optional<double>& value : row.metrics) cells.push_back(value.value_or(kEmpty));
  return cells;
}

void History::add(const Outcome& outcome) {
  SampledRows sampled;
  for (const MetricRow& row : outcome.series) sampled.add(row);
  std::optional<uint32_t> end;
  for (const MetricRow& row : sampled.closed_buckets()) {
    // A run that stops during a day has a second row for that day.
    if (time_of(row.clock) == end) continue;
    rows_[end.emplace(time_of(row.clock))].push_back(cells_of(row));
  }
  ends_.push_back(end.value_or(0));
  for (size_t i = 0; i < outcome.verdicts.size(); ++i) {
    const Verdict& verdict = outcome.verdicts[i];
    if (verdict.result != Verdict::Result::Held) ++failures_[i][time_of(verdict.clock)];
  }
}

bool History::is_shared(uint32_t time, const Rows& rows) const {
  const auto reached = std::ranges::count_if(ends_, [&](uint32_t end) { return end >= time; });
  return rows.size() == static_cast<size_t>(reached);
}

std::array<Curve, History::kQuantiles.size()> History::bands(size_t column) const {
  std::array<Curve, kQuantiles.size()> curves;
  for (const auto& [time, rows] : rows_) {
    if (!is_shared(time, rows)) continue;
    std::vector<double> values;
    for (const std::vector<double>& row : rows) {
      if (!std::isnan(row[column])) values.push_back(row[column]);
    }
    std::ranges::sort(values);
    for (size_t i = 0; i < curves.size(); ++i) {
      curves[i].times.push_back(time);
      curves[i].values.push_back(quantile(values, kQuantiles[i]));
    }
  }
  return curves;
}

Curve History::unbroken(size_t expectation) const {
  Curve curve;
  uint64_t left = runs();
  const auto mark = [&](double time) {
    curve.times.push_back(time);
    curve.values.push_back(static_cast<double>(left) / static_cast<double>(runs()));
  };
  const auto found = failures_.find(expectation);
  const std::map<uint32_t, uint64_t> none;
  const std::map<uint32_t, uint64_t>& failures = found == failures_.end() ? none : found->second;
  const uint32_t first_row = rows_.empty() ? 0 : rows_.begin()->first;
  const uint32_t first =
      std::min(first_row, failures.empty() ? first_row : failures.begin()->first);
  mark(first == 0 ? 0 : first - 1);
  for (const auto& [time, count] : failures) {
    left -= count;
    mark(time);
  }
  if (!rows_.empty() && rows_.rbegin()->first > curve.times.back()) mark(rows_.rbegin()->first);
  return curve;
}

Curve History::alive(KindId kind) const {
  Curve curve;
  for (const auto& [time, rows] : rows_) {
    if (!is_shared(time, rows)) continue;
    const auto living = std::ranges::count_if(rows, [&](const auto& row) { return row[kind] > 0; });
    curve.times.push_back(time);
    curve.values.push_back(static_cast<double>(living) / static_cast<double>(rows.size()));
  }
  return curve;
}

}  // namespace droves::lab
