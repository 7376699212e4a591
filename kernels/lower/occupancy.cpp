// Lowers `occupies`, which keeps one agent to a cell. cpu_ref/tick/occupancy.cpp has the rules.
//
// Those who need a random cell and the empty cells go into one queue, which is sorted by world.
// There the agents come first, by rank, and then the cells, shuffled. So each agent finds its cell
// as many places further on as its world has such agents.
#include "kernels/bytecode/memory_ops.h"
#include "kernels/lower/lattice.h"

namespace droves::kernels {
namespace {

// A key, from the top: world (16 bits) and whether it is a cell's (1). Then an agent's has whether
// it is newborn and its rank (32), and a cell's a random lot (23) and its number (24).
constexpr uint32_t kWorldShift = 16;
constexpr uint32_t kCellFlag = 1U << 15U;
constexpr uint32_t kNumberBits = 24;

class Settling {
 public:
  Settling(LoweredModel& lowered, KindId kind, Stage& stage)
      : lowered_(lowered), kind_(kind), grid_(lowered.model.kinds[kind].occupies.value()), stage_(stage) {}

  void lower() {
    for (const ColumnId column : {held_before_, held_after_, jumpers_}) stage_.steps.emplace_back(Fill{column, 0});
    stage_.steps.emplace_back(Fill{tickets_, 0xff});
    take_steps({lowered_, kind_}, ask_for_cells({lowered_, kind_}));
    list_empty_cells({lowered_, grid_});
    const Domain queued = {.table = kBidTable, .size = queued_};
    stage_.steps.emplace_back(Sort{queued, queue_.keys, kNoColumn, queue_.order});
    land({lowered_, kind_}, queued);
    stage_.steps.emplace_back(Fill{queued_, 0});
    for (const KindId kind : {kind_, grid_}) lowered_.most_bids[kind] = std::max(lowered_.most_bids[kind], 1U);
  }

 private:
  ColumnId by_cell(uint32_t words) { return lowered_.layout.add(lowered_.layout.table_of(grid_), words); }

  static Value is_alive(Builder& code) { return same(Scope{code}.field(Role::Dead), {}); }
  static Value held_number(Builder& code) { return minus(code.get(code.column(Role::Cell)), whole(1)); }
  static Value world_bits(Builder& code) { return minus(code.world_ref(), whole(1)) << kWorldShift; }

  /// Returns a column with the number, plus 1, of the cell that each agent would move into.
  ColumnId ask_for_cells(Builder&& code) {
    const Cells cells(code, grid_);
    const Value held = held_number(code);
    const Value holds = below(held, cells.count());
    const Value here = cells.under(Scope{code}.position());
    const Value is_new = same(code.get(code.column(Role::Cell)), {});
    const Value asks = is_alive(code) & (holds | is_new) & !same(here, held);
    code.scatter(held_before_, only_if(is_alive(code) & holds, cells.ref_by_id(held)), kTrue);
    const Long ticket = Scope{code}.ticket("[cell]");
    code.effect(Opcode::Lower, tickets_, only_if(asks, cells.ref_by_id(here)), ticket.low, ticket.high);
    const ColumnId wanted = code.keep(only_if(asks, plus(here, whole(1))));
    code.finish_into(stage_);
    return wanted;
  }

  void take_steps(Builder&& code, ColumnId wanted) {
    const Cells cells(code, grid_);
    const Scope agent{code};
    const Value asks = nonzero(code.get(wanted));
    const Value ref = only_if(asks, cells.ref_by_id(minus(code.get(wanted), whole(1))));
    const Value is_new = same(code.get(code.column(Role::Cell)), {});
    const Value wins = asks & (same(code.follow(held_before_, ref), {}) &
                               same(code.follow_long(tickets_, ref), agent.ticket("[cell]")));
    code.set_if(wins, code.column(Role::Cell), code.get(wanted));

    const Value held = held_number(code);
    const Value holds = below(held, cells.count());
    const Point centre = cells.centre(held);
    const Value is_centred = asks & holds & (is_new | !wins);
    code.set_if(is_centred, code.columns().number(Role::Slot, kX), {centre.x});
    code.set_if(is_centred, code.columns().number(Role::Slot, kY), {centre.y});
    code.scatter(held_after_, only_if(is_alive(code) & holds, cells.ref_by_id(held)), kTrue);

    const Value jumps = is_alive(code) & !holds;
    const Value row = code.append(queued_, jumps);
    code.scatter(queue_.keys, row,
                 Long{code.get(code.columns().rank) | only_if(is_new, whole(1U << 31U)), world_bits(code)});
    code.scatter(queue_.granted, row, code.own_ref());
    code.count(jumpers_, only_if(jumps, whole(1)));
    code.finish_into(stage_);
  }

  /// The working columns are in order of id, whatever the order of the cells themselves.
  void list_empty_cells(Builder&& code) {
    const Value number = minus(code.own_ref(), Cells(code, grid_).ref_by_id({}));
    const Value is_wanted = nonzero(code.follow_long(jumpers_, code.world_ref()).low);
    const Value lot = Scope{code}.draw_for("[jump]", {number, {}}) >> 9;
    code.scatter(queue_.keys, code.append(queued_, is_wanted & same(code.get(held_after_), {})),
                 Long{lot << kNumberBits | number, world_bits(code) | whole(kCellFlag) | lot >> (32 - kNumberBits)});
    code.finish_into(stage_);
  }

  void land(Builder&& code, Domain queued) {
    const Value entry = code.get(queue_.order);
    const Value top = code.follow_long(queue_.keys, entry).high;
    if (code.layout().options.many_worlds) code.set_world(plus(top >> kWorldShift, whole(1)));
    const Value place = plus(code.own_ref(), code.follow_long(jumpers_, code.world_ref()).low);
    const Value is_agent = same(top & whole(kCellFlag), {});
    const Value partner = code.follow(queue_.order, only_if(is_agent & !below(code.status(queued_), place), place));
    const Long cell = code.follow_long(queue_.keys, partner);
    const Value lands = nonzero(partner) & same(cell.high >> kWorldShift, top >> kWorldShift);
    const Value agent = code.follow(queue_.granted, only_if(lands, entry));
    const Value number = cell.low & whole((1U << kNumberBits) - 1);
    const Point centre = Cells(code, grid_).centre(number);
    code.scatter(code.column(Role::Cell), agent, plus(number, whole(1)));
    for (const auto& [axis, coordinate] : {std::pair{kX, centre.x}, {kY, centre.y}}) {
      code.scatter(code.column(Role::Slot, axis), agent, coordinate);
      code.scatter(code.column(Role::SlotLow, axis), agent, Value{});
    }
    code.finish_into(stage_, queued);
  }

  LoweredModel& lowered_;
  KindId kind_;
  KindId grid_;
  Stage& stage_;
  const BidLayout& queue_ = lowered_.layout.bids;
  ColumnId held_before_ = by_cell(1);
  ColumnId held_after_ = by_cell(1);  ///< Once the steps have been taken.
  ColumnId tickets_ = by_cell(kLongWords);
  ColumnId jumpers_ = lowered_.layout.add(kWorldTable, kLongWords);
  ColumnId queued_ = lowered_.layout.add_counter(kStatusTable);
};

}  // namespace

Stage lower_settling(LoweredModel& lowered) {
  Stage stage;
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    if (lowered.model.kinds[kind].occupies) Settling(lowered, kind, stage).lower();
  }
  return stage;
}

}  // namespace droves::kernels
