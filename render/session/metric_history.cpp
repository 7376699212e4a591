#include "render/session/metric_history.h"

#include <utility>

#include "model/maths.h"

namespace droves {
namespace {

/// Within a long day, which would otherwise leave the charts still for minutes.
constexpr uint64_t kTicksBetweenRows = 500;

bool has_row(const Clock& clock, uint64_t stride) {
  if (clock.since_dawn == 0) return clock.day % stride == 0;
  return clock.since_dawn % (stride * kTicksBetweenRows) == 0;
}

}  // namespace

void MetricHistory::note(Simulation& simulation) {
  const Clock clock = simulation.clock();
  if (!has_row(clock, stride_)) return;
  if (!rows_.empty() && rows_.back().clock.tick >= clock.tick) return;

  const Model& model = simulation.model();
  const MetricRow measured = simulation.row();
  Row row = {clock, {}};
  const auto put = [&](const std::string& name, double value) {
    const size_t column = columns_.try_emplace(name, columns_.size()).first->second;
    row.values.resize(columns_.size(), maths::nan());
    row.values[column] = static_cast<float>(value);
  };
  for (size_t i = 0; i < model.kinds.size(); ++i) {
    put(model.kinds[i].name, static_cast<double>(measured.counts[i]));
  }
  for (size_t i = 0; i < model.metrics.size(); ++i) {
    put(model.metrics[i].name, measured.metrics[i].value_or(maths::nan()));
  }
  std::map<std::string, size_t> taken;
  for (const Band& band :
       read_bands(simulation.scenario(), simulation.setup(), simulation.engine(), kMostBanded)) {
    if (taken[band.director]++ >= kMostBands) continue;
    row.bands.push_back({{band.director, band.subject()}, {band.value, band.low, band.high}});
  }
  rows_.push_back(std::move(row));
  history_.reset();

  if (rows_.size() <= kMostRows) return;
  stride_ *= 2;
  std::erase_if(rows_, [&](const Row& old) { return !has_row(old.clock, stride_); });
}

void MetricHistory::forget_after(uint32_t tick) {
  if (std::erase_if(rows_, [&](const Row& row) { return row.clock.tick > tick; }) == 0) return;
  history_.reset();
  if (rows_.size() <= 1) stride_ = 1;
}

std::shared_ptr<const History> MetricHistory::history(const std::shared_ptr<const Model>& model) {
  if (history_ && history_model_ == model) return history_;
  History all;
  for (const Row& row : rows_) {
    all.ticks.push_back(row.clock.tick);
    all.days.push_back(row.clock.day);
  }
  const auto add_series = [&](const std::string& name, bool is_count) {
    const size_t column = columns_.contains(name) ? columns_.at(name) : SIZE_MAX;
    History::Series& series = all.series.emplace_back(History::Series{name, is_count, {}});
    for (const Row& row : rows_) {
      series.values.push_back(column < row.values.size() ? row.values[column] : maths::nan());
    }
  };
  for (const Kind& kind : model->kinds) add_series(kind.name, true);
  for (const Metric& metric : model->metrics) add_series(metric.name, false);
  // Only the latest subjects are kept, so that agents that come and go cannot fill the memory.
  const std::vector<float> blank(rows_.size(), maths::nan());
  for (size_t i = rows_.size(); i-- > 0;) {
    for (const auto& [subject, reading] : rows_[i].bands) {
      if (!all.bands.contains(subject)) {
        if (all.bands.size() >= 4 * kMostBands) continue;
        all.bands[subject] = {blank, blank, blank};
      }
      History::BandSeries& band_series = all.bands[subject];
      band_series.value[i] = reading[0];
      band_series.low[i] = reading[1];
      band_series.high[i] = reading[2];
    }
  }
  history_model_ = model;
  history_ = std::make_shared<const History>(std::move(all));
  return history_;
}

}  // namespace droves
