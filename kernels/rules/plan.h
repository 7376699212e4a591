// A model, lowered to what a target runs: for each phase, a list of steps over columns.
#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "kernels/planner.h"
#include "kernels/rules/layout.h"
#include "kernels/walking.h"

namespace droves::kernels {

/// Runs a program on each row.
struct Run {
  TableId table = 0;
  Program program;
};

/// Sets every byte of a column.
struct Fill {
  ColumnId column = kNoColumn;
  uint8_t byte = 0;
};

struct Copy {
  ColumnId from = kNoColumn;
  ColumnId to = kNoColumn;
  bool is_draft = false;  ///< `from` is not needed afterwards, so the two may change places.
};

/// How many rows a probe looks at. It takes their spacing as its first argument, and leaves what it
/// finds in the kind's `cell` column.
inline constexpr uint32_t kProbes = 32;
/// Among fewer agents, even all pairs cost little more than probing would.
inline constexpr uint32_t kLeastProbed = 512;

/// Lists in `order` the candidates whose key is a number, for a filter that few of them pass.
struct Shortlisting {
  Program probe;
  Program mark;  ///< In `cell`, which is then summed.
  Program list;
  Program find_starts;  ///< On the cells.
};

/// One sense, as a scan sees it. A candidate passes if it is within `reach`, its `key` is at least
/// the observer's `floor`, and the scan's pair program, if there is one, agrees.
struct SenseColumns {
  ColumnId within = kNoColumn;
  ColumnId reach = kNoColumn;  ///< `within`, or negative while the sense is off.
  bool has_one_reach = false;
  ColumnId floor = kNoColumn;  ///< If missing, -inf.
  ColumnId key = kNoColumn;
  FindLayout find;
  ColumnId count = kNoColumn;  ///< May be missing.
  ColumnId toil = kNoColumn;
  std::optional<Shortlisting> shortlisting =
      {};  ///< If part of the filter reads only the candidate.
};

/// Takes senses of one kind on another. Only those that want just the nearest, by columns alone,
/// share a scan.
struct Scan {
  KindId observers = 0;
  KindId candidates = 0;
  std::vector<SenseColumns> senses;
  std::optional<Program> pairs;
  bool exhaustive = false;  ///< A count or a score needs every candidate, not just the nearest.
  ColumnId own_regions = kNoColumn;  ///< Missing unless the observers mind walls, as is the next.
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

/// Settles the bids that earlier steps have put in line. Each program runs on that line.
struct Lottery {
  Program key_by_pool;
  Program fetch_terms;
  Program answer;
};

using Step = std::variant<Run, Fill, Copy, Scan, Planning, Walking, Lottery>;

struct Stage {
  std::vector<Step> steps;
  std::vector<KindId> moves;  ///< The kinds whose places it writes.

  void append(const Stage& more) {
    steps.insert(steps.end(), more.steps.begin(), more.steps.end());
    moves.insert(moves.end(), more.moves.begin(), more.moves.end());
  }
  void prepend(const Stage& more) {
    steps.insert(steps.begin(), more.steps.begin(), more.steps.end());
  }
};

/// The programs of a commit. The host gives each its rows and arguments.
struct CommitPlan {
  // Births. Arguments: the number of requests, and the first new row.
  Program count_requested;
  Stage measure_room;  ///< Empty if the kind has no limit.
  Program draw_lots;
  Program keep_winners;
  Program keep_all;
  Program create;
  /// How many statements ask for this kind, by the table that they run on.
  std::map<TableId, uint32_t> askers;

  // Sorting. Arguments: the grid's rows and columns.
  Program find_cells;
  Program find_uneven_cells;
  Program find_world_ends;
  Program probe_cells;  ///< How many share each probed row's cell. Second argument: the cells.
  ColumnId new_refs = kNoColumn;  ///< By old row. Missing unless some agent can hold a ref to one.
  Stage follow_rows;              ///< Brings those refs up to date.
  bool spatial = false;           ///< It senses or is sensed, so its rows are kept in cell order.

  Program sign_reports;       ///< Fills in their ids.
  uint32_t most_reports = 0;  ///< That one agent can make between two commits.
};

struct EventPlan {
  Stage test;  ///< Says which worlds are due.
  Stage fire;
};

struct Plan {
  Plan(const Model& model, const Shape& shape);

  /// A stage that leaves the values of these expressions in the returned columns.
  std::pair<Stage, std::vector<ColumnId>> add_frame(const Model& model, KindId kind,
                                                    std::span<const ExprId> exprs);

  Layout layout;
  Stage start;
  Stage founding;
  Stage begin_tick;
  std::vector<EventPlan> events;
  Stage dawn;
  Stage sense;
  Stage decide;
  Stage move;
  Stage act;
  Stage rules;
  Stage ageing;
  Stage dusk;
  Stage end_tick;
  Stage metrics;
  // Parts of every commit.
  Stage burial;    ///< Death rules, and their entries in the books.
  Stage landfall;  ///< Takes agents off blocked tiles.
  Stage housing;
  Stage tallies;
  Stage due_tallies;                ///< After an event, a dawn or a dusk.
  std::vector<CommitPlan> commits;  ///< By kind.
  /// By kind: the most bids that one agent can make in one lottery.
  std::map<KindId, uint32_t> most_bids;
  bool ends_days = false;  ///< Some rule calls `end_day`.
  uint32_t programs = 0;
};

}  // namespace droves::kernels
