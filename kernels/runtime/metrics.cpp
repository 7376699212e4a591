// Evaluates the metrics, and reads back the warnings.
#include <cmath>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/runtime/exchange.h"

namespace droves::kernels {
namespace {

/// Only the worlds that are asked for may raise warnings. A GPU goes over those between them too,
/// since that costs less than more launches.
void evaluate_metrics(EngineState& state, std::span<const uint32_t> worlds, Rows span) {
  if (state.worlds() > 1) {
    std::vector<uint32_t> due(span.size());
    for (const uint32_t world : worlds) due[world - span.begin] = kTrueBits;
    state.storage.upload(state.layout.world.due, span.begin, due);
  }
  if (state.layout.options.on_gpu) return state.run(state.lowered.metrics, span);
  for (size_t first = 0, last = 0; last < worlds.size(); ++last) {
    if (last + 1 < worlds.size() && worlds[last + 1] == worlds[last] + 1) continue;
    state.run(state.lowered.metrics, {worlds[std::exchange(first, last + 1)], worlds[last] + 1});
  }
}

/// A GPU gives those of all worlds at once.
std::vector<uint32_t> records_of(EngineState& state, uint32_t world, bool afresh) {
  Storage& storage = state.storage;
  const ColumnId column = state.layout.world.warnings;
  if (!state.layout.options.on_gpu) return storage.download(column, {world, world + 1});
  if (afresh || state.known_warnings.empty()) {
    state.known_warnings = storage.download(column, state.all_worlds());
    state.may_have_warned = false;
  }
  const uint32_t* all = state.known_warnings.data();
  return {all + storage.words(column, world), all + storage.words(column, world + 1)};
}

}  // namespace

std::vector<Metrics> take_metrics(EngineState& state, std::span<const uint32_t> worlds) {
  std::vector<Metrics> all(worlds.size());
  const std::vector<LongColumns>& columns = state.layout.world.metrics;
  if (worlds.empty() || columns.empty()) return all;
  const Rows span{worlds.front(), worlds.back() + 1};
  evaluate_metrics(state, worlds, span);
  const std::vector<double> values = download_wide(state, span, columns);
  for (size_t i = 0; i < worlds.size(); ++i) {
    const size_t first = (worlds[i] - span.begin) * columns.size();
    for (const double value : std::span(values).subspan(first, columns.size()))
      all[i].push_back(std::isnan(value) ? std::nullopt : std::optional(value));
  }
  return all;
}

std::vector<Warning> read_warnings(EngineState& state, uint32_t world, bool afresh) {
  const std::vector<uint32_t> records = records_of(state, world, afresh);
  std::vector<Warning> raised;
  for (SiteId site = 0; site < state.model.sites.size(); ++site) {
    const uint32_t* record = &records[size_t{site} * kWarningWords];
    if (record[1] == 0) raised.push_back({site, record[0], join_words(record[2], record[3])});
  }
  return raised;
}

}  // namespace droves::kernels
