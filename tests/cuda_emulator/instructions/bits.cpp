// Moves, logic, shifts and bit fields.
#include <algorithm>
#include <functional>

#include "tests/cuda_emulator/instructions/lanewise.h"

namespace droves::emulator {
namespace {

using Word = std::uint32_t;

constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

template <class T>
struct Bitwise {
  using Unsigned = std::make_unsigned_t<T>;
  static constexpr Word kSize = kBits<T>;

  static T same(T a) { return a; }
  static T both(T a, T b) { return a & b; }
  static T either(T a, T b) { return a | b; }
  static T differ(T a, T b) { return a ^ b; }
  static T invert(T a) { return ~a; }
  static T is_zero(T a) { return a == 0; }
  static T shift_left(T a, Word by) { return by >= kSize ? 0 : Cell<T>(a) << by; }
  static T shift_right(T a, Word by) {
    return by >= kSize && std::is_unsigned_v<T> ? 0 : a >> std::min(by, kSize - 1);
  }
  static Word count_ones(T a) { return std::popcount(Unsigned(a)); }
  static Word leading_zeros(T a) { return std::countl_zero(Unsigned(a)); }
  static T reverse(T a) {
    Unsigned result = 0;
    for (Word i = 0; i < kSize; ++i) result = (result << 1) | ((Unsigned(a) >> i) & 1);
    return result;
  }
  template <bool kAsShift>
  static Word find_top(T a) {
    const Word zeros = leading_zeros(std::cmp_less(a, 0) ? invert(a) : a);
    if (zeros == kSize) return ~Word{0};
    return kAsShift ? zeros : kSize - 1 - zeros;
  }
  static T extract(T a, Word start, Word length) {
    start &= 0xff;
    length &= 0xff;
    if (length == 0) return 0;
    const T rest = shift_right(a, start);
    const Word spare = kSize - std::min(length, kSize);
    return shift_right(shift_left(rest, spare), spare);
  }
  static T insert(T field, T base, Word start, Word length) {
    const T place = shift_left(T(low_bits(length & 0xff)), start & 0xff);
    return (base & ~place) | (shift_left(field, start & 0xff) & place);
  }
};

Word permute_bytes(Word low, Word high, Word selectors) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  Word result = 0;
  for (int i = 0; i < 4; ++i) {
    const Word selector = selectors >> (4 * i);
    Word byte = (bytes >> (8 * (selector & 7))) & 0xff;
    if ((selector & 8) != 0) byte = (byte >> 7) * 0xff;
    result |= byte << (8 * i);
  }
  return result;
}

Word look_up_logic(Word a, Word b, Word c, Word table) {
  Word result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((table >> row & 1) == 0) continue;
    result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

template <bool kLeft, bool kClamp>
Word funnel_shift(Word low, Word high, Word by) {
  by = kClamp ? std::min<Word>(by, 32) : by & 31;
  const std::uint64_t joined = std::uint64_t{high} << 32 | low;
  return kLeft ? joined << by >> 32 : joined >> by;
}

Opcode funnel_opcode(Mnemonic& mnemonic) {
  const int side = mnemonic.take_any({"r", "l"}), limit = mnemonic.take_any({"wrap", "clamp"});
  if (side < 0 || limit < 0) return {};
  const std::array choices{lanewise<funnel_shift<false, false>>,
                           lanewise<funnel_shift<false, true>>, lanewise<funnel_shift<true, false>>,
                           lanewise<funnel_shift<true, true>>};
  return choices[side * 2 + limit]();
}

template <class Operation>
Opcode predicate_logic() {
  constexpr bool kBinary = std::is_invocable_v<Operation, Mask, Mask>;
  const Handler run = [](Warp& warp, const Instruction& in, Mask mask) {
    const Mask a = warp.predicate(in.operands[1]);
    if constexpr (kBinary) {
      warp.set_predicate(in.operands[0], mask, Operation()(a, warp.predicate(in.operands[2])));
    } else {
      warp.set_predicate(in.operands[0], mask, Operation()(a));
    }
  };
  return make_opcode(run, {Type::Pred, Type::Pred, kBinary ? Type::Pred : Type::None});
}

Opcode predicate_opcode(std::string_view name) {
  if (name == "mov") return predicate_logic<std::identity>();
  if (name == "not") return predicate_logic<std::bit_not<>>();
  if (name == "and") return predicate_logic<std::bit_and<>>();
  if (name == "or") return predicate_logic<std::bit_or<>>();
  if (name == "xor") return predicate_logic<std::bit_xor<>>();
  return {};
}

template <class T>
Opcode bit_opcode_of(Mnemonic& mnemonic) {
  using B = Bitwise<T>;
  const std::string_view name = mnemonic.name;
  if (name == "shr") return lanewise<B::shift_right>();
  if (name == "bfe") return lanewise<B::extract>();
  if (name == "bfind") {
    return mnemonic.take("shiftamt") ? lanewise<B::template find_top<true>>()
                                     : lanewise<B::template find_top<false>>();
  }
  if constexpr (std::is_unsigned_v<T>) {
    static constexpr std::pair<std::string_view, Opcode (*)()> kUntyped[] = {
        {"and", lanewise<B::both>},        {"or", lanewise<B::either>},
        {"xor", lanewise<B::differ>},      {"not", lanewise<B::invert>},
        {"cnot", lanewise<B::is_zero>},    {"shl", lanewise<B::shift_left>},
        {"popc", lanewise<B::count_ones>}, {"clz", lanewise<B::leading_zeros>},
        {"brev", lanewise<B::reverse>},    {"bfi", lanewise<B::insert>}};
    for (const auto& [known, make] : kUntyped) {
      if (known == name) return make();
    }
  }
  return {};
}

}  // namespace

void pack_vector(Warp& warp, const Instruction& in, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    std::uint64_t whole = 0;
    for (unsigned i = 0; i < in.count; ++i) {
      whole |= (warp.get(in.operands[i], lane) & low_bits(in.mode)) << (i * in.mode);
    }
    warp.set(in.operands[kLastOperand], lane, whole);
  });
}

void unpack_vector(Warp& warp, const Instruction& in, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    const std::uint64_t whole = warp.get(in.operands[kLastOperand], lane);
    for (unsigned i = 0; i < in.count; ++i) {
      warp.set(in.operands[i], lane, (whole >> (i * in.mode)) & low_bits(in.mode));
    }
  });
}

Opcode bit_opcode(Mnemonic& mnemonic) {
  const std::string_view name = mnemonic.name;
  const Type type = mnemonic.type();
  if (type == Type::Pred) return predicate_opcode(name);
  if (name == "mov" && type != Type::None) {
    const Opcode copy = size_of(type) == 8 ? lanewise<Bitwise<std::uint64_t>::same>()
                                           : lanewise<Bitwise<Word>::same>();
    return make_opcode(copy.prototype.run, {type, type}, Form::Move);
  }
  if (type == Type::U32) {
    if (name == "prmt") return lanewise<permute_bytes>();
    if (name == "lop3") return lanewise<look_up_logic>();
    if (name == "shf") return funnel_opcode(mnemonic);
  }
  return for_integer(type, [&]<class T>(T) { return bit_opcode_of<T>(mnemonic); });
}

}  // namespace droves::emulator
