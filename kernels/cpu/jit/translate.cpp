// Translates a bytecode program into vector steps. Writes to other rows are left to the
// interpreter, which does them for a block of rows at a time, and so with far fewer atomic
// operations.
#include <algorithm>
#include <map>
#include <set>

#include "kernels/cpu/jit/jit.h"
#include "kernels/cpu/jit/traced.h"

namespace droves::kernels::cpu {
namespace {

using traced::Word;

/// What one of the program's registers holds for now.
struct Held {
  StepId step = kNoStep;  ///< Missing if only the interpreter will know the value.
  uint16_t in_rest = 0;   ///< The interpreter's register for it, in that case.
  bool is_uniform = false;
  /// The value that a `Storable` or an `IfNotFinite` checked, or else `step`.
  StepId unchecked = kNoStep;
};

using Operands = std::array<Word, 4>;

template <class Operation>
StepId trace(const Operands& in, uint32_t part) {
  return Operation::of(in[0], in[1], in[2], in[3], part).step();
}

#define DROVES_X(name, ...) &trace<pure::name>,
constexpr std::array kFormulas = {DROVES_OPS(DROVES_X) DROVES_WORD_OPS(DROVES_X)};
#undef DROVES_X

class Translator {
 public:
  Translator(const Program& program, JitMode mode, uint32_t lanes)
      : program_(program), mode_(mode), loop_(lanes), held_(program.registers) {
    jit_.rest.registers = kCallResult + 1;
    jit_.rest.mask = mode == JitMode::Picked ? program.mask : kNoColumn;
    jit_.lanes = lanes;
    for (size_t i = 0; i < program.constants.size(); ++i)
      held_[i] = {loop_.literal(program.constants[i]), 0, true,
                  loop_.literal(program.constants[i])};
  }

  Translation run() {
    find_lanes();
    for (size_t i = 0; i < program_.instructions.size(); ++i)
      add(program_.instructions[i], i < program_.prologue);
    for (const auto& [ref, unchecked] : pair_warnings_) {
      if (!summed_.contains(unchecked))
        note_size(loop_.select(paired_where(ref), all_ones(), zero_));
    }
    if (has_one_candidate()) add_to_total(L::LargestWord, kLargestTerm, largest_);
    return {std::move(loop_), std::move(jit_)};
  }

 private:
  using L = LaneOp;

  bool has_one_candidate() const { return mode_ >= JitMode::PairTotals; }
  Word word(StepId step) { return {loop_, step}; }
  StepId all_ones() { return loop_.literal(0xffffffffU); }

  StepId step(LaneOp op, uint64_t number, Pace pace, StepId a = kNoStep, StepId b = kNoStep,
              StepId c = kNoStep) {
    return loop_.add({op, {a, b, c, kNoStep, kNoStep}, number, pace});
  }
  StepId listed(PairInput input) { return step(L::LoadList, input, Pace::EachVector); }

  void find_lanes() {
    const Word numbers = word(step(L::Iota, 0, Pace::Once));
    if (has_one_candidate()) {
      const auto given = [&](size_t offset) {
        return word(step(L::Argument, offset, Pace::EachCall));
      };
      own_ref_ = (given(offsetof(JitFrame, first_observer)) + (numbers + 1)).step();
      observers_ = (numbers < given(offsetof(JitFrame, observers))).step();
      live_ = (word(listed(kSquaredDistance)) != kNoPair).step();
    } else {
      own_ref_ = mode_ == JitMode::Consecutive
                     ? (word(step(L::Row, 0, Pace::EachVector)) + (numbers + 1)).step()
                     : listed(kObserverRef);
      live_ = step(L::Live, 0, Pace::EachVector);
    }
    loop_.never_zero(own_ref_);
    candidate_ = listed(kCandidateRef);
    if (has_one_candidate()) candidate_ = loop_.apply(L::FirstLane, candidate_);
    loop_.never_zero(candidate_);
    const bool writes_every_row =
        std::ranges::any_of(program_.instructions,
                            [](const Instruction& each) { return each.code == Opcode::StoreLong; });
    if (mode_ == JitMode::Consecutive && program_.mask != kNoColumn && !writes_every_row)
      step(L::ContinueUnless, 0, Pace::EachVector, live_where(load(program_.mask)));
  }

