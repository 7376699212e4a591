// Reorders a program so that the instructions which the JIT can compile come in long blocks, with
// the interpreter's instructions between them.
#include <algorithm>
#include <numeric>
#include <span>

#include "kernels/cpu/jit/jit.h"

namespace droves::kernels::cpu {
namespace {

/// A longer loop would fall out of the processor's cache of decoded instructions.
constexpr size_t kLongestBlock = 400;
constexpr uint32_t kUniform = 0xffffffffU;

/// An instruction of the body, and the value that it makes.
struct Task {
  Instruction instruction;
  std::array<uint32_t, 4> args = {};  ///< Earlier tasks, or `kUniform`.
  bool jit = false;
  /// Even for the interpreter's, and odd for the loops between them.
  uint32_t round = 0;
  uint32_t turn = 0;  ///< The tasks of one loop share theirs.
  uint32_t last_use = 0;
  uint32_t register_number = 0;
  bool is_truth = false;
  ColumnId store_to = kNoColumn;  ///< If its loop can store it.
};

std::vector<Task> tasks_of(const Program& program) {
  std::vector<Task> tasks;
  std::vector<uint32_t> makers(program.registers, kUniform);
  for (const Instruction& each : std::span(program.instructions).subspan(program.prologue)) {
    Task task{.instruction = each, .jit = VectorLoop::can_compute(each.code)};
    for (size_t i = 0; i < task.args.size(); ++i) task.args[i] = makers[each.in[i]];
    if (!is_effect(each.code)) makers[each.out] = static_cast<uint32_t>(tasks.size());
    tasks.push_back(task);
  }
  return tasks;
}

template <class Visit>
void each_arg(std::vector<Task>& tasks, const Task& task, Visit visit) {
  for (const uint32_t arg : task.args) {
    if (arg != kUniform) visit(tasks[arg]);
  }
}

/// The interpreter's reads come as early as they can, which gathers them. A loop's work comes as
/// late as it can, so that few values have to wait in memory.
void assign_rounds(std::vector<Task>& tasks) {
  uint32_t last = 0;
  uint32_t last_reserve = 0;
  for (Task& task : tasks) {
    // One row's appends to a list keep their order.
    if (task.instruction.code == Opcode::Reserve) task.round = last_reserve;
    each_arg(tasks, task, [&](const Task& arg) { task.round = std::max(task.round, arg.round); });
    if (task.round % 2 != static_cast<uint32_t>(task.jit)) ++task.round;
    if (task.instruction.code == Opcode::Reserve) last_reserve = task.round;
    last = std::max(last, task.round | 1U);
  }
  for (Task& task : tasks) {
    if (is_effect(task.instruction.code)) task.round = last + 1;
    if (task.jit) task.round = last;
  }
  for (size_t i = tasks.size(); i-- > 0;) {
    const uint32_t latest = tasks[i].round - (tasks[i].jit ? 0 : 1);
    each_arg(tasks, tasks[i], [&](Task& arg) {
      if (arg.jit) arg.round = std::min(arg.round, latest);
    });
  }
}

class Splitter {
 public:
  explicit Splitter(const Program& program) : tasks_(tasks_of(program)), result_{program, {}} {
    result_.rest.instructions.resize(program.prologue);
    assign_rounds(tasks_);
    assign_turns();
    hand_stores_to_last_loop();
  }

  Split run() {
    for (uint32_t turn = 0; turn < turns_.size(); ++turn) {
      if (tasks_[turns_[turn].front()].jit) {
        add_loop(turn);
      } else {
        add_instruction(tasks_[turns_[turn].front()]);
      }
      free_.insert(free_.end(), dying_[turn].begin(), dying_[turn].end());
    }
    return std::move(result_);
  }

 private:
  void assign_turns() {
    std::vector<uint32_t> order(tasks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t i) { return tasks_[i].round; });
    for (const uint32_t i : order) {
      Task& task = tasks_[i];
      const bool joins = task.jit && !turns_.empty() && turns_.back().size() < kLongestBlock &&
                         tasks_[turns_.back().front()].round == task.round;
      if (!joins) turns_.emplace_back();
      turns_.back().push_back(i);
      task.last_use = task.turn = static_cast<uint32_t>(turns_.size() - 1);
      each_arg(tasks_, task, [&](Task& arg) { arg.last_use = task.turn; });
      if (writes_column(task.instruction.code))
        first_write_.try_emplace(task.instruction.immediate, task.turn);
    }
    dying_.resize(turns_.size());
  }

