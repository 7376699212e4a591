#include <algorithm>

#include "cpu_ref/phases.h"
#include "model/draws.h"

namespace droves::ref {
namespace {

struct Option {
  uint32_t action = 0;
  float score = 0;
  float bucket = 0;
  bool running = false;
};

const Kind& kind_of(const Scope& scope) { return scope.world.model.kinds[scope.kind]; }

bool is_running(const Scope& scope, uint32_t action) {
  return scope.self->activity.running() && scope.self->activity.action == action;
}

bool is_available(const Scope& scope, uint32_t index) {
  const Action& action = kind_of(scope).actions[index];
  const bool begun = is_running(scope, index) && scope.self->activity.status == Status::Performing;
  const std::optional<Scope> keys = scope.for_action(index);
  return keys && scope.world.clock.tick >= scope.self->ready_at[index] &&
         keys->holds(begun ? action.keep : action.when);
}

float utility(const Scope& keys, const Action& action) {
  float product = 1;
  for (const Formula& consideration : action.considerations) {
    product *= maths::unit(keys.checked(consideration));
  }
  if (kind_of(keys).brain.compensate && !action.considerations.empty()) {
    const float make_up = 1 - 1 / static_cast<float>(action.considerations.size());
    product += (1 - product) * make_up * product;
  }
  return keys.checked(action.weight) * product;
}

/// The actions with a positive score in the highest bucket that has any, best first.
std::vector<Option> ranked_options(const Scope& scope) {
  const Kind& kind = kind_of(scope);
  std::vector<Option> options;
  for (uint32_t i = 0; i < kind.actions.size(); ++i) {
    const bool running = is_running(scope, i);
    if (!running && !is_available(scope, i)) continue;
    const Scope keys = scope.for_action(i).value();
    float score = utility(keys, kind.actions[i]);
    if (running) score *= 1 + scope.checked(kind.brain.inertia);
    const float bucket = keys.checked(kind.actions[i].bucket);
    if (score > 0) options.push_back({i, score, bucket, running});
  }
  std::stable_sort(options.begin(), options.end(), [](const Option& a, const Option& b) {
    return std::tie(a.bucket, a.score, a.running) > std::tie(b.bucket, b.score, b.running);
  });
  while (!options.empty() && options.back().bucket < options.front().bucket) options.pop_back();
  return options;
}

/// Drops the options that `pick` does not name, and leaves the rest in name order.
void keep_candidates(const Brain& brain, float amount, std::vector<Option>& options) {
  const float best = options.front().score;
  const auto too_many = [&] {
    switch (brain.pick) {
      case Brain::Pick::Best: return true;
      case Brain::Pick::Top: return static_cast<float>(options.size()) > amount;
      case Brain::Pick::Within: return options.back().score < best - amount;
    }
    return false;
  };
  while (options.size() > 1 && too_many()) options.pop_back();
  std::sort(options.begin(), options.end(),
            [](const Option& a, const Option& b) { return a.action < b.action; });
}

uint32_t draw_candidate(const Scope& scope, const std::vector<Option>& candidates) {
  const bool weighted = kind_of(scope).brain.weighted;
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

void think(const Scope& scope) {
  const Kind& kind = kind_of(scope);
  const bool picks_best = kind.brain.pick == Brain::Pick::Best;
  const float amount = picks_best ? 0 : scope.checked(kind.brain.pick_amount);
  Activity& activity = scope.self->activity;
  std::vector<Option> options = ranked_options(scope);
  if (options.empty()) {
    activity.end();
    return;
  }

  const Option first = options.front();
  keep_candidates(kind.brain, amount, options);
  const bool still_candidate =
      std::any_of(options.begin(), options.end(), [](const Option& o) { return o.running; });
  if (still_candidate && (first.running || activity.leader == first.action)) return;

  const uint32_t choice = draw_candidate(scope, options);
  if (!is_running(scope, choice)) {
    activity = {.action = choice, .status = Status::Chosen};
    if (draws_at_choice(scope.world.model, kind.actions[choice]))
      activity.chosen = scope.world.clock;
  }
  if (!picks_best) activity.leader = first.action;
}

}  // namespace

void decide(World& world) {
  each_agent(world, [&](const Scope& scope) {
    if (kind_of(scope).actions.empty()) return;
    Activity& activity = scope.self->activity;
    if (activity.running() && !is_available(scope, activity.action.value())) activity.end();
    if (!activity.running() || maths::is_multiple(world.clock.tick + scope.id(),
                                                  scope.checked(kind_of(scope).brain.rethink))) {
      think(scope);
    }
  });
}

}  // namespace droves::ref
