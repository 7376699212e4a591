// Each case restates a formula of bytecode/operations.h. A test holds every one to its formula.
#include "kernels/cpu/jit/lanes.h"

namespace droves::kernels::cpu {
namespace {

using Form = LaneValue::Form;
using L = LaneOp;

constexpr uint32_t kSign = 0x80000000U;

}  // namespace

uint32_t VectorLoop::add(const LaneStep& step) {
  const auto [found, fresh] =
      made_.try_emplace({step.op, step.args, step.word}, static_cast<uint32_t>(steps_.size()));
  if (fresh) steps_.push_back(step);
  return found->second;
}

LaneValue VectorLoop::read(LaneOp location, uint32_t word, bool is_truth) {
  is_truth = is_truth || (location == L::Literal && (word == 0 || word == kTrueBits));
  return {add({.op = location, .word = word}), is_truth ? Form::TruthWord : Form::Word};
}

void VectorLoop::put(uint32_t number, LaneValue value, LaneOp how) {
  add({how, {word_of(value), kNoStep, kNoStep}, number});
}

bool VectorLoop::is(V value, uint32_t word) const {
  return value.form <= Form::TruthWord && steps_[value.step].op == L::Literal &&
         steps_[value.step].word == word;
}

uint32_t VectorLoop::word_of(V value) {
  if (value.form <= Form::TruthWord) return value.step;
  return add({value.form == Form::Mask ? L::And : L::AndNot,
              {value.step, literal(kTrueBits).step, kNoStep}});
}

LaneValue VectorLoop::apply(LaneOp op, V a, V b) {
  return {add({op, {word_of(a), word_of(b), kNoStep}})};
}

LaneValue VectorLoop::nonzero(V value) {
  if (value.form > Form::TruthWord) return value;
  return {apply(L::WholeIsEqual, value, literal(0)).step, Form::InvertedMask};
}

LaneValue VectorLoop::negated(V truth) {
  const V mask = nonzero(truth);
  return {mask.step, mask.form == Form::Mask ? Form::InvertedMask : Form::Mask};
}

LaneValue VectorLoop::both(V a, V b) {
  if (!a.is_truth() || !b.is_truth()) return apply(L::And, a, b);
  a = nonzero(a);
  b = nonzero(b);
  if (a.form == b.form)
    return {add({a.form == Form::Mask ? L::And : L::Or, {a.step, b.step, kNoStep}}), a.form};
  if (a.form == Form::Mask) std::swap(a, b);
  return {add({L::AndNot, {a.step, b.step, kNoStep}}), Form::Mask};
}

LaneValue VectorLoop::either(V a, V b) {
  if (!a.is_truth() || !b.is_truth()) return apply(L::Or, a, b);
  const V not_a = negated(a);
  return negated(both(not_a, negated(b)));
}

LaneValue VectorLoop::differ(V a, V b) {
  return a.is_truth() && is(b, kTrueBits) ? negated(a) : apply(L::Xor, a, b);
}

LaneValue VectorLoop::pick(V when, V yes, V no) {
  when = nonzero(when);
  if (when.form == Form::InvertedMask) std::swap(yes, no);
  when.form = Form::Mask;
  if (yes.is_truth() && no.is_truth()) {
    if (is(no, 0)) return both(when, yes);
    const V otherwise = both(negated(when), no);
    return is(yes, 0) ? otherwise : either(both(when, yes), otherwise);
  }
  if (is(no, 0)) return {add({L::And, {when.step, word_of(yes), kNoStep}})};
  if (is(yes, 0)) return {add({L::AndNot, {when.step, word_of(no), kNoStep}})};
  const LaneStep test = steps_[when.step];
  if (test.op == L::IsLess && test.args[0] == word_of(no) && test.args[1] == word_of(yes))
    return apply(L::Greater, yes, no);
  return {add({L::Blend, {word_of(no), word_of(yes), when.step}})};
}

LaneValue VectorLoop::below(V a, V b) {
  return is(a, 0) ? nonzero(b) : negated(compare(L::WholeIsEqual, apply(L::WholeMax, a, b), a));
}

LaneValue VectorLoop::not_finite(V value) {
  return compare(L::SignedIsGreater, apply(L::And, value, literal(~kSign)), literal(0x7f7fffffU));
}

LaneValue VectorLoop::storable(V value) {
  return pick(not_finite(value), literal(0), apply(L::Add, value, literal(0)));
}

LaneValue VectorLoop::extreme(LaneOp op, V a, V b) {
  return pick(compare(L::IsEqual, a, a), apply(op, a, b), a);
}

LaneValue VectorLoop::to_count(V value) {
  const V large = compare(L::IsAtMost, number(0x1p31F), value);
  const V low = apply(L::Truncate, pick(large, apply(L::Subtract, value, number(0x1p31F)), value));
  const V whole = apply(L::Or, low, pick(large, literal(kSign), literal(0)));
  return pick(compare(L::IsAtMost, number(0x1p32F), value), literal(0xffffffffU),
              pick(compare(L::IsAtMost, number(1), value), whole, literal(0)));
}

LaneValue VectorLoop::draw_bits(const std::array<V, 4>& in) {
  const auto fold = [&](V h, uint32_t bits) {
    return apply(L::Xor, h, apply(L::ShiftRight, h, literal(bits)));
  };
  const auto times = [&](V h, uint32_t factor) {
    return apply(L::WholeMultiply, h, literal(factor));
  };
  const auto stir = [&](V h, uint32_t bits) {
    return fold(times(fold(times(fold(h, bits), 0x85ebca6bU), 13), 0xc2b2ae35U), 16);
  };
  V h = apply(L::WholeAdd, stir(apply(L::Xor, in[2], in[0]), 16), in[1]);
  if (!is(in[3], 0)) h = apply(L::WholeAdd, h, times(in[3], 0x9e3779b9U));
  return stir(h, 15);
}

std::optional<LaneValue> VectorLoop::compute_bits(Opcode code, const std::array<V, 4>& in) {
  const auto [a, b, c, d] = in;
  const auto shift_count = [&](V by) { return apply(L::And, by, literal(31)); };
  switch (code) {
    case Opcode::Select: return pick(a, b, c);
    case Opcode::BitAnd: return both(a, b);
    case Opcode::BitOr: return either(a, b);
    case Opcode::BitXor: return differ(a, b);
    case Opcode::AndAnd: return both(both(a, b), c);
    case Opcode::OrOr: return either(either(a, b), c);
    case Opcode::AndOr: return either(both(a, b), c);
    case Opcode::OrAnd: return both(either(a, b), c);
    case Opcode::XorAnd: return both(differ(a, b), c);
    case Opcode::EqualAnd: return both(compare(L::WholeIsEqual, a, b), c);
    case Opcode::LessAnd: return both(below(a, b), c);
    case Opcode::AndSelect: return pick(both(a, b), c, d);
    case Opcode::EqualSelect: return pick(compare(L::WholeIsEqual, a, b), c, d);
    case Opcode::ShiftLeft: return apply(L::ShiftLeft, a, shift_count(b));
    case Opcode::ShiftRight: return apply(L::ShiftRight, a, shift_count(b));
    case Opcode::WholeAdd: return apply(L::WholeAdd, a, b);
    case Opcode::WholeSubtract: return apply(L::WholeSubtract, a, b);
    case Opcode::WholeMultiply: return apply(L::WholeMultiply, a, b);
    case Opcode::WholeEqual: return compare(L::WholeIsEqual, a, b);
    case Opcode::WholeLess: return below(a, b);
    case Opcode::ToCount: return to_count(a);
    case Opcode::DrawBits: return draw_bits(in);
    case Opcode::Uniform:
      return apply(L::Multiply, apply(L::SignedToFloat, apply(L::ShiftRight, a, literal(8))),
                   number(0x1p-24F));
    case Opcode::WholeToFloat: {
      // Both halves are exact, so only their sum is rounded.
      const V high = apply(L::SignedToFloat, apply(L::ShiftRight, a, literal(16)));
      const V low = apply(L::SignedToFloat, apply(L::And, a, literal(0xffffU)));
      return apply(L::Add, apply(L::Multiply, high, number(0x1p16F)), low);
    }
    default: return std::nullopt;
  }
}

std::optional<LaneValue> VectorLoop::compute_floats(Opcode code, const std::array<V, 4>& in) {
  const auto [a, b, c, d] = in;
  switch (code) {
    case Opcode::Less: return compare(L::IsLess, a, b);
    case Opcode::LessEqual: return compare(L::IsAtMost, a, b);
    case Opcode::Greater: return compare(L::IsLess, b, a);
    case Opcode::GreaterEqual: return compare(L::IsAtMost, b, a);
    case Opcode::Equal: return compare(L::IsEqual, a, b);
    case Opcode::NotEqual: return negated(compare(L::IsEqual, a, b));
    case Opcode::Add: return apply(L::Add, a, b);
    case Opcode::Subtract: return apply(L::Subtract, a, b);
    case Opcode::Multiply: return apply(L::Multiply, a, b);
    case Opcode::Divide: return apply(L::Divide, a, b);
    case Opcode::Negate: return apply(L::Xor, a, literal(kSign));
    case Opcode::Min: return extreme(L::Lesser, a, b);
    case Opcode::Max: return extreme(L::Greater, a, b);
    case Opcode::Clamp: return extreme(L::Greater, extreme(L::Lesser, a, c), b);
    case Opcode::Lerp: return apply(L::Add, a, apply(L::Multiply, apply(L::Subtract, b, a), c));
    case Opcode::Abs: return apply(L::And, a, literal(~kSign));
    case Opcode::Floor: return apply(L::Floor, a);
    case Opcode::Sqrt: return apply(L::Sqrt, a);
    case Opcode::Unit: return apply(L::Greater, literal(0), apply(L::Lesser, number(1), a));
    case Opcode::Holds: return compare(L::IsLess, literal(0), apply(L::And, a, literal(~kSign)));
    case Opcode::NotFinite: return not_finite(a);
    case Opcode::IfNotFinite: return pick(both(not_finite(a), nonzero(b)), c, literal(0));
    case Opcode::Storable: return storable(a);
    case Opcode::Bounded: return storable(apply(L::Greater, b, apply(L::Lesser, c, a)));
    default: return std::nullopt;
  }
}

std::optional<LaneValue> VectorLoop::compute_geometry(Opcode code, V a, V b) {
  const V zero = literal(0);
  const auto less = [&](V x, V y) { return compare(L::IsLess, x, y); };
  switch (code) {
    case Opcode::Wrapped: {
      const V laps = apply(L::Floor, apply(L::Divide, a, b));
      const V rest = apply(L::Subtract, a, apply(L::Multiply, b, laps));
      const V inside = pick(less(rest, zero), apply(L::Add, rest, b), rest);
      return pick(both(less(zero, inside), less(inside, b)), inside, zero);
    }
    case Opcode::Walled: return pick(less(zero, a), apply(L::Lesser, a, b), zero);
    case Opcode::Shortest: {
      const V half = apply(L::Multiply, number(0.5F), b);
      const V raised = pick(less(a, apply(L::Xor, half, literal(kSign))), apply(L::Add, a, b), a);
      return pick(less(half, a), apply(L::Subtract, a, b), raised);
    }
    case Opcode::PlainAngle: {
      constexpr float kTurn = 2 * maths::kPi;
      const V turns =
          apply(L::Floor, apply(L::Add, apply(L::Multiply, a, number(1 / kTurn)), number(0.5F)));
      return storable(apply(L::Subtract, a, apply(L::Multiply, number(kTurn), turns)));
    }
    case Opcode::CellAt: {
      const V cell =
          apply(L::Truncate, apply(L::Lesser, apply(L::Greater, a, zero), number(0x1p30F)));
      return apply(L::SignedMin, cell, apply(L::WholeSubtract, b, literal(1)));
    }
    default: return std::nullopt;
  }
}

std::optional<LaneValue> VectorLoop::compute(Opcode code, const std::array<LaneValue, 4>& in) {
  if (const std::optional<V> bits = compute_bits(code, in)) return bits;
  if (const std::optional<V> floats = compute_floats(code, in)) return floats;
  return compute_geometry(code, in[0], in[1]);
}

bool VectorLoop::can_compute(Opcode code) {
  static const auto kKnown = [] {
    std::array<bool, static_cast<size_t>(Opcode::OwnRef)> known = {};
    VectorLoop trial;
    const V any = trial.read(L::Own, 0);
    for (size_t i = 0; i < known.size(); ++i)
      known[i] = trial.compute(static_cast<Opcode>(i), {any, any, any, any}).has_value();
    return known;
  }();
  return code < Opcode::OwnRef && kKnown[static_cast<size_t>(code)];
}

}  // namespace droves::kernels::cpu
