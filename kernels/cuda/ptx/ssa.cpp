// Puts a program in static single assignment form, which is how PTX wants it: bytecode uses a
// register over and over, but here each result has a name of its own.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "kernels/cuda/ptx/writer.h"

namespace droves::kernels::gpu {
namespace {

/// Below this many registers of bytecode, the order is left alone: with every store at the end, all
/// of a program's loads can wait for memory together.
constexpr size_t kManyRegisters = 24;

std::vector<SsaInstruction> named(const Program& program) {
  std::vector<SsaInstruction> code;
  std::vector<Operand> names(program.registers, "0");
  std::vector<bool> varies(program.registers);
  std::ranges::transform(program.constants, names.begin(),
                         [](uint32_t word) { return fmt::format("{:#x}", word); });
  for (const Instruction& each : program.instructions) {
    SsaInstruction made{each.code, each.immediate,      {}, fmt::format("%v{}", code.size()),
                        each.part, is_effect(each.code)};
    for (size_t i = 0; i < made.in.size(); ++i) {
      made.in[i] = names[each.in[i]];
      made.is_for_each_pair = made.is_for_each_pair || varies[each.in[i]];
    }
    const bool is_input = each.code == Opcode::Input;
    if (each.code == Opcode::OwnRef || (is_input && each.immediate == kObserverRef)) {
      made.out = "%ref";
    } else if (is_input) {
      made.out = each.immediate == kCandidateRef ? "%candidate" : "%squared";
      made.is_for_each_pair = true;
    }
    if (!is_effect(each.code)) {
      names[each.out] = made.out;
      varies[each.out] = made.is_for_each_pair;
    }
    if (each.code != Opcode::OwnRef && !is_input) code.push_back(std::move(made));
  }
  return code;
}

/// A program begins with all that is the same on every row, and ends with all of its stores. The
/// assembler cannot move either past a write to memory, so this puts the first off until they are
/// needed, and brings each store up to where its value is made, or its column last touched. With
/// `is_lazy`, every value is put off.
std::vector<SsaInstruction> reordered(std::vector<SsaInstruction> code, bool is_lazy) {
  // Each instruction's sort key is an original index, and whether it goes before, at or after it.
  enum Turn : uint8_t { kBefore, kOwn, kAfter };
  std::vector<std::pair<size_t, Turn>> keys(code.size());
  std::map<Operand, size_t> makers;
  std::map<Operand, bool> is_uniform;
  std::map<uint32_t, size_t> last_touches;
  for (size_t i = 0; i < code.size(); ++i) {
    const SsaInstruction& each = code[i];
    keys[i] = {i, kOwn};
    const bool reads_uniforms = std::ranges::all_of(
        each.in, [&](const Operand& in) { return !in.starts_with('%') || is_uniform[in]; });
    is_uniform[each.out] =
        reads_uniforms && each.code != Opcode::Load && each.code < Opcode::Reserve;
    makers[each.out] = i;
    if (each.code == Opcode::Store && !is_uniform[each.in[0]] && makers.contains(each.in[0]))
      keys[i] = {std::max(makers[each.in[0]], last_touches[each.immediate]), kAfter};
    if (has_column(each.code)) last_touches[each.immediate] = i;
  }

  std::map<Operand, size_t> first_needs;
  std::map<uint32_t, size_t> first_writes;
  for (size_t i = code.size(); i-- > 0;) {
    const SsaInstruction& each = code[i];
    const bool is_overwritten = has_column(each.code) && first_writes.contains(each.immediate);
    const bool can_wait = is_lazy ? each.code < Opcode::Reserve : is_uniform[each.out];
    if (can_wait && !is_overwritten && first_needs.contains(each.out))
      keys[i] = {first_needs[each.out], kBefore};
    if (writes_column(each.code)) first_writes[each.immediate] = i;
    for (const Operand& in : each.in) {
      size_t& need = first_needs.try_emplace(in, keys[i].first).first->second;
      need = std::min(need, keys[i].first);
    }
  }

  std::vector<size_t> order(code.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return keys[i]; });
  std::vector<SsaInstruction> sorted;
  sorted.reserve(code.size());
  for (const size_t i : order) sorted.push_back(std::move(code[i]));
  return sorted;
}

/// The register pressure: the most values that are live at once.
size_t most_live(const std::vector<SsaInstruction>& code) {
  std::set<Operand> live;
  size_t most = 0;
  for (size_t i = code.size(); i-- > 0;) {
    live.erase(code[i].out);
    for (const Operand& in : code[i].in) {
      if (in.starts_with("%v")) live.insert(in);
    }
    most = std::max(most, live.size());
  }
  return most;
}

}  // namespace

std::vector<SsaInstruction> ssa_of(const Program& program) {
  const bool is_large = program.registers - program.constants.size() > kManyRegisters;
  std::vector<SsaInstruction> code = named(program);
  if (!is_large) return code;
  // To put a value off keeps its operands alive instead, which may be better or worse.
  const std::vector<SsaInstruction> eager = reordered(code, false);
  const std::vector<SsaInstruction> lazy = reordered(std::move(code), true);
  return most_live(lazy) <= most_live(eager) ? lazy : eager;
}

}  // namespace droves::kernels::gpu
