// Compiles how terrain and crowds affect a kind's movement: `blocked`, `pace`, `radius` and
// `layer`.
#include <fmt/format.h>

#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/topological_sort.h"
#include "host/terrain/ground.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

std::optional<Formula> for_each_tile(const Section& owner, std::string_view key) {
  if (!owner.table().has(key)) return std::nullopt;
  const std::string place = fmt::format("'{}'", key);
  const Formula formula = owner.in({.description = place, .tile = true}).formula(key, 0);
  if (formula.expr == kNoExpr) return std::nullopt;
  if (is_fixed_for_tile(owner.context().model.exprs, formula.expr)) return formula;
  owner.error(key,
              "'{}' is worked out once for each tile, so it can read only the "
              "ground, x, y, params and noise()",
              key);
  return std::nullopt;
}

bool is_same_everywhere(const Context& context, ExprId expr) {
  return (context.model.exprs.uses(expr) & ~uses::kParam) == 0;
}

/// Which tiles are out of bounds. Empty if none can be.
std::optional<Formula> walls_of(Context& context, const TerrainMovement& movement) {
  std::optional<Formula> walls = movement.blocked;
  if (walls && constant_value(context, walls->expr) == 0.0F) walls.reset();
  if (!movement.pace || is_same_everywhere(context, movement.pace->expr)) return walls;
  const ExprId stuck = operation(
      context, Op::Not, operation(context, Op::Greater, movement.pace->expr, constant(context, 0)));
  if (!walls) return Formula{stuck, movement.pace->site};
  return Formula{operation(context, Op::Or, walls->expr, stuck), walls->site};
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

void slow_down(Context& context, Kind& kind, const Formula& pace) {
  const ExprId here =
      is_same_everywhere(context, pace.expr) ? pace.expr : read_once_for_tile(context, pace);
  for (Action& action : kind.actions) {
    if (action.move == Move::Stay) continue;
    const ExprId speed = operation(context, Op::Max, action.speed.expr, constant(context, 0));
    action.speed.expr = operation(context, Op::Multiply, speed, here);
  }
}

/// A newborn is moved to a free tile once it has both coordinates, so those are set as early as
/// they can be.
void place_first(const Context& context, Kind& kind) {
  std::set<uint32_t> needed;
  for (std::vector<uint32_t> pending = {kX, kY}; !pending.empty();) {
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
}

}  // namespace

void compile_walls(const Section& terrain) {
  Context& context = terrain.context();
  context.movement = {for_each_tile(terrain, "blocked"), for_each_tile(terrain, "pace")};
  if (const std::optional<Formula>& blocked = context.movement.blocked; blocked && context.terrain)
    context.terrain->walls =
        add_table(context, {TableSource::Type::Values, 0, blocked->expr, blocked->site});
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
      *formula = for_each_tile(section, key);
    } else {
      section.error(key, "'{}' needs a [terrain] table; an empty one gives flat ground", key);
    }
  }
  if (!context.terrain || !walks(kind)) return;
  if (movement.pace) slow_down(context, kind, *movement.pace);
  const std::optional<Formula> walls = walls_of(context, movement);
  if (!walls) return;
  kind.nav = add_table(context, {TableSource::Type::NavGrid, 0, walls->expr, walls->site});

  place_first(context, kind);
  const Value* place = section.table().find("place");
  if (place != nullptr && place->text != "random") return;
  const std::vector<Formula> anywhere =
      place_where(section, {operation(context, Op::Not, walls->expr), walls->site});
  kind.slots[kX].start = anywhere[kX];
  kind.slots[kY].start = anywhere[kY];
}

}  // namespace droves::loader
