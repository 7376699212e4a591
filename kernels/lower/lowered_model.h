// `LoweredModel`: a model compiled for the device, as a list of steps over columns for each phase.
// phases.h lists the functions that build it.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "kernels/device/grants.h"
#include "kernels/device/planner.h"
#include "kernels/device/stencil.h"
#include "kernels/device/walking.h"
#include "kernels/lower/layout.h"
#include "model/precision.h"

namespace droves::kernels {

/// The rows that a step runs on.
struct Domain {
  enum class Part : uint8_t { All, Newborn, Probes };

  TableId table = 0;
  Part part = Part::All;
  /// Counts the rows, in place of the table's entry in `Layout::sizes`.
  ColumnId size = kNoColumn;

  auto operator<=>(const Domain&) const = default;
};

/// A program that works out a grid's cells from those near them, and does nothing else.
struct Stencil {
  KindId grid = 0;
  int32_t radius = 0;
  std::vector<StencilColumn> stored = {};
};

/// Runs a program on each row.
struct Run {
  Domain domain;
  Program program;
  std::optional<KindId> grid = {};  ///< Whose grid its `Arguments` describe.
  std::optional<Stencil> stencil = {};
  bool is_by_turn = false;  ///< It changes nothing for an agent that has no turn on this tick.
};

/// Sets every byte of a column.
struct Fill {
  ColumnId column = kNoColumn;
  uint8_t byte = 0;
};

struct Copy {
  ColumnId from = kNoColumn;
  ColumnId to = kNoColumn;
};

/// Swaps two columns' pointers, which moves no data. It needs all worlds.
struct Swap {
  ColumnId first = kNoColumn;
  ColumnId second = kNoColumn;
};

/// How many rows a probe looks at.
inline constexpr uint32_t kProbes = 32;
/// Among fewer agents, even all pairs cost little more than probing would.
inline constexpr uint32_t kLeastProbed = 512;

/// One sense, as a scan sees it. A candidate passes if it is within `reach`, its `key` is at least
/// the observer's `floor`, and the scan's pair program, if there is one, agrees.
struct SenseColumns {
  ColumnId within = kNoColumn;
  ColumnId reach = kNoColumn;  ///< `within`, or negative while the sense is off.
  bool has_one_reach = false;
  ColumnId floor = kNoColumn;  ///< If missing, -inf.
  ColumnId key = kNoColumn;
  HitLayout hit;
  ColumnId count = kNoColumn;  ///< May be missing.
  ColumnId cost = kNoColumn;
  /// In `LoweredModel::shortlists`, if part of the filter reads only the candidate.
  std::optional<uint32_t> shortlist = {};
};

/// A neighbour query by one kind on another. Senses share a scan only if they want just the nearest
/// candidate and filter by columns alone.
struct Scan {
  KindId observers = 0;
  KindId candidates = 0;
  std::vector<SenseColumns> senses;
  std::optional<Program> pairs;
  bool exhaustive = false;  ///< A count or a score needs every candidate, not just the nearest.
  bool wraps = false;
  ColumnId own_regions =
      kNoColumn;  ///< Missing unless they walk to what they find, as is the next.
  ColumnId their_regions = kNoColumn;
};

/// Finds the plans of one kind.
struct Planning {
  KindId kind = 0;
  PlanJob job;
};

struct Walking {
  KindId kind = 0;
  WalkJob job;
  std::vector<KindId> others;  ///< Those of the job's bodies, whose grids it still lacks.
};

/// Lists the rows' refs by key, then by tie, then by row. Keys and ties have 64 bits.
struct Sort {
  Domain domain;
  ColumnId keys = kNoColumn;
  ColumnId ties = kNoColumn;  ///< May be missing.
  ColumnId order = kNoColumn;
};

/// Gives each row the sum of those before it. The two columns may be one.
struct PrefixSum {
  Domain domain;
  ColumnId from = kNoColumn;
  ColumnId to = kNoColumn;
};

/// Runs a `GrantJob` on a lottery's sorted queue.
struct Granting {
  Domain domain;
  GrantPass pass = GrantPass::Only;
};

/// On the CPU: puts a kind's lasting columns, or its index, in the order of `cell`, and fills in
/// `starts`.
struct Reordering {
  KindId kind = 0;
};

/// Says when the host skips a step.
struct Guard {
  enum class If : uint8_t {
    Always,
    /// The kind has deaths, requests or reports for the census. Only the CPU can tell.
    HasChanges,
    HasBirths,      ///< It has children at this commit.
    BirthLottery,   ///< Its limit lets only some be born.
    Sorting,        ///< It is out of order, or has dead.
    SortingEvenly,  ///< And its cells are even, or are not.
    SortingUnevenly,
    Probing,  ///< It is being sorted, and has rows enough for crowds to matter.
  };

