#include "host/report/run_summary.h"

#include <fmt/format.h>

#include <utility>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/save/codec.h"
#include "host/save/hash.h"
#include "host/save/revisions.h"
#include "host/sim/tables.h"

namespace droves::report {
namespace {

std::string refusals_text(const Model& model, const WorldState& state) {
  std::string text;
  for (size_t i = 0; i < state.kinds.size(); ++i) {
    if (state.kinds[i].refused == 0) continue;
    text += fmt::format("the limit of {} refused {}\n", model.kinds[i].name,
                        counted(state.kinds[i].refused, "birth"));
  }
  return text;
}

std::string revisions_remark(const Simulation& simulation) {
  const auto revisions = revisions_behind(simulation.inputs(), simulation.clock().tick);
  return are_current(revisions) ? ""
                                : fmt::format(", under {} of the rules", revisions_text(revisions));
}

std::string speed_text(const Simulation& simulation) {
  std::string text = fmt::format("{} on {} with {}", duration_text(simulation.seconds()),
                                 name_of(simulation.backend()),
                                 counted(static_cast<uint64_t>(simulation.threads()), "thread"));
  if (simulation.agent_ticks() == 0 || simulation.seconds() == 0) return text;
  const double rate = static_cast<double>(simulation.agent_ticks()) / simulation.seconds();
  return fmt::format("{}, {} agent-ticks a second", text, amount_text(rate));
}

}  // namespace

RunSummary::RunSummary(Simulation& simulation)
    : simulation_(simulation),
      trends_(simulation.model().kinds.size() + simulation.model().metrics.size()) {}

void RunSummary::add(MetricRow row) {
  auto trend = trends_.begin();
  for (const uint64_t count : row.counts) (trend++)->add(static_cast<double>(count));
  for (const std::optional<double>& value : row.metrics) (trend++)->add(value);
  last_ = std::move(row);
}

std::string RunSummary::saved() const {
  std::string bytes = to_bytes(last_);
  for (const Trend& trend : trends_) bytes += to_bytes(trend);
  return bytes;
}

void RunSummary::restore(std::string_view bytes) {
  Decoder in(bytes);
  in(last_);
  for (Trend& trend : trends_) in(trend);
}

Json RunSummary::json() const {
  const Model& model = simulation_.model();
  Json counts = Json::object();
  for (size_t i = 0; i < model.kinds.size(); ++i) {
    counts[model.kinds[i].name] = last_.counts[i];
  }
  Json metrics = Json::object();
  for (size_t i = 0; i < model.metrics.size(); ++i) {
    const std::optional<double>& value = last_.metrics[i];
    metrics[model.metrics[i].name] =
        value ? Json(parse_number(metric_text(model, i, *value))) : Json();
  }
  return {{"backend", name_of(simulation_.backend())},
          {"threads", simulation_.threads()},
          {"seed", simulation_.setup().seed},
          {"ticks", last_.clock.tick},
          {"days", last_.clock.day},
          {"hash", hash_text(simulation_.hash())},
          {"revision", kRulesRevision},
          {"revisions", revisions_behind(simulation_.inputs(), last_.clock.tick)},
          {"counts", counts},
          {"metrics", metrics},
          {"agent_ticks", simulation_.agent_ticks()},
          {"actor_ticks", simulation_.totals().actor_ticks},
          {"seconds", simulation_.seconds()}};
}

std::string RunSummary::text(bool with_sparklines) const {
  const Model& model = simulation_.model();
  const WorldState state = simulation_.state();
  return fmt::format(
      "{}{}{}, {}, seed {}{}\n\n{}\n{}hash {}\n{}\n", model.name, model.name.empty() ? "" : ": ",
      counted(last_.clock.day, "day"), counted(last_.clock.tick, "tick"), state.setup.seed,
      revisions_remark(simulation_), figures_text(with_sparklines), refusals_text(model, state),
      hash_text(hash_state(model, state)), speed_text(simulation_));
}

std::string RunSummary::figures_text(bool with_sparklines) const {
  const Model& model = simulation_.model();
  TextTable table = {{"", "at the end", "range"}};
  auto trend = trends_.begin();
  const auto add_line = [&](const std::string& name, const std::string& value) {
    table.push_back({name, value, trend->range_text(), with_sparklines ? trend->sparkline() : ""});
    ++trend;
  };
  for (size_t i = 0; i < model.kinds.size(); ++i) {
    add_line(model.kinds[i].name, std::to_string(last_.counts[i]));
  }
  for (size_t i = 0; i < model.metrics.size(); ++i) {
    const std::optional<double>& value = last_.metrics[i];
    add_line(model.metrics[i].name, value ? rounded_text(*value) : "-");
  }
  return table_text(table, "<><<");
}

}  // namespace droves::report
