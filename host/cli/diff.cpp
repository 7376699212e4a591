// `droves diff` compares two saved worlds: their params, counts, metrics and histograms.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/inspect/distributions.h"
#include "host/inspect/trend.h"
#include "host/save/hash.h"
#include "host/sim/tables.h"

namespace droves::cli {
namespace {

using Number = std::optional<double>;

struct Side {
  Side(const std::string& path, uint64_t budget)
      : name(path),
        simulation(open_initial_state(path, {}, {}, budget), {Backend::Cpu, {}, budget}),
        clock(simulation.clock()),
        hash(hash_text(simulation.hash())) {}

  std::string name;
  Simulation simulation;
  Clock clock;
  std::string hash;
};

Number mean_of(const Histogram& spread) {
  return spread.count > 0 ? Number(spread.mean) : Number();
}

std::vector<std::string> cells(const std::string& name, Number a, Number b) {
  const auto cell = [](Number value) { return value ? rounded_text(*value) : "-"; };
  const bool changed = a && b && *a != *b;
  const std::string sign = changed && *b > *a ? "+" : "";
  return {name, cell(a), cell(b), changed ? sign + rounded_text(*b - *a) : ""};
}

void add_numbers(const std::string& title, const std::vector<NumberPair>& pairs, TextTable& table) {
  if (pairs.empty()) return;
  table.insert(table.end(), {{}, {title, "A", "B", "change"}});
  for (const NumberPair& pair : pairs) table.push_back(cells(pair.name, pair.a, pair.b));
}

/// In ASCII, so that it reads the same in a log.
std::string bars(const Histogram& spread) {
  constexpr std::string_view kHeights = " .:+#";
  const uint64_t most = std::max<uint64_t>(std::ranges::max(spread.bins), 1);
  std::string text = "|";
  for (const uint64_t bin : spread.bins)
    text += kHeights[(bin * (kHeights.size() - 1) + most - 1) / most];
  return text + "|";
}

std::string histograms_text(const std::vector<HistogramPair>& histograms) {
  TextTable table = {{"mean of", "A", "B", "change", "from", "spread in A", "spread in B", "to"}};
  for (const auto& [a, b] : histograms) {
    if (a.count == 0 && b.count == 0) continue;
    auto& row =
        table.emplace_back(cells(a.value.kind + "." + a.value.name, mean_of(a), mean_of(b)));
    row.insert(row.end(), {rounded_text(a.low), bars(a), bars(b), rounded_text(a.high)});
  }
  return table.size() > 1 ? "\n" + table_text(table, "<>>>><<<") : "";
}

std::string side_text(char letter, const Side& side) {
  return fmt::format("{}: {} ({}, {}, seed {}, hash {})\n", letter, side.name,
                     counted(side.clock.day, "day"), counted(side.clock.tick, "tick"),
                     side.simulation.setup().seed, side.hash);
}

std::string diff_text(const Side& a, const Side& b, const WorldDiff& all) {
  TextTable numbers;
  add_numbers("param", all.params, numbers);
  add_numbers("count", all.counts, numbers);
  add_numbers("metric", all.metrics, numbers);
  const std::string caveat = revisions_caveat(all);
  return fmt::format("{}{}The worlds {}, and the scenarios {}.\n{}{}{}", side_text('A', a),
                     side_text('B', b), all.same_state ? "are the same" : "differ",
                     all.same_scenario ? "are the same" : "differ",
                     caveat.empty() ? "" : caveat + "\n", table_text(numbers, "<>>>"),
                     histograms_text(all.histograms));
}

Json exact_json(Number value) { return value ? Json(as_written(*value)) : Json(); }

Json numbers_json(const std::vector<NumberPair>& pairs) {
  return json_by_name(pairs, [](const NumberPair& pair) -> Json {
    return {{"a", exact_json(pair.a)}, {"b", exact_json(pair.b)}};
  });
}

/// Each in its own precision, as `run` gives them.
Json metrics_json(const Side& a, const Side& b, const std::vector<NumberPair>& pairs) {
  const auto value_json = [](const Side& side, const std::string& name, Number value) {
    const Model& model = side.simulation.model();
    const auto index =
        std::ranges::find(model.metrics, name, &Metric::name) - model.metrics.begin();
    return value ? Json(parse_number(metric_text(model, static_cast<size_t>(index), *value)))
                 : Json();
  };
  return json_by_name(pairs, [&](const NumberPair& pair) -> Json {
    return {{"a", value_json(a, pair.name, pair.a)}, {"b", value_json(b, pair.name, pair.b)}};
  });
}

Json spread_json(const Histogram& spread) {
  return {{"count", spread.count},
          {"mean", mean_of(spread)},
          {"sd", spread.count > 0 ? Json(spread.deviation) : Json()},
          {"bins", spread.bins}};
}

Json side_json(const Side& side, const std::vector<uint32_t>& revisions) {
  return {{"seed", side.simulation.setup().seed},
          {"ticks", side.clock.tick},
          {"days", side.clock.day},
          {"hash", side.hash},
          {"revisions", revisions}};
}

Json diff_json(const Side& a, const Side& b, const WorldDiff& all) {
  Json histograms = Json::object();
  for (const HistogramPair& pair : all.histograms) {
    histograms[pair.a.value.kind + "." + pair.a.value.name] = {{"low", exact_json(pair.a.low)},
                                                               {"high", exact_json(pair.a.high)},
                                                               {"a", spread_json(pair.a)},
                                                               {"b", spread_json(pair.b)}};
  }
  return {{"same", all.same_state},
          {"same_scenario", all.same_scenario},
          {"same_revisions", all.revisions[0] == all.revisions[1]},
          {"a", side_json(a, all.revisions[0])},
          {"b", side_json(b, all.revisions[1])},
          {"params", numbers_json(all.params)},
          {"counts", numbers_json(all.counts)},
          {"metrics", metrics_json(a, b, all.metrics)},
          {"traits", histograms}};
}

}  // namespace

Exit diff_command(const DiffOptions& options) {
  const uint64_t budget = SimulationOptions{}.settled_budget() / 2;
  Side a(options.a, budget);
  Side b(options.b, budget);
  const WorldDiff all = diff_worlds(a.simulation, b.simulation);
  print(options.json ? json_line(diff_json(a, b, all)) : diff_text(a, b, all));
  return Exit::Done;
}

}  // namespace droves::cli
