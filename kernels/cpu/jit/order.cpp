// The JIT compiler's scheduler. Bytecode has no branches: it works out every action and rule for
// every row, and masks the results. This finds the steps whose values matter only under some mask,
// and groups them, so that they can be skipped for a vector of rows in which it holds nowhere.
#include <algorithm>
#include <map>

#include "kernels/cpu/jit/lanes.h"

namespace droves::kernels::cpu {
namespace {

/// The least cost that is worth a branch, which is less if that is sure to be predicted.
constexpr uint32_t kLeastSkipped = 28;
constexpr uint32_t kLeastSkippedSurely = 4;
constexpr uint32_t kDeepestGuard = 8;

/// Roughly, in simple instructions.
uint32_t cost_of(LaneOp op) {
  using enum LaneOp;
  if (op == Call || op == CallForEffect) return kLeastSkipped;
  const bool is_slow = op == Divide || op == WideDivide || op == Sqrt || op == WideSqrt;
  return is_slow || op == Gather ? 6 : 1;
}

bool reads_column(LaneOp op) { return op >= LaneOp::LoadRows && op <= LaneOp::Gather; }

bool always_holds(const LaneStep& mask) {
  return mask.op == LaneOp::Live ||
         (mask.op == LaneOp::WholeIsEqual && mask.args[0] == mask.args[1]);
}

/// Whether this argument counts only in the lanes where the step's first argument holds.
bool is_conditional(const LaneStep& step, size_t which) {
  using enum LaneOp;
  if (step.op == Call || step.op == CallForEffect) return which != 0;
  const bool chooses = (step.op == Keep || step.op == Blend) && step.word == 0;
  return which == 1 && (chooses || step.op == Both || step.op == FirstOnly || step.op == Gather);
}

class Scheduler {
 public:
  explicit Scheduler(std::vector<LaneStep>& steps)
      : steps_(steps),
        count_(static_cast<StepId>(steps.size())),
        guard_of_(count_, kUnused),
        is_sunk_(count_) {}

  std::array<std::vector<StepId>, 3> run() {
    place_stores();
    find_guards();
    std::array<std::vector<StepId>, 3> order;
    for (StepId id = 0; id < count_; ++id) {
      const Pace pace = steps_[id].pace;
      const bool is_due = guard_of_[id] != kUnused && !steps_[id].is_constant() &&
                          !is_placed_early(steps_[id]) && !is_sunk_[id];
      if (is_due)
        pace == Pace::EachVector ? append(id) : order[static_cast<size_t>(pace)].push_back(id);
      for (auto [early, end] = early_.equal_range(id); early != end; ++early) append(early->second);
    }
    for (const uint32_t child : guards_.front().children) flush(child);
    order.back() = std::move(guards_.front().steps);
    return order;
  }

 private:
  static constexpr uint32_t kUnused = 0xffffffffU;

  /// A node in the tree of nested conditions. Its steps are needed only if its own mask, and those
  /// of all above it, hold in some lane.
  struct Guard {
    uint32_t parent = 0;
    StepId mask = kNoStep;
    uint32_t depth = 0;
    StepId known_from = 0;  ///< The first step that comes after all those masks.
    std::vector<uint32_t> children = {};
    std::vector<StepId> steps = {};  ///< Those that have yet to be handed to its parent.
    uint32_t cost = 0;
    /// Values that were skipped are undefined, so its later steps must be skipped with them.
    bool has_branched = false;
  };

  static bool is_placed_early(const LaneStep& step) {
    return step.op == LaneOp::StoreRows || step.op == LaneOp::Put;
  }

  /// A program ends with its stores. Each moves up to where its value is made, or its column last
  /// read, which frees a register.
  void place_stores() {
    std::map<uint32_t, StepId> last_reads;
    StepId first = 0;
    for (StepId id = 0; id < count_; ++id) {
      const LaneStep& step = steps_[id];
      const auto column = static_cast<uint32_t>(step.word);
      if (step.op == LaneOp::Live || step.op == LaneOp::ContinueUnless) first = id;
      if (reads_column(step.op)) last_reads[column] = id;
      if (!is_placed_early(step)) continue;
      StepId after = std::max(first, step.args[0]);
      if (step.op == LaneOp::StoreRows) {
        after = std::max(after, last_reads[column]);
        stored_.push_back(column);
      }
      early_.emplace(after, id);
    }
    std::ranges::sort(stored_);
  }

  uint32_t child_of(uint32_t parent, StepId mask) {
    for (uint32_t above = parent; above != 0; above = guards_[above].parent) {
      if (guards_[above].mask == mask) return parent;
    }
    if (guards_[parent].depth == kDeepestGuard || always_holds(steps_[mask])) return parent;
    const auto [found, fresh] = known_.try_emplace({parent, mask}, guards_.size());
    if (fresh) {
      const StepId from = steps_[mask].pace == Pace::EachVector ? mask + 1 : 0;
      guards_[parent].children.push_back(found->second);
      guards_.push_back(
          {parent, mask, guards_[parent].depth + 1, std::max(guards_[parent].known_from, from)});
    }
    return found->second;
  }

  /// A nested condition is the outer one and something more, so those who share the outer one share
  /// its guard.
  uint32_t narrowed(uint32_t guard, StepId mask, uint32_t levels = kDeepestGuard) {
    const LaneStep& step = steps_[mask];
    if ((step.op == LaneOp::Both || step.op == LaneOp::FirstOnly) && levels > 1)
      guard = narrowed(guard, step.args[0], levels - 1);
    return child_of(guard, mask);
  }

