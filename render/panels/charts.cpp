// The Charts tab: counts and metrics over time, and histograms of agents' values now.
#include <cmath>

#include "render/draw/tints.h"
#include "render/panels/panels.h"
#include "render/ui/plots.h"

namespace droves::render {
namespace {

/// Those that the scenario's author has named a metric after, or else the first few.
std::vector<AgentValue> likely_traits(const Model& model) {
  constexpr size_t kMost = 4;
  std::vector<AgentValue> traits = all_agent_values(model);
  const auto unmeasured = std::ranges::stable_partition(traits, [&](const AgentValue& trait) {
    return std::ranges::any_of(model.metrics, [&](const Metric& metric) {
      return metric.name.ends_with("_" + trait.name);
    });
  });
  const size_t measured = traits.size() - unmeasured.size();
  traits.resize(std::min(measured > 0 ? measured : traits.size(), kMost));
  return traits;
}

std::optional<double> value_now(const View& view, size_t series) {
  const MetricRow& now = view.now;
  if (series < now.counts.size()) return static_cast<double>(now.counts[series]);
  return now.metrics[series - now.counts.size()];
}

void draw_series(const View& view, size_t index, float width) {
  const History& history = *view.history;
  const History::Series& series = history.series[index];
  const std::optional<double> value = value_now(view, index);
  const uint32_t now = view.now.clock.tick;
  Trace trace = {history.ticks, series.values, series.is_count};
  // Rows are taken at dusk, so a count in mid-day would make a spike at the end of the line.
  if (trace.ticks.size() < 2 && (trace.ticks.empty() || now > trace.ticks.back())) {
    trace.ticks.push_back(now);
    trace.values.push_back(static_cast<float>(value.value_or(NAN)));
  }
  line_chart(series.name, trace, now, value, rgb(swatch(index)), {width, px(72)});
}

/// A kind that is gone by every dusk, as food may be, would give only a line along the floor.
std::vector<size_t> kinds_that_last(const View& view) {
  std::vector<size_t> kinds;
  for (size_t kind = 0; kind < view.now.counts.size(); ++kind) {
    const std::vector<float>& counts = view.history->series[kind].values;
    if (counts.empty() || !view.scene->model->kinds[kind].actions.empty() ||
        std::ranges::any_of(counts, [](float count) { return count > 0; })) {
      kinds.push_back(kind);
    }
  }
  return kinds;
}

class Charts : public Panel {
 public:
  void draw(UiContext& context) override {
    const View& view = *context.view;
    const size_t kinds = view.now.counts.size();
    draw_director_charts(context);
    heading("Counts");
    text_on_right("day by day", kMuted);
    const std::vector<size_t> lasting = kinds_that_last(view);
    Grid counts(lasting.size() > 2 ? 2 : 1);
    for (const size_t kind : lasting) draw_series(view, kind, counts.next());
    if (!view.now.metrics.empty()) heading("Metrics");
    Grid metrics(view.now.metrics.size() > 1 ? 2 : 1);
    for (size_t i = kinds; i < view.history->series.size(); ++i)
      draw_series(view, i, metrics.next());
    draw_traits(context);
  }

 private:
  void draw_traits(UiContext& context) {
    if (!traits_) traits_ = likely_traits(context.model());
    heading("Traits");
    text_on_right("now, with the mean", kMuted);
    const std::vector<AgentValue> all = all_agent_values(context.model());
    std::vector<std::string> names;
    for (const AgentValue& trait : all) {
      const bool shown = std::ranges::find(*traits_, trait) != traits_->end();
      names.push_back((shown ? "Hide " : "Show ") + trait.kind + " " + trait.name);
    }
    if (const auto chosen = dropdown("traits", "Show or hide a trait", names, available_width())) {
      if (std::erase(*traits_, all[*chosen]) == 0) traits_->push_back(all[*chosen]);
    }
    context.watch.histograms = *traits_;

    Grid grid(context.view->histograms.size() > 1 ? 2 : 1);
    for (const Histogram& histogram : context.view->histograms) {
      histogram_chart({{&histogram, kAccent}}, {grid.next(), px(84)});
    }
  }

  std::optional<std::vector<AgentValue>> traits_;
};

}  // namespace

std::unique_ptr<Panel> make_charts() { return std::make_unique<Charts>(); }

}  // namespace droves::render
