#include "host/inspect/life_text.h"

#include <fmt/format.h>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/inspect/explain_text.h"

namespace droves {
namespace {

using Type = LifeEvent::Type;

std::string times_text(uint64_t times) {
  if (times <= 2) return times == 1 ? "once" : "twice";
  return counted(times, "time");
}

std::string action_text(const LifeEvent& event) {
  std::string text = event.name + ": " + counted(event.times, "tick");
  if (event.finished != 0) text += ", finished " + times_text(event.finished);
  if (event.interrupted != 0) text += ", interrupted " + times_text(event.interrupted);
  return text;
}

std::string sentence(const Life& life, const LifeEvent& event) {
  const std::string& name = event.name;
  const std::string others = agents_text(event.others, event.others.size());
  const std::string often = event.times > 1 ? ", " + times_text(event.times) : "";
  switch (event.type) {
    case Type::Birth: return "is born at " + place_text(life.x, life.y);
    case Type::Action: return action_text(event);
    case Type::Idle:
      return fmt::format("stands idle{}: {}", name.empty() ? "" : " with " + name + " unmet",
                         counted(event.times, "tick"));
    case Type::Failure: return fmt::format("{} fails{}: {}", name, often, event.failure->words);
    case Type::Order: return fmt::format("obeys an order to {}{}", name, often);
    case Type::OrderDropped:
      return fmt::format("drops an order to {}{}: it is not available", name, often);
    case Type::LinkMade: return fmt::format("has {} as its {}{}", others, name, often);
    case Type::LinkLost: return fmt::format("no longer has {} as its {}{}", others, name, often);
    case Type::Bereaved: return fmt::format("loses its {} {}, who has died", name, others);
    case Type::Conception: return "conceives" + often;
    case Type::Newborn:
      return name.empty() ? "gives birth to " + others
                          : fmt::format("becomes the {} of the newborn {}", name, others);
    case Type::Death: return name.empty() ? "is removed by an edit" : "dies: " + name;
  }
  return {};
}

std::string summary_text(const Life& life) {
  const LifeEvent& last = life.events.back();
  std::string text = fmt::format("{}, generation {}: born on day {}, ", agent_text(life.agent),
                                 life.generation, life.events.front().day);
  if (!life.has_died()) {
    text += fmt::format("alive at tick {}, day {}\n", life.end.tick, life.end.day);
  } else if (last.name.empty()) {
    text += fmt::format("removed on day {}\n", last.day);
  } else {
    text += fmt::format("died on day {} ({})\n", last.day, last.name);
  }
  if (!life.parents.empty()) {
    text += "Parents: " + agents_text(life.parents, life.parents.size()) + "\n";
  }
  if (!life.children.empty()) {
    text += "Children: " + agents_text(life.children, life.children.size()) + "\n";
  }
  return text;
}

Json agent_json(const AgentId& agent) {
  return Json::object({{"kind", Json::text(agent.kind)}, {"id", Json::number(agent.id)}});
}

Json name_json(const LifeEvent& event) {
  return event.name.empty() ? Json() : Json::text(event.name);
}

Json event_json(const Life& life, const LifeEvent& event) {
  constexpr std::array kTypes = {"birth",    "action",        "idle",    "failure",
                                 "order",    "order_dropped", "linked",  "unlinked",
                                 "bereaved", "conception",    "newborn", "death"};
  Json::Members members = {{"type", Json::text(kTypes[static_cast<size_t>(event.type)])},
                           {"day", Json::number(event.day)},
                           {"first_tick", Json::number(event.first_tick)},
                           {"last_tick", Json::number(event.last_tick)},
                           {"name", name_json(event)},
                           {"times", Json::number(event.times)},
                           {"others", Json::array(event.others, agent_json)}};
  if (event.type == Type::Action) {
    members.emplace_back("finished", Json::number(event.finished));
    members.emplace_back("interrupted", Json::number(event.interrupted));
  }
  if (event.failure != nullptr) members.emplace_back("why", Json::text(event.failure->key));
  members.emplace_back("text", Json::text(sentence(life, event)));
  return Json::object(members);
}

}  // namespace

std::string life_text(const Life& life) {
  TextTable table = {{"day", "ticks", ""}};
  const LifeEvent* before = nullptr;
  for (const LifeEvent& event : life.events) {
    const bool same_day = before != nullptr && before->day == event.day;
    if (before != nullptr && !same_day) table.emplace_back();
    std::string ticks = std::to_string(event.first_tick);
    if (event.last_tick != event.first_tick) ticks += "-" + std::to_string(event.last_tick);
    table.push_back({same_day ? "" : std::to_string(event.day), ticks, sentence(life, event)});
    before = &event;
  }
  return summary_text(life) + "\n" + table_text(table, "><<");
}

std::string life_json(const Life& life) {
  const LifeEvent& first = life.events.front();
  const LifeEvent& last = life.events.back();
  const Json birth = Json::object({{"tick", Json::number(first.first_tick)},
                                   {"day", Json::number(first.day)},
                                   {"x", Json::real(life.x)},
                                   {"y", Json::real(life.y)}});
  const Json death = Json::object({{"tick", Json::number(last.first_tick)},
                                   {"day", Json::number(last.day)},
                                   {"cause", name_json(last)}});
  const auto event = [&](const LifeEvent& one) { return event_json(life, one); };
  return Json::object({{"kind", Json::text(life.agent.kind)},
                       {"id", Json::number(life.agent.id)},
                       {"generation", Json::number(life.generation)},
                       {"ticks", Json::number(life.end.tick)},
                       {"days", Json::number(life.end.day)},
                       {"birth", birth},
                       {"death", life.has_died() ? death : Json()},
                       {"parents", Json::array(life.parents, agent_json)},
                       {"children", Json::array(life.children, agent_json)},
                       {"events", Json::array(life.events, event)}})
      .line();
}

}  // namespace droves
