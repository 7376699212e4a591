// Formats the explanation of an agent as text.
#include <fmt/format.h>

#include "host/format/text.h"
#include "host/inspect/explain.h"
#include "host/inspect/trend.h"

namespace droves {
namespace {

std::string sighting_text(const SeenAgent& seen) {
  return fmt::format("{} at {}, {} away", agent_text(seen.agent), place_text(seen.x, seen.y),
                     rounded_text(seen.distance));
}

std::string shown_text(const NamedValue& value) {
  return value.label.value_or(rounded_text(value.value));
}

std::string values_text(const AgentInfo& info) {
  constexpr std::array kRoles = {"gene", "var", "derived"};
  TextTable table = {{"value", "", ""}};
  for (const NamedValue& value : info.values) {
    if (value.need || value.in_bag) continue;
    table.push_back({value.name, shown_text(value), kRoles[static_cast<size_t>(value.role)]});
  }
  return section_text(table, "<><");
}

/// The parts of a var with `per`, which are named "VAR[LABEL]", share a line.
std::string world_text(const std::vector<NamedValue>& vars) {
  TextTable table = {{"world", ""}};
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

std::string needs_text(const AgentInfo& info) {
  TextTable table = {{"need", "", "unmet", ""}};
  for (const NamedValue& value : info.values) {
    if (!value.need) continue;
    table.push_back(
        {value.name, shown_text(value),
         (value.need->unmet_above ? "above " : "below ") + rounded_text(value.need->threshold),
         value.need->unmet ? "! unmet now" : ""});
  }
  return section_text(table, "<><<");
}

std::string bags_text(const AgentInfo& info) {
  TextTable table = {{"bag", "slots", "holds"}};
  for (const BagReport& bag : info.bags) {
    std::string goods;
    for (const BagReport::Item& good : bag.goods) {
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
  TextTable table = {{"link", ""}};
  for (const LinkReport& link : explanation.links) {
    table.push_back({link.name, link.holds ? sighting_text(*link.holds) : "nobody"});
  }
  for (const IncomingLinks& holders : explanation.linked_from) {
    if (holders.count == 0) continue;
    table.push_back({holders.link + " of", agents_text(holders.first, holders.count)});
  }
  return section_text(table, "<<");
}

std::string senses_text(const std::vector<SenseReport>& senses) {
  TextTable table = {{"sense", "of", "within", "count", "finds"}};
  for (const SenseReport& sense : senses) {
    std::string finds = sense.active ? "nothing" : "nothing: it is switched off";
    if (sense.find) finds = sighting_text(*sense.find);
    if (const std::string hidden = hidden_text(sense); !hidden.empty()) finds += "; " + hidden;
    if (const auto& last = sense.remembered)
      finds += "; it remembers " + place_text((*last)[0], (*last)[1]);
    table.push_back(
        {sense.name, sense.of, rounded_text(sense.range), std::to_string(sense.count), finds});
  }
  return senses.empty() ? "" : "\n" + table_text(table, "<<>><");
}

std::string goals_text(const Explanation& explanation) {
  if (explanation.goals.empty()) return "";
  TextTable facts = {{"fact", "holds"}};
  for (const auto& [name, holds] : explanation.facts) facts.push_back({name, holds ? "yes" : "no"});
  TextTable goals = {{"", "goal", "priority", "plan"}};
  for (const GoalReport& goal : explanation.goals) {
    goals.push_back({goal.name == explanation.goal ? ">" : "", goal.name,
                     goal.met ? "-" : rounded_text(goal.priority), plan_text(goal)});
  }
  return "\n" + table_text(facts, "<<") + "\n" + table_text(goals, "<<><");
}

std::string unscored_actions_text(const Explanation& explanation) {
  TextTable table = {{"", "action", ""}};
  for (const ActionReport& action : explanation.actions) {
    const std::string available = action.running ? "already running" : "available";
    table.push_back({action.name == explanation.choice ? ">" : "", action.name,
                     action.unavailable ? "not available: " + *action.unavailable : available});
  }
  return "\n" + table_text(table, "<<<");
}

std::string actions_text(const Explanation& explanation) {
  if (explanation.brain != Brain::Type::Utility) return unscored_actions_text(explanation);
  TextTable table = {{"", "action", "bucket", "score", "from"}};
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
  const AgentInfo& self = explanation.info;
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

}  // namespace droves
