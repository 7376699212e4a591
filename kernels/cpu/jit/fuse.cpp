// The JIT compiler's peephole optimiser for AVX-512, whose instructions can apply a mask as they
// go. An operation on masks costs as much as one on vectors, so this saves about a third of a loop.
#include <algorithm>

#include "kernels/cpu/jit/lanes.h"

namespace droves::kernels::cpu {
namespace {

using L = LaneOp;

bool is_comparison(LaneOp op) { return op >= L::IsLess && op <= L::IsNonzero; }
/// Those on 32-bit lanes.
bool can_take_mask(LaneOp op) {
  return (op >= L::And && op <= L::SignedShiftRight) || (op >= L::Add && op <= L::Greater);
}

class Fuser {
 public:
  Fuser(std::vector<LaneStep>& steps, std::vector<StepId>& order)
      : steps_(steps), order_(order), uses_(steps.size()), place_(steps.size(), kNoStep) {
    for (const StepId id : order) count_uses(id, 1);
  }

  void run() {
    for (uint32_t at = 0; at < order_.size(); ++at) {
      const StepId id = order_[at];
      if (steps_[id].op == L::SkipUnless) fuse_test(at);
      if (steps_[id].op >= L::ContinueUnless) {
        block_begins_ = at + 1;
        continue;
      }
      place_[id] = at;
      steps_[id].is_mask() ? fuse_logic(steps_[id]) : fuse_choice(steps_[id]);
    }
    std::erase(order_, kNoStep);
  }

 private:
  void count_uses(StepId user, int change) {
    for (const StepId arg : steps_[user].args) {
      if (arg != kNoStep) uses_[arg] += change;
    }
  }

  bool is_in_block(StepId id) const { return place_[id] != kNoStep && place_[id] >= block_begins_; }
  bool can_absorb(StepId id) const { return is_in_block(id) && uses_[id] == 1; }
  bool is_unmasked(StepId id) const { return steps_[id].args[kMaskArgument] == kNoStep; }
  LaneStep absorb(StepId id) {
    order_[place_[id]] = kNoStep;
    return steps_[id];
  }

  void fuse_logic(LaneStep& step) {
    if (step.op < L::Not || step.op > L::FirstOnly) return;
    const auto compares = [&](StepId id) {
      return can_absorb(id) && is_comparison(steps_[id].op) && is_unmasked(id);
    };
    const auto negates = [&](StepId id) { return can_absorb(id) && steps_[id].op == L::Not; };
    StepId mask = step.args[0];
    StepId test = step.args[1];
    if (step.op == L::Not || (step.op == L::Both && !compares(test))) std::swap(mask, test);
    if (compares(test)) {
      const bool is_negated = step.op != L::Both;
      step = absorb(test);
      step.word ^= is_negated ? 1 : 0;
      step.args[kMaskArgument] = mask;
    } else if (step.op == L::Both && negates(test)) {
      step.op = L::FirstOnly;
      step.args = {mask, absorb(test).args[0], kNoStep, kNoStep, kNoStep};
    }
  }

  void fuse_choice(LaneStep& step) {
    const auto [mask, yes, no, fourth, fifth] = step.args;
    if ((step.op != L::Keep && step.op != L::Blend) || step.word != 0 || !can_absorb(yes) ||
        !can_take_mask(steps_[yes].op) || !is_unmasked(yes))
      return;
    step = absorb(yes);
    step.args[kMaskArgument] = mask;
    step.args[kMaskArgument + 1] = no;
  }

  /// A branch can test `a and b` or `a and not b` itself. That mask is then made only if it is
  /// taken.
  void fuse_test(uint32_t at) {
    const StepId marker = order_[at];
    const StepId mask = steps_[marker].args[0];
    const LaneStep logic = steps_[mask];
    if (!is_in_block(mask) || (logic.op != L::Both && logic.op != L::FirstOnly)) return;
    int inside = 0;
    for (uint32_t next = at + 1, depth = 1; depth != 0; ++next) {
      const LaneStep& step = steps_[order_[next]];
      depth += step.op == L::SkipUnless ? 1 : (step.op == L::EndSkip ? -1 : 0);
      inside += static_cast<int>(std::ranges::count(step.args, mask));
    }
    if (inside + 1 != uses_[mask]) return;
    if (logic.op == L::FirstOnly) steps_[marker].op = L::SkipUnlessFirstOnly;
    steps_[marker].args = logic.args;
    count_uses(marker, 1);
    // The mask moves to just after the marker.
    const auto from = order_.begin() + place_[mask];
    std::rotate(from, from + 1, order_.begin() + at + 1);
    if (inside == 0) order_[at] = kNoStep;
    place_[mask] = kNoStep;
  }

  std::vector<LaneStep>& steps_;
  std::vector<StepId>& order_;  ///< What has been absorbed is `kNoStep`, until the end.
  std::vector<int> uses_;
  std::vector<uint32_t> place_;  ///< In `order_`, of the steps so far.
  uint32_t block_begins_ = 0;    ///< After the last branch.
};

}  // namespace

void fuse_masks(std::vector<LaneStep>& steps, std::vector<StepId>& order) {
  Fuser(steps, order).run();
}

}  // namespace droves::kernels::cpu
