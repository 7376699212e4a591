// Barriers, and the instructions by which the lanes of a warp exchange values. Each lane offers its
// value when it arrives, and takes its result once all its members have arrived.
#include "tests/cuda_emulator/card/warp.h"
#include "tests/cuda_emulator/instructions/opcode.h"

namespace droves::emulator {
namespace {

void offer_and_wait(Warp& warp, const Instruction& in, Mask mask) {
  const Operand& value = in.operands[1];
  if (value.width == Width::Predicate) {
    const Mask votes = warp.predicate(value);
    for_lanes(mask, [&](unsigned lane) { warp.offered[lane] = (votes >> lane) & 1; });
  } else if (value.present()) {
    for_lanes(mask, [&](unsigned lane) { warp.offered[lane] = warp.get(value, lane); });
  }
  warp.wait_for_members(in, mask);
}

void give_all(const Warp& warp, const Operand& destination, Mask mask, std::uint32_t value) {
  if (destination.width == Width::Predicate) {
    warp.set_predicate(destination, mask, value != 0 ? kAllLanes : 0);
  } else if (destination.present()) {
    for_lanes(mask, [&](unsigned lane) { warp.set(destination, lane, value); });
  }
}

Mask lanes_offering(const Warp& warp, Mask group, std::uint64_t value) {
  Mask found = 0;
  for_lanes(group, [&](unsigned lane) { found |= Mask{warp.offered[lane] == value} << lane; });
  return found;
}

void order_lanes(Warp& warp, const Instruction&, Mask mask) {
  const Mask group = warp.members(first_lane(mask));
  warp.block.races.synchronise_lanes(group, group == warp.live());
}

template <int kMode>
void finish_vote(Warp& warp, const Instruction& in, Mask mask) {
  const Mask group = warp.members(first_lane(mask));
  const Mask ayes = lanes_offering(warp, group, 1);
  const std::array<Mask, 4> results{ayes == group, ayes != 0, ayes == group || ayes == 0, ayes};
  give_all(warp, in.operands[0], mask, results[kMode]);
}

void finish_match_any(Warp& warp, const Instruction& in, Mask mask) {
  const Mask group = warp.members(first_lane(mask));
  while (mask != 0) {
    const Mask same = lanes_offering(warp, group, warp.offered[first_lane(mask)]);
    give_all(warp, in.operands[0], mask & same, same);
    mask &= ~same;
  }
}

void finish_match_all(Warp& warp, const Instruction& in, Mask mask) {
  const Mask group = warp.members(first_lane(mask));
  const bool same = lanes_offering(warp, group, warp.offered[first_lane(mask)]) == group;
  give_all(warp, in.operands[0], mask, same ? group : 0);
  give_all(warp, in.second, mask, same);
}

enum class Shuffle { Up, Down, Butterfly, Index };

/// A lane that reads one outside its group gets poison.
template <Shuffle kMode>
void finish_shuffle(Warp& warp, const Instruction& in, Mask mask) {
  const Mask group = warp.members(first_lane(mask));
  Mask in_range = 0;
  for_lanes(mask, [&](unsigned lane) {
    const auto self = static_cast<int>(lane);
    const auto by = static_cast<int>(warp.get(in.operands[2], lane) & 31);
    const auto control = static_cast<int>(warp.get(in.operands[3], lane) & 0x1f1f);
    const int segment = control >> 8;
    const int bound = (self & segment) | (control & 31 & ~segment);
    const std::array sources{self - by, self + by, self ^ by, (self & segment) | (by & ~segment)};
    int source = sources[static_cast<int>(kMode)];
    if (kMode == Shuffle::Up ? source >= bound : source <= bound) {
      in_range |= lane_bit(lane);
    } else {
      source = self;
    }
    const bool member = (group & lane_bit(source)) != 0;
    warp.set(in.operands[0], lane, member ? warp.offered[source] : kPoisonBits);
  });
  if (in.second.present()) warp.set_predicate(in.second, mask, in_range);
}

void read_active_mask(Warp& warp, const Instruction& in, Mask mask) {
  give_all(warp, in.operands[0], mask, mask);
}

void arrive_at_barrier(Warp& warp, const Instruction& in, Mask mask) {
  warp.wait_at_barrier(in, mask);
}

/// The block has put its count of votes in the first offer, and its count of threads in the second.
void finish_barrier_vote(Warp& warp, const Instruction& in, Mask mask) {
  const std::uint64_t votes = warp.offered[0];
  const std::array<std::uint64_t, 3> results{votes, votes == warp.offered[1], votes != 0};
  give_all(warp, in.operands[0], mask, results[in.mode]);
}

Opcode warp_wide(Handler finish, std::array<Type, kMostOperands> types, bool has_second = false) {
  types[kLastOperand] = Type::U32;
  Opcode opcode = make_opcode(offer_and_wait, types);
  opcode.prototype.inner = finish;
  opcode.has_second = has_second;
  return opcode;
}

Opcode barrier_opcode(Mnemonic& mnemonic) {
  if (mnemonic.take("warp")) return mnemonic.take("sync") ? warp_wide(order_lanes, {}) : Opcode{};
  mnemonic.take("cta");
  mnemonic.take("aligned");
  if (mnemonic.take("sync")) return make_opcode(arrive_at_barrier, {Type::None, Type::U32});
  Opcode opcode = make_opcode(arrive_at_barrier, {mnemonic.type(), Type::U32, Type::Pred});
  opcode.prototype.inner = finish_barrier_vote;
  opcode.prototype.mode = mnemonic.take_any({"popc", "and", "or"});
  return mnemonic.take("red") && opcode.prototype.mode >= 0 ? opcode : Opcode{};
}

}  // namespace

Opcode collective_opcode(Mnemonic& mnemonic) {
  using enum Type;
  const std::string_view name = mnemonic.name;
  if (name == "bar" || name == "barrier") return barrier_opcode(mnemonic);
  if (name == "activemask") return make_opcode(read_active_mask, {U32});
  if (!mnemonic.take("sync")) return {};
  if (name == "vote") {
    const std::array modes{finish_vote<0>, finish_vote<1>, finish_vote<2>, finish_vote<3>};
    const int mode = mnemonic.take_any({"all", "any", "uni", "ballot"});
    if (mode >= 0) return warp_wide(modes[mode], {mnemonic.type(), Pred});
  } else if (name == "match") {
    if (mnemonic.take("any")) return warp_wide(finish_match_any, {U32, mnemonic.type()});
    if (mnemonic.take("all")) return warp_wide(finish_match_all, {U32, mnemonic.type()}, true);
  } else if (name == "shfl") {
    const std::array modes{finish_shuffle<Shuffle::Up>, finish_shuffle<Shuffle::Down>,
                           finish_shuffle<Shuffle::Butterfly>, finish_shuffle<Shuffle::Index>};
    const int mode = mnemonic.take_any({"up", "down", "bfly", "idx"});
    if (mode >= 0) return warp_wide(modes[mode], {U32, U32, U32, U32}, true);
  }
  return {};
}

}  // namespace droves::emulator
