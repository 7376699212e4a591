// What the functions of one kernel share while they are decoded: constants, the module's variables
// and each other's places.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "tests/cuda_emulator/ptx/module.h"
#include "tests/cuda_emulator/ptx/scopes.h"

namespace droves::emulator {

/// How a function is called. Its results and parameters are in local memory.
struct Linkage {
  std::uint32_t entry = 0;
  Operand return_address;
  std::vector<Extent> results;
  std::vector<Extent> parameters;
};

class Linker {
 public:
  Linker(const Module& module, Kernel& kernel) : module_(module), kernel_(kernel) {}

  Operand constant(std::uint64_t bits, Width width);
  /// A register such as `%tid.x`.
  std::optional<Operand> special_register(std::string_view name);
  std::optional<Symbol> module_variable(std::string_view name);

  std::unordered_map<std::string_view, Linkage> functions;

 private:
  template <class T, class Value>
  Operand add_lanes(Value value_of);

  const Module& module_;
  Kernel& kernel_;
  std::unordered_map<std::uint64_t, Operand> narrow_, wide_;
  std::unordered_map<std::string_view, Symbol> shared_;
};

}  // namespace droves::emulator
