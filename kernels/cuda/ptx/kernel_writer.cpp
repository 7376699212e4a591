// Writes a PTX module with an entry for each fused kernel, which dispatches each block to its
// chain.
#include <fmt/format.h>

#include <map>
#include <sstream>

#include "kernels/cuda/ptx/snippets.h"
#include "kernels/cuda/ptx/writer.h"

namespace droves::kernels::gpu {
namespace {

/// A driver refuses a version that it does not know, so this is the oldest that serves: the first
/// with parameters of more than 4 KB.
constexpr std::string_view kPreamble = R"(.version 8.1
.target sm_75
.address_size 64
)";
constexpr size_t kMostParameterBytes = 32'764;
/// Of one kernel's text. That is some 25,000 instructions of bytecode.
constexpr size_t kMostCodeBytes = 5'000'000;
/// This leaves each thread 96 registers.
constexpr uint32_t kFewestResidentBlocks = 5;

size_t argument_bytes_of(const Kernel& kernel) {
  size_t bytes = 0;
  for (const Chain& chain : kernel.chains) bytes += chain.argument_bytes();
  return bytes;
}

class ModuleWriter {
 public:
  /// Each block finds its chain, and goes to that chain's code. Chains that are alike share it,
  /// which is most of them where there are many kinds, and saves most of the time to compile.
  bool add(const Kernel& kernel) {
    if (argument_bytes_of(kernel) > kMostParameterBytes) return false;
    std::string dispatch = fmt::format(
        ".visible .entry {0}(.param .align 8 .b8 {0}_arguments[{1}])\n"
        ".maxntid {2}, 1, 1\n.minnctapersm {3}\n{{\n"
        ".reg .b32 %block, %end_block;\n.reg .b64 %arguments;\n.reg .pred %is_mine;\n"
        "{4}mov.u32 %block, %ctaid.x;\n",
        kernel.name, argument_bytes_of(kernel), kRowsPerBlock, kFewestResidentBlocks,
        location("dispatch"));
    std::map<std::string, size_t> numbers;
    std::string bodies;
    size_t offset = 0;
    for (const Chain& chain : kernel.chains) {
      const auto [body, is_new] = numbers.try_emplace(ptx_of(chain), numbers.size());
      if (is_new)
        bodies += fmt::format("$chain{}:\n{}", body->second, located(body->first, chain.label));
      dispatch +=
          fmt::format("mov.u64 %arguments, {}_arguments;\nadd.u64 %arguments, %arguments, {};\n",
                      kernel.name, offset);
      if (&chain != &kernel.chains.back()) {
        dispatch += fmt::format(
            "ld.param.u32 %end_block, [%arguments+{}];\nsetp.lt.u32 %is_mine, %block, "
            "%end_block;\n@%is_mine ",
            offsetof(ChainArguments, end_block));
      }
      dispatch += fmt::format("bra $chain{};  // {}\n", body->second, chain.label);
      offset += chain.argument_bytes();
    }
    if (bodies.size() > kMostCodeBytes) return false;
    text_ += dispatch + bodies + "}\n";
    return true;
  }

  std::string finish() {
    for (const auto& [label, number] : labels_)
      text_ += fmt::format(".file {} \"{}\"\n", number, label);
    return std::string(kPreamble) + Snippets::all().subroutines_for(text_) + text_;
  }

 private:
  /// The line table's "files" are labels, by which a profiler tells a kernel's passes apart.
  std::string location(const std::string& label) {
    return fmt::format(".loc {} {} 0\n",
                       labels_.try_emplace(label, labels_.size() + 1).first->second, ++lines_);
  }

  std::string located(const std::string& body, const std::string& label) {
    std::string text;
    std::istringstream lines(body);
    for (std::string line; std::getline(lines, line);) {
      line += '\n';
      text += line == kProgramMark ? location(label)
              : line == kScanMark  ? location("scan by " + label)
                                   : line;
    }
    return text;
  }

  std::string text_;
  std::map<std::string, size_t> labels_;
  uint32_t lines_ = 0;
};

}  // namespace

GeneratedModule ptx_module(std::span<const Kernel> kernels) {
  ModuleWriter writer;
  std::vector<size_t> entries;
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (writer.add(kernels[i])) entries.push_back(i);
  }
  return {writer.finish(), std::move(entries)};
}

}  // namespace droves::kernels::gpu
