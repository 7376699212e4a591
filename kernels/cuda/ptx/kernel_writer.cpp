#include "kernels/cuda/ptx/kernel_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/cuda/ptx/snippets.h"
#include "kernels/cuda/ptx/ssa.h"

namespace droves::kernels::gpu {
namespace {

/// A driver refuses a version that it does not know, so this is the oldest that serves: the first
/// with parameters of more than 4 KB.
constexpr std::string_view kPreamble = R"(.version 8.1
.target sm_75
.address_size 64
)";
constexpr size_t kMostParameterBytes = 32'764;
constexpr size_t kMostInstructions = 20'000;
/// This leaves each thread 96 registers.
constexpr uint32_t kFewestResidentBlocks = 5;

/// The "files" of a module's line table, by which a profiler tells a kernel's passes apart.
using Labels = std::map<std::string, size_t>;

class KernelWriter {
 public:
  KernelWriter(const Kernel& kernel, std::string& text, Labels& labels)
      : kernel_(kernel), text_(text), labels_(labels) {}

  void write() {
    line(".visible .entry {0}(.param .align 8 .b8 {0}_arguments[{1}])", kernel_.name,
         kernel_.argument_bytes());
    line(".maxntid {}, 1, 1\n.minnctapersm {}\n{{", kRowsPerBlock, kFewestResidentBlocks);
    line(".reg .b32 %block, %item, %row, %ref, %value, %low, %high;");
    line(".reg .b64 %column, %begin, %end;\n.reg .pred %skip;");
    for (size_t slot = 0; slot < kernel_.slots.size(); ++slot) {
      if (kernel_.slots[slot].is_local) line(".reg .b32 %local{};", slot);
    }
    locate("dispatch");
    line("mov.u32 %block, %ctaid.x;");
    for (size_t chain = 0; chain < kernel_.chains.size(); ++chain) write_chain(chain);
    line("}}");
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    text_ += '\n';
  }

  void locate(const std::string& label) {
    line(".loc {} {} 0", labels_.try_emplace(label, labels_.size() + 1).first->second, ++places_);
  }

  void fetch(std::string_view type, std::string_view to, size_t offset) {
    line("ld.param.{} {}, [{}_arguments+{}];", type, to, kernel_.name, offset);
  }

  void write_chain(size_t number) {
    const Chain& chain = kernel_.chains[number];
    locate(chain.label);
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
    line("mov.u64 %begin, 0;");
    if (chain.domain.part == Domain::Part::Newborn) fetch("u64", "%begin", at + offsetof(Extent, begin));
    fetch("u64", "%end", at + offsetof(Extent, end));
    paste(snippets_.named("RefOfItem"), false, {.in = {"%item", "%low", "%high"}, .out = "%ref"});
    line("setp.eq.u32 %skip, %ref, 0;\n@%skip ret;\nsub.u32 %row, %ref, 1;");
    for (const Pass& pass : chain.passes) {
      locate(pass.scan ? "scan by " + chain.label : chain.label);
      write_pass(pass);
    }
    line("ret;");
    if (!is_last) line("$after_chain{}:", number);
  }

  void write_pass(const Pass& pass) {
    const std::vector<SsaInstruction> code = ssa_of(pass.program);
    const uint32_t number = passes_++;
    line("{{\n.reg .b32 %v<{}>;", code.size() + 1);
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
      write_scan(pass, code);
    } else {
      for (const SsaInstruction& each : code) write(each);
    }
    line("$after_pass{}:\n}}", number);
  }

  void skip_unless_value(uint32_t pass) {
    line("setp.eq.u32 %skip, %value, 0;\n@%skip bra $after_pass{};", pass);
  }

  /// What the pair program needs of the observer alone is worked out before the search, and its sums
  /// stay in registers until after it.
  void write_scan(const Pass& pass, const std::vector<SsaInstruction>& code) {
    line(".reg .b32 %other, %candidate, %squared, %passes, %score;");
    std::vector<SsaInstruction> sums;
    for (const SsaInstruction& each : code) {
      if (!each.is_for_each_pair) write(each);
      if (each.code != Code::Sum) continue;
      sums.push_back(each);
      for (const char* limb : {"low", "middle", "high"})
        line(".reg .b64 {0}_{1};\nmov.u64 {0}_{1}, 0;", each.out, limb);
    }
    const std::string name = pass.judges() ? "Judged" : fmt::format("Nearest{}", pass.scan->senses);
    snippets_.named(name).paste(text_, true, [&](const Placeholder& placeholder) {
      if (placeholder.name != "pairs") return fill_in_scan(*pass.scan, placeholder);
      line("add.u32 %candidate, %other, 1;\nmov.b32 %passes, 1;\nmov.b32 %score, 0;");
      for (const SsaInstruction& each : code) {
        if (each.code == Code::Sum) {
          paste(snippets_.named("AddTerm"), false,
                {.in = {each.in[0] == "%ref" ? "1" : each.in[0], each.in[1]}, .out = each.out});
        } else if (each.is_for_each_pair) {
          write(each);
        }
      }
    });
    for (const SsaInstruction& sum : sums) {
      fetch("u64", "%column", kernel_.offset_of_slot(sum.immediate));
      paste(snippets_.named("AddTotal"), false, sum);
    }
  }

