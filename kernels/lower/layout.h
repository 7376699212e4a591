// The struct-of-arrays layout: which columns exist, and in which tables. Lowering adds working
// columns as it needs them.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "kernels/bytecode/program.h"
#include "model/agent_events.h"
#include "model/state.h"

namespace droves::kernels {

using Role = Field::Role;
using TableId = uint32_t;
inline constexpr TableId kStatusTable = 0;  ///< One row.
inline constexpr TableId kWorldTable = 1;   ///< A row for each world.
inline constexpr TableId kRosterTable = 2;  ///< As many rows as the longest roster.
inline constexpr TableId kGroundTable = 3;  ///< A row for each word of every world's tables.
inline constexpr TableId kBidTable = 4;     ///< A row for each bid, in one lottery.

inline constexpr uint32_t kColumnsPerPermutation = 4;

/// A kind or, if empty, the world.
using Owner = std::optional<KindId>;

struct Column {
  TableId table = 0;
  uint32_t words = 1;  ///< In each row.
  /// If it has one, its new rows are filled with this byte, and whoever writes a row restores that
  /// before the next sort. This saves filling all of it on every tick.
  std::optional<uint8_t> blank;
  bool feeds_stencil = false;
};

struct LongColumns {
  ColumnId low = kNoColumn;
  ColumnId high = kNoColumn;
};

/// The low column is missing unless the number is extended.
using NumberColumns = Extended<ColumnId>;

/// What a lowered model is specialised for.
struct LoweringOptions {
  bool many_worlds = false;
  /// Scans and lotteries break ties by a 31-bit rank. While ids are small, an id is its own rank.
  /// Once they are not, ranks are handed out apart from ids, and afresh when they run out.
  bool long_ids = false;
  /// If not, and no event gives any, the fields that hold orders have no columns.
  bool orders = false;
  /// If not, and lineage is not watched, neither have those that hold a mate's id.
  bool mate_ids = false;
  std::optional<ActivityOptions> activity_counts = {};
  EventMask watch = {};
  /// On a GPU, reading a value back costs more than a pass over the rows.
  bool on_gpu = false;

  bool operator==(const LoweringOptions&) const = default;
};

/// How the host learns which cells have changed, for one of `MapInputs::cells`. All is missing if
/// no statement writes it.
struct CellInputLayout {
  ColumnId seen = kNoColumn;  ///< The value that the map has.
  // A list of changes, in the grid's own table.
  ColumnId cells = kNoColumn;  ///< An id, and a world's ref.
  ColumnId values = kNoColumn;
  ColumnId count = kNoColumn;  ///< In the status table.
  uint32_t census = 0;         ///< Where that count is among the first world's words.
};

/// A row for each `AgentEvent` since the last commit.
struct ReportLayout {
  TableId table = 0;
  ColumnId count = kNoColumn;  ///< In the status table.
  ColumnId positions = kNoColumn;
  ColumnId tags = kNoColumn;  ///< An `AgentEvent`'s type, counter and `which`, in one word.
  ColumnId ids = kNoColumn;
  // Missing unless a type of event that has them is watched.
  ColumnId other_ids = kNoColumn;
  ColumnId other_positions = kNoColumn;
  /// The other agent's kind plus 1, and the value. For a death, the age and the generation.
  ColumnId details = kNoColumn;
};
inline constexpr uint32_t kReportCounterShift = 3;
inline constexpr uint32_t kReportWhichShift = 8;
static_assert(kActionCounterCount <= 1U << (kReportWhichShift - kReportCounterShift));

/// An `emit` of the world's. It runs at most once between commits, so the census reports it.
struct WorldEmitLayout {
  const Statement* statement = nullptr;
  ColumnId has_run = kNoColumn;
  ColumnId value = kNoColumn;
  uint32_t census = 0;  ///< Where those two are among a world's words.
};

/// A newborn's parents, from its birth up to the sort. All is missing unless lineage is watched.
struct ParentLayout {
  ColumnId kind = kNoColumn;  ///< Plus 1, or 0 for none.
  LongColumns id;
  ColumnId has_mate = kNoColumn;
  LongColumns mate;

