#include "cpu_ref/tick/maps.h"

#include "cpu_ref/tick/phases.h"
#include "model/pathfinding/queries.h"
#include "model/pathfinding/whole_path.h"

namespace droves::ref {
namespace {

uint32_t* search_pool_of(World& world) {
  std::vector<uint32_t>& pool = *world.search_pool;
  if (pool.empty())
    pool = pathfinding::make_search_pool(world.model.tile_columns, world.model.tile_rows);
  return pool.data();
}

float length_of(const Scope& scope, ExprId expr) {
  return maths::max(maths::storable(scope.value(expr)), 0);
}

uint32_t region_of(const Scope& scope) {
  return region_near(nav_grid_of(scope), scope.self->position(), maths::infinity());
}

}  // namespace

void update_map(World& world) {
  const MapInputs& inputs = world.model.map_inputs;
  MapValues values = blank_map_values(world.model, world.setup);
  for (size_t i = 0; i < inputs.vars.size(); ++i)
    values.vars[i] = static_cast<float>(world.vars[inputs.vars[i]]);
  for (size_t i = 0; i < inputs.cells.size(); ++i) {
    const auto [grid, slot] = inputs.cells[i];
    for (const Agent& cell : world.kinds[grid].agents)
      values.cells[i][cell.id] = cell.slots[slot].high;
  }
  if (world.tables && values == world.map_values) return;
  world.tables = lazy_tables(world.model, world.setup, [values] { return values; });
  world.map_values = std::move(values);
  if (world.clock.tick != 0) ++world.coverage->map_changes;
}

const uint32_t* table_of(const Scope& scope, const TableChoice& choice) {
  const size_t nth = choice.which != kNoExpr ? maths::to_count(scope.value(choice.which)) : 0;
  return scope.world.tables(choice.tables[std::min(nth, choice.tables.size() - 1)]).data();
}

pathfinding::NavGrid nav_grid_of(const Scope& scope) {
  const std::optional<Navigation>& nav = scope.own_kind().nav;
  const World& world = scope.world;
  return {nav ? table_of(scope, nav->ground) : nullptr, world.setup.width, world.setup.height,
          world.model.world.wraps};
}

pathfinding::Maps maps_of(const Scope& scope) {
  const std::optional<Navigation>& nav = scope.own_kind().nav;
  if (!nav) return {};
  return {table_of(scope, nav->ground), table_of(scope, nav->paths), search_pool_of(scope.world)};
}

bool can_reach(const Scope& keys, const Action& action, bool running) {
  const std::optional<Navigation>& tables = keys.own_kind().nav;
  if (action.move != Move::To || !tables) return true;
  const Point goal = action.to ? (running ? keys.at_choice() : keys).point(*action.to, false)
                               : keys.target->position();
  const float reach = length_of(keys, action.reach.expr);
  const pathfinding::NavGrid nav = nav_grid_of(keys);
  const uint32_t region = region_of(keys);
  const bool has_path =
      region != 0 && (nav.region(nav.tile_at(goal)) == region ||
                      standpoint(nav, nav.spot_at(goal), reach_in_spots(nav, reach),
                                 pathfinding::TileFilter::kInRegion, region)
                          .is_found());
  return has_path && fits_through(pathfinding::NavGrid(table_of(keys, tables->paths)),
                                  keys.self->position(), goal, reach);
}

bool is_in_walking_range(const Scope& pair, const Sense& sense) {
  if (sense.walk_reach == kNoExpr) return true;
  const uint32_t banks =
      banks_of(nav_grid_of(pair), pair.other->position(), length_of(pair, sense.walk_reach));
  return banks == pathfinding::kSeveralRegions || banks == region_of(pair);
}

float travel_cost_of(const Scope& pair, const Sense& sense) {
  const pathfinding::NavGrid nav(table_of(pair, sense.on_foot.value()));
  const float reach = sense.walk_reach != kNoExpr ? length_of(pair, sense.walk_reach) + 0.0F : 0;
  ++pair.world.coverage->walks_compared;
  return pathfinding::travel_cost_between(nav.words(), search_pool_of(pair.world),
                                          pack(nav.spot_at(pair.self->position())),
                                          pack(nav.spot_at(pair.other->position())),
                                          to_bits(maths::infinity()) | to_bits(reach) >> 16U);
}

void leave_blocked_tile(const Scope& scope) {
  const Point nearest = nearest_free(nav_grid_of(scope), scope.self->position());
  std::vector<DoubleFloat>& slots = scope.self->slots;
  if (nearest.x != slots[kX].high) slots[kX] = {nearest.x};
  if (nearest.y != slots[kY].high) slots[kY] = {nearest.y};
}

std::optional<float> wall_on_step(const Scope& scope, uint32_t axis, float by) {
  if (!scope.own_kind().nav) return std::nullopt;
  const pathfinding::Maps maps = maps_of(scope);
  float stop = wall_along(pathfinding::NavGrid(maps.paths), scope.self->position(), axis == kY, by);
  if (stop == 0) stop = wall_along(nav_grid_of(scope), scope.self->position(), axis == kY, by);
  if (stop == 0) return std::nullopt;
  ++scope.world.coverage->stopped_steps;
  return stop;
}

}  // namespace droves::ref
