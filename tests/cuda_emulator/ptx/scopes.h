// The nested scopes of one function: its registers, variables and labels.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tests/cuda_emulator/ptx/program.h"

namespace droves::emulator {

/// A variable in memory. A table of branch targets has no space, and lies in Kernel::targets.
struct Symbol {
  Space space = Space::Generic;
  std::uint64_t address = 0;
  std::uint32_t size = 0;
};

/// Each depth of nesting has a bank of registers, which a scope takes over from the one before it.
/// A register gets its place when it is first mentioned. If that mention may see its old value, the
/// place is instead in Bank::Poisoned, which is poisoned again for every warp.
class Scopes {
 public:
  explicit Scopes(Kernel& kernel) : kernel_(kernel), first_instruction_(kernel.code.size()) {}

  void open();
  /// Closing the outermost scope gives the function's registers their final places.
  void close();
  std::size_t depth() const { return open_.size(); }

  /// These three return false if the innermost scope already has the name.
  bool declare_register(std::string_view name, Width width);
  bool declare_symbol(std::string_view name, const Symbol& symbol);
  bool declare_label(std::string_view name);
  void declare_registers(std::string_view prefix, std::uint32_t count, Width width);

  std::optional<Operand> find_register(std::string_view name, bool overwritten);
  const Symbol* find_symbol(std::string_view name) const;
  Operand temporary(Width width);
  /// Adds an entry to Kernel::targets, which is filled in once the label is known.
  std::uint32_t refer_to_label(std::string_view name, std::uint32_t line);

 private:
  struct Register {
    Width width = Width::None;
    Operand place;
  };
  struct Range {
    std::string_view prefix;
    std::vector<Register> registers;
  };
  struct Reference {
    std::string_view label;
    std::uint32_t target;
    std::uint32_t line;
  };
  struct Scope {
    std::vector<Range> ranges;
    std::unordered_map<std::string_view, Register> registers;
    std::unordered_map<std::string_view, Symbol> symbols;
    std::unordered_map<std::string_view, std::uint32_t> labels;
    std::vector<Reference> references;
    std::uint32_t used = 0;
  };

  Operand allocate(std::size_t level, Width width, bool overwritten);
  void place_banks();

  Kernel& kernel_;
  std::size_t first_instruction_;
  std::vector<Scope> open_;
  std::vector<std::uint32_t> bank_sizes_;
};

}  // namespace droves::emulator
