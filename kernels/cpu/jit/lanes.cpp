#include "kernels/cpu/jit/lanes.h"

#include <algorithm>
#include <bit>

#include "kernels/bytecode/operations.h"

namespace droves::kernels::cpu {
namespace {

using L = LaneOp;

constexpr uint32_t kSign = 0x80000000U;

}  // namespace

bool is_rare(const std::vector<LaneStep>& steps, StepId mask) {
  const LaneStep& test = steps[mask];
  if (test.op == L::Either || test.op == L::Both) return is_rare(steps, test.args[0]);
  return test.op == L::IsAtMost && steps[test.args[0]].op == L::Literal &&
         low_word(steps[test.args[0]].word) == to_bits(kExtendedFrom);
}

StepId& VectorLoop::entry_for(const LaneStep& step) {
  uint64_t hash = step.word * 31 + static_cast<uint64_t>(step.op);
  for (const StepId arg : step.args) hash = std::rotl(hash, 13) + arg;
  for (hash = draws::mix(hash);; ++hash) {
    StepId& entry = made_[hash & (made_.size() - 1)];
    if (entry == kNoStep || steps_[entry] == step) return entry;
  }
}

StepId VectorLoop::add(LaneStep step) {
  for (const StepId arg : step.args) {
    if (arg != kNoStep) step.pace = std::max(step.pace, steps_[arg].pace);
  }
  if (2 * steps_.size() >= made_.size()) {
    made_.assign(std::max<size_t>(4 * made_.size(), 512), kNoStep);
    for (StepId id = 0; id < steps_.size(); ++id) entry_for(steps_[id]) = id;
  }
  if (step.is_effect()) step.pace = Pace::EachVector;
  StepId& entry = entry_for(step);
  if (entry != kNoStep && !step.is_effect()) return entry;
  entry = static_cast<StepId>(steps_.size());
  steps_.push_back(step);
  return entry;
}

StepId VectorLoop::always() { return plain(L::WholeIsEqual, literal(0), literal(0)); }

bool VectorLoop::is(StepId id, uint32_t word) const {
  return steps_[id].op == L::Literal && steps_[id].word == join_words(word, word);
}

/// `kNoStep` unless the word is known to be a truth.
StepId VectorLoop::mask_of_truth(StepId word) {
  if (is(word, kTrueBits)) return always();
  const LaneStep& step = steps_[word];
  return step.op == L::Keep && step.word == 0 && is(step.args[1], kTrueBits) ? step.args[0]
                                                                             : kNoStep;
}

bool VectorLoop::has_no_sign(StepId word) const {
  const LaneStep& step = steps_[word];
  return step.op == L::And ? has_no_sign(step.args[1])
                           : step.op == L::Literal && (step.word & kSign) == 0;
}

StepId VectorLoop::on_bits(LaneOp op, StepId a, StepId b) {
  if (is(a, 0)) std::swap(a, b);
  if (is(b, 0)) return op == L::And ? b : a;
  const StepId first = mask_of_truth(a);
  const StepId second = mask_of_truth(b);
  if (first == kNoStep || second == kNoStep || (op == L::Xor && second != always()))
    return plain(op, a, b);
  const StepId mask = op == L::Xor ? apply(L::Not, first)
                                   : apply(op == L::And ? L::Both : L::Either, first, second);
  return select(mask, literal(kTrueBits), literal(0));
}

StepId VectorLoop::on_masks(LaneOp op, StepId a, StepId b) {
  if (a == b) return a;
  if (a == always() || b == always()) return (op == L::Both) == (a == always()) ? b : a;
  if (op == L::Both && steps_[b].op == L::Not) return plain(L::FirstOnly, a, steps_[b].args[0]);
  return plain(op, a, b);
}

StepId VectorLoop::nonzero(StepId word) {
  const LaneStep step = steps_[word];
  if ((step.op == L::Literal && low_word(step.word) != 0) ||
      std::ranges::count(never_zero_, word) != 0)
    return always();
  if (step.op == L::Keep) return apply(L::Both, step.args[0], nonzero(step.args[1]));
  return has_mask_registers() ? plain(L::IsNonzero, word, word)
                              : apply(L::Not, plain(L::WholeIsEqual, word, literal(0)));
}

StepId VectorLoop::without_avx512(LaneOp op, StepId a, StepId b) {
  const auto high = [&](StepId value) { return plain(L::LongShiftRight, value, long_literal(32)); };
  const auto low_words = [&](StepId mask) { return plain(L::LowWords, mask); };
  switch (op) {
    case L::WholeIsGreater:
      if (has_no_sign(a) && has_no_sign(b)) return plain(L::SignedIsGreater, a, b);
      return plain(L::SignedIsGreater, plain(L::Xor, a, literal(kSign)),
                   plain(L::Xor, b, literal(kSign)));
    case L::WholeToFloat: {
      // Both halves are exact, so only their sum is rounded.
      const StepId upper = plain(L::SignedToFloat, plain(L::ShiftRight, a, literal(16)));
      const StepId lower = plain(L::SignedToFloat, plain(L::And, a, literal(0xffffU)));
      return plain(L::Add, plain(L::Multiply, upper, literal(to_bits(0x1p16F))), lower);
    }
    case L::LongMultiply: {
      const StepId first = plain(L::LongProductOfLows, high(a), b);
      const StepId cross = plain(L::LongAdd, first, plain(L::LongProductOfLows, a, high(b)));
      const StepId shifted = plain(L::LongShiftLeft, cross, long_literal(32));
      return plain(L::LongAdd, shifted, plain(L::LongProductOfLows, a, b));
    }
    case L::JoinMasks: {
      const StepId lower = low_words(a);
      return plain(L::JoinHalves, lower, low_words(b));
    }
    default: return plain(op, a, b);
  }
}

StepId VectorLoop::apply(LaneOp op, StepId a, StepId b) {
  switch (op) {
    case L::And:
    case L::Or:
    case L::Xor: return on_bits(op, a, b);
    case L::Both:
    case L::Either: return on_masks(op, a, b);
    case L::IsNonzero: return nonzero(a);
    case L::Not: return steps_[a].op == L::Not ? steps_[a].args[0] : plain(op, a);
    case L::IsLess:
      if (is(a, 0) && steps_[b].op == L::And && is(steps_[b].args[1], ~kSign))
        return plain(L::IsLessOrGreater, steps_[b].args[0], a);
      break;
    case L::WholeIsGreater:
      if (is(b, 0)) return nonzero(a);
      break;
    case L::WholeIsEqual:
      if (is(b, 0) && steps_[a].op == L::Keep) return apply(L::Not, nonzero(a));
      break;
    case L::WholeAdd:
    case L::Subtract:
    case L::WideSubtract:
      if (is(b, 0)) return a;
      break;
    case L::WholeMultiply:
    case L::FloatToWide:
    case L::WholeToLong:
    case L::LongShiftLeft:
      if (is(a, 0)) return a;
      break;
    default: break;
  }
  return has_mask_registers() ? plain(op, a, b) : without_avx512(op, a, b);
}

StepId VectorLoop::select(StepId mask, StepId yes, StepId no, bool is_wide) {
  if (mask == always() || yes == no) return yes;
  const LaneStep test = steps_[mask];
  const auto compares = [&](LaneOp op, StepId a, StepId b) {
    return !is_wide && test.op == op && test.args[0] == a && test.args[1] == b;
  };
  if (compares(L::IsLess, yes, no)) return plain(L::Lesser, yes, no);
  if (compares(L::IsLess, no, yes)) return plain(L::Greater, yes, no);
  if (compares(L::SignedIsGreater, no, yes)) return plain(L::SignedMin, yes, no);
  const uint64_t width = is_wide ? 1 : 0;
  if (is(yes, 0) && !is_wide && (mask_of_truth(no) != kNoStep || test.op == L::Not))
    return select(apply(L::Not, mask), no, yes);
  if (steps_[yes].op == L::Keep && steps_[yes].args[0] == mask) yes = steps_[yes].args[1];
  if (test.op == L::Not && !is(no, 0)) return select(test.args[0], no, yes, is_wide);
  if (!is(no, 0)) return add({L::Blend, {mask, yes, no, kNoStep, kNoStep}, width});
  if (const LaneStep inner = steps_[yes]; inner.op == L::Keep && !is_wide) {
    mask = apply(L::Both, mask, inner.args[0]);
    yes = inner.args[1];
  }
  return add({L::Keep, {mask, yes, kNoStep, kNoStep, kNoStep}, width});
}

StepId VectorLoop::half_of(StepId vector, uint32_t half) {
  if (steps_[vector].op == L::JoinHalves) return steps_[vector].args[half];
  return half == 0 || steps_[vector].op == L::Literal ? vector : plain(L::UpperHalf, vector);
}

StepId VectorLoop::half_of_mask(StepId mask, uint32_t half) {
  const LaneStep step = steps_[mask];
  if (step.op == L::JoinMasks) return step.args[half];
  if (has_mask_registers()) return half == 0 ? mask : plain(L::UpperMask, mask);
  if (step.op == L::JoinHalves) return steps_[step.args[half]].args[0];
  return plain(L::SignedToLong, half_of(mask, half));
}

}  // namespace droves::kernels::cpu
