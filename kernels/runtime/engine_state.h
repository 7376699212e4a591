// `EngineState`: everything that a fast back end holds. The agents and the worlds' vars live in the
// device's columns, and the host keeps only what it needs to size and schedule the work. The device
// advances row counts, clocks and ids too, and the host updates its copies from the census.
#pragma once

#include <memory>

#include "kernels/fusion/schedule.h"
#include "kernels/lower/lowered_model.h"
#include "kernels/runtime/maps.h"

namespace droves::kernels {

/// The host's counters for one kind in one world.
struct KindCounters {
  uint64_t next_id = 0;
  uint32_t next_rank = 0;
  uint64_t refused = 0;
  uint32_t end_row = 0;  ///< As of the last sort.
  int64_t growth = 0;    ///< Births less deaths, since then.
};

/// Finds a kind's rows by id, from when it is first needed until the kind's next sort.
struct RowIndex {
  bool is_current = false;
  std::vector<uint64_t> ids;    ///< By row.
  std::vector<uint32_t> table;  ///< Of refs, by a hash of the id. Empty while searches are few.
  uint64_t multiplier = 0;      ///< Of that hash.
  uint32_t searches = 0;
  uint32_t last_found = 0;

  void expire() {
    is_current = false;
    table.clear();
    searches = 0;
  }
};

/// Where the agents that have a turn are, in an indexed kind.
struct TurnRows {
  std::vector<Rows> runs;  ///< Of consecutive rows that all have one.
  /// All its rows, cut where turns go from scarce to frequent or back. A program gathers the rows
  /// of the first sort of part, and runs straight through the second.
  std::vector<Rows> parts;
  uint32_t count = 0;
  // Since the rows were last grouped by the ticks of their turns.
  uint64_t work = 0;
  uint32_t grouped_for = 0;  ///< The number of rows then.
};

/// What the host knows of one kind's table of agents, over all worlds.
struct KindTable {
  std::vector<KindCounters> counters;  ///< By world.
  uint32_t rows = 0;
  // Of the commit under way.
  bool has_changes = true;
  uint32_t asked = 0;
  uint32_t born = 0;  ///< They are the last rows.

  Grid grid;
  uint32_t gridded_for = 0;      ///< The number of rows that the grid was chosen for.
  float tolerated_crowding = 0;  ///< The crowding at which the grid is fitted to the agents anew.
  uint32_t probes_of_heap = 0;   ///< How many in a row have found a heap.
  bool unsorted = false;
  /// The host has changed it, or its new grid may not suit it, so its next sort is checked at once.
  bool needs_check = false;
  bool awaits_crowding = false;  ///< The next census will say what its last sort's probe found.
  RowIndex index;
  TurnRows turns;

  void note_edit() { unsorted = needs_check = true; }
};

struct EngineState {
  /// Makes empty worlds, with their vars at zero. The first two arguments must outlive it.
  /// `with_ground` may be a CPU's maps of these worlds' terrain, which it then takes.
  EngineState(LoweredModel& for_model, Device& on_device, std::vector<Setup> of_worlds,
              uint64_t budget, DeviceMaps* with_ground);

  const Model& model;
  Device* device;
  std::vector<Setup> setups;  ///< By world, as are `clocks`.
  std::vector<Clock> clocks;
  uint64_t memory_budget;
  LoweredModel& lowered;
  const Layout& layout = lowered.layout;
  Storage storage;
  std::unique_ptr<DeviceMaps> maps;
  std::vector<KindTable> kinds;      ///< By kind.
  std::vector<uint8_t> events_done;  ///< By event: it has fired in every world.
  std::vector<uint8_t> days_end;     ///< By world, as of the last census: `end_day` has run.
  uint32_t most_bids = 0;
  bool sensed = false;  ///< From Sense up to Commit.
  uint64_t growths = 0;
  uint32_t ticks_to_age = 0;  ///< Since `catch_up_ages`.
  std::vector<AgentEvent> agent_events;
  std::vector<BirthRecord> birth_records;

  // For a GPU.
  std::map<const Stage*, Schedule> schedules;
  uint64_t ticks_run = 0;
  uint64_t bytes_moved = 0;
  std::vector<uint32_t> known_warnings;  ///< Every world's records, as they were last read.
  bool may_have_warned = false;          ///< Since then.

  uint32_t worlds() const { return static_cast<uint32_t>(setups.size()); }
  Rows all_worlds() const { return {0, worlds()}; }
  /// The rows of a kind that are in these worlds.
  Rows rows_of(KindId kind, Rows in_worlds) const;

  Extent extent_of(const Domain& domain, Rows in_worlds) const;
  Arguments arguments_for(KindId kind) const;
  bool holds(Guard guard) const;

  void run(const Stage& stage) { run(stage, all_worlds()); }
  /// A stage with anything but programs and fills needs all worlds.
  void run(const Stage& stage, Rows in_worlds);

  /// Call it before the host reads or writes an age.
  void catch_up_ages();

  /// Grows a table that serves `count` agents of this kind to `rows`, or throws a MachineError.
  void make_room(KindId kind, uint64_t count, TableId table, uint64_t rows, uint32_t keep);

  /// Sets a column of the world table to `value_of(world)`.
  template <class ValueOf>
  void upload_by_world(ColumnId column, ValueOf value_of) {
    staging_.resize(worlds());
    for (uint32_t world = 0; world < worlds(); ++world) staging_[world] = value_of(world);
    storage.upload(column, 0, staging_);
  }
  template <class ValueOf>
  void upload_by_world(LongColumns columns, ValueOf value_of) {
    upload_by_world(columns.low, [&](uint32_t world) { return low_word(value_of(world)); });
    upload_by_world(columns.high, [&](uint32_t world) { return high_word(value_of(world)); });
  }
  void upload_setups();
  /// After the host has added rows.
  void upload_counters(KindId kind);
  /// Before a start.
  void upload_rosters();

 private:
  void give_up_slack();

  std::vector<uint64_t> rows_wanted_ = std::vector<uint64_t>(layout.tables);  ///< By table.
  std::vector<uint32_t> staging_;
};

}  // namespace droves::kernels
