// The utility brain: scores each available action, and picks among the best.
#include <algorithm>

#include "cpu_ref/tick/brains.h"
#include "model/random.h"

namespace droves::ref {
namespace {

float utility(const Scope& keys, const Action& action) {
  float product = 1;
  for (const Formula& consideration : action.considerations) {
    product *= maths::unit(keys.checked(consideration));
  }
  if (keys.own_kind().brain.compensate && !action.considerations.empty()) {
    const float make_up = 1 - 1 / static_cast<float>(action.considerations.size());
    product += (1 - product) * make_up * product;
  }
  return keys.checked(action.weight) * product;
}

uint32_t draw_candidate(const Scope& scope, const std::vector<Option>& candidates) {
  const bool weighted = scope.own_kind().brain.weighted;
  float total = 0;
  for (const Option& option : candidates) total += weighted ? option.score : 1;
  const float mark = draws::uniform(scope.world.draw(scope.kind, "[pick]", scope.id())) * total;
  float passed = 0;
  for (const Option& option : candidates) {
    passed += weighted ? option.score : 1;
    if (mark < passed) return option.action;
  }
  return candidates.back().action;
}

}  // namespace

Option weigh(const Scope& scope, uint32_t index) {
  const Kind& kind = scope.own_kind();
  const bool running = is_running(scope, index);
  const Scope keys = scope.for_action(index).value();
  float score = utility(keys, kind.actions[index]);
  if (running) score *= 1 + scope.checked(kind.brain.inertia);
  return {index, score, keys.checked(kind.actions[index].bucket), running};
}

std::vector<Option> candidates_of(const Scope& scope) {
  const Brain& brain = scope.own_kind().brain;
  const float amount = brain.pick == Brain::Pick::Best ? 0 : scope.checked(brain.pick_amount);
  std::vector<Option> options;
  for (uint32_t i = 0; i < scope.own_kind().actions.size(); ++i) {
    if (!is_available(scope, i)) continue;
    const Option option = weigh(scope, i);
    if (option.score > 0) options.push_back(option);
  }
  std::ranges::stable_sort(options, [](const Option& a, const Option& b) {
    return std::tie(a.bucket, a.score, a.running) > std::tie(b.bucket, b.score, b.running);
  });
  while (!options.empty() && options.back().bucket < options.front().bucket) options.pop_back();
  const auto too_many = [&] {
    switch (brain.pick) {
      case Brain::Pick::Best: return true;
      case Brain::Pick::Top: return static_cast<float>(options.size()) > amount;
      case Brain::Pick::Within: return options.back().score < options.front().score - amount;
    }
    return false;
  };
  while (options.size() > 1 && too_many()) options.pop_back();
  return options;
}

Verdict think_by_score(const Scope& scope) {
  RunningAction& current = scope.self->current;
  std::vector<Option> options = candidates_of(scope);
  if (options.empty()) return go_idle(scope);

  const Option first = options.front();
  const bool still_candidate = std::ranges::any_of(options, &Option::running);
  if (still_candidate && (first.running || current.leader == first.action)) return Verdict::Held;

  std::ranges::sort(options, {}, &Option::action);
  start_action(scope, draw_candidate(scope, options));
  if (scope.own_kind().brain.pick != Brain::Pick::Best) current.leader = first.action;
  return Verdict::Picked;
}

}  // namespace droves::ref
