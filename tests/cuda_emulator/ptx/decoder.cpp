#include "tests/cuda_emulator/ptx/decoder.h"

#include <algorithm>

#include "tests/cuda_emulator/error.h"
#include "tests/cuda_emulator/instructions/opcode.h"
#include "tests/cuda_emulator/ptx/operands.h"

namespace droves::emulator {
namespace {

constexpr std::uint32_t kMostParameterBytes = 32764;
constexpr std::size_t kDeepestScope = 200;

/// Appends one function to a kernel. The functions that it calls must be there already.
class FunctionDecoder {
 public:
  FunctionDecoder(const Function& function, Kernel& kernel, Linker& linker)
      : function_(function), kernel_(kernel), linker_(linker), lexer_(function.body) {}

  Linkage decode() {
    linkage_.entry = kernel_.code.size();
    if (!function_.is_kernel) {
      linkage_.return_address = {reserve(kernel_.register_bytes, kLanes * 4, 16), Bank::Registers,
                                 Width::Narrow};
    }
    scopes_.open();
    const Space space = function_.is_kernel ? Space::Param : Space::Local;
    for (const Declaration& result : function_.results) {
      linkage_.results.push_back(declare(result, space));
    }
    for (const Declaration& parameter : function_.parameters) {
      linkage_.parameters.push_back(declare(parameter, space));
    }
    do {
      statement();
    } while (scopes_.depth() > 1);
    Instruction last;
    last.line = lexer_.line();
    last.counted = false;
    make_return(last);
    kernel_.code.push_back(last);
    scopes_.close();
    return linkage_;
  }

 private:
  void require_new(bool fresh, std::string_view name) const {
    if (!fresh) lexer_.fail(fmt::format("'{}' is declared twice in one scope", name));
  }

  Extent declare(const Declaration& declared, Space space) {
    std::uint32_t* used = &kernel_.local_bytes;
    if (space == Space::Param) used = &kernel_.parameter_bytes;
    if (space == Space::Shared) used = &kernel_.shared_bytes;
    const std::uint32_t offset = reserve(*used, declared.size, declared.alignment);
    require_new(scopes_.declare_symbol(declared.name, {space, offset, declared.size}),
                declared.name);
    return {offset, declared.size};
  }

  void statement() {
    if (lexer_.accept(";")) return;
    if (lexer_.accept("{")) {
      if (scopes_.depth() == kDeepestScope) lexer_.fail("scopes are nested too deeply");
      return scopes_.open();
    }
    if (lexer_.accept("}")) return scopes_.close();
    if (lexer_.first() == '.') return directive();
    const Operand guard = lexer_.accept("@") ? read_.source(Type::Pred) : Operand{};
    const std::uint32_t line = lexer_.line();
    const std::string_view word = lexer_.next();
    if (lexer_.accept(":")) return label(word);
    const Opcode& opcode = find_opcode(word, line);
    Instruction instruction = opcode.prototype;
    instruction.guard = guard;
    instruction.line = line;
    operands(opcode, instruction);
    kernel_.code.push_back(instruction);
    lexer_.expect(";");
  }

  void directive() {
    if (lexer_.peek() == ".loc") return lexer_.skip_line();
    if (lexer_.accept(".pragma")) return lexer_.skip_statement();
    if (lexer_.accept(".reg")) {
      registers();
    } else if (lexer_.accept(".local") || lexer_.accept(".param")) {
      declare(read_declaration(lexer_), Space::Local);
    } else if (lexer_.accept(".shared")) {
      declare(read_declaration(lexer_), Space::Shared);
    } else {
      lexer_.fail("a directive is unknown");
    }
    lexer_.expect(";");
  }

  void registers() {
    const Type type = lexer_.first() == '.' ? type_named(lexer_.next().substr(1)) : Type::None;
    if (type == Type::None) lexer_.fail("a register's type is unknown");
    do {
      const std::string_view name = lexer_.next();
      if (lexer_.accept("<")) {
        scopes_.declare_registers(name, lexer_.literal(Type::U32), width_of(type));
        lexer_.expect(">");
      } else {
        require_new(scopes_.declare_register(name, width_of(type)), name);
      }
    } while (lexer_.accept(","));
  }

  std::uint32_t target() {
    const std::uint32_t line = lexer_.line();
    return scopes_.refer_to_label(lexer_.next(), line);
  }