  /// Lets the last loop store straight into columns, which saves a copy. Nothing else may write
  /// such a column, or read it afterwards.
  void hand_stores_to_last_loop() {
    uint32_t last = 0;
    for (const Task& task : tasks_) last = std::max(last, task.jit ? task.turn : 0);
    std::map<ColumnId, uint32_t> later_uses;
    for (const Task& task : tasks_) {
      const Opcode code = task.instruction.code;
      const uint32_t read_until = code == Opcode::Load ? task.last_use : task.turn;
      if (writes_column(code) || (has_column(code) && read_until > last))
        ++later_uses[task.instruction.immediate];
    }
    for (const Task& task : tasks_) {
      if (task.instruction.code != Opcode::Store || task.args[0] == kUniform) continue;
      Task& value = tasks_[task.args[0]];
      if (value.jit && value.turn == last && later_uses[task.instruction.immediate] == 1)
        value.store_to = task.instruction.immediate;
    }
  }

  uint16_t assign_register(Task& task) {
    if (free_.empty()) free_.push_back(result_.rest.registers++);
    task.register_number = free_.back();
    free_.pop_back();
    dying_[task.last_use].push_back(task.register_number);
    return static_cast<uint16_t>(task.register_number);
  }

  void add_instruction(Task& task) {
    Instruction instruction = task.instruction;
    for (size_t i = 0; i < task.args.size(); ++i) {
      if (task.args[i] != kUniform)
        instruction.in[i] = static_cast<uint16_t>(tasks_[task.args[i]].register_number);
    }
    if (!is_effect(instruction.code)) instruction.out = assign_register(task);
    if (instruction.code == Opcode::Load) {
      const auto written = first_write_.find(instruction.immediate);
      instruction.part = written == first_write_.end() || written->second > task.last_use ? 1 : 0;
    }
    result_.rest.instructions.push_back(instruction);
  }

  LaneValue read(VectorLoop& loop, const Task& task, size_t which) const {
    const std::vector<uint32_t>& constants = result_.rest.constants;
    if (task.args[which] == kUniform) {
      const uint32_t number = task.instruction.in[which];
      return number < constants.size() ? loop.read(LaneOp::Literal, constants[number])
                                       : loop.read(LaneOp::Uniform, number);
    }
    const Task& arg = tasks_[task.args[which]];
    if (arg.turn == task.turn) return values_[task.args[which]];
    const bool is_borrowed =
        arg.instruction.code == Opcode::Load || arg.instruction.code == Opcode::Input;
    return loop.read(is_borrowed ? LaneOp::Borrowed : LaneOp::Own, arg.register_number,
                     arg.is_truth);
  }

  void add_loop(uint32_t turn) {
    JitBlock& block = result_.blocks.emplace_back();
    block.before = static_cast<uint32_t>(result_.rest.instructions.size());
    for (const uint32_t i : turns_[turn]) {
      Task& task = tasks_[i];
      std::array<LaneValue, 4> in;
      for (size_t which = 0; which < in.size(); ++which) in[which] = read(block.loop, task, which);
      values_[i] = block.loop.compute(task.instruction.code, in).value();
      task.is_truth = values_[i].is_truth();
      if (task.last_use != turn && task.store_to == kNoColumn)
        block.loop.put(block.outputs.emplace_back(assign_register(task)), values_[i]);
    }
    // Last, for until then the loop may read the columns' old values.
    for (const uint32_t i : turns_[turn]) {
      if (tasks_[i].store_to == kNoColumn) continue;
      const uint16_t register_number = block.outputs.emplace_back(assign_register(tasks_[i]));
      block.stores.emplace_back(register_number, tasks_[i].store_to);
      block.loop.put(register_number, values_[i], LaneOp::PutBorrowed);
    }
  }

  std::vector<Task> tasks_;
  std::vector<LaneValue> values_ = std::vector<LaneValue>(tasks_.size());
  std::vector<std::vector<uint32_t>> turns_;  ///< The tasks of each.
  std::vector<std::vector<uint32_t>> dying_;  ///< By turn: the registers that are free after it.
  std::vector<uint32_t> free_;
  std::map<uint32_t, uint32_t> first_write_;  ///< By column: a turn.
  Split result_;
};

}  // namespace

std::optional<Split> split(const Program& program) {
  Split result = Splitter(program).run();
  if (result.rest.registers > 0xffff) return std::nullopt;
  return result;
}

size_t code_capacity(const Split& parts) {
  constexpr size_t kMostBytesPerStep = 128;
  constexpr size_t kPageBytes = 4096;
  size_t bytes = 0;
  for (const JitBlock& block : parts.blocks)
    bytes += (block.loop.steps().size() + 4) * kMostBytesPerStep;
  return (bytes + kPageBytes - 1) / kPageBytes * kPageBytes;
}

}  // namespace droves::kernels::cpu
