#include "kernels/cuda/ptx/kernel_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/cuda/ptx/snippets.h"

namespace droves::kernels::gpu {
namespace {

/// A driver refuses a version that it does not know, so this is the oldest that serves: the first
/// with parameters of more than 4 KB. The line table lets a profiler tell programs from scans.
constexpr std::string_view kPreamble = R"(.version 8.1
.target sm_75
.address_size 64
.file 1 "program"
.file 2 "scan"
)";
constexpr size_t kMostParameterBytes = 32'764;
constexpr size_t kMostInstructions = 20'000;

/// A register or a literal.
using Operand = std::string;

/// An instruction whose inputs and result have been named.
struct Statement {
  Code code = Code::OwnRef;
  uint32_t immediate = 0;
  std::array<Operand, 4> in = {};
  Operand out = {};
  uint8_t part = 0;
  bool is_for_each_pair = false;
};

/// Bytecode uses a register over and over, but here each result has a name of its own.
std::vector<Statement> statements_of(const Program& program) {
  std::vector<Statement> statements;
  std::vector<Operand> names(program.registers, "0");
  std::vector<bool> varies(program.registers);
  std::ranges::transform(program.constants, names.begin(),
                         [](uint32_t word) { return fmt::format("{:#x}", word); });
  for (const Instruction& each : program.instructions) {
    Statement statement{each.code, each.immediate, {}, fmt::format("%v{}", statements.size()), each.part};
    statement.is_for_each_pair = is_effect(each.code);
    for (size_t i = 0; i < statement.in.size(); ++i) {
      statement.in[i] = names[each.in[i]];
      statement.is_for_each_pair = statement.is_for_each_pair || varies[each.in[i]];
    }
    const bool is_input = each.code == Code::Input;
    if (each.code == Code::OwnRef || (is_input && each.immediate == kObserverRef)) {
      statement.out = "%ref";
    } else if (is_input) {
      statement.out = each.immediate == kCandidateRef ? "%candidate" : "%squared";
      statement.is_for_each_pair = true;
    }
    if (!is_effect(each.code)) {
      names[each.out] = statement.out;
      varies[each.out] = statement.is_for_each_pair;
    }
    if (each.code != Code::OwnRef && !is_input) statements.push_back(std::move(statement));
  }
  return statements;
}

class KernelWriter {
 public:
  KernelWriter(const Kernel& kernel, std::string& text) : kernel_(kernel), text_(text) {}

  void write() {
    line(".visible .entry {0}(.param .align 8 .b8 {0}_arguments[{1}])", kernel_.name,
         kernel_.argument_bytes());
    line(".maxntid {}, 1, 1\n{{", kRowsPerBlock);
    line(".reg .b32 %block, %item, %row, %ref, %value, %low, %high;");
    line(".reg .b64 %column, %begin, %end;\n.reg .pred %skip;");
    for (size_t slot = 0; slot < kernel_.slots.size(); ++slot) {
      if (kernel_.slots[slot].is_local) line(".reg .b32 %local{};", slot);
    }
    line(".loc 1 1 0\nmov.u32 %block, %ctaid.x;");
    for (size_t chain = 0; chain < kernel_.chains.size(); ++chain) write_chain(chain);
    line("}}");
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    text_ += '\n';
  }

  void fetch(std::string_view type, std::string_view to, size_t offset) {
    line("ld.param.{} {}, [{}_arguments+{}];", type, to, kernel_.name, offset);
  }

