// Finds what a mnemonic such as `ld.global.u32` does, and which operands it takes.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "tests/cuda_emulator/ptx/program.h"

namespace droves::emulator {

/// How the operands are written.
enum class Form : std::uint8_t {
  Plain,
  Move,
  Convert,
  Load,
  Store,
  Atomic,
  Branch,
  IndexedBranch,
  Call,
  Return
};

struct Opcode {
  Instruction prototype;
  Form form = Form::Plain;
  /// The first is the destination. Those that are Type::None are not written.
  std::array<Type, kMostOperands> types{};
  bool has_second = false;

  bool known() const { return prototype.run != nullptr; }
};

inline Opcode make_opcode(Handler run, std::array<Type, kMostOperands> types = {},
                          Form form = Form::Plain) {
  Opcode opcode;
  opcode.prototype.run = run;
  opcode.types = types;
  opcode.form = form;
  return opcode;
}

/// Refuses a mnemonic that is unknown or inexact. The driver's lock must be held.
const Opcode& find_opcode(std::string_view text, std::uint32_t line);

/// A mnemonic in parts. It is known only if a family of instructions takes all its modifiers.
struct Mnemonic {
  explicit Mnemonic(std::string_view text);

  bool take(std::string_view modifier);
  /// The index of the first of these that is there, or -1.
  int take_any(std::initializer_list<std::string_view> choices);
  Type type(std::size_t index = 0) const {
    return index < types.size() ? types[index] : Type::None;
  }

  std::string_view name;
  std::vector<std::string_view> modifiers;
  std::vector<Type> types;
};

/// The families. Each gives an opcode that is not known for a mnemonic that is not its own.
Opcode integer_opcode(Mnemonic& mnemonic);
Opcode bit_opcode(Mnemonic& mnemonic);
Opcode float_opcode(Mnemonic& mnemonic);
Opcode comparison_opcode(Mnemonic& mnemonic);
Opcode conversion_opcode(Mnemonic& mnemonic);
Opcode memory_opcode(Mnemonic& mnemonic);
Opcode control_opcode(Mnemonic& mnemonic);
Opcode collective_opcode(Mnemonic& mnemonic);

/// Takes `.rn`, `.rz`, `.rm` or `.rp`, and has the opcode round in that way. One must be there.
Opcode with_rounding(Mnemonic& mnemonic, Opcode opcode);

/// Handlers that the decoder chooses by the operands, or adds as steps of a call.
void pack_vector(Warp& warp, const Instruction& in, Mask mask);
void unpack_vector(Warp& warp, const Instruction& in, Mask mask);
void copy_argument(Warp& warp, const Instruction& in, Mask mask);
void return_to_caller(Warp& warp, const Instruction& in, Mask mask);
void exit_threads(Warp& warp, const Instruction& in, Mask mask);
void do_nothing(Warp& warp, const Instruction& in, Mask mask);

}  // namespace droves::emulator
