// Turns a `Graph` into a `Program`: dead-code elimination, peephole fusion and register allocation.
#include <algorithm>
#include <array>

#include "kernels/bytecode/graph.h"
#include "model/errors.h"

namespace droves::kernels {
namespace {

constexpr uint32_t kMostRegisters = 0xffff;
constexpr size_t kForEver = ~size_t{0};

/// The nodes that some effect needs, with the uniform ones first.
std::vector<uint32_t> schedule(const std::vector<Node>& nodes) {
  std::vector<bool> needed(nodes.size());
  for (size_t i = nodes.size(); i-- > 0;) {
    needed[i] = needed[i] || is_effect(nodes[i].code) || writes_column(nodes[i].code);
    if (!needed[i]) continue;
    for (const Value arg : nodes[i].args) {
      if (!arg.is_literal()) needed[arg.word] = true;
    }
  }
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    if (needed[i]) order.push_back(i);
  }
  std::stable_partition(order.begin(), order.end(), [&](uint32_t i) { return nodes[i].uniform; });
  return order;
}

/// A pair of instructions that one can replace. Its inputs are the inner one's, then the outer
/// one's others.
struct Fusion {
  Opcode inner;
  Opcode outer;
  Opcode both;
};

constexpr std::array<Fusion, 9> kFusions = {{
    {Opcode::BitAnd, Opcode::BitAnd, Opcode::AndAnd},
    {Opcode::BitOr, Opcode::BitOr, Opcode::OrOr},
    {Opcode::BitAnd, Opcode::BitOr, Opcode::AndOr},
    {Opcode::BitOr, Opcode::BitAnd, Opcode::OrAnd},
    {Opcode::BitXor, Opcode::BitAnd, Opcode::XorAnd},
    {Opcode::WholeEqual, Opcode::BitAnd, Opcode::EqualAnd},
    {Opcode::WholeLess, Opcode::BitAnd, Opcode::LessAnd},
    {Opcode::BitAnd, Opcode::Select, Opcode::AndSelect},
    {Opcode::WholeEqual, Opcode::Select, Opcode::EqualSelect},
}};

/// Most of a brain is masks, whose instructions cost more to fetch and store than to compute.
std::vector<Node> fused(std::vector<Node> nodes) {
  const std::vector<uint32_t> needed = schedule(nodes);
  std::vector<uint32_t> uses(nodes.size());
  for (const uint32_t i : needed) {
    for (const Value arg : nodes[i].args) {
      if (!arg.is_literal()) ++uses[arg.word];
    }
  }
  for (const uint32_t i : needed) {
    Node& node = nodes[i];
    for (size_t side = 0; side < (node.code == Opcode::Select ? 1 : 2); ++side) {
      const Value arg = node.args[side];
      if (arg.is_literal() || uses[arg.word] != 1 || nodes[arg.word].uniform != node.uniform)
        continue;
      const Node& inner = nodes[arg.word];
      const auto fusion = std::ranges::find_if(kFusions, [&](const Fusion& each) {
        return each.inner == inner.code && each.outer == node.code;
      });
      if (fusion == kFusions.end()) continue;
      node.args = {inner.args[0], inner.args[1], node.args[1 - side], node.args[2]};
      node.code = fusion->both;
      break;
    }
  }
  return nodes;
}

class Assembler {
 public:
  explicit Assembler(const std::vector<Node>& nodes)
      : nodes_(nodes),
        order_(schedule(nodes)),
        last_use_(nodes.size()),
        register_of_(nodes.size()) {}

  Program run() {
    find_lifetimes();
    program_.registers = static_cast<uint32_t>(program_.constants.size());
    for (size_t at = 0; at < order_.size(); ++at) emit(at);
    if (program_.registers > kMostRegisters) {
      throw InputError({}, "the rules of one phase need more than 65535 values at once");
    }
    return program_;
  }

 private:
  /// Finds the constants, and how long each value must be kept.
  void find_lifetimes() {
    for (size_t at = 0; at < order_.size(); ++at) {
      const Node& node = nodes_[order_[at]];
      if (writes_column(node.code)) first_write_.try_emplace(node.immediate, at);
      for (const Value arg : node.args) {
        if (!arg.is_literal()) {
          // The prologue runs once, and the rest once for each block of rows.
          last_use_[arg.word] = nodes_[arg.word].uniform && !node.uniform ? kForEver : at;
        } else if (constants_.try_emplace(arg.word, program_.constants.size()).second) {
          program_.constants.push_back(arg.word);
        }
      }
    }
  }

  uint16_t take_register() {
    if (free_.empty()) return static_cast<uint16_t>(program_.registers++);
    const uint16_t taken = free_.back();
    free_.pop_back();
    return taken;
  }

  bool can_read_in_place(uint32_t load) const {
    const auto written = first_write_.find(nodes_[load].immediate);
    return written == first_write_.end() || written->second > last_use_[load];
  }

  void emit(size_t at) {
    const uint32_t number = order_[at];
    const Node& node = nodes_[number];
    Instruction instruction{.code = node.code, .part = node.part, .immediate = node.immediate};
    if (node.code == Opcode::Load && can_read_in_place(number)) instruction.part = 1;
    if (!is_effect(node.code)) instruction.out = register_of_[number] = take_register();
    for (size_t i = 0; i < node.args.size(); ++i) {
      const Value arg = node.args[i];
      instruction.in[i] =
          arg.is_literal() ? static_cast<uint16_t>(constants_[arg.word]) : register_of_[arg.word];
      if (arg.is_literal() || last_use_[arg.word] != at) continue;
      last_use_[arg.word] = 0;  // An input named twice is freed once.
      free_.push_back(register_of_[arg.word]);
    }
    if (node.uniform) ++program_.prologue;
    if (last_use_[number] == kForEver) program_.shared.push_back(instruction.out);
    program_.instructions.push_back(instruction);
  }

  const std::vector<Node>& nodes_;
  std::vector<uint32_t> order_;
  std::vector<size_t> last_use_;
  std::vector<uint16_t> register_of_;
  std::vector<uint16_t> free_;
  std::map<uint32_t, size_t> constants_;
  std::map<uint32_t, size_t> first_write_;  ///< By column.
  Program program_;
};

}  // namespace

Program assemble(const Graph& graph) { return Assembler(fused(graph.nodes())).run(); }

}  // namespace droves::kernels
