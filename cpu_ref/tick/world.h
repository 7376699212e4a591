// The reference's state: for each kind, an array of `Agent` structs in order of id.
#pragma once

#include <compare>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cpu_ref/reference.h"
#include "model/agent_events.h"
#include "model/dynamic_map.h"
#include "model/engine.h"
#include "model/pathfinding/route_state.h"
#include "model/precision.h"

namespace droves::ref {

using AgentKey = std::pair<KindId, uint64_t>;

/// What one sense has found.
struct SenseHit {
  std::optional<uint64_t> id;
  float distance = 0;
  uint32_t count = 0;
  float squared = 0;  ///< The squared distance. It and `score` rank the hits.
  DoubleFloat score = {};
};

/// Everything but `action` returns to its default when the action ends.
struct RunningAction {
  std::optional<uint32_t> action;
  Status status = Status::Idle;
  uint32_t performed = 0;
  uint32_t waited = 0;
  uint32_t lag = 0;
  pathfinding::Vec headway = {};
  uint32_t detour = 0;
  Clock chosen = {};
  std::optional<uint32_t> leader = {};
  std::optional<uint64_t> fixed_target = {};  ///< Or one that it pursues.
  bool seated = false;
  std::optional<uint32_t> goal = {};
  uint32_t target_part = 0;
  bool ordered = false;

  bool running() const { return status == Status::Chosen || status == Status::Performing; }
  /// This stays true even if the target has died.
  bool has_fixed_target(const Action& declared) const {
    return seated || (status == Status::Performing && fixes_target(declared));
  }
  void end(Status how = Status::Idle) { *this = {.action = action, .status = how}; }
};

using Point = pathfinding::Vec;

/// What `conceive` keeps of the other parent.
struct Mate {
  bool present = false;
  std::vector<DoubleFloat> slots;  ///< Only the genes are filled in.
  std::vector<uint8_t> dna;
  Reference id = 0;  ///< Only while lineage is watched.
};

/// What a sense that `remembers` keeps.
struct SenseMemory {
  Point last;
  uint32_t forgets_at = 0;
};

struct Agent {
  uint64_t id = 0;
  std::vector<DoubleFloat> slots;
  std::vector<uint8_t> dna;
  uint32_t age = 0;
  uint32_t generation = 0;
  uint32_t index = 0;
  float moved = 0;
  uint32_t skipped = 0;  ///< This and the next three are as in `Field::Role`.
  uint32_t allowance = 0;
  std::optional<uint32_t> last_action;
  bool is_resting = false;
  Point velocity;  ///< This and `gait` are as in `pathfinding::Steering`.
  uint32_t gait = 0;
  RunningAction current;
  std::vector<uint32_t> ready_at;  ///< By action.
  std::vector<uint8_t> refused;    ///< Likewise: 1 or 0.
  std::optional<uint32_t> begun;   ///< As `Field::Role::Begun` says.
  uint32_t queued_at = 0;
  std::vector<uint32_t> cursors;  ///< By tree node, as `Field::Role::Cursor` says.
  std::optional<uint32_t> order;
  std::vector<Reference> links;
  std::vector<DoubleFloat> tallies;
  Mate mate;
  uint32_t cell = 0;  ///< As `Field::Role::Cell` says.
  pathfinding::Route route;
  std::vector<SenseMemory> memories;  ///< By sense.

  // For the activity counters: the action that it last gave up for another, and when.
  std::optional<uint32_t> former;
  uint32_t changed_at = 0;

  // These last for one tick.
  Turn turn = Turn::Due;
  bool goes_on = false;  ///< With the action that was running as its turn began.
  uint32_t walked = 0;   ///< The ticks of its allowance that it spent on the way to its goal.
  uint32_t left_over = 0;
  bool dead = false;
  uint32_t cause = UINT32_MAX;
  std::vector<SenseHit> hits;
  std::vector<DoubleFloat> sums;
  Point goal;                     ///< The action's goal, `reach` and `speed`, as Move began.
  std::optional<Point> goal_low;  ///< The low part of `goal`, if it has one.
  float reach = 0;
  float speed = 0;
  float spent = 0;        ///< Of its speed, by its first step.
  float radius = 0;       ///< As Move began.
  float layer = 0;        ///< Likewise.
  bool in_reach = false;  ///< As Move ended.
  float seats = 0;        ///< The seats that it offers, and those that were free, as Sense began.
  float free = 0;
  bool lost_seat = false;  ///< While it decides once more.

