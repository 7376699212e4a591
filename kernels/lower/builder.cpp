#include "kernels/lower/builder.h"

#include <algorithm>
#include <utility>

namespace droves::kernels {

Builder::Builder(LoweredModel& into, Owner for_owner)
    : model(into.model), lowered(into), owner(for_owner), world_(whole(1)) {
  graph_.keeps_sums_whole = !layout().options.on_gpu;
  // With one world its ref is a literal, so all that is read from it moves to the program's
  // prologue.
  if (layout().options.many_worlds) world_ = owner ? get(columns().world) : own_ref();
}

void Builder::reach_agent_by(Value ref) {
  agent_ref_ = ref;
  if (layout().options.many_worlds) world_ = get(columns().world);
}

void Builder::start_blank() {
  blank_ = true;
  for (const ColumnId column : columns().lasting) set(column, {});
  set(columns().column(Role::Dead), {});
}

ColumnId Builder::add_column(uint32_t words) {
  return added_.try_emplace(lowered.layout.add(layout().table_of(owner), words)).first->first;
}

Value Builder::only_where(ColumnId column) {
  mask_ = column;
  return nonzero(get(column));
}

Builder& Builder::only_on_turn() {
  const ColumnId turns = column(Role::HasTurn);
  if (turns == kNoColumn) return *this;
  has_turn_ = nonzero(get(turns));
  // A GPU would gain nothing by skipping, since each warp has some agent with a turn.
  if (!layout().options.on_gpu) mask_ = turns;
  return *this;
}

Value Builder::own_ref() { return agent_ref_ ? *agent_ref_ : graph_.add({.code = Opcode::OwnRef}); }

Value Builder::argument(GridArgument number) {
  return graph_.add({.code = Opcode::Argument, .immediate = number});
}

Value Builder::input(PairInput number) {
  return graph_.add({.code = Opcode::Input, .immediate = number});
}

/// Slots are only ever stored with storable values, which spares checking them again.
Known Builder::known_of(ColumnId column) const {
  if (!owner) return Known::Nothing;
  const ColumnId first = columns().columns.front();
  return column >= first && column - first < kind().slots.size() ? Known::Storable : Known::Nothing;
}

Value Builder::load(ColumnId column) {
  if (agent_ref_) return follow(column, *agent_ref_);
  return graph_.add({.code = Opcode::Load, .immediate = column, .known = known_of(column)});
}

Value Builder::get(ColumnId column) {
  if (column == kNoColumn) return {};
  const auto written = written_.find(column);
  return written != written_.end() ? written->second : load(column);
}

Value Builder::at_phase_start(ColumnId column, Value when) {
  return blank_ || agent_ref_ ? get(column) : follow(column, only_if(when, own_ref()));
}

void Builder::set(ColumnId column, Value value) {
  if (column != kNoColumn) written_[column] = value;
}

void Builder::set(LongColumns columns, Long value) {
  set(columns.low, value.low);
  set(columns.high, value.high);
}

Value Builder::follow(ColumnId column, Value ref) {
  if (column == kNoColumn || ref.is_zero()) return {};
  return graph_.add({.code = Opcode::Follow, .args = {ref_on_turn(ref)}, .immediate = column});
}

Value Builder::beside(ColumnId column, Value when, Value rows, bool or_anything) {
  if (column == kNoColumn || when.is_zero()) return {};
  return graph_.add({.code = Opcode::Beside,
                     .args = {when, rows},
                     .immediate = column,
                     .part = or_anything ? uint8_t{1} : uint8_t{0},
                     .known = known_of(column)});
}

Value Builder::follow_among(const std::vector<ColumnId>& columns, Value which, Value ref) {
  if (ref.is_zero()) return {};
  if (which.is_literal()) return follow(columns[which.word], ref);
  const auto [directory, fresh] = directories_.try_emplace(columns);
  if (fresh) {
    directory->second = lowered.layout.add(kStatusTable, static_cast<uint32_t>(columns.size()));
    lowered.layout.directories[directory->second] = columns;
  }
  return graph_.add(
      {.code = Opcode::FollowAmong, .args = {on_turn(ref), which}, .immediate = directory->second});
}

Value Builder::of_world(ColumnId column) {
  if (!owner || column == kNoColumn) return get(column);
  return graph_.add({.code = Opcode::OfWorld, .args = {world_}, .immediate = column});
}

Long Builder::follow_parts(Opcode code, ColumnId column, Value ref, Value power) {
  if (column == kNoColumn || ref.is_zero()) return {};
  ref = ref_on_turn(ref);
  return {graph_.add({.code = code, .args = {ref, power}, .immediate = column, .part = 0}),
          graph_.add({.code = code, .args = {ref, power}, .immediate = column, .part = 1})};
}

Value Builder::look_up(uint32_t table, Value at) {
  const TableLayout& where = layout().world.tables[table];
  return follow(layout().ground,
                only_if(below(at, of_world(where.size)), plus(of_world(where.first), at)));
}

Value Builder::ask_map(Opcode code, uint8_t part, Value table, Value b, Value c, Value d) {
  if (table.is_zero()) return {};
  return graph_.add({.code = code,
                     .args = {on_turn(table), b, c, d},
                     .immediate = layout().ground,
                     .part = part});
}

Value Builder::search(ColumnId column, Value size, Value value) {
  return graph_.add({.code = Opcode::Search, .args = {size, value}, .immediate = column});
}

Value Builder::take_back(ColumnId column) {
  const Value value = get(column);
  written_.erase(column);
  return value;
}

ColumnId Builder::keep(Value value) {
  const auto [kept, fresh] = kept_.try_emplace({value.is_literal(), value.word});
  if (fresh) {
    kept->second = add_column();
    effect(Opcode::Store, kept->second, value);
  }
  return kept->second;
}

ColumnId Builder::keep_on_turn(Value value, uint8_t otherwise) {
  const ColumnId column = add_column();
  added_[column] = otherwise;
  graph_.effect(Opcode::Store, column, select(has_turn_, value, whole(otherwise * 0x01010101U)));
  return column;
}

ColumnId Builder::keep_sparse(Value value) {
  if (!layout().options.on_gpu) return keep(value);
  const ColumnId column = lowered.layout.add(layout().table_of(owner), 1, 0);
  scatter(column, only_if(nonzero(value), own_ref()), value);
  return column;
}

void Builder::clear_sparse(ColumnId column) {
  if (layout().columns[column].blank) set(column, {});
}

std::optional<ColumnId> Builder::source_of(Value value) const {
  if (value.is_literal() || graph_.nodes()[value.word].code != Opcode::Load) return std::nullopt;
  return graph_.nodes()[value.word].immediate;
}

void Builder::count(ColumnId column, Value amount) {
  effect(Opcode::Count, column, only_if(amount, world_), amount);
}

Value Builder::record_of(SiteId site) const {
  const Value sites = whole(static_cast<uint32_t>(model.sites.size()));
  return plus(times(minus(world_, whole(1)), sites), whole(site + 1));
}

void Builder::warn_at(Value record, Long id) {
  effect(Opcode::Warn, layout().world.warnings, record, tick(), id.low, id.high);
}

Program Builder::finish() {
  for (const auto& [column, value] : written_) {
    if (!blank_ && source_of(value) == column) continue;
    const bool is_kept = !has_turn_.is(kTrue) && std::ranges::count(columns().lasting, column) != 0;
    graph_.effect(Opcode::Store, column,
                  select(has_turn_, value, is_kept ? load(column) : Value{}));
  }
  Program program = assemble(graph_);
  program.serial = lowered.programs++;
  program.mask = mask_;
  return program;
}

void Builder::finish_into(Stage& stage) {
  if (owner && (written_.contains(columns().column(Role::Slot, kX)) ||
                written_.contains(columns().column(Role::Slot, kY)))) {
    stage.moves.push_back(*owner);
  }
  finish_into(stage, {layout().table_of(owner)});
}

void Builder::finish_into(Stage& stage, Domain domain, std::optional<KindId> grid) {
  Program program = finish();
  const bool is_by_turn = !has_turn_.is(kTrue);
  for (const Instruction& instruction : program.instructions) {
    const ColumnId stored = instruction.immediate;
    if (instruction.code != Opcode::Store || mask_ == kNoColumn || !added_.contains(stored))
      continue;
    stage.steps.emplace_back(Fill{stored, added_.at(stored)});
    if (is_by_turn && columns().is_indexed() && mask_ == column(Role::HasTurn))
      lowered.cleared_between_turns.insert(stored);
  }
  if (!program.instructions.empty())
    stage.steps.emplace_back(Run{domain, std::move(program), grid, {}, is_by_turn});
}

}  // namespace droves::kernels
