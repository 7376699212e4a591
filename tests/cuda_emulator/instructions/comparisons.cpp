// Comparing and selecting: setp, set, testp, selp and slct.
#include <functional>

#include "tests/cuda_emulator/instructions/lanewise.h"

namespace droves::emulator {
namespace {

/// Instruction::mode holds how a comparison joins a third operand, and whether it is inverted.
enum ComparisonMode { kJoinAnd = 1, kJoinOr = 2, kJoinXor = 3, kJoinBits = 3, kInverted = 4 };

template <class T, class Test>
Mask compare_lanes(const Warp& warp, const Instruction& in) {
  const std::byte* a = warp.lanes(in.operands[1]);
  const std::byte* b = warp.lanes(in.operands[2]);
  Mask result = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    result |= -Mask{Test()(read_lane<T>(a, lane), read_lane<T>(b, lane))} & kLaneBits[lane];
  }
  return result;
}

struct LessOrGreater {
  bool operator()(auto a, auto b) const { return a < b || a > b; }
};
struct Unordered {
  bool operator()(auto a, auto b) const { return std::isunordered(a, b); }
};

Mask compared(const Warp& warp, const Instruction& in) {
  return in.compare(warp, in) ^ ((in.mode & kInverted) != 0 ? kAllLanes : 0);
}

Mask joined(const Warp& warp, const Instruction& in, Mask result) {
  switch (in.mode & kJoinBits) {
    case kJoinAnd: return result & warp.predicate(in.operands[3]);
    case kJoinOr: return result | warp.predicate(in.operands[3]);
    case kJoinXor: return result ^ warp.predicate(in.operands[3]);
    default: return result;
  }
}

void compare_to_predicate(Warp& warp, const Instruction& in, Mask mask) {
  const Mask result = compared(warp, in);
  const Mask first = joined(warp, in, result);
  if (in.second.present()) warp.set_predicate(in.second, mask, joined(warp, in, ~result));
  warp.set_predicate(in.operands[0], mask, first);
}

/// Instruction::offset holds the bits that stand for true.
void compare_to_value(Warp& warp, const Instruction& in, Mask mask) {
  const Mask result = joined(warp, in, compared(warp, in));
  for_lanes(mask, [&](unsigned lane) {
    warp.set(in.operands[0], lane, (result & lane_bit(lane)) != 0 ? in.offset : 0);
  });
}

template <class T>
Opcode relation_opcode(Mnemonic& mnemonic) {
  // Each unordered comparison is the inverse of an ordered one.
  const std::array<Comparison, 6> ordered{
      compare_lanes<T, std::equal_to<>>, compare_lanes<T, LessOrGreater>,
      compare_lanes<T, std::less<>>,     compare_lanes<T, std::less_equal<>>,
      compare_lanes<T, std::greater<>>,  compare_lanes<T, std::greater_equal<>>};
  Opcode opcode = make_opcode(compare_to_predicate, {Type::Pred, type_of<T>(), type_of<T>()});
  Instruction& in = opcode.prototype;
  int relation = mnemonic.take_any({"eq", "ne", "lt", "le", "gt", "ge"});
  if (relation < 0 && std::is_unsigned_v<T>) {
    relation = mnemonic.take_any({"eq", "ne", "lo", "ls", "hi", "hs"});
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (const int test = mnemonic.take_any({"nan", "num"}); test >= 0) {
      in.compare = compare_lanes<T, Unordered>;
      in.mode = test * kInverted;
      return opcode;
    }
    if (relation < 0) {
      relation = mnemonic.take_any({"neu", "equ", "geu", "gtu", "leu", "ltu"});
      in.mode = kInverted;
    }
  }
  if (relation < 0) return {};
  in.compare = ordered[relation];
  return opcode;
}

Opcode set_opcode(Mnemonic& mnemonic, Type result, Type operand) {
  Opcode opcode = for_type<std::uint16_t, std::uint32_t, std::uint64_t, std::int16_t, std::int32_t,
                           std::int64_t, float, double>(
      operand, [&]<class T>(T) { return relation_opcode<T>(mnemonic); });
  if (!opcode.known()) return {};
  if (const int join = mnemonic.take_any({"and", "or", "xor"}); join >= 0) {
    opcode.prototype.mode |= kJoinAnd + join;
    opcode.types[3] = Type::Pred;
  }
  opcode.types[0] = result;
  opcode.has_second = result == Type::Pred;
  if (result != Type::Pred) {
    opcode.prototype.run = compare_to_value;
    opcode.prototype.offset = result == Type::F32 ? to_cell(1.0F) : kAllLanes;
  }
  return opcode;
}

template <class T>
void test_class(Warp& warp, const Instruction& in, Mask mask) {
  Mask result = 0;
  for_lanes(mask, [&](unsigned lane) {
    const T value = read_lane<T>(warp.lanes(in.operands[1]), lane);
    // PTX counts zero as normal.
    const std::array answers{std::isfinite(value),
                             std::isinf(value),
                             !std::isnan(value),
                             std::isnan(value),
                             std::isnormal(value) || value == 0,
                             std::fpclassify(value) == FP_SUBNORMAL};
    if (answers[in.mode]) result |= lane_bit(lane);
  });
  warp.set_predicate(in.operands[0], mask, result);
}

template <class T>
void select_by_predicate(Warp& warp, const Instruction& in, Mask mask) {
  const std::byte* a = warp.lanes(in.operands[1]);
  const std::byte* b = warp.lanes(in.operands[2]);
  const Mask chosen = warp.predicate(in.operands[3]);
  write_lanes<T>(warp.lanes(in.operands[0]), mask, [=](unsigned lane) {
    const T first = -T{(chosen & kLaneBits[lane]) != 0};
    return (read_lane<T>(a, lane) & first) | (read_lane<T>(b, lane) & ~first);
  });
}

template <class Sign>
void select_by_sign(Warp& warp, const Instruction& in, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    const bool first = read_lane<Sign>(warp.lanes(in.operands[3]), lane) >= 0;
    warp.set(in.operands[0], lane, warp.get(in.operands[first ? 1 : 2], lane));
  });
}

}  // namespace

Opcode comparison_opcode(Mnemonic& mnemonic) {
  const std::string_view name = mnemonic.name;
  const Type type = mnemonic.type();
  if (size_of(type) < 2) return {};
  if (name == "setp") return set_opcode(mnemonic, Type::Pred, type);
  if (name == "set") return set_opcode(mnemonic, type, mnemonic.type(1));
  if (name == "selp") {
    return make_opcode(size_of(type) == 8 ? select_by_predicate<std::uint64_t>
                                          : select_by_predicate<std::uint32_t>,
                       {type, type, type, Type::Pred});
  }
  if (name == "slct") {
    return for_type<std::int32_t, float>(mnemonic.type(1), [&]<class T>(T) {
      return make_opcode(select_by_sign<T>, {type, type, type, type_of<T>()});
    });
  }
  if (name != "testp") return {};
  Opcode opcode = for_type<float, double>(
      type, [&]<class T>(T) { return make_opcode(test_class<T>, {Type::Pred, type}); });
  opcode.prototype.mode =
      mnemonic.take_any({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  return opcode.prototype.mode < 0 ? Opcode{} : opcode;
}

}  // namespace droves::emulator
