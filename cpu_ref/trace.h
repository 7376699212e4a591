// Traces what one agent senses and decides, for `explain` and the viewer, by running the reference
// for that agent alone. The caller holds a `FloatMode`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/state.h"

namespace droves::ref {

/// Why an action is not available.
enum class Blocker : uint8_t {
  None,
  NoTarget,
  TargetGone,
  CoolingDown,
  NoPath,
  When,
  Keep,
  Refused
};

/// The outcome of a decision.
enum class Verdict : uint8_t {
  Idle,         ///< There was nothing to choose.
  NotThinking,  ///< The running action goes on, as no rethink is due.
  Held,         ///< It goes on, as the brain has found nothing better.
  Picked,       ///< A candidate was drawn, a path taken or a plan made.
  Obeying,      ///< It has an order, so its brain does not run.
};

/// Another agent, as the traced one sees it.
struct Seen {
  KindId kind = 0;
  uint64_t id = 0;
  float x = 0, y = 0;
  float distance = 0;
  float free = 0;  ///< Its seats, if its kind offers any.
};

/// An agent's own values, with their bounds and its look.
struct Body {
  struct Packing {
    float slots = 0;
    std::vector<float> stacks;
  };

  std::vector<DoubleFloat> slots;
  std::vector<float> mins, maxes, thresholds;  ///< By the kind's slots.
  std::vector<DoubleFloat> derived;
  std::vector<Packing> bags;
  std::vector<std::optional<Seen>> links;
  bool conceived = false;
  std::vector<uint8_t> dna;
  uint32_t age = 0;
  uint32_t generation = 0;
  float size = 0;
  std::array<float, 3> color = {};
  float frame = 0;
};

struct SenseTrace {
  float within = 0;
  bool active = false;
  uint32_t count = 0;
  std::optional<Seen> find = {};
  // How many more it would have found, but for its cone, and but for walls.
  uint32_t outside_cone = 0;
  uint32_t behind_walls = 0;
  uint32_t cut_off = 0;  ///< No path leads to within reach of them.
  float cone = -1;       ///< Negative if it has none.
  std::optional<std::array<float, 2>> remembered = {};
};

/// The numbers are filled in only if there is no obstacle, but for `ready_at`.
struct ActionTrace {
  Blocker obstacle = Blocker::None;
  uint32_t ready_at = 0;
  std::vector<float> considerations = {};
  float weight = 0;
  float score = 0;
  float bucket = 0;
  bool candidate = false;
};

/// A GOAP plan.
struct Plan {
  std::vector<uint32_t> steps;  ///< Into the brain's.
  float cost = 0;
};

struct PlanSearch {
  std::optional<Plan> best = {};
  bool cut_short = false;
};

struct GoalTrace {
  bool met = false;
  float priority = 0;
  PlanSearch search = {};  ///< As it would be made now, if the priority is positive.
};

struct Trace {
  Body body;
  /// If it takes no turn on this tick, the ticks since its last. The rest is as if it took one.
  std::optional<uint32_t> between_turns = {};
  std::vector<SenseTrace> senses = {};
  std::optional<uint32_t> was_running = {};
  Blocker failure = Blocker::None;     ///< Of that action.
  std::optional<uint32_t> order = {};  ///< An order that will be started or dropped on this tick.
  std::vector<ActionTrace> actions = {};
  Verdict verdict = Verdict::Idle;
  std::optional<uint32_t> choice = {};
  bool asks_for_seat = false;       ///< So the choice stands only if it wins a lottery.
  std::vector<uint32_t> path = {};  ///< The tree's nodes that lead to the choice.
  uint32_t beliefs = 0;
  std::vector<GoalTrace> goals = {};
  std::optional<uint32_t> goal = {};  ///< The one that the choice serves.
  std::optional<Seen> target = {};
  std::optional<std::array<float, 2>> point = {};
  std::vector<std::array<float, 2>> route = {};  ///< To the goal, if walls or a pace bear on it.
};

/// Empty if there is no such agent.
std::optional<Body> body_of(const Model& model, const WorldState& state, KindId kind, uint64_t id);

/// The state is one between ticks, with any dawn rules that are due already run.
std::optional<Trace> trace(const Model& model, const WorldState& state, KindId kind, uint64_t id);

}  // namespace droves::ref
