// The 32 threads that run an instruction together. When they diverge, those at the lowest
// instruction run first, and lanes join again where they meet.
#pragma once

#include <cstring>
#include <type_traits>
#include <vector>

#include "tests/cuda_emulator/card/memory.h"

namespace droves::emulator {

/// One launch of a kernel.
struct Launch {
  const Kernel* kernel = nullptr;
  std::uint32_t blocks = 0;
  std::uint32_t threads = 0;
  std::uint32_t shared_bytes = 0;  ///< Only the dynamic part.
  std::vector<std::byte> parameters;
};

/// What the warps of the running block have in common.
struct BlockState {
  explicit BlockState(Memory& global_memory) : memory(global_memory) {}

  Memory& memory;
  const Launch* launch = nullptr;
  Origin origin;
  std::uint32_t index = 0;
  RaceDetector races;
  std::vector<std::byte> shared = std::vector<std::byte>(kDynamicShared + kMostSharedBytes);
  Shadow shared_shadow{kDynamicShared + kMostSharedBytes};
  std::uint64_t instructions = 0;
};

/// What holds a value of type T in each lane of a register.
template <class T>
using Cell = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
[[gnu::always_inline]] inline T read_lane(const std::byte* lanes, unsigned lane) {
  std::conditional_t<std::is_floating_point_v<T>, T, Cell<T>> value;
  std::memcpy(&value, lanes + lane * sizeof value, sizeof value);
  return static_cast<T>(value);
}

/// Extends a short integer to fill its cell.
template <class T>
[[gnu::always_inline]] inline Cell<T> to_cell(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Cell<T>>(value);
  } else {
    return static_cast<Cell<T>>(static_cast<std::int64_t>(value));
  }
}

template <class T>
[[gnu::always_inline]] inline void write_lane(std::byte* lanes, unsigned lane, T value) {
  const Cell<T> cell = to_cell(value);
  std::memcpy(lanes + lane * sizeof cell, &cell, sizeof cell);
}

class Warp {
 public:
  explicit Warp(BlockState& state) : block(state) {}

  /// Becomes this warp of the running block. `lane_order` chooses which lane's atomics go first.
  void start(std::uint32_t index, unsigned lane_order);
  /// Runs until each thread has exited or waits at the block's barrier.
  void run();

  std::byte* lanes(const Operand& operand) const {
    return banks_[static_cast<int>(operand.bank)] + operand.offset;
  }
  /// These two go by the operand's own width.
  std::uint64_t get(const Operand& operand, unsigned lane) const {
    return operand.width == Width::Wide ? read_lane<std::uint64_t>(lanes(operand), lane)
                                        : read_lane<std::uint32_t>(lanes(operand), lane);
  }
  void set(const Operand& operand, unsigned lane, std::uint64_t value) const {
    if (operand.width == Width::Wide) return write_lane(lanes(operand), lane, value);
    write_lane(lanes(operand), lane, static_cast<std::uint32_t>(value));
  }
  Mask predicate(const Operand& operand) const {
    return read_lane<Mask>(lanes(operand), 0) ^ (operand.negated ? kAllLanes : 0);
  }
  void set_predicate(const Operand& operand, Mask mask, Mask value) const {
    write_lane(lanes(operand), 0, (predicate(operand) & ~mask) | (value & mask));
  }
  std::byte* local_memory(unsigned lane) {
    if (!local_ready_) poison_local_memory();
    return local_.data() + std::size_t{lane} * kernel().local_bytes;
  }

  const Kernel& kernel() const { return *block.launch->kernel; }
  std::uint32_t index() const { return index_; }
  std::uint32_t thread(unsigned lane) const { return index_ * kLanes + lane; }
  unsigned lane_order() const { return lane_order_; }
  Mask live() const { return live_; }
  Mask active() const { return active_; }
  std::uint32_t next_instruction() const { return pc_; }

  void jump(Mask mask, std::uint32_t target) {
    if (mask == active_) {
      pc_ = target;
    } else {
      suspend(mask);
      schedule(mask, target);
    }
  }
  void exit(Mask mask);
  /// These lanes go on only when no others can.
  void give_way(Mask mask) {
    suspend(mask);
    yielded_.push_back({pc_, mask});
  }
  /// Holds these lanes until all their members arrive, then calls the instruction's `inner`.
  void wait_for_members(const Instruction& instruction, Mask mask);
  /// The live lanes that this lane named at its latest warp-wide instruction.
  Mask members(unsigned lane) const { return members_[lane] & live_; }
  void wait_at_barrier(const Instruction& instruction, Mask mask);
  const Instruction* barrier() const { return barrier_; }
  void leave_barrier();

  BlockState& block;
  Mask carry = 0;
  std::array<std::uint64_t, kLanes> offered{};  ///< What each lane gave a warp-wide instruction.

 private:
  struct Path {
    std::uint32_t pc;
    Mask lanes;
  };

  void suspend(Mask mask) {
    active_ &= ~mask;
    limit_ = 0;
  }
  void schedule(Mask mask, std::uint32_t pc);
  void run_path();
  void release_complete_groups();
  void poison_local_memory();

  std::array<std::byte*, static_cast<int>(Bank::FirstScope)> banks_{};
  std::uint32_t pc_ = 0;
  std::uint32_t limit_ = 0;  ///< Where the running path must stop and let the lowest be chosen.
  Mask active_ = 0;
  Mask live_ = 0;
  Mask waiting_ = 0;
  Mask at_barrier_ = 0;
  const Instruction* barrier_ = nullptr;
  std::uint32_t index_ = 0;
  unsigned lane_order_ = 0;
  bool local_ready_ = false;
  std::vector<Path> paths_;  ///< The lowest is last.
  std::vector<Path> yielded_;
  std::array<Mask, kLanes> members_{};
  std::array<std::uint32_t, kLanes> waiting_at_{};
  std::array<std::array<std::uint32_t, kLanes>, static_cast<int>(Special::Count)> special_{};
  std::vector<std::byte> registers_, poisoned_, local_;
};

}  // namespace droves::emulator
