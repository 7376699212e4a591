// The JIT compiler's register allocator. It goes through the steps in order, and when registers run
// out it spills the value whose next use is furthest ahead.
#pragma once

#include <span>

#include "kernels/cpu/jit/lanes.h"

namespace droves::kernels::cpu {

inline constexpr uint32_t kNowhere = 0xffffffffU;

/// Where a step's value is. A constant has no slot, and is always in memory.
struct Place {
  uint32_t reg = kNowhere;
  uint32_t slot = kNowhere;  ///< A vector in the `JitFrame`.
};

class RegisterAllocator {
 public:
  /// What it needs of the code that is being written.
  struct Mover {
    virtual ~Mover() = default;
    virtual void load(StepId value, Place place) = 0;
    virtual void spill(StepId value, Place place) = 0;
  };

  /// If there are no mask registers, masks are vectors. The slots before `first_slot` are taken.
  RegisterAllocator(const std::vector<LaneStep>& steps, Mover& mover, uint32_t vectors,
                    uint32_t masks, uint32_t first_slot);

  /// Notes the values that these steps need from an earlier `Pace`, which then stay in their slots.
  void keep_inputs_of(std::span<const StepId> order);
  /// Starts on these steps, with every register free.
  void begin(std::span<const StepId> order);
  /// Gives the vectors that a loop can spare to its totals, and then to its busiest invariants.
  void pin_for_loop(std::span<const StepId> order);

  // For each step in turn.
  Place place_of(StepId value) const { return values_[value].place; }
  uint32_t fetch(StepId value);
  /// After the arguments have been fetched. It may be the register of one of them.
  uint32_t result_register(StepId step);
  void finish_step(StepId step);

  /// Within steps that may be skipped, no value from before them may move.
  void enter_branch(uint64_t length);
  void leave_branch();

  /// No higher one has been allocated so far.
  uint32_t vectors_used() const { return vectors_used_; }
  uint32_t slots() const { return slots_; }

 private:
  struct Value {
    Place place;
    uint32_t next_use = kNowhere;
    uint32_t locked_at =
        0;                 ///< The depth of the branch that locks it in its register, if any does.
    uint32_t made_at = 0;  ///< A position in the order, if it is among these steps.
    bool is_kept = false;
    bool is_pinned = false;
  };

  std::vector<StepId>& file_of(StepId value);
  uint32_t take_register(StepId value);
  bool evict_from(std::vector<StepId>& file);
  void store(StepId value);
  void release_register(StepId value);
  void use_arguments(StepId step);
  uint32_t most_live(std::span<const StepId> order) const;

  const std::vector<LaneStep>& steps_;
  Mover& mover_;
  std::vector<Value> values_;
  std::vector<StepId> vectors_;  ///< What each register holds, as with `masks_`.
  std::vector<StepId> masks_;
  std::vector<std::array<uint32_t, 5>> next_uses_;  ///< By position, for each argument.
  std::vector<uint32_t> branches_;                  ///< The position at which each began.
  std::vector<uint32_t> free_slots_;
  uint32_t vectors_used_ = 0;
  uint32_t slots_;
  uint32_t position_ = 0;
  bool has_used_arguments_ = false;
  Pace pace_ = Pace::Once;
};

}  // namespace droves::kernels::cpu
