// One agent, and why it chooses what it does on the tick that comes next.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/scenario/scenario.h"
#include "host/sim/genome.h"
#include "host/studio/board.h"

namespace droves {

struct NamedValue {
  enum class Role : uint8_t { Gene, Var, Derived };

  std::string name;
  Role role = Role::Var;
  float value = 0;
  float min = 0;  ///< Infinite where there is no bound, as is `max`.
  float max = 0;
};

/// What an agent is, apart from what it does.
struct Portrait {
  AgentId agent;
  float x = 0, y = 0, heading = 0;
  uint32_t age = 0;
  uint32_t generation = 0;
  std::vector<NamedValue> values;  ///< Genes, vars, then derived values.
  Genome genome;
  std::string dna_hash;  ///< Eight hexadecimal digits; empty if it has no DNA.
  Look::Shape shape = Look::Shape::Disc;
  float size = 0;
  std::array<float, 3> color = {};
};

/// Another agent, as this one sees it.
struct Sighting {
  AgentId agent;
  float x = 0, y = 0;
  float distance = 0;
};

struct SenseReport {
  std::string name;
  std::string of;
  float range = 0;     ///< May be infinite.
  bool active = true;  ///< Its `when` holds.
  uint32_t count = 0;  ///< How many passed.
  std::optional<Sighting> find;
  bool filtered = false;  ///< It has a `where`.
};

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
  Portrait portrait;
  std::vector<SenseReport> senses;
  std::vector<ActionReport> actions;          ///< By the kind's actions.
  std::optional<std::string> choice;          ///< Empty if it idles.
  std::string reason;                         ///< Why that one, or why none, as a sentence.
  std::optional<Sighting> target;             ///< Of the choice.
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

/// The agent as it is now. Empty if it is not alive.
std::optional<Portrait> portray(const Model& model, const WorldState& state, const AgentId& agent);

/// The newborn that this genome would give, alone in a world at tick 0. It takes microseconds.
/// Throws an InputError if the genome does not fit the model.
Portrait preview(const Model& model, const Setup& setup, const Genome& genome);

}  // namespace droves