  void write_chain(size_t number) {
    const size_t at = Kernel::offset_of_chain(number);
    const bool is_last = number + 1 == kernel_.chains.size();
    if (!is_last) {
      fetch("u32", "%value", at + offsetof(ChainArguments, end_block));
      line("setp.ge.u32 %skip, %block, %value;\n@%skip bra $after_chain{};", number);
    }
    line("mov.u32 %value, 0;");
    if (number != 0) fetch("u32", "%value", at + offsetof(ChainArguments, first_block));
    line("sub.u32 %value, %block, %value;\nmov.u32 %item, %tid.x;");
    line("mad.lo.u32 %item, %value, {}, %item;", kRowsPerBlock);
    fetch("u32", "%low", at + offsetof(Rows, begin));
    fetch("u32", "%high", at + offsetof(Rows, end));
    const Domain& domain = kernel_.chains[number].domain;
    line("mov.u64 %begin, 0;");
    if (domain.part == Domain::Part::Newborn) fetch("u64", "%begin", at + offsetof(Extent, begin));
    fetch("u64", "%end", at + offsetof(Extent, end));
    paste(snippets_.named("RefOfItem"), false, {.in = {"%item", "%low", "%high"}, .out = "%ref"});
    line("setp.eq.u32 %skip, %ref, 0;\n@%skip ret;\nsub.u32 %row, %ref, 1;");
    for (const Pass& pass : kernel_.chains[number].passes) write_pass(pass);
    line("ret;");
    if (!is_last) line("$after_chain{}:", number);
  }

  void write_pass(const Pass& pass) {
    const std::vector<Statement> statements = statements_of(pass.program);
    const uint32_t number = passes_++;
    line("{{\n.reg .b32 %v<{}>;", statements.size() + 1);
    if (pass.takes_arguments()) arguments_at_ = kernel_.offset_of_pass(passes_told_++);
    if (pass.guard.condition != Guard::If::Always) {
      fetch("u32", "%value", arguments_at_ + offsetof(PassArguments, is_on));
      skip_unless_value(number);
    }
    if (pass.program.only != kNoColumn) {
      write({.code = Code::Load, .immediate = pass.program.only, .out = "%value"});
      skip_unless_value(number);
    }
    if (pass.scan) {
      write_scan(pass, statements);
    } else {
      for (const Statement& statement : statements) write(statement);
    }
    line("$after_pass{}:\n}}", number);
  }

  void skip_unless_value(uint32_t pass) {
    line("setp.eq.u32 %skip, %value, 0;\n@%skip bra $after_pass{};", pass);
  }

  /// What the pair program needs of the observer alone is worked out before the search, and its sums
  /// stay in registers until after it.
  void write_scan(const Pass& pass, const std::vector<Statement>& statements) {
    line(".reg .b32 %other, %candidate, %squared, %passes, %score;\n.loc 2 1 0");
    std::vector<Statement> sums;
    for (const Statement& statement : statements) {
      if (!statement.is_for_each_pair) write(statement);
      if (statement.code != Code::Sum) continue;
      sums.push_back(statement);
      for (const char* limb : {"low", "middle", "high"})
        line(".reg .b64 {0}_{1};\nmov.u64 {0}_{1}, 0;", statement.out, limb);
    }
    const std::string name = pass.judges() ? "Judged" : fmt::format("Nearest{}", pass.scan->senses);
    snippets_.named(name).paste(text_, true, [&](const Placeholder& placeholder) {
      if (placeholder.name != "pairs") return fill_in_scan(*pass.scan, placeholder);
      line("add.u32 %candidate, %other, 1;\nmov.b32 %passes, 1;\nmov.b32 %score, 0;");
      for (const Statement& statement : statements) {
        if (statement.code == Code::Sum) {
          paste(snippets_.named("AddTerm"), false, statement);
        } else if (statement.is_for_each_pair) {
          write(statement);
        }
      }
    });
    for (const Statement& sum : sums) {
      fetch("u64", "%column", kernel_.offset_of_slot(sum.immediate));
      paste(snippets_.named("AddTotal"), false, sum);
    }
    line(".loc 1 1 0");
  }