  If condition = If::Always;
  KindId kind = 0;

  bool operator==(const Guard&) const = default;
};

struct Step : std::variant<Run, Fill, Copy, Swap, Scan, Planning, Walking, Sort, PrefixSum,
                           Granting, Reordering> {
  using variant::variant;

  Guard guard = {};
  bool disturbs_stencils = false;  ///< It writes a column that one reads.
};

/// Steps that take effect in order. Each reads what the earlier ones wrote.
struct Stage {
  std::vector<Step> steps;
  std::vector<KindId> moves;  ///< The kinds whose positions it writes.

  /// The guard is for those steps that have none.
  void append(const Stage& more, Guard guard = {}) {
    for (const Step& step : more.steps) {
      Step& added = steps.emplace_back(step);
      if (added.guard.condition == Guard::If::Always) added.guard = guard;
    }
    moves.insert(moves.end(), more.moves.begin(), more.moves.end());
  }
  void prepend(const Stage& more) {
    steps.insert(steps.begin(), more.steps.begin(), more.steps.end());
  }
};

/// The candidates whose key is a number, for a filter that few of them may pass. The CPU builds the
/// list only if a probe says that it will pay. A GPU always does, since that needs no wait.
struct Shortlist {
  ColumnId rows = kNoColumn;
  ColumnId starts = kNoColumn;  ///< By cell: its first place in `rows`.
  Stage probe;                  ///< Leaves 1 or 0 in `rows` for each of the `kProbes`.
  Stage listing;
};

/// What the host must know of one kind at a commit.
struct CommitInfo {
  /// How many statements ask for this kind, by the table that they run on.
  std::map<TableId, uint32_t> askers;
  bool reads_age = false;     ///< Some program does.
  bool spatial = false;       ///< It senses or is sensed, so its rows are kept in cell order.
  uint32_t most_reports = 0;  ///< That one agent can make between two commits.
  uint32_t most_emits = 0;    ///< Of those, the watched `emit` and `kill` statements.
};

struct LoweredEvent {
  Stage test;  ///< Says which worlds are due.
  Stage fire;
};

struct LoweredModel {
  LoweredModel(const Model& for_model, const LoweringOptions& options);

  /// A stage that leaves the values of these expressions in the returned columns.
  std::pair<Stage, std::vector<ColumnId>> add_frame(KindId kind, std::span<const ExprId> exprs);

  /// Every stage that can be run, with a name for it.
  std::vector<std::pair<std::string, const Stage*>> stages() const;
  std::vector<std::pair<std::string, Stage*>> stages();
  std::array<const Stage*, 10> parts_of_tick() const {
    return {&begin_tick, &turns, &sense, &decide, &move, &act, &rules, &ageing, &deaths, &census};
  }

  const Model& model;
  Layout layout;
  Precision precision;
  Stage start;
  Stage founding;
  Stage linking;  ///< After the commit of `founding`: the links that rosters list.
  Stage begin_tick;
  std::vector<LoweredEvent> events;
  Stage dawn;
  Stage turns;  ///< Says who takes one, as Sense begins.
  Stage sense;
  Stage decide;
  Stage move;
  Stage act;
  Stage rules;
  Stage ageing;
  /// Adds `Layout::ticks_to_age` to the ages of the cells that `ageing` leaves out, because no rule
  /// reads them. It spares a pass over a large grid on every tick.
  Stage late_ageing;
  Stage dusk;
  Stage end_tick;  ///< It moves the clocks on too.
  Stage metrics;   ///< Of the worlds that are due.
  // The parts of every commit, in order.
  Stage deaths;  ///< Death rules, and the counters and events of the deaths.
  Stage census;  ///< Grants births, and leaves `WorldLayout::census` for the host.
  Stage births;
  Stage unblocking;  ///< Moves agents off blocked tiles.
  Stage settling;    ///< Gives each agent that occupies a grid a cell of its own.
  Stage sorting;
  Stage link_limits;
  Stage tallies;
  Stage due_tallies;  ///< After an event, a dawn or a dusk.
  /// On a GPU: all from `begin_tick` to the tick's census, but for events and dawn. Phases that are
  /// in one stage can share kernels.
  Stage whole_tick;
  std::vector<Shortlist> shortlists;
  std::vector<CommitInfo> commits;  ///< By kind.
  /// By kind: the most bids that one agent can make in one lottery.
  std::map<KindId, uint32_t> most_bids;
  /// Working columns that are cleared only for the sake of agents that have no turn.
  std::set<ColumnId> cleared_between_turns;
  bool ends_days = false;  ///< Some rule calls `end_day`.
  uint32_t programs = 0;
};

}  // namespace droves::kernels
