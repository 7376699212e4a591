#include "kernels/runtime/births.h"

namespace droves::kernels {

void enter_in_ledgers(Machine& machine, KindId kind, const Census& census) {
  Herd& herd = machine.herds[kind];
  const KindLayout& own = machine.plan.layout.kinds[kind];
  uint64_t all_asked = 0;
  uint64_t born = 0;
  for (uint32_t world = 0; world < machine.worlds(); ++world) {
    const uint32_t deaths = census.at(world, own.census.deaths);
    const uint32_t granted = census.at(world, own.census.granted);
    const uint64_t asked =
        join_words(census.at(world, own.census.asked), census.at(world, own.census.asked + 1));
    if (deaths == 0 && asked == 0) continue;
    Ledger& ledger = herd.ledgers[world];
    ledger.next_id += granted;
    ledger.next_rank += granted;
    ledger.refused += asked - granted;
    ledger.growth += int64_t{granted} - deaths;
    herd.unsorted = herd.unsorted || deaths != 0 || granted != 0;
    all_asked += asked;
    born += granted;
  }
  if (all_asked == 0) return;
  const Kind& declared = machine.model.kinds[kind];
  require_room(declared.name, herd.rows + all_asked, 0, 0);
  if (born == 0) return;
  if (born != all_asked) machine.make_room(kind, herd.rows + all_asked, own.queue, all_asked, 0);
  machine.make_room(kind, herd.rows + born, own.agents, herd.rows + born, herd.rows);
  herd.asked = low_word(all_asked);
  herd.born = low_word(born);
  herd.rows += herd.born;
}

void make_room_for_requests(Machine& machine) {
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    uint64_t most = 0;
    for (const auto& [table, statements] : machine.plan.commits[kind].askers) {
      const uint64_t rows =
          table == kWorldTable ? machine.worlds() : machine.herds[Layout::kind_of(table)].rows;
      most += rows * statements;
    }
    machine.make_room(kind, machine.herds[kind].rows, machine.plan.layout.kinds[kind].requests,
                      most, 0);
    machine.make_room(kind, machine.herds[kind].rows, machine.plan.layout.kinds[kind].reports.table,
                      uint64_t{machine.herds[kind].rows} * machine.plan.commits[kind].most_reports,
                      0);
  }
  uint64_t bids = 0;
  for (const auto& [kind, each] : machine.plan.most_bids) {
    bids += uint64_t{machine.herds[kind].rows} * each;
    machine.make_room(kind, machine.herds[kind].rows, kBidTable, bids, 0);
  }
  machine.most_bids = low_word(bids);
}

}  // namespace droves::kernels
