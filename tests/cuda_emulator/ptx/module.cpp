#include "tests/cuda_emulator/ptx/module.h"

#include <algorithm>
#include <cstring>

#include "tests/cuda_emulator/error.h"
#include "tests/cuda_emulator/instructions/opcode.h"
#include "tests/cuda_emulator/ptx/decoder.h"

namespace droves::emulator {
namespace {

/// CUDA 11.0 brought PTX 7.0, and the two have kept step, except that CUDA 12.6 brought no new PTX.
void check_version(Lexer& lexer, int driver) {
  const int major = driver / 1000 - 4;
  int minor = driver % 1000 / 10;
  if (major == 8 && minor >= 6) --minor;
  const std::uint32_t line = lexer.line();
  const auto version = std::bit_cast<double>(lexer.literal(Type::F64));
  if (version > major + minor * 0.1 + 0.05) {
    refuse(CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
           fmt::format("PTX line {}: unsupported .version {:.1f}; current version is {}.{}", line,
                       version, major, minor));
  }
}

std::vector<Declaration> read_parameters(Lexer& lexer) {
  std::vector<Declaration> list;
  if (!lexer.accept("(") || lexer.accept(")")) return list;
  do {
    lexer.expect(".param");
    list.push_back(read_declaration(lexer));
  } while (lexer.accept(","));
  lexer.expect(")");
  return list;
}

void read_tuning(Lexer& lexer, Function& function) {
  while (lexer.first() == '.') {
    const std::string_view directive = lexer.next();
    std::uint32_t product = 1;
    while (lexer.at_literal()) {
      product *= lexer.literal(Type::U32);
      lexer.accept(",");
    }
    if (directive == ".maxntid" || directive == ".reqntid") function.most_threads = product;
    if (directive == ".pragma") lexer.skip_statement();
  }
}

void scan_statement(Lexer& lexer, Function& function) {
  if (lexer.accept("@")) {
    lexer.accept("!");
    lexer.next();
  }
  const std::uint32_t line = lexer.line();
  const std::string_view word = lexer.next();
  if (word.empty()) lexer.fail("a function does not end");
  if (word == ";" || lexer.accept(":")) return;
  if (word[0] != '.' && find_opcode(word, line).form == Form::Call) {
    if (lexer.accept("(")) {
      while (!lexer.peek().empty() && !lexer.accept(")")) lexer.next();
      lexer.expect(",");
    }
    function.callees.push_back(lexer.peek());
  }
  lexer.skip_statement();
}

void scan_body(Lexer& lexer, Function& function) {
  lexer.expect("{");
  for (int depth = 1; depth > 0;) {
    if (lexer.accept("{")) {
      ++depth;
    } else if (lexer.accept("}")) {
      --depth;
    } else if (lexer.peek() == ".loc") {
      lexer.skip_line();
    } else {
      scan_statement(lexer, function);
    }
  }
}

}  // namespace

Module::Module(std::string text, Memory& memory, int card, int driver) : text_(std::move(text)) {
  Lexer lexer(text_.c_str());
  lexer.expect(".version");
  check_version(lexer, driver);
  while (!lexer.peek().empty()) {
    const std::string_view word = lexer.peek();
    if (word == ".target" || word == ".address_size" || word == ".file") {
      lexer.skip_line();
    } else if (word == ".visible" || word == ".weak" || word == ".extern") {
      lexer.next();
    } else if (lexer.accept(".entry") || lexer.accept(".func")) {
      read_function(lexer, word == ".entry");
    } else if (lexer.accept(".global") || lexer.accept(".const")) {
      read_variable(lexer, memory, card, word == ".const");
    } else if (lexer.accept(".shared")) {
      const Declaration declared = read_declaration(lexer);
      shared_variables[declared.name] = declared;
      lexer.expect(";");
    } else if (lexer.accept(".section")) {
      while (!lexer.peek().empty() && !lexer.accept("}")) lexer.next();
    } else if (lexer.accept(".pragma")) {
      lexer.skip_statement();
    } else {
      lexer.fail("a directive is unknown");
    }
  }
}

void Module::read_function(Lexer& lexer, bool is_kernel) {
  Function function;
  function.is_kernel = is_kernel;
  function.results = read_parameters(lexer);
  const std::string_view name = lexer.next();
  function.parameters = read_parameters(lexer);
  read_tuning(lexer, function);
  if (lexer.accept(";")) return;
  if (functions.contains(name)) lexer.fail(fmt::format("'{}' is defined twice", name));
  function.body = lexer;
  scan_body(lexer, function);
  functions.emplace(name, std::move(function));
}

std::uint64_t Module::read_initial_value(Lexer& lexer, Type type) const {
  if (lexer.at_literal()) return lexer.literal(type);
  const bool generic = lexer.accept("generic");
  if (generic) lexer.expect("(");
  const auto found = global_variables.find(lexer.peek());
  if (found == global_variables.end()) lexer.fail("a number or a variable was expected");
  lexer.next();
  if (generic) lexer.expect(")");
  return found->second.address() + lexer.displacement();
}

void Module::read_variable(Lexer& lexer, Memory& memory, int card, bool constant) {
  const Declaration declared = read_declaration(lexer);
  const unsigned step = size_of(declared.type);
  std::vector<std::byte> bytes;
  if (lexer.accept("=")) {
    while (lexer.peek() != ";") {
      if (lexer.accept("{") || lexer.accept("}") || lexer.accept(",")) continue;
      const std::uint64_t value = read_initial_value(lexer, declared.type);
      bytes.resize(bytes.size() + step);
      std::memcpy(&bytes[bytes.size() - step], &value, step);
    }
  }
  if (declared.size != 0) {
    if (bytes.size() > declared.size) lexer.fail("a variable has too many initial values");
    bytes.resize(declared.size);
  }
  lexer.expect(";");
  const auto [place, fresh] =
      global_variables.try_emplace(declared.name, memory, card, bytes.size());
  if (!fresh) lexer.fail(fmt::format("'{}' is defined twice", declared.name));
  Allocation& allocation = place->second.allocation();
  std::ranges::copy(bytes, allocation.bytes.get());
  allocation.constant = constant;
}

const Kernel& Module::kernel(std::string_view name) {
  const auto function = functions.find(name);
  if (function == functions.end() || !function->second.is_kernel) {
    refuse(CUDA_ERROR_NOT_FOUND, fmt::format("the module has no kernel named {}", name));
  }
  auto found = kernels_.find(name);
  if (found == kernels_.end()) {
    found = kernels_.emplace(function->first, decode_kernel(*this, name)).first;
  }
  return found->second;
}

}  // namespace droves::emulator
