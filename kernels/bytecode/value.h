// A value in a bytecode program that is being built. Its operators append instructions, so the code
// that lowers a phase reads like the code that would run it for one agent.
#pragma once

#include "kernels/bytecode/program.h"

namespace droves::kernels {

class Graph;

/// A node of a graph or, with no graph, a literal word.
struct Value {
  Graph* graph = nullptr;
  uint32_t word = 0;  ///< The node's number, or the literal's bits.

  Value() = default;
  Value(float literal) : word(to_bits(literal)) {}  // NOLINT(google-explicit-constructor)
  Value(Graph* owner, uint32_t node) : graph(owner), word(node) {}

  bool is_literal() const { return graph == nullptr; }
  bool is(Value other) const { return graph == other.graph && word == other.word; }
  bool is_zero() const { return is({}); }
};

inline const Value kTrue = 1.0F;
inline const Value kFalse = 0.0F;
inline Value whole(uint32_t literal) { return {nullptr, literal}; }

/// Appends a pure instruction, unless its result is known or was computed already.
Value compute(Opcode code, Value a, Value b = {}, Value c = {}, Value d = {}, uint8_t part = 0);

// Floats.
inline Value operator+(Value a, Value b) { return compute(Opcode::Add, a, b); }
inline Value operator-(Value a, Value b) { return compute(Opcode::Subtract, a, b); }
inline Value operator*(Value a, Value b) { return compute(Opcode::Multiply, a, b); }
inline Value operator/(Value a, Value b) { return compute(Opcode::Divide, a, b); }
inline Value operator-(Value a) { return compute(Opcode::Negate, a); }
inline Value operator<(Value a, Value b) { return compute(Opcode::Less, a, b); }
inline Value operator<=(Value a, Value b) { return compute(Opcode::LessEqual, a, b); }
inline Value operator>(Value a, Value b) { return b < a; }
inline Value operator>=(Value a, Value b) { return b <= a; }
inline Value equal(Value a, Value b) { return compute(Opcode::Equal, a, b); }
inline Value storable(Value a) { return compute(Opcode::Storable, a); }
inline Value at_least_zero(Value a) { return compute(Opcode::Max, a, 0.0F); }
inline Value ceil(Value a) { return -compute(Opcode::Floor, -a); }
inline Value magnitude(Value a) { return compute(Opcode::Abs, a); }
inline Value root(Value a) { return compute(Opcode::Sqrt, a); }

// Truths, and bits.
inline Value holds(Value a) { return compute(Opcode::Holds, a); }
inline Value operator&(Value a, Value b) { return compute(Opcode::BitAnd, a, b); }
inline Value operator|(Value a, Value b) { return compute(Opcode::BitOr, a, b); }
inline Value operator^(Value a, Value b) { return compute(Opcode::BitXor, a, b); }
inline Value operator!(Value truth) { return truth ^ kTrue; }
inline Value operator~(Value bits) { return bits ^ whole(0xffffffffU); }
inline Value operator<<(Value a, uint32_t bits) {
  return compute(Opcode::ShiftLeft, a, whole(bits));
}
inline Value operator>>(Value a, uint32_t bits) {
  return compute(Opcode::ShiftRight, a, whole(bits));
}
/// Any word but 0 chooses `yes`, so a ref serves as a condition too.
inline Value select(Value when, Value yes, Value no) {
  return compute(Opcode::Select, when, yes, no);
}
inline Value is_number(Value a) { return !compute(Opcode::NotFinite, a); }
inline Value only_if(Value when, Value yes) { return select(when, yes, {}); }

// Unsigned whole numbers.
inline Value plus(Value a, Value b) { return compute(Opcode::WholeAdd, a, b); }
inline Value minus(Value a, Value b) { return compute(Opcode::WholeSubtract, a, b); }
inline Value times(Value a, Value b) { return compute(Opcode::WholeMultiply, a, b); }
inline Value same(Value a, Value b) { return compute(Opcode::WholeEqual, a, b); }
inline Value below(Value a, Value b) { return compute(Opcode::WholeLess, a, b); }
inline Value nonzero(Value a) { return below({}, a); }
inline Value to_float(Value a) { return compute(Opcode::WholeToFloat, a); }

/// A 64-bit whole number or a float64.
struct Long {
  Value low;
  Value high;
};

inline Long compute_long(Opcode code, Value a, Value b = {}, Value c = {}, Value d = {}) {
  const Value low = compute(code, a, b, c, d, 0);
  return {low, compute(code, a, b, c, d, 1)};
}
inline Long compute_long(Opcode code, Long a, Long b = {}) {
  return compute_long(code, a.low, a.high, b.low, b.high);
}
inline Long select(Value when, Long yes, Long no) {
  return {select(when, yes.low, no.low), select(when, yes.high, no.high)};
}
inline Value same(Long a, Long b) { return same(a.low, b.low) & same(a.high, b.high); }
inline Long plus(Long a, Value b) {
  const Value low = plus(a.low, b);
  return {low, plus(a.high, only_if(below(low, b), whole(1)))};
}

inline Long widen(Value a) { return compute_long(Opcode::Widen, a); }
inline Value narrow(Long a) { return compute(Opcode::Narrow, a.low, a.high); }
inline Value wide_less(Long a, Long b) {
  return compute(Opcode::WideLess, a.low, a.high, b.low, b.high);
}
inline Value wide_differ(Long a, Long b) { return wide_less(a, b) | wide_less(b, a); }

/// A number in extended precision. The templates of model/extended.h work on it.
using Number = Extended<Value>;

inline Number select(Value when, Number yes, Number no) { return extended::choose(when, yes, no); }
inline Value to_count(Number a) { return compute(Opcode::ExactToCount, a.high, a.low); }
inline Long widen(Number a) {
  return a.low.is_zero() ? widen(a.high)
                         : compute_long(Opcode::WideAdd, widen(a.high), widen(a.low));
}
inline Number split(Long a) { return {narrow(a), compute(Opcode::LowPart, a.low, a.high)}; }

/// As `extended::sum`.
Number sum(Number a, Number b);

inline Number in_float64(Op op, Number a, Number b) {
  Opcode code = Opcode::ExactMultiply;
  if (op == Op::Divide) code = Opcode::ExactDivide;
  if (op == Op::Modulo) code = Opcode::ExactModulo;
  if (op == Op::Power) code = Opcode::ExactPower;
  if (op == Op::Floor) code = Opcode::ExactFloor;
  if (op == Op::Round) code = Opcode::ExactRound;
  const Value high = compute(code, a.high, a.low, b.high, b.low, 0);
  return {high, compute(code, a.high, a.low, b.high, b.low, 1)};
}

/// An unsigned whole number. Both halves are exact as floats, so only their sum is rounded.
inline Number whole_number(Value a) {
  const Value high = to_float(a);
  return {high, to_float(a & whole(0xffffU)) - (high - to_float(a & whole(0xffff0000U)))};
}

}  // namespace droves::kernels