  /// The lanes past the last row may hold anything, so no read may follow their refs.
  StepId live_where(StepId ref) {
    const StepId nonzero = loop_.apply(L::IsNonzero, ref);
    if (loop_[ref].pace == Pace::EachVector) return loop_.apply(L::Both, nonzero, live_);
    return loop_.apply(L::Both, nonzero, has_one_candidate() ? observers_ : live_);
  }

  StepId load(ColumnId column) {
    if (mode_ == JitMode::Consecutive) return step(L::LoadRows, column, Pace::EachVector);
    if (has_one_candidate()) return step(L::LoadObservers, column, Pace::EachCall);
    return step(L::Gather, column, Pace::EachVector, live_, own_ref_, zero_);
  }

  StepId load_flag(ColumnId column) {
    const auto listed_bytes = [&] {
      const Word row = word(own_ref_) - 1;
      const StepId words =
          step(L::Gather, column, Pace::EachVector, live_, ((row >> 2U) + 1).step(), zero_);
      return word(words) >> ((row & 3U) << 3U) & 0xffU;
    };
    const Word bytes = mode_ == JitMode::Consecutive
                           ? word(step(L::LoadBytes, column, Pace::EachVector))
                           : listed_bytes();
    return select(bytes != 0U, kTrueBits, 0U).step();
  }

  StepId follow(uint64_t column, const Held& ref) {
    if (ref.is_uniform) return step(L::LoadOne, column, Pace::Once, ref.step);
    const LaneStep made = loop_[ref.step];
    const StepId bare = made.op == L::Keep ? made.args[1] : ref.step;
    if (column >> kStrideShift == 0) {
      const auto where_asked = [&](StepId value) {
        return loop_.select(loop_.apply(L::IsNonzero, ref.step), value, zero_);
      };
      if (bare == candidate_ && has_one_candidate())
        return where_asked(step(L::LoadCandidate, column, Pace::EachVector));
      if (ref.step == own_ref_ || (bare == own_ref_ && has_one_candidate()))
        return where_asked(load(low_word(column)));
      if (bare == own_ref_) return beside(low_word(column), ref.step, zero_);
    }
    return step(L::Gather, column, Pace::Once, live_where(ref.step), bare, zero_);
  }

  StepId beside(ColumnId column, StepId when, StepId rows, bool or_anything = false) {
    if (mode_ != JitMode::Consecutive || loop_[rows].pace != Pace::Once)
      return step(L::Gather, column, Pace::Once, live_where(when),
                  (word(own_ref_) + word(rows)).step(), zero_);
    const StepId address = step(L::Address, column, Pace::Once, rows);
    return step(or_anything ? L::LoadNear : L::LoadShifted, column, Pace::EachVector,
                live_where(when), address);
  }

  /// Neighbouring rows are mostly of neighbouring worlds, whose values one load can fetch.
  StepId of_world(ColumnId column, const Held& ref) {
    if (ref.is_uniform || ref.step == own_ref_) return follow(column, ref);
    const Word apart = word(ref.step) - word(loop_.apply(L::FirstLane, ref.step));
    const StepId near =
        loop_.apply(L::Permute, apart.step(), step(L::LoadFrom, column, Pace::Once, ref.step));
    const StepId far = live_where(select(apart > loop_.lanes() - 1, 1U, 0U).step());
    return step(L::Gather, column, Pace::Once, far, ref.step, near);
  }

  /// Has the interpreter run the instruction, on one vector.
  StepId call(const Instruction& now, const std::array<Held, 4>& in) {
    const bool is_uniform = !is_effect(now.code) && std::ranges::all_of(in, &Held::is_uniform);
    StepId when = loop_.always();
    StepId first = in[0].step;
    if (has_column(now.code)) {
      when = is_uniform ? loop_.apply(L::IsNonzero, first) : live_where(first);
      first = loop_.select(when, first, zero_);
    }
    jit_.calls.push_back({now.code, now.part, kCallResult, {0, 1, 2, 3}, now.immediate});
    return loop_.add({is_effect(now.code) ? L::CallForEffect : L::Call,
                      {when, first, in[1].step, in[2].step, in[3].step},
                      jit_.calls.size() - 1});
  }