  uint32_t common_ancestor(uint32_t a, uint32_t b) const {
    while (a != b) {
      uint32_t& deeper = guards_[a].depth > guards_[b].depth ? a : b;
      deeper = guards_[deeper].parent;
    }
    return a;
  }

  /// The two parts of a number are chosen by one rare mask, from work that they share. That can
  /// be skipped only if both choices are made in the same place.
  void keep_parts_together(StepId low) {
    const LaneStep& step = steps_[low];
    if (step.op != LaneOp::Keep || !is_rare(steps_, step.args[0])) return;
    const StepId mask =
        steps_[step.args[0]].op == LaneOp::Both ? steps_[step.args[0]].args[0] : step.args[0];
    constexpr StepId kFurthestApart = 64;
    for (StepId high = low; high-- > mask && low - high < kFurthestApart;) {
      if (steps_[high].op != LaneOp::Blend || steps_[high].args[0] != mask ||
          guard_of_[high] == kUnused)
        continue;
      guard_of_[low] = guard_of_[high] = common_ancestor(guard_of_[low], guard_of_[high]);
    }
  }

  void find_guards() {
    for (StepId id = count_; id-- > 0;) {
      const LaneStep& step = steps_[id];
      uint32_t& guard = guard_of_[id];
      if (guard == kUnused && !step.is_effect()) continue;
      keep_parts_together(id);
      const bool must_precede_store =
          reads_column(step.op) &&
          std::ranges::binary_search(stored_, static_cast<uint32_t>(step.word));
      if (step.is_effect() || step.pace != Pace::EachVector || must_precede_store) guard = 0;
      if (step.is_total() || step.op == LaneOp::CallForEffect) guard = narrowed(0, step.args[0]);
      for (uint32_t above = guard; above != 0; above = guards_[above].parent) {
        if (guards_[above].mask == id) guard = guards_[above].parent;
      }
      is_sunk_[id] = guards_[guard].known_from > id;
      for (size_t i = 0; i < step.args.size() && step.args[i] != kNoStep; ++i) {
        const bool narrows =
            is_conditional(step, i) && steps_[step.args[i]].pace == Pace::EachVector;
        const uint32_t use = narrows ? narrowed(guard, step.args[0]) : guard;
        uint32_t& its = guard_of_[step.args[i]];
        its = its == kUnused ? use : common_ancestor(its, use);
      }
    }
  }

  StepId add_marker(LaneOp op, StepId mask, uint64_t length) {
    steps_.push_back({op, {mask, kNoStep, kNoStep, kNoStep, kNoStep}, length, Pace::EachVector});
    return static_cast<StepId>(steps_.size() - 1);
  }

  /// Hands a guard's waiting steps to its parent, behind a branch if they are worth one.
  void flush(uint32_t number) {
    Guard& guard = guards_[number];
    for (const uint32_t child : guard.children) flush(child);
    if (guard.steps.empty()) return;
    Guard& parent = guards_[guard.parent];
    const bool is_predictable =
        steps_[guard.mask].pace != Pace::EachVector || is_rare(steps_, guard.mask);
    const bool skips =
        guard.has_branched || guard.cost >= (is_predictable ? kLeastSkippedSurely : kLeastSkipped);
    guard.has_branched = skips;
    if (skips)
      parent.steps.push_back(add_marker(LaneOp::SkipUnless, guard.mask, guard.steps.size()));
    for (const StepId id : guard.steps) {
      parent.steps.push_back(id);
      if (id < count_) guard_of_[id] = guard.parent;
    }
    if (skips) parent.steps.push_back(add_marker(LaneOp::EndSkip, kNoStep, 0));
    parent.cost += skips ? 2 : guard.cost;
    guard.steps.clear();
    guard.cost = 0;
  }

  void append(StepId id) {
    for (uint32_t above = guard_of_[id]; above != 0; above = guards_[above].parent) {
      if (is_sunk_[guards_[above].mask]) append(guards_[above].mask);
    }
    for (const StepId arg : std::array(steps_[id].args)) {
      if (arg != kNoStep && is_sunk_[arg]) append(arg);
    }
    is_sunk_[id] = false;
    const uint32_t own = guard_of_[id];
    for (const StepId arg : std::array(steps_[id].args)) {
      if (arg == kNoStep) break;
      uint32_t child = guard_of_[arg];
      if (guards_[child].depth <= guards_[own].depth) continue;
      while (guards_[child].parent != own) child = guards_[child].parent;
      flush(child);
    }
    guards_[own].steps.push_back(id);
    guards_[own].cost += cost_of(steps_[id].op);
    if (steps_[id].op != LaneOp::CallForEffect) return;
    // Nothing waits for it, and its arguments would hold their registers until the end.
    for (uint32_t guard = own; guard != 0; guard = guards_[guard].parent) flush(guard);
  }

  std::vector<LaneStep>& steps_;
  StepId count_;  ///< Without the markers.
  std::vector<uint32_t> guard_of_;
  /// Those that come before their guard's masks, and so wait until some step needs them.
  std::vector<bool> is_sunk_;
  std::vector<Guard> guards_ = {Guard{}};
  std::map<std::pair<uint32_t, StepId>, uint32_t> known_;
  std::multimap<StepId, StepId> early_;  ///< By the step that each follows.
  std::vector<uint32_t> stored_;         ///< Columns.
};

}  // namespace

std::array<std::vector<StepId>, 3> order_steps(std::vector<LaneStep>& steps) {
  return Scheduler(steps).run();
}

}  // namespace droves::kernels::cpu
