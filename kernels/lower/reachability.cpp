// Lowers lookups in a `NavGrid`: regions, the nearest free point, and whether a goal can be
// reached. They match the functions in model/pathfinding/nav_grid.h.
#include "kernels/lower/walkers.h"
#include "model/pathfinding/nav_grid.h"

namespace droves::kernels {
namespace {

namespace table = pathfinding::table;

/// One position, looked up in one `NavGrid`.
class TileLookup {
 public:
  TileLookup(Builder& code, uint32_t nav, Point position)
      : code_(code), position_(position), nav_(nav) {
    const Value columns = word(whole(table::kColumns));
    const Value rows = word(whole(table::kRows));
    const Value width = code.width();
    const Value height = code.height();
    const Value column = compute(Opcode::CellAt, position.x * (to_float(columns) / width), columns);
    const Value row = compute(Opcode::CellAt, position.y * (to_float(rows) / height), rows);
    const Value at = plus(plus(times(row, columns), column), whole(table::kHeader));
    tile_size_ = {width / to_float(columns), height / to_float(rows)};
    tile_word_ = word(at);
    link_at_ = plus(at, times(columns, rows));
  }

  Value region() const { return tile_word_ & whole(table::kRegionMask); }

  Point nearest_free() const {
    const Value blocked = same(tile_word_ >> table::kRegionBits, {});
    const Value link = code_.follow(code_.layout().ground, only_if(blocked, ref(link_at_)));
    const Point nearest{to_float(link & whole(0xffffU)), to_float(link >> 16)};
    const Point middle{(nearest.x + 0.5F) * tile_size_.x, (nearest.y + 0.5F) * tile_size_.y};
    const Point offset = Scope{code_}.offset(middle, position_);
    const auto held = [](Value v, Value number, Value size) {
      return compute(Opcode::Bounded, v, (number + pathfinding::kInset) * size,
                     (number + (1 - pathfinding::kInset)) * size);
    };
    return select(blocked,
                  {held(middle.x + offset.x, nearest.x, tile_size_.x),
                   held(middle.y + offset.y, nearest.y, tile_size_.y)},
                  position_);
  }

  /// The squared distance to the nearest free point.
  Value squared_gap() const { return squared(Scope{code_}.offset(nearest_free(), position_)); }

 private:
  Value ref(Value at) const {
    return plus(code_.of_world(code_.layout().world.tables[nav_].first), at);
  }
  Value word(Value at) const { return code_.follow(code_.layout().ground, ref(at)); }

  Builder& code_;
  Point position_;
  uint32_t nav_;
  Point tile_size_;
  Value tile_word_;
  Value link_at_;
};

}  // namespace

NavColumns store_nav_columns(Builder& code, uint32_t nav, bool with_gap) {
  const TileLookup tile(code, nav, Scope{code}.position());
  NavColumns& nav_columns = code.lowered.layout.kinds[code.owner.value()].nav_columns[nav];
  nav_columns.region = code.keep(tile.region());
  if (with_gap) nav_columns.squared_gap = code.keep(tile.squared_gap());
  return nav_columns;
}

Value can_reach(const Scope& keys, const Action& action, Value running) {
  Builder& code = keys.code;
  const uint32_t nav = code.kind().nav.value();
  Value region;
  Value squared_gap;
  if (action.to) {
    const Scope quiet = keys.where(kFalse);
    const Point chosen = quiet.at_choice().point(*action.to);
    const TileLookup goal(code, nav, select(running, chosen, quiet.point(*action.to)));
    region = goal.region();
    squared_gap = goal.squared_gap();
  } else {
    region = keys.of_target([&](const KindLayout& of) { return of.nav_columns.at(nav).region; });
    squared_gap =
        keys.of_target([&](const KindLayout& of) { return of.nav_columns.at(nav).squared_gap; });
  }
  const Value reach = at_least_zero(storable(keys.value(action.reach.expr)));
  return same(code.get(code.columns().nav_columns.at(nav).region), region) &
         (squared_gap <= reach * reach);
}

void leave_blocked_tile(Builder& code) {
  if (!code.kind().nav) return;
  const Point nearest = TileLookup(code, *code.kind().nav, Scope{code}.position()).nearest_free();
  for (const auto& [axis, position] : {std::pair{kX, nearest.x}, {kY, nearest.y}}) {
    const NumberColumns columns = code.columns().number(Role::Slot, axis);
    code.set_if(!equal(position, code.get(columns.high)), columns.low, {});
    code.set(columns.high, position);
  }
}

}  // namespace droves::kernels
