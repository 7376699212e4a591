#include "kernels/lower/maps.h"

#include "model/pathfinding/queries.h"

namespace droves::kernels {
namespace {

namespace table = pathfinding::table;
using pathfinding::Query;

/// Reads one navigation table, as a `NavGrid` does. `word` and what uses it need a body of width 1.
class MapReader {
 public:
  MapReader(Builder& code, Value first)
      : code_(code),
        first_(first),
        columns_(code.model.tile_columns),
        rows_(code.model.tile_rows),
        bits_(table::fraction_bits(columns_, rows_)) {}

  /// A `pathfinding::Spot`.
  Point spot(Point position) const {
    return {in_spots(position.x * scale(kX), columns_ << bits_),
            in_spots(position.y * scale(kY), rows_ << bits_)};
  }
  Value reach_in_spots(Value reach) const { return in_spots(reach * scale(kX), 1U << 24U); }
  Value in_tiles(Value length) const { return length * compute(Opcode::Max, scale(kX), scale(kY)); }

  Point tile(Point position) const {
    return {compute(Opcode::CellAt, position.x * scale(kX), whole(columns_)),
            compute(Opcode::CellAt, position.y * scale(kY), whole(rows_))};
  }
  /// 0 unless `when` holds.
  Value word(Point position, Value when = kTrue) const {
    const auto [column, row] = tile(position);
    return word_at(plus(plus(times(row, whole(columns_)), column), whole(table::kHeader)), when);
  }
  static Value is_blocked(Value word) { return nonzero(word & whole(table::kBlocked)); }
  static Value distance(Value word, uint32_t shift) {
    return to_float(word >> shift & whole(table::kMostDistance));
  }
  /// 0 for a blocked tile.
  Value region(Value word, Value when = kTrue) const {
    return word_at(
        plus(word & whole(table::kComponentMask), whole(table::kHeader + columns_ * rows_)),
        when & !is_blocked(word));
  }

  /// 0 unless `when` holds.
  Value ask(Query query, Value when, Point position, Value length = {}) const {
    return code_.ask_map(Opcode::MapQuery, static_cast<uint8_t>(query), only_if(when, first_),
                         position.x, position.y, length);
  }
  /// The same, of four numbers of 24 bits.
  Value ask_packed(Query query, Value when, Point first, Point second) const {
    return nonzero(ask(query, when, {first.x | second.y << 24, first.y | second.y >> 8 << 24},
                       second.x | second.y >> 16 << 24));
  }

 private:
  Value scale(uint32_t axis) const {
    return axis == kX ? static_cast<float>(columns_) / code_.width()
                      : static_cast<float>(rows_) / code_.height();
  }
  Value in_spots(Value tiles, uint32_t count) const {
    return compute(Opcode::CellAt, tiles * static_cast<float>(1U << bits_), whole(count));
  }
  Value word_at(Value index, Value when) const {
    return code_.follow(code_.layout().ground, only_if(when, plus(first_, index)));
  }