  void label(std::string_view name) {
    if (!lexer_.accept(".branchtargets")) return require_new(scopes_.declare_label(name), name);
    Symbol table{Space::Generic, kernel_.targets.size()};
    do {
      target();
      ++table.size;
    } while (lexer_.accept(","));
    require_new(scopes_.declare_symbol(name, table), name);
    lexer_.expect(";");
  }

  void operands(const Opcode& opcode, Instruction& in) {
    switch (opcode.form) {
      case Form::Plain: return plain(opcode, in);
      case Form::Move: return move(opcode, in);
      case Form::Convert: return convert(opcode, in);
      case Form::Load:
      case Form::Store:
      case Form::Atomic: return memory(opcode, in);
      case Form::Branch: in.offset = target(); return;
      case Form::IndexedBranch: return indexed_branch(in);
      case Form::Call: return call(in);
      case Form::Return: return make_return(in);
    }
  }

  void plain(const Opcode& opcode, Instruction& in) {
    bool first = true;
    for (int i = 0; i < kMostOperands; ++i) {
      const Type type = opcode.types[i];
      if (type == Type::None) continue;
      if (!std::exchange(first, false)) lexer_.expect(",");
      in.operands[i] = i == 0 ? read_.destination(in, type) : read_.source(type);
      if (i == 0 && opcode.has_second && lexer_.accept("|")) {
        in.second = read_.destination(in, Type::Pred);
      }
    }
  }

  /// Looks ahead through `{a, b}`, and notes the number of its parts and the bits in each.
  void measure_vector(Type whole, Instruction& in) const {
    Lexer ahead = lexer_;
    while (!ahead.peek().empty() && ahead.peek() != "}") in.count += ahead.next() == ",";
    const unsigned size = size_of(whole) / in.count;
    if ((in.count != 2 && in.count != 4) || size == 0) lexer_.fail("a vector has a bad length");
    in.mode = static_cast<int>(size * 8);
  }

  /// Reads `count` values into the first operands, in braces if there are several.
  void values(Instruction& in, Type type, bool written) {
    const bool braces = lexer_.accept("{");
    for (std::uint32_t i = 0; i < in.count; ++i) {
      if (i > 0) lexer_.expect(",");
      in.operands[i] = written ? read_.destination(in, type, true) : read_.source(type, true);
    }
    if (braces) lexer_.expect("}");
  }

  void move(const Opcode& opcode, Instruction& in) {
    const Type type = opcode.types[0];
    if (lexer_.first() == '{') {
      in.run = unpack_vector;
      measure_vector(type, in);
      values(in, Type::U32, true);
      lexer_.expect(",");
      in.operands[kLastOperand] = read_.source(type);
      return;
    }
    in.operands[0] = read_.destination(in, type);
    lexer_.expect(",");
    if (lexer_.first() == '{') {
      in.run = pack_vector;
      in.operands[kLastOperand] = in.operands[0];
      measure_vector(type, in);
      values(in, Type::U32, false);
    } else {
      in.operands[1] = read_.source(type);
    }
  }

  /// A step of `whole` that has the same guard.
  static Instruction step(const Instruction& whole, Handler run) {
    Instruction part;
    part.run = run;
    part.guard = whole.guard;
    part.line = whole.line;
    part.counted = false;
    return part;
  }

  void convert(const Opcode& opcode, Instruction& in) {
    in.operands[0] = read_.destination(in, opcode.types[0]);
    lexer_.expect(",");
    in.operands[1] = read_.source(opcode.types[1], true);
    if (in.operands[1].width == width_of(opcode.types[1])) return;
    Instruction narrow = step(in, find_opcode("cvt.u32.u64", in.line).prototype.run);
    narrow.operands[1] = in.operands[1];
    narrow.operands[0] = in.operands[1] = scopes_.temporary(Width::Narrow);
    kernel_.code.push_back(narrow);
  }

  void memory(const Opcode& opcode, Instruction& in) {
    if (opcode.types[0] != Type::None) {
      values(in, opcode.types[0], true);
      lexer_.expect(",");
    }
    read_.address(in);
    if (in.space == Space::Param && !function_.is_kernel) in.space = Space::Local;
    if (opcode.form == Form::Store) {
      lexer_.expect(",");
      return values(in, opcode.types[1], false);
    }
    for (int i = 1; opcode.types[i] != Type::None; ++i) {
      lexer_.expect(",");
      in.operands[i] = read_.source(opcode.types[i]);
    }
  }

