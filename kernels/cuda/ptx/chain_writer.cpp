// Writes the PTX of one chain of a fused kernel, by pasting a snippet for each instruction.
#include <fmt/format.h>

#include "kernels/cuda/ptx/snippets.h"
#include "kernels/cuda/ptx/writer.h"

namespace droves::kernels::gpu {
namespace {

class ChainWriter {
 public:
  explicit ChainWriter(const Chain& chain) : chain_(chain) {}

  std::string write() {
    line("{{\n.reg .b32 %item, %row, %ref, %value, %low, %high;");
    line(".reg .b64 %column, %begin, %end;\n.reg .pred %skip;");
    for (size_t slot = 0; slot < chain_.slots.size(); ++slot) {
      if (chain_.slots[slot].is_local) line(".reg .b32 %local{};", slot);
    }
    text_ += kProgramMark;
    find_row();
    for (const Pass& pass : chain_.passes) {
      text_ += pass.scan ? kScanMark : kProgramMark;
      write_pass(pass);
    }
    line("ret;\n}}");
    return std::move(text_);
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    text_ += '\n';
  }

  void fetch(std::string_view type, std::string_view to, size_t offset) {
    line("ld.param.{} {}, [%arguments+{}];", type, to, offset);
  }

  void find_row() {
    static_assert(offsetof(ChainArguments, extent) == 0 && offsetof(Extent, rows) == 0);
    fetch("u32", "%value", offsetof(ChainArguments, first_block));
    line("sub.u32 %value, %block, %value;\nmov.u32 %item, %tid.x;");
    line("mad.lo.u32 %item, %value, {}, %item;", kRowsPerBlock);
    fetch("u32", "%low", offsetof(Rows, begin));
    fetch("u32", "%high", offsetof(Rows, end));
    line("mov.u64 %begin, 0;");
    if (chain_.domain.part == Domain::Part::Newborn)
      fetch("u64", "%begin", offsetof(Extent, begin));
    fetch("u64", "%end", offsetof(Extent, end));
    paste(snippets_.named("RefOfItem"), false, {.in = {"%item", "%low", "%high"}, .out = "%ref"});
    line("setp.eq.u32 %skip, %ref, 0;\n@%skip ret;\nsub.u32 %row, %ref, 1;");
  }

