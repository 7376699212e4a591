#include "tests/cuda_emulator/instructions/opcode.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "tests/cuda_emulator/error.h"
#include "tests/cuda_emulator/ptx/lexer.h"

namespace droves::emulator {
namespace {

/// Whether the instruction may give other bits than the CPU's separate, correctly rounded steps.
bool is_inexact(Mnemonic mnemonic) {
  if (mnemonic.take_any({"approx", "ftz", "full"}) >= 0) return true;
  if (!is_float(mnemonic.type())) return false;
  const std::string_view name = mnemonic.name;
  if (name == "fma" || name == "mad" || name == "atom" || name == "red") return true;
  // The assembler is free to fuse these unless they name a rounding mode.
  return (name == "add" || name == "sub" || name == "mul") &&
         mnemonic.take_any({"rn", "rz", "rm", "rp"}) < 0;
}

Opcode parse_opcode(std::string_view text, std::uint32_t line) {
  const Mnemonic whole(text);
  if (is_inexact(whole)) refuse_ptx(line, fmt::format("the instruction {} is inexact", text));
  for (const auto family : {integer_opcode, bit_opcode, float_opcode, comparison_opcode,
                            conversion_opcode, memory_opcode, control_opcode, collective_opcode}) {
    Mnemonic mnemonic = whole;
    const Opcode opcode = family(mnemonic);
    if (opcode.known() && mnemonic.modifiers.empty()) return opcode;
  }
  refuse_ptx(line, fmt::format("the instruction {} is unknown", text));
}

}  // namespace

Mnemonic::Mnemonic(std::string_view text) : name(text.substr(0, text.find('.'))) {
  for (text.remove_prefix(name.size()); !text.empty();) {
    const std::string_view part = text.substr(1, text.find('.', 1) - 1);
    text.remove_prefix(part.size() + 1);
    if (const Type named = type_named(part); named != Type::None) {
      types.push_back(named);
    } else {
      modifiers.push_back(part);
    }
  }
}

bool Mnemonic::take(std::string_view modifier) { return std::erase(modifiers, modifier) != 0; }

int Mnemonic::take_any(std::initializer_list<std::string_view> choices) {
  int index = 0;
  for (const std::string_view choice : choices) {
    if (take(choice)) return index;
    ++index;
  }
  return -1;
}

const Opcode& find_opcode(std::string_view text, std::uint32_t line) {
  struct Cache {
    std::deque<std::string> names;
    std::unordered_map<std::string_view, Opcode> opcodes;
  };
  static Cache& cache = *new Cache;  // It must outlive the program's own static objects.
  if (const auto found = cache.opcodes.find(text); found != cache.opcodes.end()) {
    return found->second;
  }
  const Opcode opcode = parse_opcode(text, line);
  return cache.opcodes.emplace(cache.names.emplace_back(text), opcode).first->second;
}

}  // namespace droves::emulator
