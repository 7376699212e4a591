// Runs rules and the scenario's events, which are the statements outside actions.
#include <map>

#include "cpu_ref/tick/claims.h"
#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/statements.h"

namespace droves::ref {
namespace {

/// By agent and rule.
using Grants = std::map<std::pair<const Agent*, size_t>, Grant>;

Grants settle_claims(World& world, Claims& claims, Moment moment) {
  std::set<AgentKey> dead;
  each_scope(world, [&](const Scope& scope) {
    if (scope.self->dead) dead.insert({scope.kind, scope.id()});
  });
  std::vector<Grants::key_type> entrants;
  each_scope(world, [&](const Scope& scope) {
    const std::vector<Rule>& rules = scope.own_kind().rules;
    for (size_t i = 0; i < rules.size(); ++i) {
      if (rules[i].claim.empty() || !is_due(scope, rules[i], moment)) continue;
      claims.enter(scope, rules[i].claim, dead);
      entrants.emplace_back(scope.self, i);
    }
  });
  const std::vector<std::optional<Grant>> won = claims.settle();
  Grants grants;
  for (size_t i = 0; i < entrants.size(); ++i) {
    if (const std::optional<Grant>& grant = won[i]) grants[entrants[i]] = *grant;
  }
  return grants;
}

void call_on_agents(World& world, const Event& event) {
  const double most = event.count ? Scope{world}.count_bound(*event.count) : UINT32_MAX;
  world.begin_phase();
  std::vector<std::pair<Scope, const Event::Call*>> called;
  std::vector<Bid> bids;
  for (const Event::Call& call : event.calls) {
    for (Agent& agent : world.kinds[call.kind].agents) {
      const Scope scope{world, call.kind, &agent};
      if (!scope.holds(call.where)) continue;
      called.emplace_back(scope, &call);
      bids.push_back({.pool = {},
                      .ticket = world.ticket(call.kind, "[event]" + event.name, agent.id),
                      .amount = {1},
                      .bound = most});
    }
  }
  const std::vector<bool> won = hold_lottery(bids, world.coverage->contested_claims);
  for (size_t i = 0; i < called.size(); ++i) {
    const auto& [scope, call] = called[i];
    if (!won[i]) continue;
    run_statements(scope, call->body);
    scope.self->is_resting = false;
    if (call->order) scope.self->order = call->order;
  }
  settle_writes(world);
}

}  // namespace

void run_moment(World& world, Moment moment) {
  run_rules({world}, world.model.world.rules, moment);
  world.begin_phase();
  Claims claims(world);
  const Grants grants = settle_claims(world, claims, moment);
  each_scope(world, [&](const Scope& scope) {
    run_rules(scope, scope.own_kind().rules, moment, [&](size_t rule) {
      const auto grant = grants.find({scope.self, rule});
      if (grant != grants.end()) grant->second.apply(*scope.self);
      return grant != grants.end();
    });
  });
  claims.finish();
  settle_writes(world);
}

void run_events(World& world) {
  for (const Event& event : world.model.events) {
    if (!Scope{world}.holds(event.at)) continue;
    run_statements({world}, event.body);
    call_on_agents(world, event);
    commit(world);
  }
}

}  // namespace droves::ref