  Builder& code_;
  Value first_;
  uint32_t columns_;
  uint32_t rows_;
  uint32_t bits_;
};

MapReader ground_of(const Scope& agent) {
  return {agent.code, table_of(agent, agent.code.kind().nav.value().ground)};
}

/// Sensed kinds are gone through on each tick in any case. Those behind a link are not, and a
/// kind that takes turns has too few targets on a tick to repay it.
bool reads_stored_regions(const Kind& kind, const Action& action) {
  return action.move == Move::To && action.target && !kind.senses[*action.target].link &&
         !kind.every && kind.nav.value().ground.tables.size() == 1;
}

}  // namespace

Value table_of(const Scope& agent, const TableChoice& choice) {
  Builder& code = agent.code;
  const auto first = [&](size_t nth) {
    return code.of_world(code.layout().world.tables[choice.tables[nth]].first);
  };
  Value ref = first(0);
  for (uint32_t nth = 1; nth < choice.tables.size(); ++nth) {
    if (choice.tables[nth] != choice.tables[nth - 1])
      ref = select(agent.value(choice.which) >= static_cast<float>(nth), first(nth), ref);
  }
  return ref;
}

Value region_of(const Scope& agent) {
  const MapReader map = ground_of(agent);
  const Value word = map.word(agent.position());
  return map.region(word) | map.ask(Query::Region, MapReader::is_blocked(word), agent.position());
}

Value banks_of(Builder& code, Value table, Point position, Value reach, Value when) {
  const MapReader map(code, table);
  const Value word = map.word(position);
  // A line from another region crosses a tile that is blocked but not opaque.
  const Value is_inland =
      (!MapReader::is_blocked(word)) &
      (map.in_tiles(reach) + 0.9F < MapReader::distance(word, table::kShoreShift));
  return only_if(is_inland, map.region(word)) |
         map.ask(Query::Banks, when & !is_inland, position, reach);
}

void prepare_for_goals(Builder& walker, std::deque<Builder>& builders) {
  const Kind& kind = walker.kind();
  if (!kind.nav || !goes_to_goals(kind)) return;
  std::vector<KindLayout>& layouts = walker.lowered.layout.kinds;
  layouts[walker.owner.value()].own_region = walker.keep(region_of({walker}));
  for (const Action& action : kind.actions) {
    if (!reads_stored_regions(kind, action)) continue;
    for (const Sense& aim : target_senses(kind, action)) {
      const Scope target{builders[aim.of]};
      const MapReader map(target.code, table_of(target, kind.nav->ground));
      layouts[aim.of].regions[kind.nav->ground.tables.front()] =
          target.code.keep(map.region(map.word(target.position())));
    }
  }
}

Value can_reach(const Scope& keys, const Action& action, Value running, Value when) {
  const Navigation& nav = keys.code.kind().nav.value();
  const Value has_goal = when & (action.target ? nonzero(keys.target.ref) : kTrue);
  const auto goal_where = [&](Value wanted) {
    Scope quiet = keys.where(kFalse);
    if (action.to)
      return select(running, quiet.at_choice().point(*action.to), quiet.point(*action.to));
    quiet.target.ref = only_if(wanted, keys.target.ref);
    return quiet.target_position();
  };
  const MapReader map = ground_of(keys);
  const Value reach = map.reach_in_spots(at_least_zero(storable(keys.value(action.reach.expr))));
  const Value region = keys.code.get(keys.code.columns().own_region);
  const Value region_there = reads_stored_regions(keys.code.kind(), action)
                                 ? keys.of_target([&](const KindLayout& of) {
                                     return of.regions.at(nav.ground.tables.front());
                                   })
                                 : map.region(map.word(goal_where(has_goal), has_goal), has_goal);
  const Value is_outside = has_goal & !same(region, region_there);
  const Value has_path =
      has_goal & nonzero(region) &
      ((!is_outside) | map.ask_packed(Query::HasStandpoint, is_outside,
                                      map.spot(goal_where(is_outside)), {reach, region}));
  if (nav.paths == nav.ground) return has_path;
  const Value paths = table_of(keys, nav.paths);
  const MapReader wide(keys.code, paths);
  const Value wide_region =
      wide.ask(Query::WideRegion, !same(paths, table_of(keys, nav.ground)), keys.position());
  return has_path & (same(wide_region, {}) |
                     wide.ask_packed(Query::ComesNear, has_goal & has_path & nonzero(wide_region),
                                     map.spot(goal_where(has_goal)), {reach, wide_region}));
}

Value is_unobstructed(const Scope& agent, Point goal, Value when) {
  const std::optional<Navigation>& nav = agent.code.kind().nav;
  if (!nav || !nav->has_opaque) return when;
  const MapReader map = ground_of(agent);
  const Point from = map.tile(agent.position());
  const Point to = map.tile(goal);
  const Value is_beside =
      magnitude(to_float(to.x) - to_float(from.x)) + magnitude(to_float(to.y) - to_float(from.y)) <=
      1.0F;
  return (when & is_beside) | map.ask_packed(Query::Reach, when & !is_beside,
                                             map.spot(agent.position()), map.spot(goal));
}

Value is_clear(const Scope& scope, const Expr& expr) {
  Builder& code = scope.code;
  const MapReader map(code, code.of_world(code.layout().world.tables[expr.index].first));
  const auto spot = [&](ExprId id) {
    const Value x = scope.value(code.model.exprs[id].args[0]);
    return map.spot({x, scope.value(code.model.exprs[id].args[1])});
  };
  const Point from = spot(expr.args[0]);
  return map.ask_packed(Query::Sight, scope.needed, from, spot(expr.args[1]));
}

Value travel_cost(const Scope& agent, const Sense& sense, Value limit, Value when) {
  const Value table = table_of(agent, sense.on_foot.value());
  const Point goal = agent.position({Who::Other});
  const Value reach = sense.walk_reach != kNoExpr
                          ? storable(at_least_zero(storable(agent.value(sense.walk_reach))))
                          : Value{};
  const MapReader map(agent.code, table);
  const auto packed = [&](Point position) {
    const Point spot = map.spot(position);
    return spot.x >> 8 | spot.y >> 8 << 16;
  };
  const Value from = packed(agent.position());
  return agent.code.ask_map(Opcode::TravelCost, 0, only_if(when, table), from, packed(goal),
                            (limit & whole(0xffff0000U)) | reach >> 16);
}

void leave_blocked_tile(Builder& code, Value when) {
  if (!code.kind().nav) return;
  const Scope agent{code};
  const MapReader map = ground_of(agent);
  const Point position = agent.position();
  const Value is_blocked = MapReader::is_blocked(map.word(position, when));
  for (const auto& [axis, query] : {std::pair{kX, Query::FreeX}, {kY, Query::FreeY}}) {
    const NumberColumns columns = code.columns().number(Role::Slot, axis);
    const Value nearest =
        select(is_blocked, map.ask(query, is_blocked, position), code.get(columns.high));
    code.set_if(!equal(nearest, code.get(columns.high)), columns.low, {});
    code.set(columns.high, nearest);
  }
}

Value wall_on_step(const Scope& agent, uint32_t axis, Value by) {
  if (!agent.code.kind().nav) return {};
  const MapReader map = ground_of(agent);
  const Value room = MapReader::distance(map.word(agent.position()), table::kClearanceShift);
  const Value is_safe = map.in_tiles(magnitude(by)) + 1.01F < room;
  const Query query = axis == kX ? Query::WallAcross : Query::WallDown;
  const Value stop = map.ask(query, agent.used & !is_safe, agent.position(), by);
  const Navigation& nav = agent.code.kind().nav.value();
  if (nav.paths == nav.ground) return stop;
  const Value wide_stop = MapReader(agent.code, table_of(agent, nav.paths))
                              .ask(query, agent.used, agent.position(), by);
  return select(nonzero(wide_stop), wide_stop, stop);
}

}  // namespace droves::kernels
