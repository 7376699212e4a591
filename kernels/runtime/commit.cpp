#include "kernels/runtime/commit.h"

#include <algorithm>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/runtime/exchange.h"
#include "kernels/runtime/steps.h"

namespace droves::kernels {
namespace {

// The CPU can look at its counters as they stand, and so skip most of a quiet commit.

bool has_dead(const EngineState& state, const KindLayout& kind) {
  const std::span deaths(longs(state.storage[kind.deaths]), state.worlds());
  return std::ranges::any_of(deaths, [](uint64_t count) { return count != 0; });
}

void note_changed_kinds(EngineState& state) {
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    const KindLayout& own = state.layout.kinds[kind];
    const uint32_t* reports = state.storage[own.reports.count];
    state.kinds[kind].has_changes = has_dead(state, own) || *state.storage[own.requested] != 0 ||
                                    (reports != nullptr && *reports != 0);
  }
}

/// The host's copy of `WorldLayout::census`.
struct Census {
  std::vector<uint32_t> words;
  size_t words_each = 0;

  uint32_t at(uint32_t world, uint32_t offset) const { return words[world * words_each + offset]; }
};

/// A lone world's warnings are asked for on every tick, so on a GPU they come along.
Census read_census(EngineState& state) {
  const Storage& storage = state.storage;
  const WorldLayout& world = state.layout.world;
  Census census{std::vector<uint32_t>(storage.words(world.census, state.worlds())),
                storage.words(world.census, 1)};
  std::array<Download, 2> downloads = {{{storage[world.census], census.words}}};
  if (state.worlds() == 1 && std::exchange(state.may_have_warned, false)) {
    state.known_warnings.resize(storage.words(world.warnings, 1));
    downloads[1] = {storage[world.warnings], state.known_warnings};
  }
  state.device->download(downloads);
  return census;
}

/// Only a tick on which cells have changed waits for the list of them.
void update_maps(EngineState& state, const Census& census) {
  const Layout& layout = state.layout;
  for (uint32_t i = 0; i < state.model.map_inputs.vars.size(); ++i) {
    for (uint32_t world = 0; world < state.worlds(); ++world)
      state.maps->set_var(world, i,
                          from_bits(census.at(world, layout.world.census_of_map_vars + i)));
  }
  for (size_t i = 0; i < layout.cell_inputs.size(); ++i) {
    const CellInputLayout& input = layout.cell_inputs[i];
    const size_t count = census.at(0, input.census);
    if (count == 0) continue;
    std::vector<uint32_t> cells(kLongWords * count);
    std::vector<uint32_t> values(count);
    state.device->download(std::array{Download{state.storage[input.cells], cells},
                                      Download{state.storage[input.values], values}});
    for (size_t nth = 0; nth < count; ++nth)
      state.maps->set_cell(cells[kLongWords * nth + 1] - 1, i, cells[kLongWords * nth],
                           from_bits(values[nth]));
  }
}

void collect_world_emits(EngineState& state, const Census& census) {
  for (const WorldEmitLayout& emit : state.layout.world.emits) {
    if (census.at(0, emit.census) == 0) continue;
    state.agent_events.push_back({.tick = state.clocks.front().tick,
                                  .kind = kNoKind,
                                  .which = emit.statement->index,
                                  .type = AgentEvent::Type::Emitted,
                                  .value = from_bits(census.at(0, emit.census + 1))});
  }
}

/// Notes one kind's deaths and births, and adds rows for the children that are about to be made.
void apply_census(EngineState& state, KindId kind, const Census& census) {
  KindTable& kind_table = state.kinds[kind];
  const KindLayout& own = state.layout.kinds[kind];
  uint64_t all_asked = 0;
  uint64_t born = 0;
  for (uint32_t world = 0; world < state.worlds(); ++world) {
    const uint32_t deaths = census.at(world, own.census.deaths);
    const uint32_t granted = census.at(world, own.census.granted);
    const uint64_t asked =
        join_words(census.at(world, own.census.asked), census.at(world, own.census.asked + 1));
    if (deaths == 0 && asked == 0) continue;
    KindCounters& counters = kind_table.counters[world];
    counters.next_id += granted;
    counters.next_rank += granted;
    counters.refused += asked - granted;
    counters.growth += int64_t{granted} - deaths;
    kind_table.unsorted = kind_table.unsorted || deaths != 0 || granted != 0;
    all_asked += asked;
    born += granted;
  }
  if (all_asked == 0) return;
  const Kind& declared = state.model.kinds[kind];
  require_room(declared.name, kind_table.rows + all_asked, 0, 0);
  if (born == 0) return;
  if (born != all_asked)
    state.make_room(kind, kind_table.rows + all_asked, own.queue, all_asked, 0);
  state.make_room(kind, kind_table.rows + born, own.agents, kind_table.rows + born,
                  kind_table.rows);
  kind_table.asked = low_word(all_asked);
  kind_table.born = low_word(born);
  kind_table.rows += kind_table.born;
}

/// For a kind that has just been sorted.
void update_end_rows(KindTable& kind_table) {
  int64_t growth = 0;
  for (KindCounters& counters : kind_table.counters) {
    growth += std::exchange(counters.growth, 0);
    counters.end_row = static_cast<uint32_t>(counters.end_row + growth);
  }
  kind_table.rows = kind_table.counters.back().end_row;
}

/// Reads what a sort has left. Returns whether the kind must be sorted again, into better cells.
bool check_sort(EngineState& state, KindId kind, bool was_probed) {
  KindTable& kind_table = state.kinds[kind];
  const KindLayout& own = state.layout.kinds[kind];
  std::vector<uint32_t> ends(state.worlds());
  uint32_t crowding = 0;
  state.device->download(std::array{Download{state.storage[own.end_row], ends},
                                    Download{state.storage[own.crowding], {&crowding, 1}}});
  for (uint32_t world = 0; world < state.worlds(); ++world) {
    kind_table.counters[world].end_row = ends[world];
    kind_table.counters[world].growth = 0;
  }
  kind_table.rows = ends.back();
  kind_table.needs_check = kind_table.awaits_crowding = false;
  if (crowding != 0) state.storage.fill(own.crowding, {0, 1});
  return was_probed && fit_to_crowds(state, kind, crowding);
}

/// The CPU learns of a crowd at once. So does a GPU after anything unusual, but otherwise the host
/// does not wait for it, and the cells are fitted one sort later.
void sort(EngineState& state, bool may_fit) {
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    KindTable& kind_table = state.kinds[kind];
    if (!kind_table.unsorted) continue;
    if (may_fit) choose_grid(state, kind);
    state.make_room(kind, kind_table.rows, state.layout.kinds[kind].cells,
                    uint64_t{kind_table.grid.cells()} * state.worlds() + 2, 0);
  }
  state.run(state.lowered.sorting);
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    KindTable& kind_table = state.kinds[kind];
    if (!std::exchange(kind_table.unsorted, false)) continue;
    kind_table.index.expire();
    const bool was_probed = is_probed(state, kind);
    if (kind_table.needs_check || (was_probed && !state.layout.options.on_gpu)) {
      kind_table.unsorted = check_sort(state, kind, was_probed && may_fit);
      kind_table.needs_check = kind_table.unsorted;
    } else {
      update_end_rows(kind_table);
      kind_table.awaits_crowding = was_probed;
    }
    mark_rim(state, kind);
  }
}

}  // namespace

