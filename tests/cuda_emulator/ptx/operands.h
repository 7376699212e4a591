// Reads the operands of instructions: registers, literals, variables and addresses.
#pragma once

#include "tests/cuda_emulator/ptx/linker.h"

namespace droves::emulator {

class OperandReader {
 public:
  OperandReader(Lexer& lexer, Scopes& scopes, Linker& linker)
      : lexer_(lexer), scopes_(scopes), linker_(linker) {}

  /// Loads, stores and conversions allow a register to be wider than their type.
  Operand source(Type type, bool may_be_wider = false);
  Operand destination(const Instruction& instruction, Type type, bool may_be_wider = false);
  /// Reads `[base+offset]` into the instruction's last operand and its offset.
  void address(Instruction& instruction);
  Symbol symbol();

 private:
  Operand checked(const Operand& operand, Type type, bool may_be_wider);

  Lexer& lexer_;
  Scopes& scopes_;
  Linker& linker_;
};

}  // namespace droves::emulator
