// Branches, calls and the end of a thread.
#include "tests/cuda_emulator/card/warp.h"
#include "tests/cuda_emulator/error.h"
#include "tests/cuda_emulator/instructions/opcode.h"

namespace droves::emulator {
namespace {

void branch(Warp& warp, const Instruction& in, Mask mask) {
  warp.jump(mask, warp.kernel().targets[in.offset]);
}

/// Sends each group of lanes that agree on an operand to `target_of` its value.
template <class Target>
void branch_by_value(Warp& warp, const Operand& operand, Mask mask, Target target_of) {
  while (mask != 0) {
    const std::uint64_t value = warp.get(operand, first_lane(mask));
    Mask group = 0;
    for_lanes(mask, [&](unsigned lane) {
      if (warp.get(operand, lane) == value) group |= lane_bit(lane);
    });
    warp.jump(group, target_of(value));
    mask &= ~group;
  }
}

void branch_by_index(Warp& warp, const Instruction& in, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    if (warp.get(in.operands[1], lane) < in.count) return;
    violation(CUDA_ERROR_INVALID_PC, "thread {} branches to target {} of {}", warp.thread(lane),
              warp.get(in.operands[1], lane), in.count);
  });
  branch_by_value(warp, in.operands[1], mask,
                  [&](std::uint64_t index) { return warp.kernel().targets[in.offset + index]; });
}

void call_function(Warp& warp, const Instruction& in, Mask mask) {
  for_lanes(mask, [&](unsigned lane) { warp.set(in.operands[0], lane, warp.next_instruction()); });
  warp.jump(mask, in.offset);
}

void trap(Warp& warp, const Instruction&, Mask mask) {
  violation(CUDA_ERROR_LAUNCH_FAILED, "thread {} reaches a trap", warp.thread(first_lane(mask)));
}

}  // namespace

void copy_argument(Warp& warp, const Instruction& in, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    std::byte* local = warp.local_memory(lane);
    std::memcpy(local + in.offset, local + in.mode, in.count);
  });
}

void return_to_caller(Warp& warp, const Instruction& in, Mask mask) {
  branch_by_value(warp, in.operands[1], mask, [](std::uint64_t address) { return address; });
}

void exit_threads(Warp& warp, const Instruction&, Mask mask) { warp.exit(mask); }

void do_nothing(Warp&, const Instruction&, Mask) {}

Opcode control_opcode(Mnemonic& mnemonic) {
  const std::string_view name = mnemonic.name;
  mnemonic.take("uni");
  if (name == "bra") return make_opcode(branch, {}, Form::Branch);
  if (name == "brx" && mnemonic.take("idx")) {
    return make_opcode(branch_by_index, {}, Form::IndexedBranch);
  }
  if (name == "call") return make_opcode(call_function, {}, Form::Call);
  if (name == "ret") return make_opcode(return_to_caller, {}, Form::Return);
  if (name == "exit") return make_opcode(exit_threads);
  if (name == "trap") return make_opcode(trap);
  return {};
}

}  // namespace droves::emulator