  /// Extended arithmetic gives what plain floats would, unless a number is large or has a low part.
  /// The scheduler branches over `in_full` for a vector that has no such lane.
  StepId with_shortcut(const Instruction& now, const std::array<Held, 4>& in, StepId in_full) {
    const traced::Float a = from_bits(word(in[0].step));
    const traced::Float b = from_bits(word(in[2].step));
    const traced::Float plain = now.code == Opcode::ExactAdd        ? a + b
                                : now.code == Opcode::ExactMultiply ? a * b
                                : now.code == Opcode::ExactDivide   ? a / b
                                                                    : maths::floor(a);
    StepId is_hard = (maths::abs(plain) >= kExtendedFrom).step();
    if (now.code == Opcode::ExactDivide)
      is_hard = loop_.apply(L::Either, is_hard, (maths::abs(a) >= kLastWholeFloat).step());
    for (const StepId low : {in[1].step, in[3].step}) {
      if (low == zero_) continue;
      const LaneStep made = loop_[low];
      is_hard = loop_.apply(L::Either, is_hard,
                            made.op == L::Keep ? made.args[0] : loop_.apply(L::IsNonzero, low));
    }
    if (now.part != 0) return loop_.select(is_hard, in_full, zero_);
    return loop_.select(is_hard, in_full,
                        (now.code == Opcode::ExactAdd ? plain + 0.0F : plain).step());
  }

  StepId value_of(const Instruction& now, const std::array<Held, 4>& in) {
    if (const auto code = static_cast<size_t>(now.code); code < kFormulas.size()) {
      const StepId value = kFormulas[code](
          {word(in[0].step), word(in[1].step), word(in[2].step), word(in[3].step)}, now.part);
      constexpr std::array kWithShortcuts = {Opcode::ExactAdd, Opcode::ExactMultiply,
                                             Opcode::ExactDivide, Opcode::ExactFloor};
      return std::ranges::count(kWithShortcuts, now.code) != 0 ? with_shortcut(now, in, value)
                                                               : value;
    }
    switch (now.code) {
      case Opcode::OwnRef: return own_ref_;
      case Opcode::Argument:
        return step(L::Argument, offsetof(JitFrame, arguments) + now.immediate * sizeof(uint32_t),
                    Pace::Once);
      case Opcode::Input:
        if (now.immediate == kSquaredDistance) return listed(kSquaredDistance);
        return now.immediate == kObserverRef ? own_ref_ : candidate_;
      case Opcode::Load: return load(now.immediate);
      case Opcode::LoadFlag: return load_flag(now.immediate);
      case Opcode::OfWorld: return of_world(now.immediate, in[0]);
      case Opcode::Follow: return follow(now.immediate, in[0]);
      case Opcode::FollowLong:
        return follow(join_words(now.immediate, now.part != 0 ? 3 : 1), in[0]);
      case Opcode::Beside: return beside(now.immediate, in[0].step, in[1].step, now.part != 0);
      default: return call(now, in);
    }
  }

  void note_size(StepId bits) {
    largest_ = largest_ == zero_ ? bits : loop_.apply(L::WholeMax, largest_, bits);
  }

  StepId paired_where(StepId word) {
    return loop_.apply(L::Both, loop_.apply(L::IsNonzero, word), live_);
  }
  void add_to_total(LaneOp op, size_t total, StepId value) {
    step(op, total, Pace::EachVector, loop_.always(), value);
  }

