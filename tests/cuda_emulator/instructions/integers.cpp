// Integer arithmetic. It wraps, so it is done on unsigned values.
#include <algorithm>

#include "tests/cuda_emulator/instructions/lanewise.h"

namespace droves::emulator {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <class T, class Signed, class Unsigned>
using SignedLike = std::conditional_t<std::is_signed_v<T>, Signed, Unsigned>;

template <class T>
struct Integer {
  using Unsigned = Cell<T>;
  using Twice = std::conditional_t<
      sizeof(T) == 8, SignedLike<T, Int128, Uint128>,
      std::conditional_t<sizeof(T) == 4, SignedLike<T, std::int64_t, std::uint64_t>,
                         SignedLike<T, std::int32_t, std::uint32_t>>>;

  static T add(T a, T b) { return Unsigned(a) + Unsigned(b); }
  static T sub(T a, T b) { return Unsigned(a) - Unsigned(b); }
  static T neg(T a) { return sub(0, a); }
  static T abs(T a) { return std::cmp_less(a, 0) ? neg(a) : a; }
  static T min(T a, T b) { return a < b ? a : b; }
  static T max(T a, T b) { return a < b ? b : a; }
  static T mul_lo(T a, T b) { return Unsigned(a) * Unsigned(b); }
  static Twice mul_wide(T a, T b) { return Twice(a) * Twice(b); }
  static T mul_hi(T a, T b) { return mul_wide(a, b) >> kBits<T>; }
  static T mad_lo(T a, T b, T c) { return add(mul_lo(a, b), c); }
  static T mad_hi(T a, T b, T c) { return add(mul_hi(a, b), c); }
  static Twice mad_wide(T a, T b, Twice c) { return Cell<Twice>(mul_wide(a, b)) + Cell<Twice>(c); }
  static T sad(T a, T b, T c) { return add(sub(max(a, b), min(a, b)), c); }

  // A card does not trap on a division by zero or on one that overflows.
  static T div(T a, T b) {
    if (b == 0) return T(-1);
    return std::cmp_equal(b, -1) ? neg(a) : T(a / b);
  }
  static T rem(T a, T b) {
    if (b == 0) return T(-1);
    return std::cmp_equal(b, -1) ? T(0) : T(a % b);
  }

  static T low_24(T a) { return T(Unsigned(a) << 8) >> 8; }
  template <int kShift>
  static T mul24(T a, T b) {
    return mul_wide(low_24(a), low_24(b)) >> kShift;
  }
  template <int kShift>
  static T mad24(T a, T b, T c) {
    return add(mul24<kShift>(a, b), c);
  }
};

template <int kSign>
std::int32_t add_saturating(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(a + std::int64_t{kSign} * b, INT32_MIN, INT32_MAX));
}

enum CarryMode { kCarryIn = 1, kCarryOut = 2, kSubtract = 4, kLowProduct = 8, kHighProduct = 16 };

template <class T>
void add_with_carry(Warp& warp, const Instruction& in, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    Cell<T> a = warp.get(in.operands[1], lane), b = warp.get(in.operands[2], lane);
    if ((in.mode & (kLowProduct | kHighProduct)) != 0) {
      a = (in.mode & kLowProduct) != 0 ? Integer<T>::mul_lo(a, b) : Integer<T>::mul_hi(a, b);
      b = warp.get(in.operands[3], lane);
    }
    const Mask carry = (in.mode & kCarryIn) != 0 ? (warp.carry >> lane) & 1 : 0;
    const Uint128 sum =
        (in.mode & kSubtract) != 0 ? Uint128{a} - b - carry : Uint128{a} + b + carry;
    warp.set(in.operands[0], lane, static_cast<std::uint64_t>(sum));
    if ((in.mode & kCarryOut) == 0) return;
    warp.carry = (warp.carry & ~lane_bit(lane)) | (sum >> kBits<T> != 0 ? lane_bit(lane) : 0);
  });
}

template <class T>
Opcode carry_opcode(Mnemonic& mnemonic, bool carry_out) {
  std::string_view name = mnemonic.name;
  int mode = carry_out ? kCarryOut : 0;
  if (name.ends_with('c')) {
    mode |= kCarryIn;
    name.remove_suffix(1);
  }
  constexpr Type kType = type_of<T>();
  Opcode opcode = make_opcode(add_with_carry<T>, {kType, kType, kType});
  if (name == "mad") {
    const int half = mnemonic.take_any({"lo", "hi"});
    if (half < 0) return {};
    mode |= half == 0 ? kLowProduct : kHighProduct;
    opcode.types[3] = kType;
  } else if (name == "sub") {
    mode |= kSubtract;
  } else if (name != "add") {
    return {};
  }
  opcode.prototype.mode = mode;
  return opcode;
}

template <class T>
Opcode product_opcode(std::string_view name, int part) {
  using I = Integer<T>;
  if (part == 2) {
    if constexpr (sizeof(T) < 8) {
      if (name == "mul") return lanewise<I::mul_wide>();
      if (name == "mad") return lanewise<I::mad_wide>();
    }
    return {};
  }
  const bool low = part == 0;
  if (name == "mul") return low ? lanewise<I::mul_lo>() : lanewise<I::mul_hi>();
  if (name == "mad") return low ? lanewise<I::mad_lo>() : lanewise<I::mad_hi>();
  if constexpr (sizeof(T) == 4) {
    if (name == "mul24") {
      return low ? lanewise<I::template mul24<0>>() : lanewise<I::template mul24<16>>();
    }
    if (name == "mad24") {
      return low ? lanewise<I::template mad24<0>>() : lanewise<I::template mad24<16>>();
    }
  }
  return {};
}

template <class T>
Opcode integer_opcode_of(Mnemonic& mnemonic) {
  using I = Integer<T>;
  const std::string_view name = mnemonic.name;
  const bool carry_out = mnemonic.take("cc");
  if (carry_out || name == "addc" || name == "subc" || name == "madc") {
    return carry_opcode<T>(mnemonic, carry_out);
  }
  if (const int part = mnemonic.take_any({"lo", "hi", "wide"}); part >= 0) {
    return product_opcode<T>(name, part);
  }
  if (name == "add") return lanewise<I::add>();
  if (name == "sub") return lanewise<I::sub>();
  if (name == "neg") return lanewise<I::neg>();
  if (name == "abs") return lanewise<I::abs>();
  if (name == "min") return lanewise<I::min>();
  if (name == "max") return lanewise<I::max>();
  if (name == "div") return lanewise<I::div>();
  if (name == "rem") return lanewise<I::rem>();
  if (name == "sad") return lanewise<I::sad>();
  return {};
}

}  // namespace

Opcode integer_opcode(Mnemonic& mnemonic) {
  if (mnemonic.type() == Type::S32 && mnemonic.take("sat")) {
    if (mnemonic.name == "add") return lanewise<add_saturating<1>>();
    return mnemonic.name == "sub" ? lanewise<add_saturating<-1>>() : Opcode{};
  }
  return for_integer(mnemonic.type(), [&]<class T>(T) { return integer_opcode_of<T>(mnemonic); });
}

}  // namespace droves::emulator
