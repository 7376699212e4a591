#include "kernels/lower/reachability.h"

#include "model/pathfinding/nav_grid.h"

namespace droves::kernels {
namespace {

namespace table = pathfinding::table;

/// One place, looked up in one table of ways.
class Spot {
 public:
  Spot(Builder& code, uint32_t nav, Point place) : code_(code), place_(place), ways_(nav) {
    const Value columns = word(whole(table::kColumns));
    const Value rows = word(whole(table::kRows));
    const Value width = code.of_world(code.layout().world.width);
    const Value height = code.of_world(code.layout().world.height);
    const Value column = compute(Code::CellAt, place.x * (to_float(columns) / width), columns);
    const Value row = compute(Code::CellAt, place.y * (to_float(rows) / height), rows);
    const Value at = plus(plus(times(row, columns), column), whole(table::kHeader));
    tile_size_ = {width / to_float(columns), height / to_float(rows)};
    spot_ = word(at);
    link_at_ = plus(at, times(columns, rows));
  }

  Value region() const { return spot_ & whole(table::kRegionMask); }

  Point ashore() const {
    const Value blocked = same(spot_ >> table::kRegionBits, {});
    const Value link = code_.follow(code_.layout().ground, only_if(blocked, ref(link_at_)));
    const Point shore{to_float(link & whole(0xffffU)), to_float(link >> 16)};
    const Point middle{(shore.x + 0.5F) * tile_size_.x, (shore.y + 0.5F) * tile_size_.y};
    const Point offset = Scope{code_}.offset(middle, place_);
    const auto held = [](Value v, Value number, Value size) {
      return compute(Code::Bounded, v, (number + pathfinding::kInset) * size,
                     (number + (1 - pathfinding::kInset)) * size);
    };
    return select(blocked,
                  {held(middle.x + offset.x, shore.x, tile_size_.x),
                   held(middle.y + offset.y, shore.y, tile_size_.y)},
                  place_);
  }

  /// The square of the distance to the shore.
  Value offshore() const { return squared(Scope{code_}.offset(ashore(), place_)); }

 private:
  Value ref(Value at) const {
    return plus(code_.of_world(code_.layout().world.tables[ways_].first), at);
  }
  Value word(Value at) const { return code_.follow(code_.layout().ground, ref(at)); }

  Builder& code_;
  Point place_;
  uint32_t ways_;
  Point tile_size_;
  Value spot_;
  Value link_at_;
};

}  // namespace

Footing take_footing(Builder& code, uint32_t nav, bool with_offshore) {
  const Spot spot(code, nav, Scope{code}.place());
  Footing& footing = code.plan.layout.kinds[code.owner.value()].footings[nav];
  footing.region = code.keep(spot.region());
  if (with_offshore) footing.offshore = code.keep(spot.offshore());
  return footing;
}

Value can_reach(const Scope& keys, const Action& action, Value running) {
  Builder& code = keys.code;
  const uint32_t nav = code.kind().nav.value();
  Value region;
  Value offshore;
  if (action.to) {
    const Scope quiet = keys.where(kFalse);
    const Point chosen = quiet.at_choice().point(*action.to);
    const Spot goal(code, nav, select(running, chosen, quiet.point(*action.to)));
    region = goal.region();
    offshore = goal.offshore();
  } else {
    region = keys.of_target([&](const KindLayout& of) { return of.footings.at(nav).region; });
    offshore = keys.of_target([&](const KindLayout& of) { return of.footings.at(nav).offshore; });
  }
  const Value reach = at_least_zero(storable(keys.value(action.reach.expr)));
  return same(code.get(code.columns().footings.at(nav).region), region) &
         (offshore <= reach * reach);
}

void leave_blocked_tile(Builder& code) {
  if (!code.kind().nav) return;
  const Point shore = Spot(code, *code.kind().nav, Scope{code}.place()).ashore();
  for (const auto& [axis, place] : {std::pair{kX, shore.x}, {kY, shore.y}}) {
    const NumberColumns columns = code.columns().number(Field::Role::Slot, axis);
    code.set_if(!equal(place, code.get(columns.high)), columns.low, {});
    code.set(columns.high, place);
  }
}

}  // namespace droves::kernels