  bool has_turn() const { return turn != Turn::None; }
  Point position() const { return {slots[kX].high, slots[kY].high}; }
};

/// An agent with every value at zero.
Agent blank_agent(const Kind& kind, uint64_t id);

/// A lottery ticket. The lowest wins.
struct Ticket {
  uint32_t lot = 0;
  KindId kind = 0;
  uint64_t id = 0;
  auto operator<=>(const Ticket&) const = default;
};

/// A write to another agent or to the world, which is settled after the phase.
struct Write {
  std::optional<KindId> kind;  ///< None for the world.
  uint64_t id = 0;
  uint32_t slot = 0;
  bool sets = false;
  DoubleFloat value = {};
  Ticket ticket;
  std::optional<Reference> link = {};  ///< If given, `slot` is a link, and this is set in it.
};

/// A value that is checked only if the child that it is meant for is born.
struct BirthValue {
  DoubleFloat value = {};
  SiteId site = 0;
};

/// A child that has been requested, and will be made at the commit.
struct Birth {
  std::optional<KindId> parent_kind;  ///< None for the world.
  uint64_t parent_id = 0;
  uint32_t index = 0;
  std::map<uint32_t, BirthValue> arguments = {};  ///< By slot.
  std::map<uint32_t, Reference> links = {};
  bool from_roster = false;

  struct Inheritance {
    Agent parent;
    std::map<uint32_t, std::pair<BirthValue, BirthValue>> chance_and_step;  ///< By slot.
    BirthValue mutation;
  };
  std::optional<Inheritance> inheritance = {};  ///< For `breed`.
};

/// The agents of one kind, and its queued births.
struct KindTable {
  uint64_t next_id = 0;
  uint64_t refused = 0;
  std::vector<Agent> agents;
  std::vector<Agent> before;  ///< The agents as the phase began.
  std::vector<Birth> births;
};

struct World {
  const Model& model;
  std::shared_ptr<CoverageCounts> coverage;
  uint64_t memory_budget = 0;
  Setup setup = {};
  Clock clock = {};
  std::vector<double> vars = {};
  std::vector<KindTable> kinds = {};  ///< By kind.
  std::vector<Write> writes = {};
  std::map<SiteId, Warning> warnings = {};
  bool day_ends = false;
  bool sensed = false;  ///< From Sense up to Commit.
  bool copied = false;  ///< While agents act at once, and so read each other's copies.
  bool creating_grids = false;
  std::optional<ActivityOptions> activity_options = {};
  std::vector<uint64_t> activity_counts = {};
  std::optional<ActivityIndex> activity_index = {};
  EventMask watch = {};
  std::vector<AgentEvent> agent_events = {};
  std::vector<BirthRecord> birth_records = {};
  /// If given, the kinds' tables are empty, and this looks agents up instead.
  std::function<const Agent*(KindId, uint64_t)> outside = {};
  Precision precision{model};
  /// The map as of the last commit, and what it was made from.
  TableReader tables = {};
  MapValues map_values = {};
  /// It is filled when first needed. Worlds that run in turn may share it.
  std::shared_ptr<std::vector<uint32_t>> search_pool = std::make_shared<std::vector<uint32_t>>();

  /// Takes the copy of every agent that the others will read.
  void begin_phase();
  /// An agent as others see it. Null if there is none.
  const Agent* seen(KindId kind, uint64_t id) const;
  const Agent& before(KindId kind, uint64_t id) const { return *seen(kind, id); }
  /// Null if there is no such agent.
  Agent* find(KindId kind, uint64_t id);

  void warn(SiteId site, uint64_t id);
  /// One of the engine's own draws, on this tick.
  uint32_t draw(KindId kind, std::string_view purpose, uint64_t id) const;
  Ticket ticket(KindId kind, std::string_view lottery, uint64_t id) const;

  Point offset(Point from, Point to) const;
  float squared_distance(Point from, Point to) const;
  Point confined(Point point) const;

  /// Roughly what the agents and the queued births take.
  uint64_t bytes() const;
  /// Stops the run unless `more` births of this kind can be queued.
  void require_room_for(KindId kind, uint64_t more) const;
};

}  // namespace droves::ref