  std::array<ColumnId, 6> all() const {
    return {kind, id.low, id.high, has_mate, mate.low, mate.high};
  }
};

/// What one sense found. The parts of a sense on a trait share the columns, which hold the best
/// hit.
struct HitLayout {
  ColumnId ref = kNoColumn;       ///< Missing unless the sense `picks`.
  ColumnId distance = kNoColumn;  ///< Missing unless an expression or the planner may read it.
  uint32_t part = 0;              ///< This one's number.
  // Missing unless there are several parts. They may hold anything while nobody is found.
  ColumnId hit_part = kNoColumn;  ///< The part that has the best hit.
  ColumnId squared = kNoColumn;
  ColumnId score = kNoColumn;  ///< Missing unless there is a `best`, as is the next.
  ColumnId score_low = kNoColumn;
};

/// Where one kind's numbers are among a world's words in `WorldLayout::census`.
struct CensusOffsets {
  uint32_t deaths = 0;
  uint32_t asked = 0;    ///< The first of two.
  uint32_t granted = 0;  ///< Where the kind has no limit, this is `asked`.
  // For a lone world.
  uint32_t crowding = 0;
  uint32_t reports = 0;
};

struct KindLayout {
  TableId agents = 0;
  TableId cells = 0;     ///< A row for each cell of each world, and two more.
  TableId strips = 0;    ///< A row for each strip or column of cells, while they are uneven.
  TableId requests = 0;  ///< A row for each run of a statement that asks for some of this kind.
  TableId queue = 0;     ///< A row for each child that is asked for, if there is a limit.

  // The state, in `agents`.
  std::vector<Field> fields;
  std::vector<ColumnId> columns;  ///< By field. A link's holds a ref, and has no high word.
  LongColumns id;
  ColumnId rank = kNoColumn;
  ColumnId world = kNoColumn;     ///< A ref.
  ColumnId target = kNoColumn;    ///< A ref, in the kind that the running action's sense looks at.
  std::vector<HitLayout> hits;    ///< By sense.
  std::vector<ColumnId> lasting;  ///< All that a sort must carry along.

  // Missing unless the kind offers seats.
  ColumnId seats = kNoColumn;
  ColumnId held = kNoColumn;     ///< A 64-bit counter.
  ColumnId newborn = kNoColumn;  ///< Until the lottery for limited links, if the kind has any.
  ColumnId by_id =
      kNoColumn;  ///< In a grid that is sorted: the refs of its cells, by world and id.
  /// On the CPU: a byte for each cell, which is 1 if it has a neighbour past an edge.
  ColumnId rim = kNoColumn;
  /// The columns in `kRosterTable`, by those that they fill.
  std::map<ColumnId, ColumnId> roster;

  /// By table, from Sense up to Move: the region of the tile that a walker's target is on.
  std::map<uint32_t, ColumnId> regions;
  ColumnId own_region = kNoColumn;  ///< A walker's, for as long.

  // Missing unless activity is counted.
  ColumnId former = kNoColumn;  ///< The action that it last gave up for another, plus 1.
  ColumnId changed_at = kNoColumn;
  /// 64 bits, all ones for the living. It is there too if deaths are watched.
  ColumnId cause = kNoColumn;
  ReportLayout reports;  ///< Its columns are missing unless the kind is watched.
  ParentLayout parents;

  // For sorting.
  ColumnId cell = kNoColumn;  ///< On the CPU.
  /// On the CPU, the old row of each new one. On a GPU, each row's place in its cell, from 1.
  ColumnId order = kNoColumn;
  /// The sort's back buffers for the lasting columns: four on the CPU, and one each on a GPU.
  std::vector<ColumnId> spares;
  ColumnId tally = kNoColumn;          ///< In `cells`, on a GPU.
  ColumnId starts = kNoColumn;         ///< In `cells`: each one's first row.
  std::array<ColumnId, 2> edges = {};  ///< In `strips`: across, then down.

