// The AI debugger's view of one agent: what it senses, how each action scores, and why it chooses
// what it does on the next tick.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/inspect/agent_info.h"
#include "host/scenario/scenario.h"

namespace droves {

/// Another agent, as this one sees it.
struct SeenAgent {
  AgentId agent;
  float x = 0, y = 0;
  float distance = 0;
};

struct LinkReport {
  std::string name;
  std::optional<SeenAgent> holds;
};

/// The agents of one kind whose link points at this one.
struct IncomingLinks {
  static constexpr size_t kMostListed = 100;

  std::string kind;
  std::string link;
  uint64_t count = 0;
  std::vector<AgentId> first = {};
};

/// One that is taken up or dropped on this tick.
struct OrderReport {
  std::string action;
  std::optional<std::string> dropped;  ///< Why, in words.
};

struct SenseReport {
  std::string name;
  std::string of;      ///< A kind or a trait.
  float range = 0;     ///< May be infinite.
  bool active = true;  ///< Its `when` holds.
  uint32_t count = 0;  ///< How many passed.
  std::optional<SeenAgent> find;
  bool filtered = false;  ///< It has a `where`.
  bool needs_sight = false;
  std::optional<float> cone;  ///< The whole angle.
  // How many more would pass, but for the cone and but for walls.
  uint32_t outside_cone = 0;
  uint32_t behind_walls = 0;
  uint32_t cut_off = 0;                            ///< No path leads to within reach of them.
  std::optional<std::array<float, 2>> remembered;  ///< Where it last found one, if it finds none.
};

/// Such as "a wall hides 2". Empty if neither walls nor the cone hide anybody.
std::string hidden_text(const SenseReport& sense);

struct Consideration {
  std::string text;  ///< As written.
  float value = 0;   ///< Clamped to 0..1.
};

struct ActionReport {
  std::string name;
  bool running = false;  ///< It was under way as the tick began.
  /// Why it cannot be chosen, in words. If there is a reason, the numbers below are not filled in.
  std::optional<std::string> unavailable;
  std::vector<Consideration> considerations;
  float weight = 0;
  float score = 0;  ///< With the inertia of a running action.
  float bucket = 0;
  bool candidate = false;  ///< The brain's `pick` names it.
};

struct GoalReport {
  std::string name;
  bool met = false;
  float priority = 0;             ///< 0 if it is met.
  std::vector<std::string> plan;  ///< As it would be made now. Empty if it has or needs none.
  float cost = 0;
  bool cut_short = false;  ///< The search reached its limit, so it may have missed a better plan.
};

/// "a, then b, at a cost of 3", or why there is no plan.
std::string plan_text(const GoalReport& goal);

struct Explanation {
  Clock clock;  ///< `clock.tick` is the tick that is explained.
  AgentInfo info;
  std::vector<NamedValue> world;  ///< Its vars.
  std::vector<LinkReport> links;
  std::vector<IncomingLinks> linked_from;  ///< For each link that could, unless it is mutual.
  std::optional<OrderReport> order;
  bool obeying = false;  ///< The choice is an order, from this tick or an earlier one.
  std::vector<SenseReport> senses;
  std::vector<ActionReport> actions;          ///< By the kind's actions.
  std::optional<std::string> choice;          ///< Empty if it idles.
  std::string reason;                         ///< Why that one, or why none, as a sentence.
  std::optional<SeenAgent> target;            ///< Of the choice.
  std::optional<std::array<float, 2>> point;  ///< The choice's `to`.
  /// The bends of its path there, with both ends. Empty unless it goes there and minds walls.
  std::vector<std::array<float, 2>> route;
  bool asks_for_seat = false;  ///< So the choice stands only if it gets one.
  /// Only a utility brain's actions have considerations, a weight, a score and a bucket.
  Brain::Type brain = Brain::Type::Utility;
  std::vector<std::string> path;  ///< A tree's nodes, from the root to the choice.
  std::vector<std::pair<std::string, bool>> facts;
  std::vector<GoalReport> goals;
  std::optional<std::string> goal;  ///< The one that the choice serves.
};

/// From a state taken between ticks. On a day's first tick the agent is shown after the dawn
/// rules, as it is when it senses. Empty if it is not alive then. Throws an InputError if there
/// is no such kind.
std::optional<Explanation> explain(const Scenario& scenario, WorldState state,
                                   const AgentId& agent);

std::string agent_text(const AgentId& agent);
/// The first few, and how many more there are of `count`.
std::string agents_text(std::span<const AgentId> agents, uint64_t count);
std::string place_text(float x, float y);

std::string explanation_text(const Explanation& explanation);
std::string explanation_json(const Explanation& explanation);

}  // namespace droves
