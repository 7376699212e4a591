#include "host/inspect/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu_ref/edits.h"
#include "cpu_ref/trace.h"
#include "host/format/text.h"
#include "host/sim/simulation.h"
#include "model/float_mode.h"

namespace droves {
namespace {

/// Events and dawn rules reach every agent, so a large world leaves them to the fast back end.
void pass_dawn(const Scenario& scenario, WorldState& state) {
  const Model& model = *scenario.model;
  const bool may_fire = std::ranges::any_of(model.events, [&](const Event& event) {
    return state.vars[event.var] == 0 && ((model.exprs.uses(event.at) & uses::kAggregate) != 0 ||
                                          ref::world_value(model, state, event.at) != 0);
  });
  if (!may_fire && (state.clock.since_dawn != 0 || !has_rules(model, Moment::Dawn))) return;
  uint64_t agents = 0;
  for (const Population& population : state.kinds) agents += population.ids.size();
  const Backend backend = agents <= kMostAgentsForReference ? Backend::Ref : Backend::Cpu;
  const std::unique_ptr<Engine> engine =
      make_engine(backend, scenario.model, SimulationOptions{.threads = 1}.for_engine());
  engine->load({&state, 1});
  state = {};
  engine->run(Phase::Dawn);
  state = engine->state(0);
}

std::vector<IncomingLinks> holders_of(const Model& model, const WorldState& state, KindId of,
                                      uint64_t id) {
  std::vector<IncomingLinks> all;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    const Kind& holder = model.kinds[kind];
    const Population& agents = state.kinds[kind];
    for (uint32_t i = 0; i < holder.links.size(); ++i) {
      const Link& link = holder.links[i];
      if (link.of != of || !link.is_stored() || link.is_hidden || link.type == Link::Type::Mutual)
        continue;
      const size_t field = field_for(fields_of(model, holder), Field::Role::Link, i);
      IncomingLinks& holders =
          all.emplace_back(IncomingLinks{holder.name, std::string(link.declared_name())});
      for (size_t row = 0; row < agents.ids.size(); ++row) {
        if (linked_in(agents, field, row) == id + 1 &&
            holders.count++ < IncomingLinks::kMostListed) {
          holders.first.push_back({holder.name, agents.ids[row]});
        }
      }
    }
  }
  return all;
}

std::vector<NamedValue> world_vars(const Model& model, const WorldState& state) {
  std::vector<NamedValue> values;
  for (uint32_t i = 0; i < state.vars.size(); ++i) {
    if (std::ranges::count(model.events, i, &Event::var) != 0) continue;
    const Slot& var = model.world.vars[i];
    NamedValue& value = values.emplace_back(NamedValue{
        var.name, NamedValue::Role::Var, state.vars[i], -maths::infinity(), maths::infinity()});
    if (var.list) value.label = value_text(model, var.list, value.value);
  }
  return values;
}

/// Turns the trace of an agent's decision into names and sentences.
class ExplanationBuilder {
 public:
  ExplanationBuilder(const Scenario& scenario, KindId kind, const ref::Trace& trace, Clock clock)
      : model_(*scenario.model),
        kind_(model_.kinds[kind]),
        source_(scenario.source->kinds[kind]),
        trace_(trace),
        clock_(clock) {}

  Explanation run(uint64_t id) const {
    Explanation all;
    all.clock = clock_;
    all.info = agent_info_of(model_, kind_, id, trace_.body);
    for (uint32_t i = 0; i < kind_.senses.size(); i += kind_.senses[i].parts) {
      if (!kind_.senses[i].link) all.senses.push_back(sense(i));
    }
    note_links(all);
    for (uint32_t i = 0; i < trace_.actions.size(); ++i) all.actions.push_back(action(i));
    note_mind(all);
    all.obeying = trace_.verdict == ref::Verdict::Obeying;
    all.reason = failure();
    if (const std::optional<uint32_t> order = trace_.order) {
      const OrderReport& report = all.order.emplace(OrderReport{
          kind_.actions[*order].name, obstacle(*order, trace_.actions[*order].obstacle)});
      if (report.dropped) {
        all.reason +=
            fmt::format("It drops an order to '{}', because {}. ", report.action, *report.dropped);
      }
    }
    all.reason += verdict(all);
    all.asks_for_seat = trace_.asks_for_seat;
    if (all.asks_for_seat) {
      all.reason +=
          trace_.target.value().free > 0
              ? " It must still get a seat, or it will choose again."
              : " But no seat is free there, so unless one is given up it will choose again.";
    }
    if (!trace_.choice) return all;
    const Action& chosen = kind_.actions[*trace_.choice];
    all.choice = chosen.name;
    if (chosen.target) all.target = sighting(trace_.target);
    all.point = trace_.point;
    return all;
  }

