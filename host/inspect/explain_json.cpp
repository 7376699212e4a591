// Formats the explanation of an agent as JSON.
//
// The C library calls this, and must survive running out of memory. The JSON library's arrays and
// objects allocate in their destructors, where a failure would end the game. So it writes only the
// strings and numbers here, and containers are joined as text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "host/format/json.h"
#include "host/inspect/explain.h"

namespace droves {
namespace {

struct JsonText {
  JsonText() = default;
  template <class Scalar>
  JsonText(const Scalar& value)  // NOLINT(google-explicit-constructor): so that lists read as JSON.
      : text(json_text(Json(value))) {}

  std::string text = "null";
};

using JsonMembers = std::vector<std::pair<std::string, JsonText>>;

JsonText joined(char open, const std::vector<std::string>& parts, char close) {
  JsonText json;
  json.text = fmt::format("{}{}{}", open, fmt::join(parts, ", "), close);
  return json;
}

JsonText object(const JsonMembers& members) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : members) parts.push_back(JsonText(key).text + ": " + value.text);
  return joined('{', parts, '}');
}

template <class Convert = std::identity>
JsonText array(const auto& items, Convert convert = {}) {
  std::vector<std::string> parts;
  for (const auto& item : items) parts.push_back(JsonText(std::invoke(convert, item)).text);
  return joined('[', parts, ']');
}

/// An object with a member for each item, under the item's `name`.
JsonText by_name(const auto& items, auto convert) {
  JsonMembers members;
  for (const auto& item : items) members.emplace_back(item.name, convert(item));
  return object(members);
}

JsonText seen_json(const std::optional<SeenAgent>& seen) {
  if (!seen) return {};
  return object({{"kind", seen->agent.kind},
                 {"id", seen->agent.id},
                 {"x", seen->x},
                 {"y", seen->y},
                 {"distance", seen->distance}});
}

JsonText sense_json(const SenseReport& sense) {
  return object({{"of", sense.of},
                 {"within", sense.range},
                 {"active", sense.active},
                 {"count", sense.count},
                 {"behind_walls", sense.behind_walls},
                 {"outside_cone", sense.outside_cone},
                 {"cut_off", sense.cut_off},
                 {"find", seen_json(sense.find)}});
}

JsonText labels_json(const std::vector<NamedValue>& values) {
  JsonMembers labels;
  for (const NamedValue& value : values) {
    if (value.label) labels.emplace_back(value.name, *value.label);
  }
  return object(labels);
}

JsonText needs_json(const std::vector<NamedValue>& values) {
  JsonMembers needs;
  for (const NamedValue& value : values) {
    if (!value.need) continue;
    needs.emplace_back(value.name,
                       object({{"value", as_written(value.value)},
                               {"threshold", value.need->threshold},
                               {"unmet_when", value.need->unmet_above ? "above" : "below"},
                               {"unmet", value.need->unmet}}));
  }
  return object(needs);
}

JsonText bag_json(const BagReport& bag) {
  const auto item_json = [](const BagReport::Item& item) {
    return object({{"amount", item.amount}, {"stack", item.stack}, {"slots", item.slots}});
  };
  return object(
      {{"slots", bag.slots}, {"used", bag.used}, {"goods", by_name(bag.goods, item_json)}});
}

JsonText holders_json(const std::vector<IncomingLinks>& all) {
  JsonMembers members;
  for (const IncomingLinks& holders : all) {
    members.emplace_back(
        holders.kind + "." + holders.link,
        object({{"count", holders.count}, {"ids", array(holders.first, &AgentId::id)}}));
  }
  return object(members);
}

JsonText order_json(const std::optional<OrderReport>& order) {
  if (!order) return {};
  return object({{"action", order->action}, {"dropped", order->dropped}});
}

JsonText goal_json(const GoalReport& goal) {
  return object({{"met", goal.met},
                 {"priority", goal.met ? JsonText() : goal.priority},
                 {"plan", array(goal.plan)},
                 {"cost", goal.plan.empty() ? JsonText() : goal.cost},
                 {"cut_short", goal.cut_short}});
}

JsonText brain_json(const Explanation& explanation) {
  constexpr std::array kTypes = {"utility", "goap", "tree"};
  JsonMembers members = {{"type", kTypes[static_cast<size_t>(explanation.brain)]}};
  if (explanation.brain == Brain::Type::Tree) members.emplace_back("path", array(explanation.path));
  if (explanation.brain == Brain::Type::Goap) {
    members.emplace_back("facts", object({explanation.facts.begin(), explanation.facts.end()}));
    members.emplace_back("goals", by_name(explanation.goals, goal_json));
    members.emplace_back("goal", explanation.goal);
  }
  return object(members);
}

JsonText action_json(const ActionReport& action, bool is_scored) {
  const auto if_available = [&](float value) {
    return action.unavailable || !is_scored ? JsonText() : value;
  };
  const auto reason_json = [](const Consideration& reason) {
    return object({{"text", reason.text}, {"value", reason.value}});
  };
  return object({{"running", action.running},
                 {"unavailable", action.unavailable},
                 {"considerations", array(action.considerations, reason_json)},
                 {"weight", if_available(action.weight)},
                 {"score", if_available(action.score)},
                 {"bucket", if_available(action.bucket)},
                 {"candidate", action.candidate}});
}

}  // namespace

std::string explanation_json(const Explanation& explanation) {
  const AgentInfo& self = explanation.info;
  const auto number = [](const NamedValue& item) { return as_written(item.value); };
  const auto held = [](const LinkReport& link) { return seen_json(link.holds); };
  const auto scored = [&](const ActionReport& action) {
    return action_json(action, explanation.brain == Brain::Type::Utility);
  };
  const JsonText world = object(
      {{"values", by_name(explanation.world, number)}, {"labels", labels_json(explanation.world)}});
  const JsonMembers members = {
      {"kind", self.agent.kind},
      {"id", self.agent.id},
      {"tick", explanation.clock.tick},
      {"day", explanation.clock.day},
      {"x", self.x},
      {"y", self.y},
      {"heading", self.heading},
      {"age", self.age},
      {"generation", self.generation},
      {"dna", null_if_empty(self.genome.dna)},
      {"dna_hash", null_if_empty(self.dna_hash)},
      {"values", by_name(self.values, number)},
      {"labels", labels_json(self.values)},
      {"needs", needs_json(self.values)},
      {"bags", by_name(self.bags, bag_json)},
      {"links", by_name(explanation.links, held)},
      {"linked_from", holders_json(explanation.linked_from)},
      {"conceived", self.conceived},
      {"world", world},
      {"senses", by_name(explanation.senses, sense_json)},
      {"actions", by_name(explanation.actions, scored)},
      {"brain", brain_json(explanation)},
      {"order", order_json(explanation.order)},
      {"obeying", explanation.obeying},
      {"choice", explanation.choice},
      {"reason", explanation.reason},
      {"target", seen_json(explanation.target)},
      {"point", explanation.point ? array(*explanation.point) : JsonText()}};
  return object(members).text + "\n";
}

}  // namespace droves
