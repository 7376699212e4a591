// The JIT's intermediate form: the body of a loop over rows, as steps that are each one SIMD
// instruction.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "kernels/bytecode/program.h"

namespace droves::kernels::cpu {

enum class LaneOp : uint8_t {
  // These are operands in memory, numbered by `word`.
  Literal,
  Uniform,   ///< A register that is the same on every row.
  Own,       ///< A register in its own lanes.
  Borrowed,  ///< A register that may still be in a column.
  // A comparison gives all ones or 0.
  And,
  AndNot,  ///< b, where a has no bit.
  Or,
  Xor,
  Blend,  ///< b where the comparison c holds, else a.
  Add,
  Subtract,
  Multiply,
  Divide,
  Sqrt,
  Floor,
  Lesser,   ///< a < b ? a : b
  Greater,  ///< a > b ? a : b
  IsLess,
  IsAtMost,
  IsEqual,
  WholeAdd,
  WholeSubtract,
  WholeMultiply,
  WholeMax,
  WholeIsEqual,
  SignedMin,
  SignedIsGreater,
  ShiftLeft,
  ShiftRight,
  SignedToFloat,
  Truncate,
  Put,          ///< a, in the register that `word` numbers.
  PutBorrowed,  ///< The same for one that may be in a column.
};

inline constexpr uint32_t kNoStep = 0xffffffffU;

struct LaneStep {
  LaneOp op = LaneOp::Literal;
  std::array<uint32_t, 3> args = {kNoStep, kNoStep, kNoStep};  ///< Earlier steps.
  uint32_t word = 0;

  bool is_in_memory() const { return op <= LaneOp::Borrowed; }
  bool is_put() const { return op >= LaneOp::Put; }
};

/// A register's value. A truth stays the comparison that made it until its word is asked for.
struct LaneValue {
  enum class Form : uint8_t { Word, TruthWord, Mask, InvertedMask };
  uint32_t step = kNoStep;
  Form form = Form::Word;

  bool is_truth() const { return form != Form::Word; }
};

class VectorLoop {
 public:
  LaneValue read(LaneOp location, uint32_t word, bool is_truth = false);
  /// What the instruction computes, to the bit, but for the payload of a NaN. Empty if it is one
  /// that is left to the interpreter.
  std::optional<LaneValue> compute(Opcode code, const std::array<LaneValue, 4>& in);
  void put(uint32_t number, LaneValue value, LaneOp how = LaneOp::Put);

  static bool can_compute(Opcode code);
  const std::vector<LaneStep>& steps() const { return steps_; }

 private:
  using V = LaneValue;

  uint32_t add(const LaneStep& step);
  V literal(uint32_t word) { return read(LaneOp::Literal, word); }
  V number(float value) { return literal(to_bits(value)); }
  bool is(V value, uint32_t word) const;
  uint32_t word_of(V value);
  V apply(LaneOp op, V a, V b = {});
  V compare(LaneOp op, V a, V b) { return {apply(op, a, b).step, V::Form::Mask}; }

  V nonzero(V value);
  V negated(V truth);
  V both(V a, V b);
  V either(V a, V b);
  V differ(V a, V b);
  V pick(V when, V yes, V no);
  V below(V a, V b);

  V not_finite(V value);
  V storable(V value);
  V extreme(LaneOp op, V a, V b);
  V to_count(V value);
  V draw_bits(const std::array<V, 4>& in);

  std::optional<V> compute_bits(Opcode code, const std::array<V, 4>& in);
  std::optional<V> compute_floats(Opcode code, const std::array<V, 4>& in);
  std::optional<V> compute_geometry(Opcode code, V a, V b);

  std::vector<LaneStep> steps_;
  std::map<std::tuple<LaneOp, std::array<uint32_t, 3>, uint32_t>, uint32_t> made_;
};

}  // namespace droves::kernels::cpu