 private:
  void note_links(Explanation& all) const {
    for (size_t i = 0; i < kind_.links.size(); ++i) {
      const Link& link = kind_.links[i];
      const bool is_own_grid = !link.is_stored() && &model_.kinds[link.of] == &kind_;
      if (is_own_grid || link.is_hidden) continue;
      const LinkReport report = {std::string(link.declared_name()), sighting(trace_.body.links[i])};
      if (link.part == 0) all.links.push_back(report);
      if (trace_.body.links[i]) all.links.back() = report;
    }
  }

  void note_mind(Explanation& all) const {
    const Brain& brain = kind_.brain;
    all.brain = brain.type;
    for (const uint32_t node : trace_.path) all.path.push_back(brain.nodes[node].name);
    for (size_t i = 0; i < brain.facts.size(); ++i) {
      all.facts.emplace_back(brain.facts[i].name, (trace_.beliefs >> i & 1U) != 0);
    }
    std::ranges::sort(all.facts);
    for (size_t i = 0; i < trace_.goals.size(); ++i) {
      const ref::GoalTrace& traced = trace_.goals[i];
      const ref::Plan plan = traced.search.best.value_or(ref::Plan{});
      GoalReport& goal = all.goals.emplace_back(GoalReport{brain.goals[i].name,
                                                           traced.met,
                                                           traced.priority,
                                                           {},
                                                           plan.cost,
                                                           traced.search.cut_short});
      for (const uint32_t step : plan.steps) {
        goal.plan.push_back(kind_.actions[brain.steps[step].action].name);
      }
    }
    if (trace_.goal) all.goal = brain.goals[*trace_.goal].name;
  }

  std::optional<SeenAgent> sighting(const std::optional<ref::Seen>& seen) const {
    if (!seen) return std::nullopt;
    return SeenAgent{{model_.kinds[seen->kind].name, seen->id}, seen->x, seen->y, seen->distance};
  }

  /// All the parts of a sense, from its first.
  SenseReport sense(uint32_t first) const {
    const Sense& declared = kind_.senses[first];
    const std::string& name = declared.name;
    SenseReport report;
    report.name = name;
    const SenseSource& written = source_.senses.at(name);
    report.of = declared.parts > 1 ? written.of : model_.kinds[declared.of].name;
    report.range = trace_.senses[first].within;
    report.active = trace_.senses[first].active;
    report.needs_sight = declared.in_sight != kNoExpr;
    if (trace_.senses[first].cone >= 0) report.cone = trace_.senses[first].cone;
    report.remembered = trace_.senses[first].remembered;
    const auto action = source_.actions.find(name);
    const bool is_advert = action != source_.actions.end() && action->second.is_advert;
    report.filtered = is_advert ? action->second.when.has_value() : written.has_filter;
    for (const ref::SenseTrace& part : std::span(trace_.senses).subspan(first, declared.parts)) {
      report.count += part.count;
      report.outside_cone += part.outside_cone;
      report.cut_off += part.cut_off;
      report.behind_walls += part.behind_walls;
      if (part.find) report.find = sighting(part.find);
    }
    return report;
  }

  ActionReport action(uint32_t index) const {
    const Action& declared = kind_.actions[index];
    const ref::ActionTrace& traced = trace_.actions[index];
    ActionReport report;
    report.name = declared.name;
    report.running = trace_.was_running == index;
    report.unavailable = obstacle(index, traced.obstacle);
    if (!report.unavailable && !report.running && trace_.choice != index) {
      report.unavailable = unmet_need(index);
    }
    for (size_t i = 0; i < traced.considerations.size(); ++i) {
      const Site& site = model_.sites[declared.considerations[i].site];
      report.considerations.push_back(
          {(site.key.ends_with(".relief") ? "relief = " : "") + site.text,
           traced.considerations[i]});
    }
    report.weight = traced.weight;
    report.score = traced.score;
    report.bucket = traced.bucket;
    report.candidate = traced.candidate;
    return report;
  }