  void fill_in_scan(const ScanCode& scan, const Placeholder& placeholder) {
    const auto& [name, number] = placeholder;
    if (name == "row") {
      text_ += "%row";
    } else if (name == "number") {
      text_ += std::to_string(scan.numbers[number]);
    } else if (name == "argument") {
      write({.code = Code::Argument, .immediate = number, .out = "%value"});
    } else if (name == "has") {
      text_ += scan.columns[number] != kNoColumn ? '1' : '0';
    } else if (scan.columns[number] == kNoColumn) {
      line("mov.b32 %value, 0;\nmov.b64 %column, 0;");
    } else if (name == "address") {
      fetch("u64", "%column", kernel_.offset_of_slot(scan.columns[number]));
    } else {
      write({.code = name == "own" ? Code::Load : Code::Store,
             .immediate = scan.columns[number],
             .in = {"%value"},
             .out = "%value"});
    }
  }

  void write(const Statement& statement) {
    const Code code = statement.code;
    if (code == Code::Argument)
      return fetch("u32", statement.out, arguments_at_ + statement.immediate * sizeof(uint32_t));
    if (code == Code::Output)
      return line("mov.b32 {}, {};", statement.immediate == kPasses ? "%passes" : "%score", statement.in[0]);
    if (!has_column(code)) return paste(snippets_.of(code), false, statement);
    if (code == Code::FollowAmong) return write_choice(statement);

    // These two refs are never 0.
    const bool is_own = code == Code::Load || (code == Code::Follow && statement.in[0] == "%ref");
    const bool is_candidates = code == Code::Follow && statement.in[0] == "%candidate";
    const KernelSlot& slot = kernel_.slots[statement.immediate];
    if (slot.is_local) {
      return is_own ? line("mov.b32 {}, %local{};", statement.out, statement.immediate)
                    : line("mov.b32 %local{}, {};", statement.immediate, statement.in[0]);
    }
    fetch("u64", "%column", kernel_.offset_of_slot(statement.immediate));
    paste(snippets_.of(is_own || is_candidates ? Code::Load : code), !slot.is_written, statement,
          is_candidates ? "%other" : "%row");
  }

  /// The choice may be anything where the ref is 0.
  void write_choice(const Statement& statement) {
    line("mov.b32 %value, {};\nsetp.eq.u32 %skip, %value, 0;", statement.in[0]);
    line("mov.b32 %value, {};\nselp.b32 %value, 0, %value, %skip;", statement.in[1]);
    line("mov.u64 %column, {}_arguments;", kernel_.name);
    line("mad.wide.u32 %column, %value, {}, %column;", sizeof(uint64_t));
    line("ld.param.u64 %column, [%column+{}];", kernel_.offset_of_slot(statement.immediate));
    paste(snippets_.of(Code::FollowAmong), false, statement);
  }

  void paste(const Snippet& snippet, bool is_read_only, const Statement& statement,
             std::string_view row = "%row") {
    snippet.paste(text_, is_read_only, [&](const Placeholder& placeholder) {
      const std::string& name = placeholder.name;
      if (name.size() == 1) {
        text_ += statement.in[name[0] - 'a'];
      } else if (name == "out") {
        text_ += statement.out;
      } else if (name == "part") {
        text_ += std::to_string(statement.part);
      } else if (name == "row") {
        text_ += row;
      } else if (name == "column" || name == "begin" || name == "end") {
        text_ += "%" + name;
      } else {
        text_ += statement.out + "_" + name;  // A limb of a sum.
      }
    });
  }

  const Snippets& snippets_ = Snippets::all();
  const Kernel& kernel_;
  std::string& text_;
  uint32_t passes_ = 0;
  uint32_t passes_told_ = 0;
  size_t arguments_at_ = 0;  ///< Of the pass that is being written.
};

}  // namespace

bool can_generate(const Kernel& kernel) {
  size_t instructions = 0;
  for (const Chain& chain : kernel.chains) {
    for (const Pass& pass : chain.passes) instructions += pass.program.instructions.size();
  }
  return instructions <= kMostInstructions && kernel.argument_bytes() <= kMostParameterBytes;
}

std::string ptx_module(std::span<const Kernel> kernels) {
  std::string text = std::string(kPreamble) + Snippets::all().subroutines();
  for (const Kernel& kernel : kernels) {
    if (can_generate(kernel)) KernelWriter(kernel, text).write();
  }
  return text;
}

}  // namespace droves::kernels::gpu
