// What each instruction that touches a column does in one GPU thread. The interpreter calls this,
// and so do the snippets from which kernels are generated.
//
// Atomics are aggregated over the warp, so that no word takes one from every agent.
#pragma once

#include "kernels/bytecode/map_ops.h"
#include "kernels/bytecode/memory_ops.h"
#include "kernels/cuda/platform.h"

namespace droves::kernels::gpu {

DROVES_DEVICE uint64_t sum_over(const Peers& peers, uint64_t value) {
  return peers.reduce(value, [](uint64_t a, uint64_t b) { return a + b; });
}

DROVES_DEVICE uint64_t lowest_of(const Peers& peers, uint64_t value) {
  return peers.reduce(value, [](uint64_t a, uint64_t b) { return a < b ? a : b; });
}

DROVES_SUBROUTINE void add_to_counter(uint64_t* counter, uint64_t amount) {
  const Peers peers(counter);
  const uint64_t total = sum_over(peers, amount);
  if (peers.rank() == 0 && total != 0) Atomics::add(counter, total);
}

DROVES_SUBROUTINE void keep_lowest(uint64_t* lowest, uint64_t value) {
  const Peers peers(lowest);
  const uint64_t least = lowest_of(peers, value);
  if (peers.rank() == 0) Atomics::lower(lowest, least);
}

DROVES_SUBROUTINE void add_to_sum(uint32_t* column, uint32_t ref, float value) {
  const Peers peers(column + size_t{ref - 1} * kSumWords);
  const ExactSum term = ExactSum::of(value);
  const auto limb = [&](int64_t own) {
    return static_cast<int64_t>(sum_over(peers, static_cast<uint64_t>(own)));
  };
  const ExactSum total = {limb(term.low), limb(term.middle), limb(term.high)};
  if (peers.rank() == 0) add_sum<Atomics>(column, ref, total);
}

/// Threads that share a record are in the same world, and so on the same tick.
DROVES_SUBROUTINE void raise_warning(uint32_t* column, uint32_t ref, uint32_t tick, uint64_t id) {
  const Peers peers(column + size_t{ref - 1} * kWarningWords);
  const uint64_t least = lowest_of(peers, id);
  if (peers.rank() == 0) warn<Atomics>(column, ref, tick, least);
}

DROVES_DEVICE uint32_t reserve(uint32_t* column, uint32_t ref) {
  uint32_t* counter = column + (ref - 1);
  const Peers peers(counter);
  const uint32_t taken = peers.rank() == 0 ? Atomics::add(counter, peers.size()) : 0;
  return peers.from_leader(taken) + peers.rank() + 1;
}

struct Operands {
  uint32_t a;
  uint32_t b;
  uint32_t c;
  uint32_t d;
  uint32_t part;
};

/// For a `FollowAmong` the caller picks the column, which may be null.
DROVES_DEVICE uint32_t touch_column(Opcode code, uint32_t* column, uint32_t row, Operands in) {
  const auto [a, b, c, d, part] = in;
  if (a == 0 && is_predicated(code)) return 0;
  const uint32_t at = a - 1;
  switch (code) {
    case Opcode::Load: return column[row];
    case Opcode::LoadFlag: return load_flag(column, row);
    case Opcode::Search: return a != 0 ? count_up_to(column, a, b) : 0;
    case Opcode::OfWorld:
    case Opcode::Follow: return column[at];
    case Opcode::Beside: return column[row + b];
    case Opcode::FollowAmong: return column != nullptr ? column[at] : 0;
    case Opcode::FollowLong: return follow_long(column, a, part);
    case Opcode::FollowSum: return follow_sum(column, a, part);
    case Opcode::FollowBands: return follow_bands(column, a, b, part);
    case Opcode::MapQuery: return query_map(column, a, b, c, d, part);
    case Opcode::TravelCost: return travel_cost_on(column, a, b, c, d);
    case Opcode::Reserve: return reserve(column, a);
    case Opcode::Mark: return words::truth(Atomics::exchange(column + at, 1) == 0);
    case Opcode::Scatter: column[at] = b; break;
    case Opcode::ScatterLong: longs(column)[at] = join_words(b, c); break;
    case Opcode::Lower: keep_lowest(longs(column) + at, join_words(b, c)); break;
    case Opcode::Count: add_to_counter(longs(column) + at, b); break;
    case Opcode::Sum: add_to_sum(column, a, from_bits(b)); break;
    case Opcode::Warn: raise_warning(column, a, b, join_words(c, d)); break;
    case Opcode::Store: column[row] = a; break;
    case Opcode::StoreLong: longs(column)[row] = join_words(a, b); break;
    default: break;
  }
  return 0;
}

}  // namespace droves::kernels::gpu
