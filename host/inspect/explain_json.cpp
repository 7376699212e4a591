#include <array>

#include "host/format/json.h"
#include "host/inspect/explain_text.h"

namespace droves {
namespace {

Json text_or_null(const std::optional<std::string>& text) {
  return text ? Json::text(*text) : Json();
}

Json sighting_json(const std::optional<SeenAgent>& seen) {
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
        Json::object({{"value", Json::exact(value.value)},
                      {"threshold", Json::real(value.need->threshold)},
                      {"unmet_when", Json::text(value.need->unmet_above ? "above" : "below")},
                      {"unmet", Json::boolean(value.need->unmet)}}));
  }
  return Json::object(needs);
}

Json bag_json(const BagReport& bag) {
  Json::Members goods;
  for (const BagReport::Item& good : bag.goods) {
    goods.emplace_back(good.name, Json::object({{"amount", Json::real(good.amount)},
                                                {"stack", Json::real(good.stack)},
                                                {"slots", Json::real(good.slots)}}));
  }
  return Json::object({{"slots", Json::real(bag.slots)},
                       {"used", Json::real(bag.used)},
                       {"goods", Json::object(goods)}});
}

Json holders_json(const std::vector<IncomingLinks>& all) {
  const auto id = [](const AgentId& agent) { return Json::number(agent.id); };
  Json::Members members;
  for (const IncomingLinks& holders : all) {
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

std::string explanation_json(const Explanation& explanation) {
  const AgentInfo& self = explanation.info;
  const auto& point = explanation.point;
  const auto number = [](const NamedValue& item) { return Json::exact(item.value); };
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

}  // namespace droves