void make_room_for_requests(EngineState& state) {
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    uint64_t most = 0;
    for (const auto& [table, statements] : state.lowered.commits[kind].askers) {
      const uint64_t rows =
          table == kWorldTable ? state.worlds() : state.kinds[Layout::kind_of(table)].rows;
      most += rows * statements;
    }
    state.make_room(kind, state.kinds[kind].rows, state.layout.kinds[kind].requests, most, 0);
    state.make_room(kind, state.kinds[kind].rows, state.layout.kinds[kind].reports.table,
                    uint64_t{state.kinds[kind].rows} * state.lowered.commits[kind].most_reports, 0);
  }
  uint64_t bids = 0;
  for (const auto& [kind, each] : state.lowered.most_bids) {
    bids += uint64_t{state.kinds[kind].rows} * each;
    state.make_room(kind, state.kinds[kind].rows, kBidTable, bids, 0);
  }
  state.most_bids = low_word(bids);
}

void sort_unsorted(EngineState& state) {
  for (const bool may_fit : {true, false}) {
    if (std::ranges::any_of(state.kinds, &KindTable::unsorted)) sort(state, may_fit);
  }
}

void commit(EngineState& state, const Stage& tallies) {
  const LoweredModel& lowered = state.lowered;
  const bool on_cpu = !lowered.layout.options.on_gpu;
  const auto has_any_dead = [&](const KindLayout& kind) { return has_dead(state, kind); };
  if (!on_cpu || std::ranges::any_of(lowered.layout.kinds, has_any_dead)) state.run(lowered.deaths);
  if (on_cpu) note_changed_kinds(state);
  state.run(lowered.census);
  follow_census(state, tallies);
}

void follow_census(EngineState& state, const Stage& tallies) {
  const LoweredModel& lowered = state.lowered;
  const Census census = read_census(state);
  update_maps(state, census);
  collect_world_emits(state, census);
  for (uint32_t world = 0; lowered.ends_days && world < state.worlds(); ++world)
    state.days_end[world] = census.at(world, 0) != 0 ? 1 : 0;
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    const CensusOffsets& offsets = lowered.layout.kinds[kind].census;
    KindTable& kind_table = state.kinds[kind];
    if (!kind_table.has_changes) continue;
    if (lowered.layout.options.watch.wants(kind))
      collect_reports(state, kind, census.at(0, offsets.reports));
    if (std::exchange(kind_table.awaits_crowding, false) &&
        fit_to_crowds(state, kind, census.at(0, offsets.crowding)))
      kind_table.unsorted = true;
    apply_census(state, kind, census);
  }

  // Requests name their callers by row, so every birth comes before any sort.
  bool needs_link_limits = false;
  if (std::ranges::any_of(state.kinds, &KindTable::born)) state.run(lowered.births);
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    const uint32_t born = std::exchange(state.kinds[kind].born, 0);
    collect_births(state, kind, born);
    needs_link_limits =
        needs_link_limits || (born != 0 && lowered.layout.kinds[kind].newborn != kNoColumn);
  }
  state.run(lowered.unblocking);
  if (!lowered.settling.steps.empty()) make_room_for_requests(state);
  state.run(lowered.settling);
  sort_unsorted(state);
  make_room_for_requests(state);
  if (needs_link_limits) state.run(lowered.link_limits);
  state.run(tallies);
  state.sensed = false;
}

}  // namespace droves::kernels
