// A kernel in the decoded form that the interpreter runs.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace droves::emulator {

using Mask = std::uint32_t;  ///< One bit for each lane of a warp.
constexpr unsigned kLanes = 32;
constexpr Mask kAllLanes = ~Mask{0};
constexpr int kPoison = 0xcd;
constexpr std::uint64_t kPoisonBits = 0xcdcdcdcdcdcdcdcd;

constexpr Mask lane_bit(unsigned lane) { return Mask{1} << lane; }
constexpr unsigned first_lane(Mask lanes) { return std::countr_zero(lanes); }

template <class Visit>
[[gnu::always_inline]] inline void for_lanes(Mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

/// PTX's untyped bits count as unsigned.
enum class Type : std::uint8_t { None, Pred, U8, U16, U32, U64, S8, S16, S32, S64, F32, F64 };

constexpr unsigned size_of(Type type) {
  constexpr std::array<unsigned, 12> kSizes{0, 0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
  return kSizes[static_cast<int>(type)];
}
constexpr bool is_float(Type type) { return type == Type::F32 || type == Type::F64; }

/// A predicate is one mask. Any other register is 32 values of four bytes, or of eight if wide.
enum class Width : std::uint8_t { None, Predicate, Narrow, Wide };

constexpr Width width_of(Type type) {
  if (type == Type::Pred) return Width::Predicate;
  return size_of(type) == 8 ? Width::Wide : Width::Narrow;
}

/// Where an operand is kept. Only the decoder sees FirstScope and those after it.
enum class Bank : std::uint8_t { Registers, Poisoned, Constants, Special, FirstScope };

/// The narrow registers of Bank::Special, in order.
enum class Special : std::uint8_t { Thread, Warp, Block, BlockSize, GridSize, SharedSize, Count };

struct Operand {
  std::uint32_t offset = 0;  ///< In bytes, within the bank.
  Bank bank = Bank::Registers;
  Width width = Width::None;
  bool negated = false;

  bool present() const { return width != Width::None; }
};

enum class Space : std::uint8_t { Generic, Global, Shared, Local, Param };

/// Strong accesses are those that are volatile or relaxed, or stronger.
enum class Access : std::uint8_t { Read, Write, StrongRead, StrongWrite, Atomic, NonCoherent };

constexpr bool writes(Access access) {
  return access == Access::Write || access == Access::StrongWrite || access == Access::Atomic;
}

class Warp;
struct Instruction;
using Handler = void (*)(Warp&, const Instruction&, Mask);
using Comparison = Mask (*)(const Warp&, const Instruction&);

constexpr int kMostOperands = 5;
/// The operand that holds an address, or the members of a warp-wide instruction.
constexpr int kLastOperand = kMostOperands - 1;

struct Instruction {
  Handler run = nullptr;
  union {
    Handler inner = nullptr;  ///< What `run` calls to do the rest of the work.
    Comparison compare;
  };
  Operand guard;
  std::array<Operand, kMostOperands> operands;
  Operand second;           ///< The predicate after `|` in a destination.
  std::int64_t offset = 0;  ///< Added to an address, or an index into Kernel::targets.
  std::uint32_t line = 0;
  std::uint32_t count = 1;  ///< The length of a vector, a copy or a table of targets.
  std::int32_t mode = 0;    ///< A variant, which each handler reads in its own way.
  Space space = Space::Generic;
  bool counted = true;  ///< False for the extra steps that one PTX instruction may need.
};

/// A variable's place among the parameters or in local memory.
struct Extent {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

constexpr std::uint32_t kMostSharedBytes = 48 * 1024;
/// Dynamic shared memory lies apart from static, so that each has bounds of its own.
constexpr std::uint32_t kDynamicShared = 64 * 1024;

/// A kernel with all the functions that it calls. They come first, and none is recursive, so each
/// has a fixed part of the registers and of local memory.
struct Kernel {
  std::string name;
  std::vector<Instruction> code;
  std::vector<std::uint32_t> targets;
  std::vector<std::byte> constants;
  std::vector<Extent> parameters;
  std::uint32_t entry = 0;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t register_bytes = 0;
  std::uint32_t poisoned_bytes = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t most_threads = 0;
};

/// Makes room at the end of an area of `used` bytes, and returns where that room starts.
constexpr std::uint32_t reserve(std::uint32_t& used, std::uint32_t size, std::uint32_t alignment) {
  const std::uint32_t start = (used + alignment - 1) / alignment * alignment;
  used = start + size;
  return start;
}

}  // namespace droves::emulator
