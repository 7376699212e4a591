// The JIT compiler's intermediate representation: a loop over rows, in static single assignment
// form, as steps that are each about one SIMD instruction.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace droves::kernels::cpu {

/// `a`, `b`, `c` and `d` are a step's arguments. "Wide" and "long" steps work on float64s and
/// 64-bit integers, of which a vector holds only half as many.
enum class LaneOp : uint8_t {
  // These two are operands in memory.
  Literal,  ///< `word`, over and over.
  Iota,     ///< Each lane's number.
  // Bits, and integers.
  And,
  Or,
  Xor,
  WholeAdd,
  WholeSubtract,
  WholeMultiply,
  WholeMax,
  SignedMin,
  ShiftLeft,
  ShiftRight,
  SignedShiftRight,
  LongAdd,
  LongMultiply,
  LongProductOfLows,
  LongShiftLeft,
  LongShiftRight,
  // Reals.
  Add,
  Subtract,
  Multiply,
  Divide,
  Lesser,   ///< a < b ? a : b
  Greater,  ///< a > b ? a : b
  WideAdd,
  WideSubtract,
  WideMultiply,
  WideDivide,
  Sqrt,
  Floor,
  WideSqrt,
  WideFloor,
  // Conversions. Those to 64 bits read the lower half of a vector, and those from 64 bits fill it.
  SignedToFloat,
  WholeToFloat,
  Truncate,
  FloatToWide,
  SignedToWide,
  WholeToLong,
  SignedToLong,
  WideToFloat,
  WideTruncate,
  LowWords,
  // Shuffles.
  UpperHalf,
  JoinHalves,
  FirstLane,  ///< In every lane.
  Permute,    ///< The lane of b that a numbers.
  // Choices by a mask. `word` is 1 if the lanes have 64 bits.
  Keep,   ///< b where a holds, else 0.
  Blend,  ///< b where a holds, else c.
  // Reads. `word` is a column, unless it says otherwise.
  Argument,  ///< `word` is an offset in the `JitFrame`.
  Row,       ///< That of the first lane, in every lane.
  LoadRows,
  LoadBytes,      ///< The rows of a column of bytes.
  LoadObservers,  ///< The rows from `JitFrame::first_observer`.
  LoadList,       ///< `word` is a `PairInput`.
  LoadCandidate,  ///< At the ref that is listed as the candidate, in every lane.
  LoadOne,        ///< At the ref in a's first lane, in every lane. See `kStrideShift`.
  LoadFrom,       ///< The rows from that ref on, which is not 0.
  Address,        ///< Of the row that is a from row 0.
  LoadShifted,    ///< Where a holds, the rows at address b. Else 0.
  LoadNear,       ///< The same, but else anything.
  Gather,         ///< Where a holds, at the refs b. Else c. See `kStrideShift`.
  // Masks.
  Live,  ///< The lanes that have a row.
  // A comparison is negated if `word` is 1.
  IsLess,
  IsAtMost,
  IsEqual,
  IsLessOrGreater,
  WideIsLess,
  WideIsAtMost,
  WholeIsEqual,
  WholeIsGreater,
  SignedIsGreater,
  IsNonzero,  ///< a & b.
  Not,
  Both,
  FirstOnly,  ///< a and not b.
  Either,
  JoinMasks,  ///< Of two halves.
  UpperMask,
  // Has the interpreter run call number `word` on b to e, if a holds in any lane. Else it gives 0.
  Call,
  // Effects.
  CallForEffect,
  StoreRows,  ///< a, where b holds.
  StoreList,  ///< `word` is a `PairOutput`.
  Put,        ///< a, in the interpreter's register that `word` numbers.
  // These three fold b into the total that `word` numbers. They may be skipped if a holds nowhere.
  TotalOfWords,
  TotalOfLongs,
  LargestWord,
  // Control flow.
  ContinueUnless,  ///< If a holds in no lane, puts 0 in the interpreter's registers, and goes on.
  SkipUnless,  ///< Skips to the matching `EndSkip`, unless some lane has a, and b if it is given.
  SkipUnlessFirstOnly,  ///< Likewise for a and not b.
  EndSkip,
};