  // Within a turn. Missing unless the kind has an `every` and actions.
  ColumnId goes_on = kNoColumn;  ///< With the action that was running as its turn began.
  ColumnId walked =
      kNoColumn;  ///< The ticks of its allowance that it spent on the way to its goal.

  // Missing unless the kind is indexed: see `is_indexed`.
  ColumnId by_cell = kNoColumn;   ///< Its rows, by cell. `starts` are places in this list.
  ColumnId period = kNoColumn;    ///< Its `every` on the last tick, as a whole number.
  ColumnId new_refs = kNoColumn;  ///< Where the last sort put each row. 0 for the dead.

  std::vector<ColumnId> costs;  ///< By sense: a 64-bit counter in the status table.

  // In `requests`.
  ColumnId request_keys = kNoColumn;
  ColumnId request_values = kNoColumn;  ///< The caller's ref, and how many children it asks for.
  ColumnId request_order = kNoColumn;   ///< Their refs, by key.
  /// In that order: the place in the queue of the first child.
  ColumnId request_firsts = kNoColumn;

  // In `queue`.
  ColumnId queue_lots = kNoColumn;
  ColumnId queue_order = kNoColumn;
  ColumnId queue_winners = kNoColumn;  ///< How many of those before it are to be born.

  // In the status table.
  ColumnId size = kNoColumn;       ///< The rows of `agents`, with the dead and the newborn.
  ColumnId next_size = kNoColumn;  ///< What a sort will leave.
  ColumnId settled = kNoColumn;    ///< The rows that come before the newborn.
  ColumnId requested = kNoColumn;  ///< The rows of `requests` taken since the census.
  ColumnId crowding = kNoColumn;   ///< How many share their cells with the probed rows, in all.

  // In the world table.
  ColumnId end_row = kNoColumn;
  ColumnId deaths = kNoColumn;  ///< A 64-bit counter since the census, as is `asked`.
  ColumnId asked = kNoColumn;
  ColumnId granted = kNoColumn;
  /// A place in the queue. Missing for a lone world, as is the next.
  ColumnId first_asked = kNoColumn;
  ColumnId first_granted = kNoColumn;
  LongColumns next_id;
  ColumnId next_rank = kNoColumn;
  LongColumns first_id;  ///< Of this commit's children.
  ColumnId first_rank = kNoColumn;
  CensusOffsets census;

  /// Whether its rows stay where they are from tick to tick, and only a list of them is sorted by
  /// cell. On the CPU this lets the agents that take their turns together lie side by side.
  bool is_indexed() const { return by_cell != kNoColumn; }
  /// kNoColumn if the kind has no such field.
  ColumnId column(Role role, uint32_t index = 0) const;
  NumberColumns number(Role role, uint32_t index) const {
    return {column(role, index), column(low_role(role), index)};
  }