  void indexed_branch(Instruction& in) {
    in.operands[1] = read_.source(Type::U32);
    lexer_.expect(",");
    const Symbol table = read_.symbol();
    if (table.space != Space::Generic) lexer_.fail("a table of targets was expected");
    in.offset = static_cast<std::int64_t>(table.address);
    in.count = table.size;
  }

  std::vector<Extent> arguments() {
    std::vector<Extent> list;
    lexer_.expect("(");
    while (!lexer_.accept(")")) {
      const Symbol argument = read_.symbol();
      if (argument.space != Space::Local) lexer_.fail("an argument must be a .param variable");
      list.push_back({static_cast<std::uint32_t>(argument.address), argument.size});
      lexer_.accept(",");
    }
    return list;
  }

  void copy_arguments(const Instruction& in, const std::vector<Extent>& to,
                      const std::vector<Extent>& from) {
    if (!std::ranges::equal(to, from, {}, &Extent::size, &Extent::size)) {
      lexer_.fail("a call does not match its function");
    }
    for (std::size_t i = 0; i < to.size(); ++i) {
      Instruction copy = step(in, copy_argument);
      copy.offset = to[i].offset;
      copy.mode = static_cast<std::int32_t>(from[i].offset);
      copy.count = to[i].size;
      kernel_.code.push_back(copy);
    }
  }

  /// Leaves an idle step in `in`, where the lanes that called meet those that did not.
  void call(Instruction& in) {
    std::vector<Extent> results, parameters;
    if (lexer_.first() == '(') {
      results = arguments();
      lexer_.expect(",");
    }
    const Linkage& callee = linker_.functions.at(lexer_.next());
    if (lexer_.accept(",")) parameters = arguments();
    copy_arguments(in, callee.parameters, parameters);
    in.operands[0] = callee.return_address;
    in.offset = callee.entry;
    kernel_.code.push_back(in);
    copy_arguments(in, results, callee.results);
    in = step(in, do_nothing);
  }

  void make_return(Instruction& in) const {
    in.run = function_.is_kernel ? exit_threads : return_to_caller;
    in.operands[1] = linkage_.return_address;
  }

  const Function& function_;
  Kernel& kernel_;
  Linker& linker_;
  Lexer lexer_;
  Scopes scopes_{kernel_};
  OperandReader read_{lexer_, scopes_, linker_};
  Linkage linkage_;
};

/// Callees go first. The lowest instruction always runs next, so a call ends before the lanes that
/// did not make it go on.
void decode_with_callees(const Module& module, std::string_view name, Kernel& kernel,
                         Linker& linker, std::vector<std::string_view>& callers) {
  const Function& function = module.functions.at(name);
  callers.push_back(name);
  for (const std::string_view callee : function.callees) {
    if (linker.functions.contains(callee)) continue;
    const auto found = module.functions.find(callee);
    if (found == module.functions.end() || found->second.is_kernel) {
      refuse_ptx(function.body.line(),
                 fmt::format("{} calls {}, which is not a function of this module", name, callee));
    }
    if (std::ranges::find(callers, callee) != callers.end()) {
      refuse_ptx(function.body.line(), fmt::format("{} is recursive", callee));
    }
    decode_with_callees(module, callee, kernel, linker, callers);
  }
  callers.pop_back();
  linker.functions[name] = FunctionDecoder(function, kernel, linker).decode();
}

}  // namespace

Kernel decode_kernel(const Module& module, std::string_view name) {
  const Function& function = module.functions.at(name);
  Kernel kernel;
  kernel.name = name;
  kernel.most_threads = function.most_threads;
  Linker linker(module, kernel);
  std::vector<std::string_view> callers;
  decode_with_callees(module, name, kernel, linker, callers);
  kernel.entry = linker.functions.at(name).entry;
  kernel.parameters = linker.functions.at(name).parameters;
  if (kernel.parameter_bytes > kMostParameterBytes || kernel.shared_bytes > kMostSharedBytes) {
    refuse_ptx(function.body.line(),
               fmt::format("{} has too much: {} bytes of parameters and {} of shared memory", name,
                           kernel.parameter_bytes, kernel.shared_bytes));
  }
  return kernel;
}

}  // namespace droves::emulator
