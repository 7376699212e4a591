// Extended precision: a number as the sum of two floats ("double-float" arithmetic).
//
// Below `kExtendedFrom` the low part is dropped, so a small number is just its float32, and gives
// the results that float32 arithmetic gives. Above, whole numbers are exact up to 2^44.
// model/precision.h says which expressions need this.
//
// Sums and comparisons need only float32 operations, which every GPU does quickly. They are
// templates, so that the reference runs on floats the same steps that the kernels compile.
#pragma once

#include "model/ops.h"

namespace droves {

inline constexpr float kExtendedFrom = 4096;
/// Up to here, a float32 holds every whole number.
inline constexpr float kLastWholeFloat = 0x1p24F;

template <class Real>
struct Extended {
  Real high = {};  ///< The nearest float32.
  Real low = {};
};
using DoubleFloat = Extended<float>;

/// Written as a difference, which keeps the sign of a zero.
template <Like<float> Float = float>
DROVES_INLINE auto to_double(Extended<Float> v) {
  return convert<double>(v.high) - convert<double>(0 - v.low);
}

DROVES_INLINE auto from_double(Like<double> auto v) {
  auto high = convert<float>(v);
  const auto low = convert<float>(v - convert<double>(high));
  const auto size = maths::abs(high);
  return Extended<decltype(high)>{
      high, select(size >= kExtendedFrom, select(maths::is_finite(size), low + 0.0F, 0), 0)};
}

/// Rounds down into 0..2^32-1. NaN is 0.
DROVES_INLINE auto to_count(Like<double> auto v) {
  return convert<uint32_t>(select(v >= 1, select(v < 0xffffffff, v, 0xffffffff), 0));
}

/// Rounds a number that a user gives. It becomes a float32 if it is small, or so large that its
/// last digit cannot count.
inline double as_given(double v) {
  const bool is_extended = ::fabs(v) >= kExtendedFrom && ::fabs(v) < 0x1p48;
  return is_extended ? v : static_cast<float>(v);
}

namespace extended {

/// Whether it is a fraction such as 0.1, which has only seven digits. A product with it is cut to
/// seven too, since more would show the rounding and make 0.7 * 10000 less than 7000.
template <Like<float> Float>
DROVES_INLINE auto is_decimal(Extended<Float> v) {
  return select(maths::abs(v.high) < kExtendedFrom, to_bits(v.high) & 0xffU, 0U) != 0;
}

template <Like<float> Float = float>
DROVES_INLINE Extended<Float> product(Extended<Float> a, Extended<Float> b) {
  // Rounding to 44 bits hides a quotient's own error, so that 100000 / 3 * 3 is whole.
  const auto bits = bit_cast<uint64_t>(to_double(a) * to_double(b));
  const Extended<Float> result = from_double(bit_cast<double>((bits + 0x100U) & ~uint64_t{0x1ff}));
  // A small product of plain floats is rounded only once, so that it needs no float64 at all.
  const Float plain = a.high * b.high;
  const Float if_small = select((to_bits(a.low) | to_bits(b.low)) == 0U, plain, result.high);
  return {select(maths::abs(plain) < kExtendedFrom, if_small, result.high),
          select(is_decimal(a), 0, select(is_decimal(b), 0, result.low))};
}

template <Like<float> Float = float>
DROVES_INLINE Extended<Float> quotient(Extended<Float> a, Extended<Float> b) {
  const auto exact = to_double(a) / to_double(b);
  const Extended<Float> result = from_double(exact);
  // A small quotient of a large number must not round to a whole one, or `floor` would be off.
  const Float size = maths::abs(result.high);
  const auto step = select(absolute(exact) > convert<double>(size), 1U,
                           select(absolute(exact) < convert<double>(size), 0xffffffffU, 0U));
  const auto if_whole =
      select(size < kExtendedFrom, select(maths::floor(size) == size, step, 0U), 0U);
  const auto nudge = select(maths::abs(a.high) >= kLastWholeFloat, if_whole, 0U);
  return {from_bits(to_bits(result.high) + select(is_decimal(b), 0U, nudge)),
          select(is_decimal(a), 0, select(is_decimal(b), 0, result.low))};
}

/// As `maths::modulo`.
template <Like<float> Float = float>
DROVES_INLINE Extended<Float> remainder(Extended<Float> a, Extended<Float> b) {
  const auto x = to_double(a);
  const auto y = to_double(b);
  const auto rest = to_double(from_double(x - y * round_down(x / y)));
  const auto along = select(y < 0, -rest, rest);
  return from_double(select(along <= 0, 0, select(along >= absolute(y), 0, rest)));
}

/// A whole power, below 64, of a whole number is repeated squaring.
DROVES_INLINE DoubleFloat power(DoubleFloat a, DoubleFloat b) {
  const uint32_t times = maths::to_count(b.high) & 63U;
  const double first = to_double(a);
  const double second = first * first;
  const double fourth = second * second;
  const double eighth = fourth * fourth;
  const double sixteenth = eighth * eighth;
  const auto factor = [&](uint32_t bit, double square) { return (times & bit) != 0 ? square : 1; };
  const DoubleFloat whole =
      from_double(factor(1, first) * factor(2, second) * factor(4, fourth) * factor(8, eighth) *
                  factor(16, sixteenth) * factor(32, sixteenth * sixteenth));
  const float wanted = ::floor(first) == first ? b.high : -1;
  const bool is_whole = wanted == static_cast<float>(static_cast<int32_t>(times));
  const float other = maths::pow(a.high, b.high);
  return {is_whole ? whole.high : other, is_whole ? whole.low : 0};
}

template <Like<float> Float = float>
DROVES_INLINE Extended<Float> rounded_down(Extended<Float> a) {
  return from_double(round_down(to_double(a)));
}

template <Like<float> Float = float>
DROVES_INLINE Extended<Float> rounded_off(Extended<Float> a) {
  const auto size = round_down(absolute(to_double(a)) + 0.5);
  return from_double(select(a.high < 0, -size, size));
}

// What the templates need of a `Real`. kernels/bytecode/value.h has the same for its values.
using droves::select;
using maths::holds;
DROVES_INLINE auto only_if(auto when, Like<float> auto yes) { return select(when, yes, 0.0F); }
DROVES_INLINE auto magnitude(Like<float> auto v) { return maths::abs(v); }
DROVES_INLINE bool equal(float a, float b) { return a == b; }

inline DoubleFloat in_float64(Op op, DoubleFloat a, DoubleFloat b) {
  switch (op) {
    case Op::Multiply: return product(a, b);
    case Op::Divide: return quotient(a, b);
    case Op::Modulo: return remainder(a, b);
    case Op::Power: return power(a, b);
    case Op::Floor: return rounded_down(a);
    case Op::Round: return rounded_off(a);
    default: return {};
  }
}

template <class Truth, class Real>
DROVES_INLINE Extended<Real> choose(Truth when, Extended<Real> yes, Extended<Real> no) {
  return {select(when, yes.high, no.high), select(when, yes.low, no.low)};
}

/// Drops the low part of a small number.
template <class Real>
DROVES_INLINE Extended<Real> trimmed(Extended<Real> v) {
  return {v.high, only_if(magnitude(v.high) >= kExtendedFrom, v.low)};
}

/// Keeps its low part however small it is, as a position must. The error of the sum of the high
/// parts is found by Knuth's TwoSum. It is NaN if that sum is not finite.
template <class Real>
DROVES_INLINE Extended<Real> compensated_sum(Extended<Real> a, Extended<Real> b) {
  const Real rough = a.high + b.high;
  const Real share = rough - a.high;
  const Real error = ((a.high - (rough - share)) + (b.high - share)) + (a.low + b.low);
  const Real high = rough + only_if(holds(error), error);
  const Real low = error - (high - rough);
  return {high, only_if(holds(low), low)};
}

template <class Real>
DROVES_INLINE Extended<Real> sum(Extended<Real> a, Extended<Real> b) {
  return trimmed(compensated_sum(a, b));
}

template <class Real>
DROVES_INLINE Extended<Real> negated(Extended<Real> v) {
  return {-v.high, Real(0.0F) - v.low};
}

// These three return a bool, or a boolean bytecode value.
template <class Real>
DROVES_INLINE auto is_less(Extended<Real> a, Extended<Real> b) {
  return holds(select(equal(a.high, b.high), Real(a.low < b.low), Real(a.high < b.high)));
}
template <class Real>
DROVES_INLINE auto is_at_most(Extended<Real> a, Extended<Real> b) {
  return holds(select(equal(a.high, b.high), Real(a.low <= b.low), Real(a.high < b.high)));
}
template <class Real>
DROVES_INLINE auto is_equal(Extended<Real> a, Extended<Real> b) {
  return holds(only_if(equal(a.high, b.high), Real(equal(a.low, b.low))));
}

/// As `maths::min` and `maths::max`, which let a NaN through.
template <class Real>
Extended<Real> lesser(Extended<Real> a, Extended<Real> b) {
  return choose(equal(a.high, a.high), choose(is_less(a, b), a, b), a);
}
template <class Real>
Extended<Real> greater(Extended<Real> a, Extended<Real> b) {
  return choose(equal(a.high, a.high), choose(is_less(b, a), a, b), a);
}

/// Whether `apply` has a case for it. Any other operation reads only high parts.
constexpr bool supports(Op op) { return op >= Op::Less && op <= Op::Round && op != Op::If; }

template <class Real>
Extended<Real> apply(Op op, Extended<Real> a, Extended<Real> b, Extended<Real> c) {
  switch (op) {
    case Op::Less: return {Real(is_less(a, b))};
    case Op::LessEqual: return {Real(is_at_most(a, b))};
    case Op::Greater: return {Real(is_less(b, a))};
    case Op::GreaterEqual: return {Real(is_at_most(b, a))};
    case Op::Equal: return {Real(is_equal(a, b))};
    case Op::NotEqual: return {Real(!is_equal(a, b))};
    case Op::Add: return sum(a, b);
    case Op::Subtract: return sum(a, negated(b));
    case Op::Negate: return negated(a);
    case Op::Abs: return choose(a.high < 0.0F, negated(a), {magnitude(a.high), a.low});
    case Op::Min: return lesser(a, b);
    case Op::Max: return greater(a, b);
    case Op::Clamp: return greater(lesser(a, c), b);
    case Op::Lerp: return sum(a, in_float64(Op::Multiply, sum(b, negated(a)), c));
    default: return in_float64(op, a, b);
  }
}

/// Evaluates any operation. The loader and the lab use this.
inline DoubleFloat evaluate(Op op, DoubleFloat a, DoubleFloat b, DoubleFloat c) {
  if (op == Op::If) return holds(a.high) ? b : c;
  return supports(op) ? apply(op, a, b, c) : DoubleFloat{droves::apply(op, a.high, b.high, c.high)};
}

}  // namespace extended
}  // namespace droves
