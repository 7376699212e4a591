// Numbers that record what is done to them, as steps of a `VectorLoop`. The JIT compiler runs each
// instruction's own formula on these, so no formula is written a second time.
#pragma once

#include "kernels/cpu/jit/lanes.h"
#include "model/generic.h"

namespace droves::kernels::cpu::traced {

using L = LaneOp;

/// Stands for a `Number` in each lane. A `bool` is a mask, and 64 bits take two vectors.
template <class Number>
class Traced {
 public:
  using Plain = Number;
  using Mask = Traced<bool>;
  static constexpr bool kIsWide = sizeof(Number) == 8;
  static constexpr bool kIsReal = std::is_floating_point_v<Number>;

  /// A literal, which joins a loop when it meets a value of one.
  Traced(Number literal) : literal_(literal) {}  // NOLINT(google-explicit-constructor)
  Traced(VectorLoop& of_loop, StepId lower, StepId upper = kNoStep)
      : loop(&of_loop), steps_{lower, upper} {}

  /// From the step that `make` gives for each half. Unless it is wide, it has only half 0.
  template <class Make>
  static Traced by_halves(VectorLoop& loop, Make make) {
    const StepId lower = make(0U);
    return {loop, lower, kIsWide ? make(1U) : kNoStep};
  }

  StepId step_in(VectorLoop& into, uint32_t half = 0) const {
    if (loop != nullptr) return steps_[half];
    if constexpr (kIsWide) return into.long_literal(droves::bit_cast<uint64_t>(literal_));
    if constexpr (sizeof(Number) == 4) return into.literal(droves::bit_cast<uint32_t>(literal_));
    return kNoStep;
  }
  StepId step(uint32_t half = 0) const { return steps_[half]; }

  Traced apply(LaneOp op) const {
    return by_halves(*loop, [&](uint32_t half) { return loop->apply(op, steps_[half]); });
  }

  friend Traced operator+(Traced a, Traced b) {
    return combine(pick(L::Add, L::WideAdd, L::WholeAdd, L::LongAdd), a, b);
  }
  friend Traced operator-(Traced a, Traced b)
    requires(kIsReal || !kIsWide)
  {
    return combine(pick(L::Subtract, L::WideSubtract, L::WholeSubtract), a, b);
  }
  friend Traced operator*(Traced a, Traced b) {
    if (a.loop == nullptr && b.loop == nullptr) return a.literal_ * b.literal_;
    return combine(pick(L::Multiply, L::WideMultiply, L::WholeMultiply, L::LongMultiply), a, b);
  }
  friend Traced operator/(Traced a, Traced b)
    requires kIsReal
  {
    return combine(pick(L::Divide, L::WideDivide), a, b);
  }
  friend Traced operator-(Traced a)
    requires kIsReal
  {
    return combine(L::Xor, a, -Number{});
  }
  friend Traced operator&(Traced a, Traced b) { return combine(L::And, a, b); }
  friend Traced operator|(Traced a, Traced b) { return combine(L::Or, a, b); }
  friend Traced operator^(Traced a, Traced b) { return combine(L::Xor, a, b); }
  friend Traced operator<<(Traced a, Traced b) {
    return combine(kIsWide ? L::LongShiftLeft : L::ShiftLeft, a, b);
  }
  friend Traced operator>>(Traced a, Traced b) {
    constexpr L kNarrow = std::is_signed_v<Number> ? L::SignedShiftRight : L::ShiftRight;
    return combine(kIsWide ? L::LongShiftRight : kNarrow, a, b);
  }

