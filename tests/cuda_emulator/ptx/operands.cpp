#include "tests/cuda_emulator/ptx/operands.h"

namespace droves::emulator {

Operand OperandReader::checked(const Operand& operand, Type type, bool may_be_wider) {
  const bool wider = may_be_wider && operand.width == Width::Wide;
  if (operand.width != width_of(type) && !wider) {
    lexer_.fail("a register does not fit its instruction's type");
  }
  lexer_.next();
  return operand;
}

Symbol OperandReader::symbol() {
  const Symbol* own = scopes_.find_symbol(lexer_.peek());
  const std::optional<Symbol> found = own ? *own : linker_.module_variable(lexer_.peek());
  if (!found) lexer_.fail("a name is not declared");
  lexer_.next();
  return *found;
}

Operand OperandReader::source(Type type, bool may_be_wider) {
  if (lexer_.at_literal()) return linker_.constant(lexer_.literal(type), width_of(type));
  const bool negated = type == Type::Pred && lexer_.accept("!");
  std::optional<Operand> found = scopes_.find_register(lexer_.peek(), false);
  if (!found) found = linker_.special_register(lexer_.peek());
  if (found) {
    found->negated = negated;
    return checked(*found, type, may_be_wider);
  }
  const std::uint64_t base = symbol().address;
  return linker_.constant(base + lexer_.displacement(), width_of(type));
}

Operand OperandReader::destination(const Instruction& instruction, Type type, bool may_be_wider) {
  if (lexer_.accept("_")) return scopes_.temporary(width_of(type));
  const auto found = scopes_.find_register(lexer_.peek(), !instruction.guard.present());
  if (!found) lexer_.fail("a register is not declared");
  return checked(*found, type, may_be_wider);
}

void OperandReader::address(Instruction& instruction) {
  Operand& base = instruction.operands[kLastOperand];
  lexer_.expect("[");
  if (lexer_.at_literal()) {
    base = source(Type::U64);
  } else if (const auto found = scopes_.find_register(lexer_.peek(), false)) {
    base = checked(*found, Type::U32, true);
  } else {
    const Symbol variable = symbol();
    const bool argument = instruction.space == Space::Param && variable.space == Space::Local;
    if (instruction.space != variable.space && instruction.space != Space::Generic && !argument) {
      lexer_.fail("a variable is not in its instruction's state space");
    }
    instruction.space = variable.space;
    instruction.offset = static_cast<std::int64_t>(variable.address);
    base = linker_.constant(0, Width::Wide);
  }
  instruction.offset += lexer_.displacement();
  lexer_.expect("]");
}

}  // namespace droves::emulator
