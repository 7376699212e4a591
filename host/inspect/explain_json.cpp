// Formats the explanation of an agent as JSON.
#include <array>

#include "host/format/json.h"
#include "host/inspect/explain.h"

namespace droves {
namespace {

Json seen_json(const std::optional<SeenAgent>& seen) {
  if (!seen) return {};
  return {{"kind", seen->agent.kind},
          {"id", seen->agent.id},
          {"x", seen->x},
          {"y", seen->y},
          {"distance", seen->distance}};
}

Json sense_json(const SenseReport& sense) {
  return {{"of", sense.of},
          {"within", sense.range},
          {"active", sense.active},
          {"count", sense.count},
          {"find", seen_json(sense.find)}};
}

Json labels_json(const std::vector<NamedValue>& values) {
  Json labels = Json::object();
  for (const NamedValue& value : values) {
    if (value.label) labels[value.name] = *value.label;
  }
  return labels;
}

Json needs_json(const std::vector<NamedValue>& values) {
  Json needs = Json::object();
  for (const NamedValue& value : values) {
    if (!value.need) continue;
    needs[value.name] = {{"value", as_written(value.value)},
                         {"threshold", value.need->threshold},
                         {"unmet_when", value.need->unmet_above ? "above" : "below"},
                         {"unmet", value.need->unmet}};
  }
  return needs;
}

Json bag_json(const BagReport& bag) {
  const auto item_json = [](const BagReport::Item& item) -> Json {
    return {{"amount", item.amount}, {"stack", item.stack}, {"slots", item.slots}};
  };
  return {{"slots", bag.slots}, {"used", bag.used}, {"goods", json_by_name(bag.goods, item_json)}};
}

Json holders_json(const std::vector<IncomingLinks>& all) {
  Json members = Json::object();
  for (const IncomingLinks& holders : all) {
    members[holders.kind + "." + holders.link] = {{"count", holders.count},
                                                  {"ids", json_array(holders.first, &AgentId::id)}};
  }
  return members;
}

Json order_json(const std::optional<OrderReport>& order) {
  if (!order) return {};
  return {{"action", order->action}, {"dropped", order->dropped}};
}

Json goal_json(const GoalReport& goal) {
  return {{"met", goal.met},
          {"priority", goal.met ? Json() : Json(goal.priority)},
          {"plan", goal.plan},
          {"cost", goal.plan.empty() ? Json() : Json(goal.cost)},
          {"cut_short", goal.cut_short}};
}

Json brain_json(const Explanation& explanation, const Json& goals) {
  constexpr std::array kTypes = {"utility", "goap", "tree"};
  Json members = {{"type", kTypes[static_cast<size_t>(explanation.brain)]}};
  if (explanation.brain == Brain::Type::Tree) members["path"] = explanation.path;
  if (explanation.brain == Brain::Type::Goap) {
    Json facts = Json::object();
    for (const auto& [name, holds] : explanation.facts) facts[name] = holds;
    members["facts"] = facts;
    members["goals"] = goals;
    members["goal"] = explanation.goal;
  }
  return members;
}

Json action_json(const ActionReport& action, bool is_scored) {
  const auto if_available = [&](float value) {
    return action.unavailable || !is_scored ? Json() : Json(value);
  };
  std::vector<Json> reasons;
  for (const Consideration& reason : action.considerations) {
    reasons.push_back({{"text", reason.text}, {"value", reason.value}});
  }
  return {{"running", action.running},           {"unavailable", action.unavailable},
          {"considerations", reasons},           {"weight", if_available(action.weight)},
          {"score", if_available(action.score)}, {"bucket", if_available(action.bucket)},
          {"candidate", action.candidate}};
}

}  // namespace

std::string explanation_json(const Explanation& explanation) {
  const AgentInfo& self = explanation.info;
  const auto number = [](const NamedValue& item) { return as_written(item.value); };
  const auto held = [](const LinkReport& link) { return seen_json(link.holds); };
  return json_line({{"kind", self.agent.kind},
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
                    {"values", json_by_name(self.values, number)},
                    {"labels", labels_json(self.values)},
                    {"needs", needs_json(self.values)},
                    {"bags", json_by_name(self.bags, bag_json)},
                    {"links", json_by_name(explanation.links, held)},
                    {"linked_from", holders_json(explanation.linked_from)},
                    {"conceived", self.conceived},
                    {"world",
                     {{"values", json_by_name(explanation.world, number)},
                      {"labels", labels_json(explanation.world)}}},
                    {"senses", json_by_name(explanation.senses, sense_json)},
                    {"actions", json_by_name(explanation.actions,
                                             [&](const ActionReport& action) {
                                               return action_json(action, explanation.brain ==
                                                                              Brain::Type::Utility);
                                             })},
                    {"brain", brain_json(explanation, json_by_name(explanation.goals, goal_json))},
                    {"order", order_json(explanation.order)},
                    {"obeying", explanation.obeying},
                    {"choice", explanation.choice},
                    {"reason", explanation.reason},
                    {"target", seen_json(explanation.target)},
                    {"point", explanation.point}});
}

}  // namespace droves
