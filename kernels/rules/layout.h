// Which columns exist, and in which tables. Lowering adds working columns as it needs them.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "kernels/bytecode/program.h"
#include "model/news.h"
#include "model/state.h"

namespace droves::kernels {

using TableId = uint32_t;
inline constexpr TableId kStatusTable = 0;  ///< One row.
inline constexpr TableId kWorldTable = 1;   ///< A row for each world.
inline constexpr TableId kLineTable = 2;    ///< A row for each child asked for, of one kind.
inline constexpr TableId kRosterTable = 3;  ///< As many rows as the longest roster.
inline constexpr TableId kGroundTable = 4;  ///< A row for each word of every world's tables.
inline constexpr TableId kBidTable = 5;     ///< A row for each bid, in one contest.

/// A kind or, if empty, the world.
using Owner = std::optional<KindId>;

struct Column {
  TableId table = 0;
  uint32_t words = 1;  ///< In each row.
};

struct LongColumns {
  ColumnId low = kNoColumn;
  ColumnId high = kNoColumn;
};

/// What a plan is specialised for.
struct Shape {
  bool many_worlds = false;
  /// Scans and lotteries break ties by a 31-bit rank. While ids are small, an id is its own rank.
  /// Once they are not, ranks are handed out apart from ids, and afresh when they run out.
  bool long_ids = false;
  bool orders = false;  ///< If not, the fields that hold them have no columns.
  std::optional<Bookkeeping> books = {};
  Interest watch = {};
};

/// Where the agents of a kind stand on one table of ways, from Sense up to Move.
struct Footing {
  ColumnId region = kNoColumn;
  ColumnId offshore = kNoColumn;  ///< The square of the distance to the shore. May be missing.
};

/// A row for each piece of news since the last commit. `Request` fills the first two columns.
struct ReportLayout {
  TableId table = 0;
  ColumnId places = kNoColumn;
  ColumnId tidings = kNoColumn;  ///< A ref, and then a `News`'s type, deed and `which` in one word.
  ColumnId ids = kNoColumn;
};
inline constexpr uint32_t kReportDeedShift = 2;
inline constexpr uint32_t kReportWhichShift = 8;

/// What one sense found. The parts of a sense on a trait share the columns, which hold the best
/// find.
struct FindLayout {
  ColumnId ref = kNoColumn;
  ColumnId distance = kNoColumn;  ///< Missing unless an expression or the planner may read it.
  uint32_t part = 0;              ///< This one's number.
  // Missing unless there are several parts. They may hold anything while nobody is found.
  ColumnId finder = kNoColumn;  ///< The part that made the find.
  ColumnId squared = kNoColumn;
  ColumnId score = kNoColumn;  ///< Missing unless there is a `best`.
};

struct KindLayout {
  TableId agents = 0;
  TableId cells = 0;     ///< A row for each cell of each world, and two more.
  TableId lines = 0;     ///< A row for each line or column of cells, while they are uneven.
  TableId requests = 0;  ///< A row for each run of a statement that asks for some of this kind.

  // The state, in `agents`.
  std::vector<Field> fields;
  std::vector<ColumnId> columns;  ///< By field. A link's holds a ref, and has no high word.
  LongColumns id;
  ColumnId rank = kNoColumn;
  ColumnId world = kNoColumn;     ///< A ref.
  ColumnId target = kNoColumn;    ///< A ref, in the kind that the running action's sense looks at.
  std::vector<FindLayout> finds;  ///< By sense.
  std::vector<ColumnId> lasting;  ///< All that a sort must carry along.

  // Missing unless the kind offers seats.
  ColumnId seats = kNoColumn;
  ColumnId held = kNoColumn;     ///< A 64-bit counter.
  ColumnId newborn = kNoColumn;  ///< Until the lottery for limited links, if the kind has any.
  ColumnId by_id = kNoColumn;    ///< In a grid: the refs of each world's cells, in order of id.
  /// The columns in `kRosterTable`, by those that they fill.
  std::map<ColumnId, ColumnId> roster;

  // Missing unless books are kept.
  ColumnId former = kNoColumn;  ///< The action that it last gave up for another, plus 1.
  ColumnId changed_at = kNoColumn;
  /// 64 bits, all ones for the living. It is there too if deaths are watched.
  ColumnId cause = kNoColumn;
  ReportLayout reports;  ///< Its columns are missing unless the kind is watched.

  std::map<uint32_t, Footing> footings;  ///< By table.
  /// A `paths::Memo`, in consecutive columns. No result depends on it.
  std::array<ColumnId, 4> memo = {kNoColumn, kNoColumn, kNoColumn, kNoColumn};