  /// A term that is not finite counts as too large, and so needs no check of its own. A second term
  /// for the same sum is the first one's low part, which is seldom there.
  void add_term(ColumnId column, StepId ref, const Held& value) {
    const bool is_low_part = !jit_.sums.empty() && jit_.sums.back().column == column;
    const StepId counts = paired_where(ref);
    const traced::Float term = from_bits(word(loop_.select(counts, value.unchecked, zero_)));
    traced::Long units = bit_cast<uint64_t>(convert<double>(term) + kUnitsShift);
    if (is_low_part) {
      units = units + (0 - bit_cast<uint64_t>(kUnitsShift));
    } else {
      summed_.insert(value.unchecked);
      note_size(to_bits(maths::abs(term)).step());
    }
    for (const uint32_t half : {0, 1}) {
      step(L::TotalOfLongs, kFirstSum + 2 * jit_.sums.size() + half, Pace::EachVector,
           is_low_part ? counts : loop_.always(), units.step(half));
    }
    jit_.sums.push_back({column, !is_low_part});
  }

  void add_output(uint32_t output, StepId value) {
    if (has_one_candidate() && output == kPasses) {
      value = loop_.select(paired_where(value), loop_.literal(1), zero_);
      add_to_total(L::TotalOfWords, kPassCount, value);
    }
    if (mode_ != JitMode::PairTotals) step(L::StoreList, output, Pace::EachVector, value);
  }

  /// False if it is left to the interpreter.
  bool add_effect(const Instruction& now, const std::array<Held, 4>& in) {
    if (now.code == Opcode::Store && mode_ == JitMode::Consecutive) {
      step(L::StoreRows, now.immediate, Pace::EachVector, in[0].step, live_);
    } else if (now.code == Opcode::Output) {
      add_output(now.immediate, in[0].step);
    } else if (now.code == Opcode::Warn && has_one_candidate()) {
      pair_warnings_.emplace_back(in[0].step, in[0].unchecked);
    } else if (now.code == Opcode::Warn) {
      call(now, in);
    } else if (now.code == Opcode::Sum && has_one_candidate()) {
      add_term(now.immediate, in[0].step, in[1]);
    } else {
      return false;
    }
    return true;
  }

  uint16_t take_register() { return static_cast<uint16_t>(jit_.rest.registers++); }

  void leave_to_interpreter(Instruction now, const std::array<Held, 4>& in) {
    for (size_t i = 0; i < in.size(); ++i) {
      now.in[i] = in[i].in_rest;
      if (in[i].step == kNoStep) continue;
      const auto [put, fresh] = put_.try_emplace(in[i].step);
      if (fresh) step(L::Put, put->second = take_register(), Pace::EachVector, in[i].step);
      now.in[i] = put->second;
    }
    if (!is_effect(now.code)) {
      Held& result = held_[now.out];
      result = {.in_rest = now.out = take_register()};
    }
    jit_.rest.instructions.push_back(now);
  }

  void add(const Instruction& now, bool is_uniform) {
    std::array<Held, 4> in;
    for (size_t i = 0; i < in.size(); ++i) in[i] = held_[now.in[i]];
    const bool is_known = std::ranges::count(in, kNoStep, &Held::step) == 0;
    if (is_known && now.code < Opcode::Reserve) {
      const StepId value = value_of(now, in);
      const bool checks = now.code == Opcode::Storable || now.code == Opcode::IfNotFinite;
      held_[now.out] = {value, 0, is_uniform, checks ? in[0].step : value};
    } else if (!is_known || !add_effect(now, in)) {
      leave_to_interpreter(now, in);
    }
  }

  const Program& program_;
  JitMode mode_;
  VectorLoop loop_;
  JitProgram jit_;
  std::vector<Held> held_;  ///< By register.
  StepId zero_ = loop_.literal(0);
  StepId largest_ = zero_;  ///< The bits of the largest term of a pair.
  StepId own_ref_ = kNoStep;
  StepId candidate_ = kNoStep;
  StepId live_ = kNoStep;
  StepId observers_ = kNoStep;  ///< The lanes that have one, whether or not it sees the candidate.
  std::map<StepId, uint16_t> put_;
  std::set<StepId> summed_;
  std::vector<std::pair<StepId, StepId>> pair_warnings_;  ///< A ref, and the value that it checks.
};

}  // namespace

Translation translate(const Program& program, JitMode mode, uint32_t lanes) {
  return Translator(program, mode, lanes).run();
}

}  // namespace droves::kernels::cpu
