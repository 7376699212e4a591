// What the JIT compiler makes, and the frame through which the interpreter and that code talk.
#pragma once

#include <memory>

#include "kernels/bytecode/program.h"

namespace droves::kernels::cpu {

/// The interpreter runs each instruction over this many rows. Dispatch then costs little, and a
/// typical program's registers still fit the first cache.
inline constexpr uint32_t kBlock = 256;

struct alignas(64) Register {
  uint32_t lanes[kBlock];
};

/// The columns of a pair program's inputs and outputs.
struct PairColumns {
  const uint32_t* inputs[kPairInputs] = {};
  uint32_t* outputs[kPairOutputs] = {};
};

struct alignas(64) JitVector {
  uint32_t lanes[16];
};

/// The working memory of compiled code. Its totals come after it, and then its spilled values.
struct JitFrame {
  uint32_t* const* columns;
  Register* registers;  ///< The interpreter's.
  PairColumns pairs;
  Arguments arguments;
  uint32_t begin;  ///< The rows, or the places in the lists, that the body is to run on.
  uint32_t end;
  uint32_t first_observer;  ///< A row.
  uint32_t observers;
  void (*call)(void* interpreter, uint32_t number);
  void* interpreter;
  JitVector live;  ///< The mask of the lanes that have a row.
  JitVector preserved[3];
  JitVector saved[31];

  const JitVector& total(size_t number) const {
    return reinterpret_cast<const JitVector*>(this + 1)[number];
  }
};

/// A call takes its operands from the interpreter's first registers, and leaves its result here.
inline constexpr uint16_t kCallResult = 4;

/// The totals that a pair program keeps for each observer. Each sum has two, of 64-bit lanes.
enum PairTotal : uint8_t { kLargestTerm, kPassCount, kFirstSum };
/// In place of a squared distance: this observer does not see the candidate.
inline constexpr uint32_t kNoPair = 0xffffffffU;
/// A term that is added to this float64 is rounded as an `ExactSum` rounds it, and its units are
/// then what the sum's bits exceed this one's by. It must be smaller than `kLargestQuickTerm`.
inline constexpr double kUnitsShift = 0x1.8p20;
inline constexpr float kLargestQuickTerm = 0x1p19F;

struct SumTotal {
  ColumnId column = kNoColumn;
  bool has_shifts = false;  ///< It includes the bits of `kUnitsShift`, once for each candidate.
};

struct JitProgram {
  using Function = void (*)(JitFrame* frame);

  Function prologue = nullptr;  ///< Works out what is the same on every row.
  Function body = nullptr;
  /// For the interpreter, after the body has run on a block of rows. It has no constants.
  Program rest;
  std::vector<Instruction> calls;
  std::vector<SumTotal> sums;
  uint32_t lanes = 0;
  size_t frame_bytes = 0;
  std::shared_ptr<const void> code;
};

}  // namespace droves::kernels::cpu
