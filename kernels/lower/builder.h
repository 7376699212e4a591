// Builds one bytecode program, which sees one row at a time: an agent, a world, a birth request or
// a bid.
#pragma once

#include <map>

#include "kernels/bytecode/graph.h"
#include "kernels/lower/lowered_model.h"

namespace droves::kernels {

/// A value that one program leaves for another: a literal, unless there is a column.
struct Kept {
  Value literal;
  ColumnId column = kNoColumn;
};

using KeptNumber = Extended<Kept>;

class Builder {
 public:
  /// On the rows of a kind, or of the worlds.
  Builder(LoweredModel& into, Owner for_owner);

  const Model& model;
  LoweredModel& lowered;
  const Owner owner;

  const Layout& layout() const { return lowered.layout; }
  const Kind& kind() const { return model.kinds[owner.value()]; }
  const KindLayout& columns() const { return lowered.layout.kinds[owner.value()]; }
  ColumnId column(Role role, uint32_t index = 0) const { return columns().column(role, index); }
  ColumnId add_column(uint32_t words = 1);

  /// For a scan's pair program: the agent is not the row, but is given by this ref.
  void reach_agent_by(Value ref);
  /// For rows that hold no agent yet: whatever has not been set reads as 0, and is stored as 0.
  void start_blank();
  bool is_blank() const { return blank_; }
  bool is_own_row() const { return !blank_ && !agent_ref_; }
  /// For rows that are not yet, or never, marked with their world.
  void set_world(Value ref) { world_ = ref; }

  /// For work that few rows have: returns where this column is not 0, by which the caller must mask
  /// all that the program changes. On other rows, the columns that it adds may hold 0 instead.
  Value only_where(ColumnId column);

  /// For a program of an agent's turn, before anything else: all that it reads of others and all
  /// that it changes is then masked. Without a turn, an agent's working columns may hold 0 or be
  /// left alone.
  Builder& only_on_turn();

  Value own_ref();
  Value world_ref() const { return world_; }
  Value argument(GridArgument number);
  Value input(PairInput number);

  /// The row's value, with this program's own writes. A missing column reads as 0.
  Value get(ColumnId column);
  Long get(LongColumns columns) { return {get(columns.low), get(columns.high)}; }
  Number get(NumberColumns columns) { return {get(columns.high), get(columns.low)}; }
  /// Whether the row's byte is not 0, in a column of bytes.
  Value get_flag(ColumnId column) {
    return graph_.add({.code = Opcode::LoadFlag, .immediate = column, .known = Known::Truth});
  }
  /// The row's value as others read it: as the phase began. It may be anything unless `when` holds.
  Value at_phase_start(ColumnId column, Value when);
  /// A write to a missing column is dropped.
  void set(ColumnId column, Value value);
  /// Returns what was set, which is then not stored.
  Value take_back(ColumnId column);
  void set_if(Value when, ColumnId column, Value value) {
    set(column, select(when, value, get(column)));
  }
  void set(LongColumns columns, Long value);
  void set_if(Value when, NumberColumns columns, Number value) {
    set_if(when, columns.high, value.high);
    set_if(when, columns.low, value.low);
  }

  Value follow(ColumnId column, Value ref);
  Number follow(NumberColumns columns, Value ref) {
    return {follow(columns.high, ref), follow(columns.low, ref)};
  }
  /// In the row that is so many from this one, and 0 `or_anything` unless `when` holds.
  Value beside(ColumnId column, Value when, Value rows, bool or_anything = false);
  /// In the column at index `which`, which may be anything where the ref is 0.
  Value follow_among(const std::vector<ColumnId>& columns, Value which, Value ref);
  Long follow_long(ColumnId column, Value ref) {
    return follow_parts(Opcode::FollowLong, column, ref);
  }
  /// A 64-bit counter, as a float64.
  Long follow_count(ColumnId column, Value ref) {
    return compute_long(Opcode::WholeToWide, follow_long(column, ref).low);
  }
  Long follow_sum(ColumnId column, Value ref) {
    return follow_parts(Opcode::FollowSum, column, ref);
  }
  /// The total of an aggregate's bands in this row's world.
  Long follow_bands(ColumnId column, uint32_t power) {
    return follow_parts(Opcode::FollowBands, column, world_, whole(power));
  }
  /// `MapQuery` or `TravelCost`, on the table at this ref.
  Value ask_map(Opcode code, uint8_t part, Value table, Value b, Value c, Value d);
  Value search(ColumnId column, Value size, Value value);
  /// A word of one of the model's tables, in this row's world. 0 past its end.
  Value look_up(uint32_t table, Value at);
  Value of_world(ColumnId column);
  Long of_world(LongColumns columns) { return {of_world(columns.low), of_world(columns.high)}; }
  Value tick() { return of_world(layout().world.tick); }
  Value width() { return of_world(layout().world.width); }
  Value height() { return of_world(layout().world.height); }