  friend Mask operator<(Traced a, Traced b) {
    if constexpr (kIsReal) return compare(pick(L::IsLess, L::WideIsLess), a, b);
    return compare(std::is_signed_v<Number> ? L::SignedIsGreater : L::WholeIsGreater, b, a);
  }
  friend Mask operator<=(Traced a, Traced b)
    requires kIsReal
  {
    return compare(pick(L::IsAtMost, L::WideIsAtMost), a, b);
  }
  friend Mask operator>(Traced a, Traced b) { return b < a; }
  friend Mask operator>=(Traced a, Traced b) { return b <= a; }
  friend Mask operator==(Traced a, Traced b) {
    static_assert(!kIsWide);
    if constexpr (std::same_as<Number, bool>) {
      return combine(L::Either, combine(L::Both, a, b), !combine(L::Either, a, b));
    } else {
      return compare(kIsReal ? L::IsEqual : L::WholeIsEqual, a, b);
    }
  }
  friend Mask operator!=(Traced a, Traced b) {
    if constexpr (!kIsReal) {
      if (b.loop == nullptr && b.literal_ == 0) return {*a.loop, a.apply(L::IsNonzero).step()};
    }
    return !(a == b);
  }
  friend Traced operator!(Traced a)
    requires std::same_as<Number, bool>
  {
    return a.apply(L::Not);
  }

  static Traced combine(LaneOp op, Traced a, Traced b) {
    VectorLoop& loop = *(a.loop != nullptr ? a.loop : b.loop);
    return by_halves(loop, [&](uint32_t half) {
      const StepId first = a.step_in(loop, half);
      return loop.apply(op, first, b.step_in(loop, half));
    });
  }

  VectorLoop* loop = nullptr;

 private:
  static constexpr LaneOp pick(L real, L wide_real, L whole = {}, L wide_whole = {}) {
    return kIsReal ? (kIsWide ? wide_real : real) : (kIsWide ? wide_whole : whole);
  }

  static Mask compare(LaneOp op, Traced a, Traced b) {
    const Traced masks = combine(op, a, b);
    VectorLoop& loop = *masks.loop;
    return {loop, kIsWide ? loop.apply(L::JoinMasks, masks.step(0), masks.step(1)) : masks.step()};
  }