  void write_pass(const Pass& pass) {
    const std::vector<SsaInstruction> code = ssa_of(pass.program);
    const uint32_t number = passes_++;
    line("{{\n.reg .b32 %v<{}>;", code.size() + 1);
    if (pass.takes_arguments()) arguments_at_ = Chain::offset_of_pass(passes_with_arguments_++);
    if (pass.guard.condition != Guard::If::Always) {
      fetch("u32", "%value", arguments_at_ + offsetof(PassArguments, is_on));
      skip_unless_value(number);
    }
    if (pass.program.mask != kNoColumn) {
      write({.code = Opcode::Load, .immediate = pass.program.mask, .out = "%value"});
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

  /// What the pair program needs of the observer alone is computed before the search, and its sums
  /// stay in registers until after it.
  void write_scan(const Pass& pass, const std::vector<SsaInstruction>& code) {
    line(".reg .b32 %other, %candidate, %squared, %passes, %score, %score_low, %parts;");
    fetch("u32", "%parts", arguments_at_ + offsetof(PassArguments, parts));
    std::vector<SsaInstruction> sums;
    for (const SsaInstruction& each : code) {
      if (!each.is_for_each_pair) write(each);
      if (each.code != Opcode::Sum) continue;
      sums.push_back(each);
      for (const char* limb : {"low", "middle", "high"})
        line(".reg .b64 {0}_{1};\nmov.u64 {0}_{1}, 0;", each.out, limb);
    }
    const std::string name =
        pass.is_general() ? "General" : fmt::format("Nearest{}", pass.scan->senses);
    snippets_.named(name).paste(text_, true, [&](const Placeholder& placeholder) {
      if (placeholder.name != "pairs") return fill_in_scan(*pass.scan, placeholder);
      line("add.u32 %candidate, %other, 1;\nmov.b32 %passes, 1;");
      line("mov.b32 %score, 0;\nmov.b32 %score_low, 0;");
      for (const SsaInstruction& each : code) {
        if (each.code == Opcode::Sum) {
          paste(snippets_.named("AddTerm"), false,
                {.in = {each.in[0] == "%ref" ? "1" : each.in[0], each.in[1]}, .out = each.out});
        } else if (each.is_for_each_pair) {
          write(each);
        }
      }
    });
    for (const SsaInstruction& sum : sums) {
      fetch("u64", "%column", chain_.offset_of_slot(sum.immediate));
      paste(snippets_.named("AddTotal"), false, sum);
    }
  }

  bool is_needed(uint32_t slot) const {
    return slot != kNoColumn && (chain_.slots[slot].is_read || !chain_.slots[slot].is_local);
  }

  void fill_in_scan(const ScanCode& scan, const Placeholder& placeholder) {
    const auto& [name, number] = placeholder;
    if (name == "row" || name == "parts") {
      text_ += "%" + name;
    } else if (name == "flag") {
      text_ += std::to_string(scan.flags[number]);
    } else if (name == "argument") {
      write({.code = Opcode::Argument, .immediate = number, .out = "%value"});
    } else if (name == "has") {
      text_ += is_needed(scan.columns[number]) ? '1' : '0';
    } else if (!is_needed(scan.columns[number])) {
      line("mov.b32 %value, 0;\nmov.b64 %column, 0;");
    } else if (name == "address") {
      fetch("u64", "%column", chain_.offset_of_slot(scan.columns[number]));
    } else {
      write({.code = name == "own" ? Opcode::Load : Opcode::Store,
             .immediate = scan.columns[number],
             .in = {"%value"},
             .out = "%value"});
    }
  }

  void write(const SsaInstruction& each) {
    const Opcode op = each.code;
    if (op == Opcode::Argument)
      return fetch("u32", each.out, arguments_at_ + each.immediate * sizeof(uint32_t));
    constexpr std::array<const char*, kPairOutputs> kOutputs = {"%passes", "%score", "%score_low"};
    if (op == Opcode::Output) return line("mov.b32 {}, {};", kOutputs[each.immediate], each.in[0]);
    if (!has_column(op)) return paste(snippets_.of(op), false, each);
    if (op == Opcode::FollowAmong) return write_choice(each);

    // These two refs are never 0.
    const bool is_own = op == Opcode::Load || (op == Opcode::Follow && each.in[0] == "%ref");
    const bool is_candidates = op == Opcode::Follow && each.in[0] == "%candidate";
    const ColumnSlot& slot = chain_.slots[each.immediate];
    if (slot.is_local) {
      return is_own ? line("mov.b32 {}, %local{};", each.out, each.immediate)
                    : line("mov.b32 %local{}, {};", each.immediate, each.in[0]);
    }
    if (op == Opcode::Scatter && each.in[0].starts_with("%v")) return write_scatter(each);
    fetch("u64", "%column", chain_.offset_of_slot(each.immediate));
    paste(snippets_.of(is_own || is_candidates ? Opcode::Load : op), !slot.is_written, each,
          is_candidates ? "%other" : "%row");
  }

  /// Scatters come many to a ref, and the assembler shares the row between them only if it is
  /// computed before the branch.
  void write_scatter(const SsaInstruction& each) {
    line("{{\nsub.u32 %value, {0}, 1;\nsetp.eq.u32 %skip, {0}, 0;\n@%skip bra $nobody;",
         each.in[0]);
    fetch("u64", "%column", chain_.offset_of_slot(each.immediate));
    paste(snippets_.of(Opcode::Store), false, {.in = {each.in[1]}}, "%value");
    line("$nobody:\n}}");
  }

  /// The choice may be anything where the ref is 0.
  void write_choice(const SsaInstruction& each) {
    line("mov.b32 %value, {};\nsetp.eq.u32 %skip, %value, 0;", each.in[0]);
    line("mov.b32 %value, {};\nselp.b32 %value, 0, %value, %skip;", each.in[1]);
    line("mad.wide.u32 %column, %value, {}, %arguments;", sizeof(uint64_t));
    line("ld.param.u64 %column, [%column+{}];", chain_.offset_of_slot(each.immediate));
    paste(snippets_.of(Opcode::FollowAmong), false, each);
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
  const Chain& chain_;
  std::string text_;
  uint32_t passes_ = 0;
  uint32_t passes_with_arguments_ = 0;
  size_t arguments_at_ = 0;  ///< Of the pass that is being written.
};

}  // namespace

std::string ptx_of(const Chain& chain) { return ChainWriter(chain).write(); }

}  // namespace droves::kernels::gpu