  std::map<std::pair<Field::Role, uint32_t>, ColumnId> by_role;
};

using RosterColumns = std::map<std::pair<Field::Role, uint32_t>, std::vector<uint32_t>>;
RosterColumns roster_columns(const Kind& kind);

/// Where one aggregate's members add up, in the world table.
struct AggregateLayout {
  ColumnId count = kNoColumn;
  ColumnId total = kNoColumn;    ///< Bands of exact sums, or the key of the lowest or highest.
  ColumnId squares = kNoColumn;  ///< For `sd`.
  ColumnId bad_id = kNoColumn;   ///< The lowest member whose value was not finite.
  // A quantile is found four bits of its key at a time.
  ColumnId digits = kNoColumn;  ///< A counter for each value of those bits.
  LongColumns key = {};
  ColumnId rank = kNoColumn;  ///< Among the members whose keys begin as it does, from 1.
};

inline constexpr uint32_t kQuantileDigits = 16;

inline bool is_extreme(const Aggregate& aggregate) {
  return aggregate.reducer == Reducer::Lowest || aggregate.reducer == Reducer::Highest;
}

/// Where in `Layout::ground` each world has one of the model's tables.
struct TableLayout {
  ColumnId first = kNoColumn;  ///< A ref.
  ColumnId size = kNoColumn;
};

struct WorldLayout {
  LongColumns spread_seed;
  ColumnId width = kNoColumn;
  ColumnId height = kNoColumn;
  ColumnId day_length = kNoColumn;
  std::vector<NumberColumns> params;
  std::vector<LongColumns> vars;
  ColumnId tick = kNoColumn;
  ColumnId day = kNoColumn;
  ColumnId since_dawn = kNoColumn;
  ColumnId due = kNoColumn;       ///< Whether this event, dawn or dusk is this world's.
  ColumnId day_ends = kNoColumn;  ///< `end_day` has run.
  ColumnId warnings = kNoColumn;  ///< A record for each site.
  /// All that the host needs to know at a commit: `day_ends` if any rule sets it, and then each
  /// kind's numbers.
  ColumnId census = kNoColumn;
  ColumnId activity_counts = kNoColumn;
  uint32_t census_of_map_vars = 0;  ///< Where `MapInputs::vars` are in that, as floats.
  std::vector<TableLayout> tables;
  std::vector<AggregateLayout> aggregates;
  std::vector<LongColumns> metrics;    ///< NaN for an empty one.
  std::vector<WorldEmitLayout> emits;  ///< In the order in which they run, if they are watched.
};

/// The queue of a lottery.
struct BidLayout {
  ColumnId keys = kNoColumn;
  ColumnId ties = kNoColumn;     ///< Puts equal keys in order.
  ColumnId order = kNoColumn;    ///< The bids' refs, by key.
  ColumnId bidders = kNoColumn;  ///< A ref, and the number of the entry.
  ColumnId amounts = kNoColumn;
  ColumnId bases = kNoColumn;
  ColumnId bounds = kNoColumn;
  ColumnId granted = kNoColumn;
  std::array<ColumnId, 3> bags = {kNoColumn, kNoColumn, kNoColumn};  ///< Goods, stacks and spares.
  // Missing unless the scenario has joint claims.
  ColumnId turns = kNoColumn;
  ColumnId claims = kNoColumn;
  ColumnId progress = kNoColumn;
};

struct Layout {
  Layout(const Model& model, LoweringOptions for_options);

  ColumnId add(TableId table, uint32_t words = 1, std::optional<uint8_t> blank = {});
  /// A column that is all 0 when the worlds are made.
  ColumnId add_counter(TableId table, uint32_t words = 1);
  TableId table_of(Owner owner) const { return owner ? kinds[*owner].agents : kWorldTable; }
  /// Each kind has six tables in a row.
  static KindId kind_of(TableId table) { return (table - kBidTable - 1) / 6; }

  LoweringOptions options;
  ActivityIndex activity_index;
  uint32_t tables = kBidTable + 1;
  std::vector<Column> columns;
  std::vector<ColumnId> counters;
  /// By table: the column of the status table that says how many rows are in use, if one does.
  std::vector<ColumnId> sizes;
  WorldLayout world;
  std::vector<KindLayout> kinds;
  BidLayout bids;
  std::vector<CellInputLayout> cell_inputs;
  /// Lists of columns for `FollowAmong`, by the column of the status table that holds each.
  std::map<ColumnId, std::vector<ColumnId>> directories;
  ColumnId ground = kNoColumn;
  ColumnId ticks_to_age = kNoColumn;  ///< In the status table.
};

}  // namespace droves::kernels