  // For sorting.
  ColumnId cell = kNoColumn;
  ColumnId order = kNoColumn;  ///< The old row of each new one.
  std::array<ColumnId, 4> spares = {};
  ColumnId starts = kNoColumn;  ///< In `cells`: each one's first row.
  /// In `cells`: each one's first place in a shortlist. Missing unless some sense may draw one up.
  ColumnId shortlist_starts = kNoColumn;
  std::array<ColumnId, 2> edges = {};  ///< In `lines`: across, then down.

  std::vector<ColumnId> toils;  ///< By sense: a 64-bit counter in the status table.

  // In `requests`.
  ColumnId request_keys = kNoColumn;
  ColumnId request_values = kNoColumn;
  ColumnId request_firsts = kNoColumn;  ///< The place in line of each one's first child.

  // In the world table. The host reads the first four and writes the rest.
  ColumnId end_row = kNoColumn;
  ColumnId asked = kNoColumn;
  ColumnId living = kNoColumn;
  ColumnId limit = kNoColumn;
  ColumnId first_asked = kNoColumn;
  ColumnId granted = kNoColumn;
  ColumnId first_granted = kNoColumn;
  LongColumns next_id;
  ColumnId next_rank = kNoColumn;

  /// kNoColumn if the kind has no such field.
  ColumnId column(Field::Role role, uint32_t index = 0) const;

  std::map<std::pair<Field::Role, uint32_t>, ColumnId> by_role;
};

using RosterColumns = std::map<std::pair<Field::Role, uint32_t>, std::vector<uint32_t>>;
RosterColumns roster_columns(const Roster& roster);

/// Where one aggregate's members add up, in the world table.
struct AggregateLayout {
  ColumnId count = kNoColumn;
  ColumnId total = kNoColumn;    ///< An exact sum, or the key of the lowest or highest.
  ColumnId squares = kNoColumn;  ///< For `sd`.
  ColumnId bad_id = kNoColumn;   ///< The lowest member whose value was not finite.
  // A quantile is found four bits of its key at a time.
  ColumnId digits = kNoColumn;  ///< A counter for each value of those bits.
  ColumnId key = kNoColumn;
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
  std::vector<ColumnId> params;
  std::vector<LongColumns> vars;
  ColumnId tick = kNoColumn;
  ColumnId day = kNoColumn;
  ColumnId since_dawn = kNoColumn;
  ColumnId due = kNoColumn;       ///< Whether this event, dawn or dusk is this world's.
  ColumnId day_ends = kNoColumn;  ///< `end_day` has run.
  ColumnId warnings = kNoColumn;  ///< A record for each site.
  ColumnId books = kNoColumn;
  std::vector<TableLayout> tables;
  std::vector<AggregateLayout> aggregates;
  std::vector<LongColumns> metrics;  ///< NaN for an empty one.
};

/// The line of a contest. `Request` fills the first two.
struct BidLayout {
  ColumnId keys = kNoColumn;
  ColumnId bidders = kNoColumn;
  ColumnId amounts = kNoColumn;
  ColumnId bases = kNoColumn;
  ColumnId bounds = kNoColumn;
  ColumnId granted = kNoColumn;
  std::array<ColumnId, 3> bags = {kNoColumn, kNoColumn, kNoColumn};  ///< Goods, stacks and spares.
};

// Places among the counters of `kStatusColumn`.
inline constexpr uint32_t kBidsCounter = 0;
constexpr uint32_t deaths_counter(KindId kind) { return 2 * kind + 1; }
constexpr uint32_t requests_counter(KindId kind) { return 2 * kind + 2; }
/// There are these only if something is watched.
constexpr uint32_t reports_counter(size_t kinds, KindId kind) {
  return deaths_counter(static_cast<KindId>(kinds)) + kind;
}

struct Layout {
  Layout(const Model& model, Shape for_shape);

  ColumnId add(TableId table, uint32_t words = 1);
  TableId table_of(Owner owner) const { return owner ? kinds[*owner].agents : kWorldTable; }
  /// Each kind has five tables in a row.
  static KindId kind_of(TableId table) { return (table - kBidTable - 1) / 5; }

  Shape shape;
  BookIndex book_index;
  uint32_t tables = kBidTable + 1;
  std::vector<Column> columns;
  WorldLayout world;
  std::vector<KindLayout> kinds;
  BidLayout bids;
  /// Lists of columns for `FollowAmong`, by the column of the status table that holds each.
  std::map<ColumnId, std::vector<ColumnId>> directories;
  ColumnId ground = kNoColumn;
  ColumnId line_keys = kNoColumn;
  ColumnId line_places = kNoColumn;  ///< The places in line of the children that are to be born.
};

}  // namespace droves::kernels
