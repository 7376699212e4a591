// The host's part in births and deaths: it updates its counters from the census, and grows the
// tables. lower/births.cpp makes the children.
#include "kernels/runtime/commit.h"

namespace droves::kernels {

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

}  // namespace droves::kernels
