#include "host/inspect/map_queries.h"

#include <algorithm>

#include "cpu_ref/edits.h"
#include "host/sim/commands.h"
#include "host/sim/state_editor.h"
#include "host/terrain/ground.h"
#include "model/pathfinding/whole_path.h"
#include "model/tile_reader.h"

namespace droves {
namespace {

using pathfinding::NavGrid;
using pathfinding::Tile;
using pathfinding::Vec;

/// The share of a line at which it enters the tile that it ends in.
float share_at_last_tile(const NavGrid& nav, Vec from, Vec by) {
  const auto along = [](float start, float length) {
    const float edge = maths::floor(start + length) + (length < 0 ? 1.0F : 0.0F);
    return length != 0 ? (edge - start) / length : 0;
  };
  const Vec start = nav.in_tiles(from);
  const Vec length = nav.in_tiles(by);
  return maths::unit(std::max(along(start.x, length.x), along(start.y, length.y)));
}

}  // namespace

MapView::MapView(const Simulation& simulation) : simulation_(simulation) {
  const std::shared_ptr<const TerrainSource>& terrain = simulation.model().terrain;
  if (terrain && terrain->nav)
    maps_.ground = maps_.paths = simulation.engine().table(0, *terrain->nav).data();
}

MapView::MapView(const Simulation& simulation, KindId kind, uint64_t id) : MapView(simulation) {
  const Model& model = simulation.model();
  const Kind& declared = model.kinds[kind];
  Engine& engine = simulation.engine();
  WorldState state = without_agents(model, simulation.setup(), engine);
  const Population& agent = state.kinds[kind] = engine.agent(0, kind, id);
  if (agent.ids.empty()) throw NoSuchAgent(declared, id);
  const auto value = [&](ExprId expr) {
    return static_cast<float>(
        ref::agent_value(model, state, kind, 0, expr,
                         [&](KindId of, uint64_t other) { return engine.agent(0, of, other); }));
  };
  const auto table = [&](const TableChoice& choice) {
    const size_t nth = choice.which != kNoExpr ? maths::to_count(value(choice.which)) : 0;
    return engine.table(0, choice.tables[std::min(nth, choice.tables.size() - 1)]).data();
  };
  position_ = {from_bits(agent.columns[kX][0]), from_bits(agent.columns[kY][0])};
  if (declared.radius) radius_ = std::max(value(declared.radius->expr), 0.0F);
  if (walks(declared))
    maps_ = declared.nav
                ? pathfinding::Maps{table(declared.nav->ground), table(declared.nav->paths)}
                : pathfinding::Maps{};
}

NavGrid MapView::grid() const {
  return {maps_.ground, simulation_.setup().width, simulation_.setup().height,
          simulation_.model().world.wraps};
}

Vec MapView::confined(Vec position) const {
  const NavGrid nav = grid();
  if (nav.wraps)
    return {geometry::wrapped(position.x, nav.width), geometry::wrapped(position.y, nav.height)};
  return {geometry::walled(position.x, nav.width), geometry::walled(position.y, nav.height)};
}

bool MapView::is_blocked(Vec position) const {
  return !grid().is_free(grid().tile_at(confined(position)));
}

std::vector<uint8_t> MapView::blocked_tiles() const {
  const NavGrid nav = grid();
  std::vector<uint8_t> tiles(size_t{simulation_.model().tile_columns} *
                             simulation_.model().tile_rows);
  for (uint32_t i = 0; i < tiles.size() && !nav.is_open(); ++i)
    tiles[i] = (nav.word_at(i) & pathfinding::table::kBlocked) != 0 ? 1 : 0;
  return tiles;
}

std::vector<Vec> MapView::find_path(Vec from, Vec to, std::vector<uint32_t>& pool) const {
  from = confined(from);
  to = confined(to);
  if (grid().is_open()) return {from, grid().wraps ? from + grid().offset(from, to) : to};
  if (pool.empty())
    pool = pathfinding::make_search_pool(simulation_.model().tile_columns,
                                         simulation_.model().tile_rows);
  return whole_path({maps_.ground, maps_.paths, pool.data()}, from, to, 0, radius_);
}

std::optional<Vec> MapView::cast_ray(Vec from, Vec to) const {
  const NavGrid nav = grid();
  if (nav.is_open()) return std::nullopt;
  from = confined(from);
  to = confined(to);
  const pathfinding::RayHit hit =
      pathfinding::cast_ray(nav, nav.spot_at(from), nav.spot_at(to), false);
  const Tile last = nav.tile_at(to);
  if (!hit.is_stopped && (!nav.is_opaque(last) || last == nav.tile_at(from))) return std::nullopt;
  const Vec by = nav.offset(from, to);
  return confined(from + by * (hit.is_stopped ? hit.share : share_at_last_tile(nav, from, by)));
}

/// The body is a square. Its front is tried at points that are less than a tile apart.
float MapView::room_along(Vec from, bool is_down, float by) const {
  const NavGrid nav = grid();
  const float half = std::min(radius_, 0.5F * pathfinding::kWidestBody * nav.tile_size().x);
  const float sign = by < 0 ? -1 : 1;
  const uint32_t gaps = pathfinding::body_width(half, nav.tile_size().x) + 1;
  float room = maths::abs(by);
  for (uint32_t i = 0; i <= gaps; ++i) {
    const float aside = 0.999F * half * (2 * static_cast<float>(i) / static_cast<float>(gaps) - 1);
    const Vec point = confined(from + (is_down ? Vec{aside, 0} : Vec{0, aside}));
    const float stop = wall_along(nav, point, is_down, by + sign * half);
    if (stop == 0) continue;
    const Vec gap = nav.offset(point, {stop, stop});
    room = maths::clamped(maths::abs(is_down ? gap.y : gap.x) - half, 0, room);
  }
  return sign * room;
}

Vec MapView::slide(Vec by) const {
  const NavGrid nav = grid();
  if (nav.is_open()) return confined(position_ + by);
  const auto limited = [&](float v) {
    return maths::clamped(v, -nav.width - nav.height, nav.width + nav.height);
  };
  by = {limited(by.x), limited(by.y)};
  // In steps of half a tile, so that taking the axes in turn cuts no corner.
  const uint32_t steps = maths::to_count(2 * length(by) / nav.tile_size().x) + 1;
  const Vec step = by * (1 / static_cast<float>(steps));
  Vec at = position_;
  for (uint32_t i = 0; i < steps; ++i) {
    for (const bool is_down : {false, true}) {
      const float room = room_along(at, is_down, is_down ? step.y : step.x);
      const Vec next = confined(at + (is_down ? Vec{0, room} : Vec{room, 0}));
      if (!is_blocked(next) || is_blocked(at)) at = next;
    }
  }
  return at;
}

SetValue wall_input(const Model& model, const Setup& setup, Vec position, bool is_blocked) {
  if (!model.terrain || !model.terrain->wall_var) {
    throw InputError({},
                     "this scenario's walls cannot be set: give a grid kind such as 'cell' a var "
                     "such as 'wall', and add \"or cell.wall\" to the terrain's 'blocked'");
  }
  const auto [grid, slot] = *model.terrain->wall_var;
  const auto along = [&](float v, float side, uint32_t tiles) {
    return static_cast<int32_t>(tile_along(model.world.wraps ? geometry::wrapped(v, side) : v, side,
                                           static_cast<float>(tiles)));
  };
  const Tile tile{along(position.x, setup.width, model.tile_columns),
                  along(position.y, setup.height, model.tile_rows)};
  const Kind& cells = model.kinds[grid];
  return {cells.name, CellsUnderTiles(model, setup, grid).cell(tile), cells.slots[slot].name,
          is_blocked ? 1.0 : 0.0};
}

}  // namespace droves
