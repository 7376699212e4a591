// A loaded module. Loading lists its functions, checks their mnemonics and makes its variables.
// The operands of a kernel are decoded only when that kernel is first asked for.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tests/cuda_emulator/card/memory.h"
#include "tests/cuda_emulator/ptx/lexer.h"

namespace droves::emulator {

struct Function {
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::vector<std::string_view> callees;
  std::uint32_t most_threads = 1024;
  Lexer body;  ///< At its opening brace.
};

class Module {
 public:
  /// `driver` is the driver's version, in the form of CUDA_VERSION.
  Module(std::string text, Memory& memory, int card, int driver);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const Kernel& kernel(std::string_view name);

  std::unordered_map<std::string_view, Function> functions;
  std::unordered_map<std::string_view, Declaration> shared_variables;
  std::unordered_map<std::string_view, DeviceBuffer> global_variables;

 private:
  void read_function(Lexer& lexer, bool is_kernel);
  void read_variable(Lexer& lexer, Memory& memory, int card, bool constant);
  std::uint64_t read_initial_value(Lexer& lexer, Type type) const;

  std::string text_;
  std::unordered_map<std::string_view, Kernel> kernels_;
};

}  // namespace droves::emulator