  /// A column that holds this value once the program has run, until it runs again.
  ColumnId keep(Value value);
  /// The same, but an agent without a turn has this in each byte.
  ColumnId keep_on_turn(Value value, uint8_t otherwise);
  /// The same for a value that is 0 on most rows. A GPU then writes only the others, so the last
  /// program to read it must call `clear_sparse`. SIMD gains by writing all.
  ColumnId keep_sparse(Value value);
  void clear_sparse(ColumnId column);
  Kept hand_over(Value value) { return value.is_literal() ? Kept{value} : Kept{{}, keep(value)}; }
  Value get(Kept kept) { return kept.column == kNoColumn ? kept.literal : get(kept.column); }
  Value follow(Kept kept, Value ref) {
    return kept.column == kNoColumn ? kept.literal : follow(kept.column, ref);
  }
  KeptNumber hand_over(Number value) { return {hand_over(value.high), hand_over(value.low)}; }
  Number get(KeptNumber kept) { return {get(kept.high), get(kept.low)}; }
  Number follow(KeptNumber kept, Value ref) {
    return {follow(kept.high, ref), follow(kept.low, ref)};
  }
  /// The column of state that this value was loaded from, if that is all it is.
  std::optional<ColumnId> source_of(Value value) const;

  void effect(Opcode code, uint32_t immediate, Value a, Value b = {}, Value c = {}, Value d = {}) {
    graph_.effect(code, immediate, on_turn(a), b, c, d);
  }
  /// The first word of a column of the status table.
  Value status(ColumnId column) { return follow(column, whole(1)); }
  /// `Opcode::Reserve` or `Opcode::Mark`.
  Value update(Opcode code, ColumnId column, Value ref) {
    return graph_.update(code, column, on_turn(ref));
  }
  /// The ref of a new row in the list whose rows this status column counts. 0 unless `when` holds.
  Value append(ColumnId counter, Value when) {
    return update(Opcode::Reserve, counter, only_if(when, whole(1)));
  }
  void scatter(ColumnId column, Value ref, Value value) {
    if (column != kNoColumn) effect(Opcode::Scatter, column, ref, value);
  }
  void scatter(ColumnId column, Value ref, Long value) {
    effect(Opcode::ScatterLong, column, ref, value.low, value.high);
  }
  /// To the `ExactSum` at the ref.
  void add_to_sum(ColumnId column, Value ref, Number term) {
    effect(Opcode::Sum, column, ref, term.high);
    effect(Opcode::Sum, column, only_if(term.low, ref), term.low);
  }
  /// Adds to the world's counter in this column.
  void count(ColumnId column, Value amount);
  /// The ref of this world's record of warnings at a site.
  Value record_of(SiteId site) const;
  void warn_at(Value record, Long id);
  void warn(Value when, SiteId site, Long id) { warn_at(only_if(when, record_of(site)), id); }

  /// Stores what was set, and assembles the program.
  Program finish();
  /// The same, as a step at the end of the stage, unless the program does nothing.
  void finish_into(Stage& stage);
  /// The same, on other rows than all of its owner's, or with the arguments of a kind's grid.
  void finish_into(Stage& stage, Domain domain, std::optional<KindId> grid = {});

 private:
  Value load(ColumnId column);
  /// 0 for an agent without a turn, if the program is for turns.
  Value on_turn(Value value) const { return only_if(has_turn_, value); }
  /// The same, but a ref that is the same on every row can be read by all.
  Value ref_on_turn(Value ref) const { return ref.is_literal() ? ref : on_turn(ref); }
  Long follow_parts(Opcode code, ColumnId column, Value ref, Value power = {});
  Known known_of(ColumnId column) const;

  Graph graph_;
  Value world_;
  std::optional<Value> agent_ref_;
  bool blank_ = false;
  ColumnId mask_ = kNoColumn;
  Value has_turn_ = kTrue;
  std::map<ColumnId, uint8_t> added_;  ///< With the byte that fills the rows which are skipped.
  std::map<ColumnId, Value> written_;
  std::map<std::pair<bool, uint32_t>, ColumnId> kept_;
  std::map<std::vector<ColumnId>, ColumnId> directories_;
};

/// Adds a program for each kind to the stage. `lower` is given its builder.
template <class Lower>
void for_each_kind(LoweredModel& lowered, Stage& stage, Lower lower) {
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    Builder code(lowered, kind);
    lower(code);
    code.finish_into(stage);
  }
}

/// The same for programs of the agents' turns.
template <class Lower>
void for_each_turn(LoweredModel& lowered, Stage& stage, Lower lower) {
  for_each_kind(lowered, stage, [&](Builder& code) { lower(code.only_on_turn()); });
}

}  // namespace droves::kernels