/// A column of 64-bit values has bit `kStrideShift` set in a step's `word`, and the next bit picks
/// the part.
inline constexpr uint32_t kStrideShift = 32;

/// How often a step must be run.
enum class Pace : uint8_t { Once, EachCall, EachVector };

using StepId = uint32_t;
inline constexpr StepId kNoStep = 0xffffffffU;

/// After `fuse_masks`, a comparison or an operation on two vectors may have a mask here. Its other
/// lanes are then those of the next argument, or else 0.
inline constexpr size_t kMaskArgument = 2;

struct LaneStep {
  LaneOp op = LaneOp::Literal;
  std::array<StepId, 5> args = {kNoStep, kNoStep, kNoStep, kNoStep, kNoStep};
  uint64_t word = 0;
  Pace pace = Pace::Once;

  bool operator==(const LaneStep&) const = default;
  bool is_constant() const { return op <= LaneOp::Iota; }
  bool is_mask() const { return op >= LaneOp::Live && op <= LaneOp::UpperMask; }
  bool is_effect() const { return op >= LaneOp::CallForEffect; }
  bool is_total() const { return op >= LaneOp::TotalOfWords && op <= LaneOp::LargestWord; }
};

/// Whether a mask is a test for a number so large that it has a low part, which few are.
bool is_rare(const std::vector<LaneStep>& steps, StepId mask);

/// Builds the steps, sharing common subexpressions. A truth stays the mask that made it for as long
/// as only logic is done on it.
class VectorLoop {
 public:
  /// With 16 lanes the steps are for AVX-512, and with 8 for AVX2, whose masks are vectors.
  explicit VectorLoop(uint32_t lanes) : lanes_(lanes) {}

  uint32_t lanes() const { return lanes_; }
  bool has_mask_registers() const { return lanes_ == 16; }
  const std::vector<LaneStep>& steps() const { return steps_; }
  const LaneStep& operator[](StepId id) const { return steps_[id]; }

  /// As it is. Its pace is at least that of its arguments.
  StepId add(LaneStep step);
  /// Simplified, and restated if the processor lacks the instruction.
  StepId apply(LaneOp op, StepId a, StepId b = kNoStep);
  StepId select(StepId mask, StepId yes, StepId no, bool is_wide = false);
  /// The mask of one half of the lanes, for 64-bit steps.
  StepId half_of_mask(StepId mask, uint32_t half);
  StepId half_of(StepId vector, uint32_t half);

  StepId literal(uint32_t word) { return long_literal(uint64_t{word} * 0x100000001U); }
  StepId long_literal(uint64_t word) { return add({.op = LaneOp::Literal, .word = word}); }
  /// The mask that holds everywhere.
  StepId always();
  bool is(StepId id, uint32_t word) const;
  /// Tells `apply` that no lane of this is 0.
  StepId never_zero(StepId id) { return never_zero_.emplace_back(id); }

 private:
  /// The place in `made_` that has this step, or else the one that is free for it.
  StepId& entry_for(const LaneStep& step);
  StepId plain(LaneOp op, StepId a, StepId b = kNoStep) {
    return add({op, {a, b, kNoStep, kNoStep, kNoStep}});
  }
  StepId mask_of_truth(StepId word);
  bool has_no_sign(StepId word) const;
  StepId on_bits(LaneOp op, StepId a, StepId b);
  StepId on_masks(LaneOp op, StepId a, StepId b);
  StepId nonzero(StepId word);
  StepId without_avx512(LaneOp op, StepId a, StepId b);

  uint32_t lanes_;
  std::vector<LaneStep> steps_;
  std::vector<StepId> made_;  ///< A hash table, with open addressing.
  std::vector<StepId> never_zero_;
};

/// The steps that an effect needs, for each `Pace`, in the order in which to run them. Costly work
/// that only some rows need is put between `SkipUnless` and `EndSkip`, which are added to `steps`.
std::array<std::vector<StepId>, 3> order_steps(std::vector<LaneStep>& steps);

/// For AVX-512: merges steps of the loop into the masks of others.
void fuse_masks(std::vector<LaneStep>& steps, std::vector<StepId>& order);

}  // namespace droves::kernels::cpu
