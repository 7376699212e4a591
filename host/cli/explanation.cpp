#include "host/cli/explanation.h"

#include <fmt/core.h>

#include "host/cli/console.h"
#include "host/cli/json.h"
#include "host/cli/trend.h"
#include "host/sim/text.h"

namespace droves::cli {
namespace {

std::string agent_text(const AgentId& agent) { return fmt::format("{}:{}", agent.kind, agent.id); }

std::string place_text(float x, float y) {
  return fmt::format("({}, {})", rounded_text(x), rounded_text(y));
}

std::string sighting_text(const Sighting& seen) {
  return fmt::format("{} at {}, {} away", agent_text(seen.agent), place_text(seen.x, seen.y),
                     rounded_text(seen.distance));
}

std::string values_text(const Portrait& portrait) {
  constexpr std::array kRoles = {"gene", "var", "derived"};
  Table table = {{"value", "", ""}};
  for (const NamedValue& value : portrait.values) {
    table.push_back(
        {value.name, rounded_text(value.value), kRoles[static_cast<size_t>(value.role)]});
  }
  return portrait.values.empty() ? "" : "\n" + table_text(table, "<><");
}

std::string senses_text(const std::vector<SenseReport>& senses) {
  Table table = {{"sense", "of", "within", "count", "finds"}};
  for (const SenseReport& sense : senses) {
    const std::string nothing = sense.active ? "nothing" : "nothing: it is switched off";
    table.push_back({sense.name, sense.of, rounded_text(sense.range), std::to_string(sense.count),
                     sense.find ? sighting_text(*sense.find) : nothing});
  }
  return senses.empty() ? "" : "\n" + table_text(table, "<<>><");
}

std::string goals_text(const Explanation& explanation) {
  if (explanation.goals.empty()) return "";
  Table facts = {{"fact", "holds"}};
  for (const auto& [name, holds] : explanation.facts) facts.push_back({name, holds ? "yes" : "no"});
  Table goals = {{"", "goal", "priority", "plan"}};
  for (const GoalReport& goal : explanation.goals) {
    goals.push_back({goal.name == explanation.goal ? ">" : "", goal.name,
                     goal.met ? "-" : rounded_text(goal.priority), plan_text(goal)});
  }
  return "\n" + table_text(facts, "<<") + "\n" + table_text(goals, "<<><");
}

std::string unscored_actions_text(const Explanation& explanation) {
  Table table = {{"", "action", ""}};
  for (const ActionReport& action : explanation.actions) {
    const std::string available = action.running ? "already running" : "available";
    table.push_back({action.name == explanation.choice ? ">" : "", action.name,
                     action.unavailable ? "not available: " + *action.unavailable : available});
  }
  return "\n" + table_text(table, "<<<");
}

std::string actions_text(const Explanation& explanation) {
  if (explanation.brain != Brain::Type::Utility) return unscored_actions_text(explanation);
  Table table = {{"", "action", "bucket", "score", "from"}};
  for (const ActionReport& action : explanation.actions) {
    if (action.unavailable) {
      table.push_back({"", action.name, "", "-", "not available: " + *action.unavailable});
      continue;
    }
    table.push_back({action.name == explanation.choice ? ">" : "", action.name,
                     rounded_text(action.bucket), rounded_text(action.score),
                     fmt::format("weight {}{}", rounded_text(action.weight),
                                 action.running ? ", already running" : "")});
    for (const Consideration& reason : action.considerations) {
      table.push_back({"", "", "", "", fmt::format("{:.3f}  {}", reason.value, reason.text)});
    }
  }
  return explanation.actions.empty() ? "" : "\n" + table_text(table, "<<>><");
}

Json text_or_null(const std::optional<std::string>& text) {
  return text ? Json::text(*text) : Json();
}

Json sighting_json(const std::optional<Sighting>& seen) {
  if (!seen) return {};
  return Json::object({{"kind", Json::text(seen->agent.kind)},
                       {"id", Json::number(seen->agent.id)},
                       {"x", Json::real(seen->x)},
                       {"y", Json::real(seen->y)},
                       {"distance", Json::real(seen->distance)}});
}

Json sense_json(const SenseReport& sense) {
  return Json::object({{"of", Json::text(sense.of)},
                       {"within", Json::real(sense.range)},
                       {"active", Json::boolean(sense.active)},
                       {"count", Json::number(sense.count)},
                       {"find", sighting_json(sense.find)}});
}

Json goal_json(const GoalReport& goal) {
  return Json::object({{"met", Json::boolean(goal.met)},
                       {"priority", goal.met ? Json() : Json::real(goal.priority)},
                       {"plan", Json::array(goal.plan, Json::text)},
                       {"cost", goal.plan.empty() ? Json() : Json::real(goal.cost)},
                       {"cut_short", Json::boolean(goal.cut_short)}});
}

Json brain_json(const Explanation& explanation, const Json& goals) {
  constexpr std::array kTypes = {"utility", "goap", "tree"};
  Json::Members members = {{"type", Json::text(kTypes[static_cast<size_t>(explanation.brain)])}};
  if (explanation.brain == Brain::Type::Tree)
    members.emplace_back("path", Json::array(explanation.path, Json::text));
  if (explanation.brain == Brain::Type::Goap) {
    Json::Members facts;
    for (const auto& [name, holds] : explanation.facts)
      facts.emplace_back(name, Json::boolean(holds));
    members.emplace_back("facts", Json::object(facts));
    members.emplace_back("goals", goals);
    members.emplace_back("goal", text_or_null(explanation.goal));
  }
  return Json::object(members);
}

Json action_json(const ActionReport& action, bool is_scored) {
  const auto if_available = [&](float value) {
    return action.unavailable || !is_scored ? Json() : Json::real(value);
  };
  std::vector<Json> reasons;
  reasons.reserve(action.considerations.size());
  for (const Consideration& reason : action.considerations) {
    reasons.push_back(
        Json::object({{"text", Json::text(reason.text)}, {"value", Json::real(reason.value)}}));
  }
  return Json::object({{"running", Json::boolean(action.running)},
                       {"unavailable", text_or_null(action.unavailable)},
                       {"considerations", Json::array(reasons)},
                       {"weight", if_available(action.weight)},
                       {"score", if_available(action.score)},
                       {"bucket", if_available(action.bucket)},
                       {"candidate", Json::boolean(action.candidate)}});
}

template <class Thing, class ToJson>
Json by_name(const std::vector<Thing>& things, ToJson to_json) {
  Json::Members members;
  for (const Thing& thing : things) members.emplace_back(thing.name, to_json(thing));
  return Json::object(members);
}

}  // namespace

std::string explanation_text(const Explanation& explanation) {
  const Portrait& self = explanation.portrait;
  std::string text =
      fmt::format("{} on tick {}, day {}: at {}, age {}, generation {}\n", agent_text(self.agent),
                  explanation.clock.tick, explanation.clock.day, place_text(self.x, self.y),
                  self.age, self.generation);
  if (!self.dna_hash.empty())
    text += fmt::format("DNA {}, hash {}\n", self.genome.dna, self.dna_hash);
  text += values_text(self) + senses_text(explanation.senses) + goals_text(explanation) +
          actions_text(explanation);
  text += "\n" + explanation.reason + "\n";
  if (explanation.target) text += "Its target is " + sighting_text(*explanation.target) + ".\n";
  if (const auto& point = explanation.point) {
    text += "Its point is " + place_text((*point)[0], (*point)[1]) + ".\n";
  }
  return text;
}

std::string explanation_json(const Explanation& explanation) {
  const Portrait& self = explanation.portrait;
  const auto& point = explanation.point;
  const auto if_dna = [&](const std::string& text) {
    return text.empty() ? Json() : Json::text(text);
  };
  return Json::object(
             {{"kind", Json::text(self.agent.kind)},
              {"id", Json::number(self.agent.id)},
              {"tick", Json::number(explanation.clock.tick)},
              {"day", Json::number(explanation.clock.day)},
              {"x", Json::real(self.x)},
              {"y", Json::real(self.y)},
              {"heading", Json::real(self.heading)},
              {"age", Json::number(self.age)},
              {"generation", Json::number(self.generation)},
              {"dna", if_dna(self.genome.dna)},
              {"dna_hash", if_dna(self.dna_hash)},
              {"values",
               by_name(self.values, [](const auto& item) { return Json::real(item.value); })},
              {"senses", by_name(explanation.senses, sense_json)},
              {"actions", by_name(explanation.actions,
                                  [&](const ActionReport& action) {
                                    return action_json(action,
                                                       explanation.brain == Brain::Type::Utility);
                                  })},
              {"brain", brain_json(explanation, by_name(explanation.goals, goal_json))},
              {"choice", text_or_null(explanation.choice)},
              {"reason", Json::text(explanation.reason)},
              {"target", sighting_json(explanation.target)},
              {"point",
               point ? Json::array({Json::real((*point)[0]), Json::real((*point)[1])}) : Json()}})
      .line();
}

}  // namespace droves::cli
