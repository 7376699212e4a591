// The bytecode that every phase is lowered to. It has registers and no branches, and a program runs
// once for each row of a table.
#pragma once

#include <vector>

#include "kernels/bytecode/operations.h"

namespace droves::kernels {

using ColumnId = uint32_t;
inline constexpr ColumnId kNoColumn = 0xffffffffU;

/// A "ref" is a row plus 1. An instruction given the ref 0 reads 0, or does nothing: that is how a
/// condition switches it off. `a`, `b`, `c` and `d` are the inputs, and `column` is the immediate.
enum class Opcode : uint8_t {
#define DROVES_X(name, ...) name,
  DROVES_PURE_OPS(DROVES_X)
#undef DROVES_X
  // Reads.
  OwnRef,
  Argument,     ///< One of the launch's `Arguments`, numbered by the immediate.
  Input,        ///< Likewise, of the pair that a scan is asking about.
  Load,         ///< The own row.
  LoadFlag,     ///< Whether the own row's byte is not 0, in a column of bytes.
  OfWorld,      ///< At ref a, which is never 0, and mostly close to the last row's.
  Search,       ///< How many of the first a rows, which ascend, are at most b.
  Follow,       ///< At ref a.
  Beside,       ///< Where a is not 0, in the row that is b from the own one. b may be negative.
  FollowAmong,  ///< At ref a, in the column that this one lists at index b. If that is missing, 0.
  FollowLong,   ///< One part of a 64-bit column, at ref a.
  FollowSum,    ///< One part of the float64 value of an `ExactSum`, at ref a.
  FollowBands,  ///< Likewise of an aggregate's bands of sums, whose terms are to the power b.
  MapQuery,    ///< The `pathfinding::Query` that is its part, of b, c and d, on the table at ref a.
  TravelCost,  ///< On that table, from b to c, with the limit d. The column begins with a
               ///< `SearchPool`.
  // Atomic updates that give a value.
  Reserve,  ///< Adds 1 to the word at ref a. The new value is a ref that nobody else is given.
  Mark,     ///< Sets the word at ref a to 1. True for the one who found it 0.
  // Effects.
  Scatter,      ///< b, at ref a, where nobody else writes another value.
  ScatterLong,  ///< Likewise (b, c).
  Lower,        ///< The 64-bit minimum with (b, c), at ref a.
  Count,        ///< Adds b to the 64-bit counter at ref a.
  Sum,          ///< Adds the float b to the `ExactSum` at ref a.
  Warn,         ///< Keeps the first tick b, and that tick's lowest id (c, d), at ref a.
  Output,       ///< Answers a scan with a, numbered by the immediate.
  Store,        ///< a, in the own row.
  StoreLong,    ///< (a, b), in the own row.
};

// Those whose immediate is a column.
// clang-format off
#define DROVES_COLUMN_OPS(X)                                                                   \
  X(Load) X(OfWorld) X(Search) X(Follow) X(FollowAmong) X(FollowLong) X(FollowSum) X(Reserve)  \
  X(FollowBands) X(Mark) X(Scatter) X(ScatterLong) X(Lower) X(Count) X(Sum) X(Warn) X(Store)   \
  X(StoreLong) X(Beside) X(LoadFlag) X(MapQuery) X(TravelCost)
// clang-format on

DROVES_INLINE bool is_effect(Opcode code) { return code >= Opcode::Scatter; }
/// Whether an `a` of 0 switches it off.
DROVES_INLINE bool is_predicated(Opcode code) {
  return code >= Opcode::Follow && code <= Opcode::Warn;
}
DROVES_INLINE bool has_column(Opcode code) {
  return code >= Opcode::Load && code != Opcode::Output;
}
DROVES_INLINE bool writes_column(Opcode code) {
  return code >= Opcode::Reserve && has_column(code);
}
constexpr Opcode code_of(Op op) { return static_cast<Opcode>(op); }

struct alignas(16) Instruction {
  Opcode code = Opcode::OwnRef;
  /// Of a 64-bit value. In a `Load`, 1 says that the column stays as it is for as long as the value
  /// is needed, so the device may read it where it lies. In a `Beside`, 1 says that any value
  /// will do where a is 0.
  uint8_t part = 0;
  uint16_t out = 0;  ///< Never one of the inputs.
  uint16_t in[4] = {};
  uint32_t immediate = 0;
};

struct Program {
  uint32_t serial = 0;  ///< Unique in its model, so that the device can cache its compiled code.
  /// The first registers hold these.
  std::vector<uint32_t> constants;
  /// The first `prologue` instructions give the same result on every row.
  std::vector<Instruction> instructions;
  uint32_t prologue = 0;
  /// The registers in which the prologue leaves values for the rest.
  std::vector<uint16_t> shared;
  uint32_t registers = 0;
  /// If given, the program changes nothing on a row where this column is 0, so the device may skip
  /// it.
  ColumnId mask = kNoColumn;
};

/// What a program may be told of one kind's grid of cells.
enum GridArgument : uint8_t { kStrips, kColumns, kCellsOfAllWorlds, kIsEven, kGridArguments };

struct Arguments {
  uint32_t words[kGridArguments] = {};
};

/// What a running program can reach.
struct Bindings {
  uint32_t* const* columns = nullptr;
  Arguments arguments = {};
};

/// A program that a scan runs for pairs of agents has these inputs and outputs. Each `Sum` in it
/// adds to the observer's own row, so the device may keep the total in registers.
enum PairInput : uint8_t { kObserverRef, kCandidateRef, kSquaredDistance, kPairInputs };
enum PairOutput : uint8_t { kPasses, kScore, kScoreLow, kPairOutputs };

}  // namespace droves::kernels