  bool is_needed(uint32_t slot) const {
    return slot != kNoColumn && (kernel_.slots[slot].is_read || !kernel_.slots[slot].is_local);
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
      text_ += is_needed(scan.columns[number]) ? '1' : '0';
    } else if (!is_needed(scan.columns[number])) {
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

  void write(const SsaInstruction& each) {
    const Code op = each.code;
    if (op == Code::Argument)
      return fetch("u32", each.out, arguments_at_ + each.immediate * sizeof(uint32_t));
    if (op == Code::Output)
      return line("mov.b32 {}, {};", each.immediate == kPasses ? "%passes" : "%score", each.in[0]);
    if (!has_column(op)) return paste(snippets_.of(op), false, each);
    if (op == Code::FollowAmong) return write_choice(each);

    // These two refs are never 0.
    const bool is_own = op == Code::Load || (op == Code::Follow && each.in[0] == "%ref");
    const bool is_candidates = op == Code::Follow && each.in[0] == "%candidate";
    const KernelSlot& slot = kernel_.slots[each.immediate];
    if (slot.is_local) {
      return is_own ? line("mov.b32 {}, %local{};", each.out, each.immediate)
                    : line("mov.b32 %local{}, {};", each.immediate, each.in[0]);
    }
    if (op == Code::Scatter && each.in[0].starts_with("%v")) return write_scatter(each);
    fetch("u64", "%column", kernel_.offset_of_slot(each.immediate));
    paste(snippets_.of(is_own || is_candidates ? Code::Load : op), !slot.is_written, each,
          is_candidates ? "%other" : "%row");
  }

  /// Scatters come many to a ref, and the assembler shares the row between them only if it is worked
  /// out before the branch.
  void write_scatter(const SsaInstruction& each) {
    line("{{\nsub.u32 %value, {0}, 1;\nsetp.eq.u32 %skip, {0}, 0;\n@%skip bra $nobody;", each.in[0]);
    fetch("u64", "%column", kernel_.offset_of_slot(each.immediate));
    paste(snippets_.of(Code::Store), false, {.in = {each.in[1]}}, "%value");
    line("$nobody:\n}}");
  }

  /// The choice may be anything where the ref is 0.
  void write_choice(const SsaInstruction& each) {
    line("mov.b32 %value, {};\nsetp.eq.u32 %skip, %value, 0;", each.in[0]);
    line("mov.b32 %value, {};\nselp.b32 %value, 0, %value, %skip;", each.in[1]);
    line("mov.u64 %column, {}_arguments;", kernel_.name);
    line("mad.wide.u32 %column, %value, {}, %column;", sizeof(uint64_t));
    line("ld.param.u64 %column, [%column+{}];", kernel_.offset_of_slot(each.immediate));
    paste(snippets_.of(Code::FollowAmong), false, each);
  }

  void paste(const Snippet& snippet, bool is_read_only, const SsaInstruction& each,
             std::string_view row = "%row") {
    snippet.paste(text_, is_read_only, [&](const Placeholder& placeholder) {
      const std::string& name = placeholder.name;
      if (name.size() == 1) {
        text_ += each.in[name[0] - 'a'];
      } else if (name == "out") {
        text_ += each.out;
      } else if (name == "part") {
        text_ += std::to_string(each.part);
      } else if (name == "row") {
        text_ += row;
      } else if (name == "column" || name == "begin" || name == "end") {
        text_ += "%" + name;
      } else {
        text_ += each.out + "_" + name;  // A limb of a sum.
      }
    });
  }

  const Snippets& snippets_ = Snippets::all();
  const Kernel& kernel_;
  std::string& text_;
  Labels& labels_;
  uint32_t places_ = 0;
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
  Labels labels;
  for (const Kernel& kernel : kernels) {
    if (can_generate(kernel)) KernelWriter(kernel, text, labels).write();
  }
  for (const auto& [label, number] : labels) text += fmt::format(".file {} \"{}\"\n", number, label);
  return text;
}

}  // namespace droves::kernels::gpu