  std::optional<std::string> unmet_need(uint32_t action) const {
    const Brain& brain = kind_.brain;
    const auto step = std::ranges::find(brain.steps, action, &PlanStep::action);
    if (step == brain.steps.end() || step->needs.hold_in(trace_.beliefs)) return std::nullopt;
    const int fact =
        std::countr_zero((step->needs.yes & ~trace_.beliefs) | (step->needs.no & trace_.beliefs));
    return fmt::format("it needs '{}{}'", (step->needs.no >> fact & 1U) != 0 ? "not " : "",
                       brain.facts[static_cast<size_t>(fact)].name);
  }

  static std::string false_condition(std::string_view key, const std::optional<std::string>& text) {
    if (!text) return fmt::format("its '{}' does not hold", key);
    return fmt::format("{} = {} does not hold", key, *text);
  }

  std::string nothing_found(const Action& action) const {
    const Sense& sense = kind_.senses[action.target.value()];
    if (sense.link) return fmt::format("the link '{}' holds nobody", sense.name);
    const std::optional<std::string>& gate = source_.senses.at(sense.name).when;
    if (gate && !trace_.senses[action.target.value()].active)
      return fmt::format("the sense '{}' is off: when = {} does not hold", sense.name, *gate);
    const ActionSource& written = source_.actions.at(action.name);
    if (const std::string hidden = hidden_text(this->sense(action.target.value()));
        !written.is_advert)
      return fmt::format("the sense '{}' found nothing{}{}", sense.name, hidden.empty() ? "" : ": ",
                         hidden);
    // An advert's sense skips the offers that could not be taken up.
    return fmt::format("no {} is in range{}{}{}", model_.kinds[sense.of].name,
                       action.seat == Seat::Decision ? " with a free seat" : "",
                       written.when ? " for which when = " + *written.when + " holds" : "",
                       action.claim.empty()
                           ? ""
                           : ", leaving out after a refusal those where its claim would not fit");
  }

  std::optional<std::string> obstacle(uint32_t index, ref::Blocker cause) const {
    const Action& action = kind_.actions[index];
    switch (cause) {
      case ref::Blocker::None: return std::nullopt;
      case ref::Blocker::NoTarget: return nothing_found(action);
      case ref::Blocker::TargetGone: return "its target is gone";
      case ref::Blocker::CoolingDown:
        return "it is cooling down for " +
               counted(trace_.actions[index].ready_at - clock_.tick, "more tick");
      case ref::Blocker::NoPath:
        return fmt::format("there is no way to within reach of its {}",
                           action.to ? "point" : "target");
      case ref::Blocker::Refused:
        return action.claim.empty() ? "it was refused a seat, and none is free yet"
                                    : "it was refused, and its claim would not fit yet";
      case ref::Blocker::When: return false_condition("when", source_.actions.at(action.name).when);
      case ref::Blocker::Keep: return false_condition("keep", source_.actions.at(action.name).keep);
    }
    return std::nullopt;
  }

  std::string failure() const {
    if (trace_.failure == ref::Blocker::None) return {};
    return fmt::format("It gives up '{}', because {}. ", kind_.actions[*trace_.was_running].name,
                       *obstacle(*trace_.was_running, trace_.failure));
  }

  template <class Test>
  ptrdiff_t count_actions(Test test) const {
    return std::ranges::count_if(trace_.actions, [&](const ref::ActionTrace& traced) {
      return traced.obstacle == ref::Blocker::None && test(traced);
    });
  }

  /// What sets the choice apart from the other actions.
  std::string merit() const {
    using Rival = const ref::ActionTrace&;
    Rival chosen = trace_.actions[*trace_.choice];
    const ptrdiff_t candidates = count_actions([](Rival rival) { return rival.candidate; });
    if (candidates > 1) {
      return fmt::format("drawn {} from {} candidates",
                         kind_.brain.weighted ? "by score" : "evenly", candidates);
    }
    if (count_actions([](Rival) { return true; }) == 1) return "the only action available";
    const auto ties = [&](Rival rival) {
      return rival.score == chosen.score && rival.bucket == chosen.bucket;
    };
    if (count_actions(ties) > 1) {
      return "which wins a tie: the running action comes first, then the earlier name";
    }
    if (count_actions([&](Rival rival) { return rival.score >= chosen.score; }) == 1) {
      return "which scores highest";
    }
    return "which scores highest in the highest bucket";
  }

