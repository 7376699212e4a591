#include "host/cli/explanation.h"

#include <fmt/core.h>

#include "host/cli/console.h"
#include "host/cli/json.h"
#include "host/cli/trend.h"
#include "host/sim/text.h"

namespace droves::cli {
namespace {

std::string sighting_text(const Sighting& seen) {
  return fmt::format("{} at {}, {} away", agent_text(seen.agent), place_text(seen.x, seen.y),
                     rounded_text(seen.distance));
}

std::string shown_text(const NamedValue& value) {
  return value.label.value_or(rounded_text(value.value));
}

std::string values_text(const Portrait& portrait) {
  constexpr std::array kRoles = {"gene", "var", "derived"};
  Table table = {{"value", "", ""}};
  for (const NamedValue& value : portrait.values) {
    if (value.need || value.in_bag) continue;
    table.push_back({value.name, shown_text(value), kRoles[static_cast<size_t>(value.role)]});
  }
  return section_text(table, "<><");
}

/// The parts of a var with `per`, which are named "VAR[LABEL]", share a line.
std::string world_text(const std::vector<NamedValue>& vars) {
  Table table = {{"world", ""}};
  for (const NamedValue& var : vars) {
    const std::string name = var.name.substr(0, var.name.find('['));
    std::string shown = shown_text(var);
    if (name != var.name) shown = var.name.substr(name.size()) + " " + shown;
    if (table.size() > 1 && table.back()[0] == name) {
      table.back()[1] += "  " + shown;
    } else {
      table.push_back({name, shown});
    }
  }
  return section_text(table, "<<");
}

std::string needs_text(const Portrait& portrait) {
  Table table = {{"need", "", "unmet", ""}};
  for (const NamedValue& value : portrait.values) {
    if (!value.need) continue;
    table.push_back(
        {value.name, shown_text(value),
         (value.need->unmet_above ? "above " : "below ") + rounded_text(value.need->threshold),
         value.need->unmet ? "! unmet now" : ""});
  }
  return section_text(table, "<><<");
}

std::string bags_text(const Portrait& portrait) {
  Table table = {{"bag", "slots", "holds"}};
  for (const BagReport& bag : portrait.bags) {
    std::string goods;
    for (const BagReport::Good& good : bag.goods) {
      if (good.amount == 0) continue;
      goods +=
          fmt::format("{}{} {}", goods.empty() ? "" : ", ", rounded_text(good.amount), good.name);
      if (good.slots > 1) goods += fmt::format(" in {} stacks", rounded_text(good.slots));
    }
    table.push_back({bag.name, rounded_text(bag.used) + " of " + rounded_text(bag.slots),
                     goods.empty() ? "nothing" : goods});
  }
  return section_text(table, "<<<");
}

std::string links_text(const Explanation& explanation) {
  Table table = {{"link", ""}};
  for (const LinkReport& link : explanation.links) {
    table.push_back({link.name, link.holds ? sighting_text(*link.holds) : "nobody"});
  }
  for (const Holders& holders : explanation.linked_from) {
    if (holders.count == 0) continue;
    table.push_back({holders.link + " of", agents_text(holders.first, holders.count)});
  }
  return section_text(table, "<<");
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

Json labels_json(const std::vector<NamedValue>& values) {
  Json::Members labels;
  for (const NamedValue& value : values) {
    if (value.label) labels.emplace_back(value.name, Json::text(*value.label));
  }
  return Json::object(labels);
}

Json needs_json(const std::vector<NamedValue>& values) {
  Json::Members needs;
  for (const NamedValue& value : values) {
    if (!value.need) continue;
    needs.emplace_back(
        value.name,
        Json::object({{"value", Json::real(value.value)},
                      {"threshold", Json::real(value.need->threshold)},
                      {"unmet_when", Json::text(value.need->unmet_above ? "above" : "below")},
                      {"unmet", Json::boolean(value.need->unmet)}}));
  }
  return Json::object(needs);
}

Json bag_json(const BagReport& bag) {
  Json::Members goods;
  for (const BagReport::Good& good : bag.goods) {
    goods.emplace_back(good.name, Json::object({{"amount", Json::real(good.amount)},
                                                {"stack", Json::real(good.stack)},
                                                {"slots", Json::real(good.slots)}}));
  }
  return Json::object({{"slots", Json::real(bag.slots)},
                       {"used", Json::real(bag.used)},
                       {"goods", Json::object(goods)}});
}

Json holders_json(const std::vector<Holders>& all) {
  const auto id = [](const AgentId& agent) { return Json::number(agent.id); };
  Json::Members members;
  for (const Holders& holders : all) {
    members.emplace_back(holders.kind + "." + holders.link,
                         Json::object({{"count", Json::number(holders.count)},
                                       {"ids", Json::array(holders.first, id)}}));
  }
  return Json::object(members);
}

Json order_json(const std::optional<OrderReport>& order) {
  if (!order) return {};
  return Json::object(
      {{"action", Json::text(order->action)}, {"dropped", text_or_null(order->dropped)}});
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

std::string agent_text(const AgentId& agent) { return fmt::format("{}:{}", agent.kind, agent.id); }

std::string place_text(float x, float y) {
  return fmt::format("({}, {})", rounded_text(x), rounded_text(y));
}

std::string agents_text(std::span<const AgentId> agents, uint64_t count) {
  constexpr size_t kMostNamed = 8;
  agents = agents.first(std::min(agents.size(), kMostNamed));
  std::string text;
  for (const AgentId& agent : agents) text += (text.empty() ? "" : ", ") + agent_text(agent);
  return count > agents.size() ? fmt::format("{} and {} more", text, count - agents.size()) : text;
}

std::string explanation_text(const Explanation& explanation) {
  const Portrait& self = explanation.portrait;
  std::string text =
      fmt::format("{} on tick {}, day {}: at {}, age {}, generation {}\n", agent_text(self.agent),
                  explanation.clock.tick, explanation.clock.day, place_text(self.x, self.y),
                  self.age, self.generation);
  if (!self.dna_hash.empty())
    text += fmt::format("DNA {}, hash {}\n", self.genome.dna, self.dna_hash);
  if (self.conceived) text += "It has conceived, so its next litter has two parents.\n";
  text += values_text(self) + world_text(explanation.world) + needs_text(self) + bags_text(self) +
          links_text(explanation) + senses_text(explanation.senses) + goals_text(explanation) +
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
  const auto number = [](const NamedValue& item) { return Json::real(item.value); };
  const auto held = [](const LinkReport& link) { return sighting_json(link.holds); };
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
              {"values", by_name(self.values, number)},
              {"labels", labels_json(self.values)},
              {"needs", needs_json(self.values)},
              {"bags", by_name(self.bags, bag_json)},
              {"links", by_name(explanation.links, held)},
              {"linked_from", holders_json(explanation.linked_from)},
              {"conceived", Json::boolean(self.conceived)},
              {"world", Json::object({{"values", by_name(explanation.world, number)},
                                      {"labels", labels_json(explanation.world)}})},
              {"senses", by_name(explanation.senses, sense_json)},
              {"actions", by_name(explanation.actions,
                                  [&](const ActionReport& action) {
                                    return action_json(action,
                                                       explanation.brain == Brain::Type::Utility);
                                  })},
              {"brain", brain_json(explanation, by_name(explanation.goals, goal_json))},
              {"order", order_json(explanation.order)},
              {"obeying", Json::boolean(explanation.obeying)},
              {"choice", text_or_null(explanation.choice)},
              {"reason", Json::text(explanation.reason)},
              {"target", sighting_json(explanation.target)},
              {"point",
               point ? Json::array({Json::real((*point)[0]), Json::real((*point)[1])}) : Json()}})
      .line();
}

}  // namespace droves::cli
