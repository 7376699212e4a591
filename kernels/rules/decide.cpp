// Decide, for the utility brain. Every action is scored, and masks stand in for branches.
#include <algorithm>

#include "kernels/rules/activity.h"
#include "kernels/rules/phases.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

struct Option {
  Value running;
  Value score;
  Value bucket;
  Value counts;  ///< It has a positive score, in the highest bucket that has any.
};

/// Whether an action could be taken up, or has begun and could go on.
Value is_available(Builder& code, uint32_t index, Value begun) {
  const Activity activity(code);
  const Action& action = code.kind().actions[index];
  const Scope keys = activity.keys(index, kTrue);
  Value available = select(begun, keys.holds(action.keep), keys.holds(action.when));
  if (action.target) available = available & nonzero(keys.target.ref);
  if (!action.cooldown) return available;
  return available &
         !below(code.of_world(code.layout().world.tick), activity.get(Role::ReadyAt, index));
}

void end_if_unavailable(Builder& code) {
  const Activity activity(code);
  Value fails = kFalse;
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    fails = fails | (activity.runs(i) & !is_available(code, i, activity.has(Status::Performing)));
  }
  activity.reset(fails, status_word(Status::Idle));
}

Value utility(const Scope& keys, const Action& action) {
  Value product = 1.0F;
  for (const Formula& consideration : action.considerations) {
    product = product * compute(Code::Unit, keys.checked(consideration));
  }
  if (keys.code.kind().brain.compensate && action.considerations.size() > 1) {
    const float make_up = 1 - 1 / static_cast<float>(action.considerations.size());
    product = product + (1.0F - product) * make_up * product;
  }
  return keys.checked(action.weight) * product;
}

std::vector<Option> score_options(const Scope& thinker) {
  Builder& code = thinker.code;
  const Activity activity(code);
  const Value boost = 1.0F + thinker.where(activity.running()).checked(code.kind().brain.inertia);
  std::vector<Option> options;
  Value top_bucket = -maths::infinity();
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    const Action& action = code.kind().actions[i];
    const Value running = activity.runs(i);
    const Scope keys =
        activity.keys(i, kTrue).where(thinker.used & (running | is_available(code, i, kFalse)));
    const Value plain = utility(keys, action);
    const Value score = select(running, plain * boost, plain);
    const Option& option = options.emplace_back(
        Option{running, score, keys.checked(action.bucket), keys.used & (score > 0.0F)});
    top_bucket = select(option.counts & (option.bucket > top_bucket), option.bucket, top_bucket);
  }
  const bool one_bucket = std::all_of(options.begin(), options.end(), [&](const Option& option) {
    return option.bucket.is(options.front().bucket);
  });
  for (Option& option : options) {
    if (!one_bucket) option.counts = option.counts & equal(option.bucket, top_bucket);
  }
  return options;
}

/// Whether `later`, which comes after `earlier` by name, ranks above it.
Value outranks(const Option& later, Value earlier_score) {
  return select(later.running, later.score >= earlier_score, later.score > earlier_score);
}

struct First {
  Value action;  ///< Plus 1; 0 if nothing counts.
  Value score;
};

First first_of(const std::vector<Option>& options) {
  First first;
  for (uint32_t i = 0; i < options.size(); ++i) {
    const Value better = options[i].counts & outranks(options[i], first.score);
    first = {select(better, whole(i + 1), first.action),
             select(better, options[i].score, first.score)};
  }
  return first;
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
                                 First first) {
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
  const Value mark = compute(Code::Uniform, thinker.draw("[pick]")) * passed.back();
  // The last candidate that the mark has not fallen short of.
  Value choice;
  for (uint32_t i = 0; i < options.size(); ++i) {
    choice = select(candidates[i] & !(mark < passed[i]), whole(i + 1), choice);
  }
  return choice;
}

/// The action to run, plus 1, and whether it was chosen just now.
std::pair<Value, Value> choose(const Scope& thinker, const std::vector<Option>& options,
                               First first) {
  if (thinker.code.kind().brain.pick == Brain::Pick::Best) return {first.action, kTrue};
  const Activity activity(thinker.code);
  const std::vector<Value> candidates = candidates_of(thinker, options, first);
  Value still_candidate = kFalse;
  for (size_t i = 0; i < options.size(); ++i) {
    still_candidate = still_candidate | (candidates[i] & options[i].running);
  }
  const Value current = activity.get(Role::Action);
  const Value goes_on = still_candidate & (same(first.action, current) |
                                           same(first.action, activity.get(Role::Leader)));
  return {select(goes_on, current, draw_candidate(thinker, options, candidates)), !goes_on};
}

void decide(Builder& code) {
  const Activity activity(code);
  const Scope agent{code};
  const WorldLayout& world = code.layout().world;
  end_if_unavailable(code);

  const Value running = activity.running();
  const Long turn = plus(agent.id(), code.of_world(world.tick));
  const Value rethink = agent.where(running).checked(code.kind().brain.rethink);
  const Scope thinker =
      agent.where((!running) | compute(Code::IsMultiple, turn.low, turn.high, rethink));
  const std::vector<Option> options = score_options(thinker);
  const First first = first_of(options);
  const auto [choice, drawn] = choose(thinker, options, first);

  const Value changes = thinker.used & !(running & same(choice, activity.get(Role::Action)));
  activity.reset(changes, only_if(choice, status_word(Status::Chosen)));
  activity.set_if(changes & nonzero(choice), Role::Action, choice);
  activity.set_if(thinker.used & drawn, Role::Leader, first.action);
  for (uint32_t i = 0; i < options.size(); ++i) {
    if (!draws_at_choice(code.model, code.kind().actions[i])) continue;
    const Value chosen = changes & same(choice, whole(i + 1));
    activity.set_if(chosen, Role::ChosenTick, code.of_world(world.tick));
    activity.set_if(chosen, Role::ChosenDay, code.of_world(world.day));
  }
}

}  // namespace

Stage lower_decide(const Model& model, Plan& plan) {
  Stage stage;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (model.kinds[kind].actions.empty()) continue;
    Builder code(model, plan, kind);
    decide(code);
    code.finish_into(stage);
  }
  read_as_begun(plan.layout, stage);
  return stage;
}

}  // namespace droves::kernels