  std::string tree_verdict(const Explanation& all, const std::string& name) const {
    if (!trace_.choice) return "It idles, because no branch of its tree can run.";
    return fmt::format("It {} '{}', by way of {}.",
                       trace_.verdict == ref::Verdict::Held ? "goes on with" : "chooses", name,
                       fmt::join(all.path, " > "));
  }

  std::string goal_verdict(const Explanation& all, const std::string& name) const {
    if (!trace_.choice) return "It idles, because it found no plan for any goal that it wants.";
    if (trace_.verdict == ref::Verdict::Held) {
      return fmt::format("It goes on with '{}', because no other goal with a plan comes first.",
                         name);
    }
    return fmt::format("It chooses '{}', which begins the cheapest plan that it found for '{}'.",
                       name, all.goal.value());
  }

  std::string verdict(const Explanation& all) const {
    if (kind_.actions.empty()) return "Its kind has no actions.";
    const std::string name = trace_.choice ? kind_.actions[*trace_.choice].name : "";
    if (trace_.verdict != ref::Verdict::NotThinking && trace_.verdict != ref::Verdict::Obeying) {
      if (all.brain == Brain::Type::Tree) return tree_verdict(all, name);
      if (all.brain == Brain::Type::Goap) return goal_verdict(all, name);
    }
    switch (trace_.verdict) {
      case ref::Verdict::Idle:
        return count_actions([](const ref::ActionTrace&) { return true; }) == 0
                   ? "It idles, because no action is available."
                   : "It idles, because no action scores above 0.";
      case ref::Verdict::Obeying:
        return fmt::format("It is under orders to '{}', so its brain is silent.", name);
      case ref::Verdict::NotThinking:
        return fmt::format(
            "It goes on with '{}', {}because it does not rethink on this tick.", name,
            all.path.empty() ? "" : fmt::format("by way of {}, ", fmt::join(all.path, " > ")));
      case ref::Verdict::Held:
        return fmt::format(
            "It goes on with '{}', {}.", name,
            kind_.brain.pick == Brain::Pick::Best ? merit() : "which is still a candidate");
      case ref::Verdict::Picked: return fmt::format("It chooses '{}', {}.", name, merit());
    }
    return {};
  }

  const Model& model_;
  const Kind& kind_;
  const KindSource& source_;
  const ref::Trace& trace_;
  Clock clock_;
};

}  // namespace

std::string hidden_text(const SenseReport& sense) {
  std::vector<std::string> parts;
  if (sense.behind_walls != 0) parts.push_back(fmt::format("a wall hides {}", sense.behind_walls));
  if (sense.cut_off != 0) parts.push_back(fmt::format("no path leads to {}", sense.cut_off));
  if (sense.outside_cone != 0)
    parts.push_back(fmt::format("{} {} outside its cone", sense.outside_cone,
                                sense.outside_cone == 1 ? "is" : "are"));
  return fmt::format("{}", fmt::join(parts, ", and "));
}

std::string plan_text(const GoalReport& goal) {
  if (goal.met) return "met already";
  if (goal.priority <= 0) return "not wanted now";
  const std::string doubt = goal.cut_short ? "; the search was cut short" : "";
  if (goal.plan.empty()) return "no plan" + doubt;
  return fmt::format("{}, at a cost of {:.4g}{}", fmt::join(goal.plan, ", then "), goal.cost,
                     doubt);
}

std::optional<Explanation> explain(const Scenario& scenario, WorldState state,
                                   const AgentId& agent) {
  const FloatMode mode;
  const Model& model = *scenario.model;
  const KindId kind = kind_named(model, agent.kind);
  pass_dawn(scenario, state);
  const std::optional<ref::Trace> trace = ref::trace(model, state, kind, agent.id);
  if (!trace) return std::nullopt;
  Explanation all = ExplanationBuilder(scenario, kind, *trace, state.clock).run(agent.id);
  if (trace->between_turns) {
    all.reason = fmt::format(
        "It takes no turn on this tick, because of its kind's 'every'. Its last was on tick {}, "
        "and this is what a turn would bring. {}",
        state.clock.tick - std::min(state.clock.tick, *trace->between_turns), all.reason);
  }
  all.route = trace->route;
  all.world = world_vars(model, state);
  all.linked_from = holders_of(model, state, kind, agent.id);
  return all;
}

}  // namespace droves
