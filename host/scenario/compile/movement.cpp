// Compiles how terrain and crowds affect a kind's movement: `blocked`, `pace`, `radius` and
// `layer`.
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/map_formulas.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/topological_sort.h"
#include "host/terrain/ground.h"
#include "model/limits.h"
#include "model/tile_reader.h"

namespace droves::loader {
namespace {

/// Missing if it is absent or always 0.
ExprId unless_zero(const Context& context, const std::optional<Formula>& formula) {
  return formula && constant_value(context, formula->expr) != 0.0F ? formula->expr : kNoExpr;
}

void compile_radius(const Section& section, KindId id) {
  Context& context = section.context();
  std::optional<Formula>& radius = context.model.kinds[id].radius;
  radius = section.in({.description = "a kind's radius", .kind = id}).unless("radius", 0);
  const std::optional<Formula> layer =
      section.in({.description = "a kind's layer", .kind = id}).unless("layer", 0);
  if (!radius) return;
  context.model.kinds[id].layer = layer;
  if (const float value = constant_value(context, radius->expr).value_or(0); value < 0)
    section.error("radius", "'radius' is a length, and cannot be {}", value);
  const auto has_one = [](const Kind& kind) { return kind.radius.has_value(); };
  if (std::ranges::count_if(context.model.kinds, has_one) == limits::kKindsWithRadius + 1)
    section.error("radius", "at most {} kinds can have a 'radius'", limits::kKindsWithRadius);
}

void slow_down(Context& context, Kind& kind, ExprId pace) {
  for (Action& action : kind.actions) {
    if (action.move == Move::Stay) continue;
    const ExprId speed = operation(context, Op::Max, action.speed.expr, constant(context, 0));
    action.speed.expr = operation(context, Op::Multiply, speed, pace);
  }
}

TableSource nav_source(const Context& context, const TerrainMovement& movement) {
  TableSource source{.type = TableSource::Type::NavGrid,
                     .condition = unless_zero(context, movement.blocked),
                     .opaque = unless_zero(context, movement.opaque)};
  if (movement.pace && !is_same_everywhere(context, movement.pace->expr))
    source.pace = movement.pace->expr;
  source.site =
      (source.condition != kNoExpr ? movement.blocked : movement.pace).value_or(Formula{}).site;
  return source;
}

std::optional<std::pair<KindId, uint32_t>> wall_var_in(const ExprPool& exprs, ExprId blocked) {
  const Expr& node = exprs[blocked];
  if (node.form == Form::Slot && node.subject.who == Who::Target && node.index > kHeading)
    return std::pair(node.subject.which, node.index);
  if (node.form != Form::Operation || node.op != Op::Or) return std::nullopt;
  const auto first = wall_var_in(exprs, node.args[0]);
  return first ? first : wall_var_in(exprs, node.args[1]);
}

/// What follows from the terrain's own `blocked`.
void note_walls(Context& context, const Formula& blocked, bool has_opaque) {
  context.terrain->walls =
      add_table(context, {TableSource::Type::Values, 0, blocked.expr, blocked.site});
  context.terrain->wall_var = wall_var_in(context.model.exprs, blocked.expr);
  if (has_opaque || constant_value(context, blocked.expr) == 0.0F) return;
  const ExprId water = water_on_tile(context);
  context.movement.opaque = {blocked.expr == water ? constant(context, 0)
                                                   : operation(context, Op::And, blocked.expr,
                                                               operation(context, Op::Not, water)),
                             blocked.site};
}

/// Anywhere that is free. Where that is known only as the world runs, it takes the first free one
/// of several places.
std::vector<Formula> place_on_free_tile(const Section& section, const TableSource& source) {
  constexpr uint32_t kAttempts = 12;
  Context& context = section.context();
  ExprId walls = source.condition;
  if (source.pace != kNoExpr) {
    const ExprId stuck = operation(
        context, Op::Not, operation(context, Op::Greater, source.pace, constant(context, 0)));
    walls = walls == kNoExpr ? stuck : operation(context, Op::Or, walls, stuck);
  }
  const Formula may_be_free = {operation(context, Op::Not, is_surely(context, walls, true)),
                               source.site};
  std::vector<Formula> place = place_where(section, may_be_free);
  if (tile_reads(context.model, walls) != TileReads::Dynamic) return place;
  for (uint32_t attempt = 1; attempt < kAttempts; ++attempt) {
    const std::vector<Formula> earlier = place_where(section, may_be_free, attempt);
    const ExprId is_blocked =
        read_on_tile(context, {walls, source.site}, earlier[kX].expr, earlier[kY].expr);
    for (const uint32_t axis : {kX, kY})
      place[axis].expr =
          operation(context, Op::If, is_blocked, place[axis].expr, earlier[axis].expr);
  }
  return place;
}

/// A tile reads only the cell at its centre, so walls on a finer grid would have holes.
void check_cells_cover_tiles(Context& context, const TableSource& table) {
  const Model& model = context.model;
  for (const ExprId id : model.exprs.nodes_of({table.condition, table.opaque})) {
    const Expr& node = model.exprs[id];
    if (node.form != Form::Slot || node.subject.who != Who::Target) continue;
    const Kind& cells = model.kinds[node.subject.which];
    const float tile = context.terrain->width / static_cast<float>(model.tile_columns);
    const float side = value_at_load(context, cells.grid.value().side).value_or(tile);
    if (side >= 0.95F * tile) continue;
    context.diagnostics.error(model.sites[table.site].location,
                              "the grid '{}' has cells of {}, and the terrain has tiles of {}, so "
                              "its walls would have holes. Give the terrain a 'tile' of {} or less",
                              cells.name, side, tile, side);
    context.diagnostics.throw_if_failed();
  }
}

/// A newborn is moved to a free tile once it has its coordinates and the labels that its map reads,
/// so those are set as early as they can be.
void place_first(const Context& context, Kind& kind) {
  std::set<uint32_t> needed;
  std::vector<uint32_t> pending =
      indices_read(context.model.exprs, {kind.nav.value().ground.which}, Form::Slot);
  for (pending.insert(pending.end(), {kX, kY}); !pending.empty();) {
    const Slot& slot = kind.slots[pending.back()];
    const bool is_new = needed.insert(pending.back()).second;
    pending.pop_back();
    if (!is_new) continue;
    std::ranges::copy(
        indices_read(context.model.exprs, {slot.start.expr, slot.min, slot.max}, Form::Slot),
        std::back_inserter(pending));
  }
  std::ranges::stable_partition(kind.birth_order,
                                [&](uint32_t slot) { return needed.contains(slot); });
  kind.placed_after = static_cast<uint32_t>(needed.size());
}

}  // namespace

void compile_walls(Context& context) {
  if (!has_terrain(context)) return;
  const Section terrain(context, context.symbols.top.child("terrain"),
                        {.description = "the terrain"}, "", "terrain.");
  TerrainMovement& movement = context.movement;
  movement.blocked = for_each_tile(terrain, "blocked");
  movement.pace = for_each_tile(terrain, "pace");
  movement.opaque = for_each_tile(terrain, "opaque");
  movement.is_known = true;
  if (!context.terrain) return;
  if (movement.blocked) note_walls(context, *movement.blocked, terrain.table().has("opaque"));
  const TableSource source = nav_source(context, movement);
  if (source.condition != kNoExpr || source.pace != kNoExpr || source.opaque != kNoExpr)
    context.terrain->nav = add_table(context, source);
}

void compile_walking(const Section& section, KindId id) {
  Context& context = section.context();
  Kind& kind = context.model.kinds[id];
  compile_radius(section, id);
  TerrainMovement movement = context.movement;
  for (const auto& [key, formula] :
       {std::pair{"blocked", &movement.blocked}, {"pace", &movement.pace}}) {
    if (!section.table().has(key)) continue;
    if (has_terrain(context)) {
      *formula = for_each_tile(section, key, id);
    } else {
      section.error(key, "'{}' needs a [terrain] table; an empty one gives flat ground", key);
    }
  }
  const std::vector<Sense*> on_foot = senses_on_foot(section, kind);
  if (!context.terrain || (!walks(kind) && on_foot.empty())) return;
  if (movement.pace && is_same_everywhere(context, movement.pace->expr))
    slow_down(context, kind, movement.pace->expr);
  const TableSource source = nav_source(context, movement);
  if (source.condition == kNoExpr && source.pace == kNoExpr) return;
  const std::optional<TableChoice> ground = tables_by_label(section, id, source);
  if (!ground) return;
  for (Sense* sense : on_foot) {
    sense->on_foot = ground;
    sense->best = {constant(context, 0), source.site};
  }
  if (!walks(kind)) return;
  kind.nav = {*ground, *ground, source.pace != kNoExpr, source.opaque != kNoExpr,
              std::ranges::any_of(ground->tables, [&](uint32_t table) {
                return context.model.tables[table].is_dynamic;
              })};
  note_walked_senses(context, kind);

  place_first(context, kind);
  const Value* place = section.table().find("place");
  if (place != nullptr && place->text != "random") return;
  const std::vector<Formula> anywhere = place_on_free_tile(section, source);
  kind.slots[kX].start = anywhere[kX];
  kind.slots[kY].start = anywhere[kY];
}

void finish_maps(Context& context) {
  Model& model = context.model;
  for (KindId id = 0; id < model.kinds.size(); ++id) {
    Kind& kind = model.kinds[id];
    if (kind.nav && kind.radius)
      kind.nav->paths = tables_by_width(context, id, kind.nav->ground, *kind.radius);
  }
  std::vector<ExprId> roots;
  for (const TableSource& table : model.tables) {
    roots.insert(roots.end(), {table.condition, table.pace, table.opaque});
    if (table.type == TableSource::Type::NavGrid) check_cells_cover_tiles(context, table);
  }
  for (const ExprId id : model.exprs.nodes_of(roots)) {
    const Expr& node = model.exprs[id];
    if (node.form == Form::WorldVar) model.map_inputs.vars.push_back(node.index);
    if (node.form == Form::Slot && node.subject.who == Who::Target)
      model.map_inputs.cells.emplace_back(node.subject.which, node.index);
  }
}

}  // namespace droves::loader
