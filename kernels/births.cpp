#include "kernels/births.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/live.h"

namespace droves::kernels {
namespace {

using ByWorld = std::vector<uint64_t>;

ByWorld download_counters(Machine& machine, ColumnId column) {
  return machine.storage.download_longs(column, machine.all_worlds());
}

uint64_t total(const ByWorld& counts) {
  return std::accumulate(counts.begin(), counts.end(), uint64_t{0});
}

/// Where each world's stretch of a list begins.
void upload_firsts(Machine& machine, ColumnId column, const ByWorld& counts) {
  uint64_t first = 0;
  machine.upload_by_world(column, [&](uint32_t world) {
    return low_word(std::exchange(first, first + counts[world]));
  });
}

ByWorld within_limit(Machine& machine, KindId kind, ByWorld asked) {
  if (!machine.model.kinds[kind].limit) return asked;
  const KindLayout& own = machine.plan.layout.kinds[kind];
  machine.run(machine.plan.commits[kind].measure_room);
  const ByWorld living = download_counters(machine, own.living);
  const std::vector<uint32_t> limits = machine.storage.download(own.limit, machine.all_worlds());
  for (size_t world = 0; world < asked.size(); ++world) {
    const uint64_t room = limits[world] - std::min<uint64_t>(limits[world], living[world]);
    asked[world] = std::min(asked[world], room);
  }
  return asked;
}

/// Sorts the requests, and finds each one's first place in line.
void form_line(Machine& machine, KindId kind, uint32_t requests) {
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const Storage& storage = machine.storage;
  machine.target->sort_pairs(longs(storage[own.request_keys]), longs(storage[own.request_values]),
                             requests);
  machine.run(machine.plan.commits[kind].count_requested, {0, requests});
  machine.target->exclusive_scan(storage[own.request_firsts], requests);
}

/// Leaves the winners' places at the head of the line, in their old order.
void hold_lottery(Machine& machine, KindId kind, uint32_t requests, const ByWorld& asked,
                  const ByWorld& granted) {
  const Layout& layout = machine.plan.layout;
  const CommitPlan& plan = machine.plan.commits[kind];
  const Rows line{0, low_word(total(asked))};
  upload_firsts(machine, layout.kinds[kind].first_asked, asked);
  machine.upload_by_world(layout.kinds[kind].granted,
                          [&](uint32_t world) { return low_word(granted[world]); });
  for (const Program* keying : {&plan.draw_lots, &plan.keep_winners}) {
    machine.run(*keying, line, {requests});
    machine.target->sort_pairs(longs(machine.storage[layout.line_keys]),
                               longs(machine.storage[layout.line_places]), line.end);
  }
}

void create(Machine& machine, KindId kind, uint32_t requests, const ByWorld& asked,
            const ByWorld& granted) {
  Herd& herd = machine.herds[kind];
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const uint64_t rows = herd.rows + total(granted);
  machine.make_room(kind, herd.rows + total(asked), kLineTable, total(asked), 0);
  machine.make_room(kind, rows, own.agents, rows, herd.rows);
  machine.upload_by_world(own.next_id, [&](uint32_t world) { return herd.ledgers[world].next_id; });
  machine.upload_by_world(own.next_rank,
                          [&](uint32_t world) { return herd.ledgers[world].next_rank; });
  upload_firsts(machine, own.first_granted, granted);

  form_line(machine, kind, requests);
  if (granted == asked) {
    machine.run(machine.plan.commits[kind].keep_all, {0, low_word(total(asked))});
  } else {
    hold_lottery(machine, kind, requests, asked, granted);
  }
  machine.run(machine.plan.commits[kind].create, {herd.rows, low_word(rows)},
              {requests, herd.rows});
  herd.rows = low_word(rows);
  herd.unsorted = true;
}

}  // namespace

void bear(Machine& machine, KindId kind, uint32_t requests) {
  const ColumnId asked_column = machine.plan.layout.kinds[kind].asked;
  const ByWorld asked = download_counters(machine, asked_column);
  require_room(machine.model.kinds[kind].name, machine.herds[kind].rows + total(asked), 0, 0);
  const ByWorld granted = within_limit(machine, kind, asked);
  machine.storage.fill(asked_column, machine.all_worlds());
  if (total(granted) != 0) create(machine, kind, requests, asked, granted);

  for (size_t world = 0; world < asked.size(); ++world) {
    Ledger& ledger = machine.herds[kind].ledgers[world];
    ledger.next_id += granted[world];
    ledger.next_rank += low_word(granted[world]);
    ledger.refused += asked[world] - granted[world];
  }
  collect_births(machine, kind, low_word(total(granted)));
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
}

}  // namespace droves::kernels
