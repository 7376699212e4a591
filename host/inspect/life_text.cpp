// Formats an agent's life as text and as JSON.
#include <fmt/format.h>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/inspect/explain.h"
#include "host/inspect/life.h"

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
    case Type::LinkedAgentDied: return fmt::format("loses its {} {}, who has died", name, others);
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

Json agent_json(const AgentId& agent) { return {{"kind", agent.kind}, {"id", agent.id}}; }

Json event_json(const Life& life, const LifeEvent& event) {
  constexpr std::array kTypes = {"birth",    "action",        "idle",    "failure",
                                 "order",    "order_dropped", "linked",  "unlinked",
                                 "bereaved", "conception",    "newborn", "death"};
  Json members = {{"type", kTypes[static_cast<size_t>(event.type)]},
                  {"day", event.day},
                  {"first_tick", event.first_tick},
                  {"last_tick", event.last_tick},
                  {"name", null_if_empty(event.name)},
                  {"times", event.times},
                  {"others", json_array(event.others, agent_json)}};
  if (event.type == Type::Action) {
    members["finished"] = event.finished;
    members["interrupted"] = event.interrupted;
  }
  if (event.failure != nullptr) members["why"] = event.failure->key;
  members["text"] = sentence(life, event);
  return members;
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
  const Json birth = {{"tick", first.first_tick}, {"day", first.day}, {"x", life.x}, {"y", life.y}};
  const Json death = {
      {"tick", last.first_tick}, {"day", last.day}, {"cause", null_if_empty(last.name)}};
  const auto event = [&](const LifeEvent& one) { return event_json(life, one); };
  return json_line({{"kind", life.agent.kind},
                    {"id", life.agent.id},
                    {"generation", life.generation},
                    {"ticks", life.end.tick},
                    {"days", life.end.day},
                    {"birth", birth},
                    {"death", life.has_died() ? death : Json()},
                    {"parents", json_array(life.parents, agent_json)},
                    {"children", json_array(life.children, agent_json)},
                    {"events", json_array(life.events, event)}});
}

}  // namespace droves
