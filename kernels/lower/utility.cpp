// Lowers the utility brain, which scores each available action and picks among the best.
#include "kernels/lower/brains.h"

namespace droves::kernels {
namespace {

struct Option {
  Value running;
  Value score;
  Value bucket;
  Value counts;  ///< It has a positive score, in the highest bucket that has any.
};

Value utility(const Scope& keys, const Action& action) {
  Value product = 1.0F;
  for (const Formula& consideration : action.considerations) {
    product = product * compute(Opcode::Unit, keys.checked(consideration));
  }
  if (keys.code.kind().brain.compensate && action.considerations.size() > 1) {
    const float make_up = 1 - 1 / static_cast<float>(action.considerations.size());
    product = product + (1.0F - product) * make_up * product;
  }
  return keys.checked(action.weight) * product;
}

struct BestOption {
  Value action;  ///< Plus 1; 0 if nothing counts.
  Value score;
  Value bucket = -maths::infinity();
};

/// Each option is compared with the best so far as soon as it is scored, so that few values are
/// live at once.
std::pair<std::vector<Option>, BestOption> score_options(const Thinker& agent) {
  const Scope& thinker = agent.scope;
  Builder& code = thinker.code;
  const RunningAction current(code);
  const Value boost = 1.0F + thinker.where(current.running()).checked(code.kind().brain.inertia);
  std::vector<Option> options;
  BestOption first;
  BestOption incumbent{current.get(Role::Action), {}};  // It wins a tie.
  bool one_bucket = true;
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    const Action& action = code.kind().actions[i];
    const Value running = current.runs(i);
    const Scope keys = current.keys(i).where(thinker.used & agent.may_choose(i));
    const Value plain = utility(keys, action);
    const Value score = select(running, plain * boost, plain);
    const Option& option = options.emplace_back(
        Option{running, score, keys.checked(action.bucket), keys.used & (score > 0.0F)});
    one_bucket = one_bucket && option.bucket.is(options.front().bucket);
    const Value bid = only_if(keys.used, score);
    const Value beats = bid > first.score;
    const Value better = one_bucket
                             ? beats
                             : option.counts & ((option.bucket > first.bucket) |
                                                (equal(option.bucket, first.bucket) & beats));
    first = {select(better, whole(i + 1), first.action), select(better, bid, first.score),
             select(better, option.bucket, first.bucket)};
    incumbent.score = incumbent.score | only_if(running, bid);
    incumbent.bucket = i == 0 ? option.bucket : select(running, option.bucket, incumbent.bucket);
  }
  const Value ties = (first.score > 0.0F) & equal(incumbent.score, first.score) &
                     (one_bucket ? kTrue : equal(incumbent.bucket, first.bucket));
  first.action = select(ties, incumbent.action, first.action);
  for (Option& option : options) {
    if (!one_bucket) option.counts = option.counts & equal(option.bucket, first.bucket);
  }
  return {options, first};
}

/// Whether `later`, which comes after `earlier` by name, ranks above it.
Value outranks(const Option& later, Value earlier_score) {
  return (later.score > earlier_score) | (later.running & equal(later.score, earlier_score));
}

/// Counting from 1.
Value rank_of(const std::vector<Option>& options, size_t which) {
  Value rank = 1.0F;
  for (size_t i = 0; i < options.size(); ++i) {
    if (i == which) continue;
    const Value above = i > which ? outranks(options[i], options[which].score)
                                  : !outranks(options[which], options[i].score);
    rank = rank + (options[i].counts & above);
  }
  return rank;
}

std::vector<Value> candidates_of(const Scope& thinker, const std::vector<Option>& options,
                                 BestOption first) {
  const Brain& brain = thinker.code.kind().brain;
  const Value amount = thinker.checked(brain.pick_amount);
  std::vector<Value> candidates;
  for (uint32_t i = 0; i < options.size(); ++i) {
    const Value named = brain.pick == Brain::Pick::Top ? rank_of(options, i) <= amount
                                                       : options[i].score >= first.score - amount;
    candidates.push_back(same(first.action, whole(i + 1)) | (options[i].counts & named));
  }
  return candidates;
}

Value draw_candidate(const Scope& thinker, const std::vector<Option>& options,
                     const std::vector<Value>& candidates) {
  const bool weighted = thinker.code.kind().brain.weighted;
  std::vector<Value> passed = {0.0F};
  for (size_t i = 0; i < options.size(); ++i) {
    passed.push_back(passed.back() + only_if(candidates[i], weighted ? options[i].score : 1.0F));
  }
  const Value mark = compute(Opcode::Uniform, thinker.draw("[pick]")) * passed.back();
  // The last candidate that the mark has not fallen short of.
  Value choice;
  for (uint32_t i = 0; i < options.size(); ++i) {
    choice = select(candidates[i] & !(mark < passed[i]), whole(i + 1), choice);
  }
  return choice;
}

/// The action to run, plus 1, and whether it was chosen just now.
std::pair<Value, Value> choose(const Scope& thinker, const std::vector<Option>& options,
                               BestOption first) {
  if (thinker.code.kind().brain.pick == Brain::Pick::Best) return {first.action, kTrue};
  const RunningAction current(thinker.code);
  const std::vector<Value> candidates = candidates_of(thinker, options, first);
  Value still_candidate = kFalse;
  for (size_t i = 0; i < options.size(); ++i) {
    still_candidate = still_candidate | (candidates[i] & options[i].running);
  }
  const Value current_action = current.get(Role::Action);
  const Value goes_on = still_candidate & (same(first.action, current_action) |
                                           same(first.action, current.get(Role::Leader)));
  return {select(goes_on, current_action, draw_candidate(thinker, options, candidates)), !goes_on};
}

}  // namespace

void think_by_score(const Thinker& thinker) {
  const auto [options, first] = score_options(thinker);
  const auto [choice, drawn] = choose(thinker.scope, options, first);
  thinker.start_action(thinker.scope.used, choice);
  RunningAction(thinker.scope.code).set_if(thinker.scope.used & drawn, Role::Leader, first.action);
}

}  // namespace droves::kernels