  std::array<StepId, 2> steps_ = {};
  Number literal_ = {};
};

using Mask = Traced<bool>;
using Word = Traced<uint32_t>;
using Long = Traced<uint64_t>;
using Float = Traced<float>;
using Double = Traced<double>;

/// The type of a choice between two numbers, either of which may be a literal.
template <class Yes, class No>
struct Choice {
  using Type = Traced<std::common_type_t<Yes, No>>;
};
template <class Number, class No>
struct Choice<Traced<Number>, No> {
  using Type = Traced<Number>;
};
template <class Yes, class Number>
  requires std::is_arithmetic_v<Yes>
struct Choice<Yes, Traced<Number>> {
  using Type = Traced<Number>;
};

template <class Yes, class No, class Result = typename Choice<Yes, No>::Type>
Result select(Mask when, Yes yes, No no) {
  VectorLoop& loop = *when.loop;
  return Result::by_halves(loop, [&](uint32_t half) {
    const StepId mask = Result::kIsWide ? loop.half_of_mask(when.step(), half) : when.step();
    const StepId if_so = Result(yes).step_in(loop, half);
    return loop.select(mask, if_so, Result(no).step_in(loop, half), Result::kIsWide);
  });
}

template <class To, class From>
Traced<To> bit_cast(Traced<From> from) {
  static_assert(sizeof(To) == sizeof(From));
  return {*from.loop, from.step(0), from.step(1)};
}

inline Word to_bits(Float value) { return bit_cast<uint32_t>(value); }
inline Float from_bits(Word bits) { return bit_cast<float>(bits); }

inline Float round_down(Float v) { return v.apply(L::Floor); }
inline Double round_down(Double v) { return v.apply(L::WideFloor); }
inline Float square_root(Float v) { return v.apply(L::Sqrt); }
inline Double square_root(Double v) { return v.apply(L::WideSqrt); }
inline Double absolute(Double v) {
  return bit_cast<double>(bit_cast<uint64_t>(v) & ~uint64_t{0} >> 1U);
}

template <class To, class From>
Traced<To> widened(LaneOp op, Traced<From> from) {
  VectorLoop& loop = *from.loop;
  return Traced<To>::by_halves(
      loop, [&](uint32_t half) { return loop.apply(op, loop.half_of(from.step(), half)); });
}

template <class To, class From>
Traced<To> narrowed(LaneOp op, Traced<From> from) {
  const Traced<From> halves = from.apply(op);
  return {*from.loop, from.loop->apply(L::JoinHalves, halves.step(0), halves.step(1))};
}

inline Word low_word(Long value) { return narrowed<uint32_t>(L::LowWords, value); }
inline Word high_word(Long value) { return low_word(value >> 32U); }

inline Long join_words(Word low, Word high) {
  // The words of a 64-bit value often go straight into the next instruction.
  VectorLoop& loop = *low.loop;
  if (const LaneStep whole = loop[low.step()]; whole.op == L::JoinHalves) {
    const Long source = Long::by_halves(loop, [&](uint32_t half) {
      const LaneStep& words = loop[whole.args[half]];
      return words.op == L::LowWords ? words.args[0] : kNoStep;
    });
    if (source.step() != kNoStep && high_word(source).step() == high.step()) return source;
  }
  return widened<uint64_t>(L::WholeToLong, high) << 32U | widened<uint64_t>(L::WholeToLong, low);
}

template <class To, class From>
Traced<To> convert(Traced<From> from) {
  using Cast = To(From);
  // An integer below 2^52, plus this, is the low bits of the sum.
  constexpr double kShift = 0x1p52;
  if constexpr (std::same_as<Cast, double(float)>) {
    return widened<To>(L::FloatToWide, from);
  } else if constexpr (std::same_as<Cast, double(int32_t)>) {
    return widened<To>(L::SignedToWide, from);
  } else if constexpr (std::same_as<Cast, uint64_t(uint32_t)>) {
    return widened<To>(L::WholeToLong, from);
  } else if constexpr (std::same_as<Cast, double(uint32_t)>) {
    return bit_cast<double>(convert<uint64_t>(from) | droves::bit_cast<uint64_t>(kShift)) - kShift;
  } else if constexpr (std::same_as<Cast, float(double)>) {
    return narrowed<To>(L::WideToFloat, from);
  } else if constexpr (std::same_as<Cast, int32_t(double)>) {
    return narrowed<To>(L::WideTruncate, from);
  } else if constexpr (std::same_as<Cast, uint32_t(double)>) {
    return low_word(bit_cast<uint64_t>(round_down(from) + kShift));
  } else if constexpr (std::same_as<Cast, int32_t(float)>) {
    return bit_cast<To>(from.apply(L::Truncate));
  } else if constexpr (std::same_as<Cast, uint32_t(float)>) {
    const Mask large = from >= 0x1p31F;
    const Word rest = bit_cast<To>(convert<int32_t>(select(large, from - 0x1p31F, from)));
    return rest | select(large, 0x80000000U, 0U);
  } else if constexpr (std::same_as<To, float> && !Traced<From>::kIsWide) {
    return bit_cast<To>(from.apply(std::is_signed_v<From> ? L::SignedToFloat : L::WholeToFloat));
  } else {
    static_assert(std::is_integral_v<To> && std::is_integral_v<From>);
    return bit_cast<To>(from);
  }
}

/// SIMD has no integer division, so this is long division in float64, where each step is exact.
inline Mask is_multiple(Long count, Word period, Word slack) {
  const Double by = convert<double>(period);
  const auto rest_of = [&](Double v) { return v - by * round_down(v / by); };
  const Word low = low_word(count);
  const Double upper = convert<double>(high_word(count)) * 0x1p16 + convert<double>(low >> 16U);
  return rest_of(rest_of(upper) * 0x1p16 + convert<double>(low & 0xffffU)) <=
         convert<double>(slack);
}

}  // namespace droves::kernels::cpu::traced
