// Compiles how terrain and crowds affect a kind's movement: `blocked`, `pace` and `radius`.
#include <fmt/format.h>

#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/keys.h"
#include "host/scenario/topological_sort.h"
#include "host/terrain/ground.h"
#include "model/limits.h"
#include "model/precision.h"
#include "model/tile_reader.h"

namespace droves::loader {
namespace {

/// Each different map that a kind's labels give it takes a table.
constexpr size_t kMostMaps = 16;
constexpr size_t kMostLabelCombinations = 1024;

/// The expression with some of its leaves replaced, and with what that settles worked out.
ExprId specialised(Context& context, ExprId root,
                   const std::function<ExprId(const Expr&)>& change) {
  std::map<ExprId, ExprId> done = {{kNoExpr, kNoExpr}};
  for (const ExprId id : context.model.exprs.nodes_of({root})) {
    Expr node = context.model.exprs[id];
    for (ExprId& arg : node.args) arg = done.at(arg);
    const auto is = [&](size_t arg, bool truth) {
      const std::optional<float> value = constant_value(context, node.args[arg]);
      return value && maths::holds(*value) == truth;
    };
    if (node.form != Form::Operation) {
      done[id] = change(node);
    } else if (node.op == Op::If && (is(0, true) || is(0, false))) {
      done[id] = node.args[is(0, true) ? 1 : 2];
    } else if ((node.op == Op::And || node.op == Op::Or) &&
               (is(0, node.op == Op::Or) || is(1, node.op == Op::Or))) {
      done[id] = constant(context, node.op == Op::Or ? 1 : 0);
    } else {
      done[id] = operation(context, node.op, node.args[0], node.args[1], node.args[2]);
    }
  }
  return done.at(root);
}

/// A kind's derived value reads the cell under the agent, which here is the cell under the tile.
ExprId with_cells_of_tile(Context& context, KindId kind, ExprId root) {
  return specialised(context, root, [&](Expr node) {
    const bool is_linked = node.subject.who == Who::Self && node.subject.hops() == 1;
    const Link* link =
        is_linked ? &context.model.kinds[kind].links[node.subject.via[0] - 1] : nullptr;
    if (link == nullptr || link->is_stored() || link->of == kind)
      return context.model.exprs.add(node);
    node.subject = {Who::Target, link->of};
    return node.form == Form::Found ? constant(context, 1) : context.model.exprs.add(node);
  });
}

/// The kind's own vars and genes that have a `label` and that these read, with the size of each
/// list.
std::map<uint32_t, uint32_t> labels_read(const Context& context, KindId kind,
                                         std::vector<ExprId> roots) {
  std::map<uint32_t, uint32_t> labels;
  for (const ExprId id : context.model.exprs.nodes_of(std::move(roots))) {
    const Expr& node = context.model.exprs[id];
    if (node.form != Form::Slot || node.subject != Subject{}) continue;
    if (const ListId list = context.model.kinds[kind].slots[node.index].list)
      labels[node.index] = static_cast<uint32_t>(context.model.lists[*list].labels.size());
  }
  return labels;
}

/// `combination` is a number with a digit for each label, the first lowest.
ExprId with_labels(Context& context, ExprId root, const std::map<uint32_t, uint32_t>& labels,
                   size_t combination) {
  return specialised(context, root, [&](const Expr& node) {
    size_t rest = combination;
    for (const auto& [slot, count] : labels) {
      if (node.form == Form::Slot && node.subject == Subject{} && node.index == slot)
        return constant(context, static_cast<double>(rest % count));
      rest /= count;
    }
    return context.model.exprs.add(node);
  });
}

std::optional<Formula> for_each_tile(const Section& owner, std::string_view key,
                                     std::optional<KindId> kind = {}) {
  if (!owner.table().has(key)) return std::nullopt;
  Context& context = owner.context();
  const std::string place = fmt::format("'{}'", key);
  Formula formula = owner.in({.description = place, .kind = kind, .tile = true}).formula(key, 0);
  if (formula.expr == kNoExpr) return std::nullopt;
  ExprId plain = formula.expr;
  if (kind) {
    formula.expr = with_cells_of_tile(context, *kind, formula.expr);
    const std::map<uint32_t, uint32_t> labels = labels_read(context, *kind, {formula.expr});
    plain = rewrite(context, formula.expr, [&](const Expr& node) {
      const bool is_label =
          node.form == Form::Slot && node.subject == Subject{} && labels.contains(node.index);
      return is_label ? constant(context, 0) : context.model.exprs.add(node);
    });
  }
  if (tile_reads(context.model, plain) != TileReads::Other) return formula;
  owner.error(key,
              "'{}' is worked out for each tile, so it can read only the ground, x, y, params, "
              "noise(), the world's vars and the vars of the cell that is there{}",
              key, kind ? ". Of the agent's own vars, it can read those that have a 'label'" : "");
  return std::nullopt;
}

bool is_same_everywhere(const Context& context, ExprId expr) {
  return std::ranges::none_of(context.model.exprs.nodes_of({expr}), [&](ExprId id) {
    const Form form = context.model.exprs[id].form;
    return form == Form::Slot || form == Form::LookUp || form == Form::Noise;
  });
}

/// Missing if it is absent or always 0.
ExprId unless_zero(const Context& context, const std::optional<Formula>& formula) {
  return formula && constant_value(context, formula->expr) != 0.0F ? formula->expr : kNoExpr;
}

/// Holds on the tiles where the condition is sure to have this truth, whatever the cells, the
/// world's vars and the agent's labels are.
ExprId is_surely(Context& context, ExprId condition, bool truth) {
  const Expr node = context.model.exprs[condition];
  if (tile_reads(context.model, condition) == TileReads::Fixed)
    return truth ? condition : operation(context, Op::Not, condition);
  if (node.form != Form::Operation) return constant(context, 0);
  if (node.op == Op::Not) return is_surely(context, node.args[0], !truth);
  if (node.op != Op::And && node.op != Op::Or) return constant(context, 0);
  const ExprId first = is_surely(context, node.args[0], truth);
  return operation(context, (node.op == Op::And) == truth ? Op::And : Op::Or, first,
                   is_surely(context, node.args[1], truth));
}

void compile_radius(const Section& section, KindId id) {
  Context& context = section.context();
  std::optional<Formula>& radius = context.model.kinds[id].radius;
  radius = section.in({.description = "a kind's radius", .kind = id}).unless("radius", 0);
  if (!radius) return;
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

/// Makes a table for each combination of the labels that the source reads.
std::optional<TableChoice> tables_by_label(const Section& section, KindId id,
                                           const TableSource& source) {
  Context& context = section.context();
  const std::map<uint32_t, uint32_t> labels =
      labels_read(context, id, {source.condition, source.pace});
  TableChoice choice;
  size_t combinations = 1;
  for (const auto& [slot, count] : labels) {
    const ExprId label = operation(context, Op::Floor, agent_node(context, Form::Slot, {}, slot));
    const ExprId digit = operation(
        context, Op::Multiply,
        operation(context, Op::Clamp, label, constant(context, 0), constant(context, count - 1)),
        constant(context, static_cast<double>(combinations)));
    choice.which =
        choice.which == kNoExpr ? digit : operation(context, Op::Add, choice.which, digit);
    combinations = std::min(combinations * count, kMostLabelCombinations + 1);
  }
  std::set<uint32_t> different;
  for (size_t nth = 0; nth < combinations && combinations <= kMostLabelCombinations &&
                       different.size() <= kMostMaps;
       ++nth) {
    TableSource one = source;
    for (ExprId* expr : {&one.condition, &one.pace})
      *expr = labels.empty() ? *expr : with_labels(context, *expr, labels, nth);
    different.insert(choice.tables.emplace_back(add_table(context, one)));
  }
  if (different.size() == 1) return TableChoice{{choice.tables.front()}};
  if (!different.empty() && different.size() <= kMostMaps) return choice;
  section.error(section.table().has("blocked") ? "blocked" : "pace",
                "the labels that 'blocked' and 'pace' read may have {} combinations, which may "
                "give {} different maps",
                kMostLabelCombinations, kMostMaps);
  return std::nullopt;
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

/// The senses with `by = "walk"`.
std::vector<Sense*> senses_on_foot(const Section& section, Kind& kind) {
  std::vector<Sense*> senses;
  for (Sense& sense : kind.senses) {
    if (sense.link) continue;
    const Section own = section.child("senses").child(sense.name);
    if (own.table().choice("by", keys::kNearness) != 1U) continue;
    if (own.table().has("best"))
      own.error("by", "a sense picks either by its 'best' or by the walk");
    senses.push_back(&sense);
  }
  return senses;
}

/// Whether the action goes to what a sense finds, or to a point that is worked out from where it
/// is.
bool walks_to(const Context& context, const Action& action, uint32_t first, uint32_t parts) {
  if (action.move != Move::To) return false;
  if (!action.to) return action.target == first;
  return std::ranges::any_of(
      context.model.exprs.nodes_of({(*action.to)[kX].expr, (*action.to)[kY].expr}), [&](ExprId id) {
        const Expr& node = context.model.exprs[id];
        const bool is_found = node.subject.who == Who::Find
                                  ? node.subject.which - first < parts
                                  : node.subject.who == Who::Target && action.target == first;
        return is_found &&
               (node.form == Form::Offset || (node.form == Form::Slot && node.index <= kY));
      });
}

/// An action's reach as a sense can read it, with a candidate of kind `of` for its target. What the
/// sense cannot know counts as 0.
ExprId reach_for_candidate(Context& context, const Action& action, KindId of) {
  if (action.reach.expr == kNoExpr ||
      (context.model.exprs.uses(action.reach.expr) & (uses::kSense | uses::kDraw)) != 0)
    return constant(context, 0);
  return rewrite(context, action.reach.expr, [&](Expr node) {
    if (node.subject.who != Who::Target) return context.model.exprs.add(node);
    if (node.subject.which != of) return constant(context, 0);
    node.subject = {Who::Other, 0, node.subject.via};
    return context.model.exprs.add(node);
  });
}

void note_walked_senses(Context& context, Kind& kind) {
  for (uint32_t first = 0; first < kind.senses.size(); first += kind.senses[first].parts) {
    const uint32_t parts = kind.senses[first].parts;
    for (const Action& action : kind.actions) {
      if (kind.senses[first].link || !walks_to(context, action, first, parts)) continue;
      for (Sense& sense : std::span(kind.senses).subspan(first, parts)) {
        const ExprId reach =
            reach_for_candidate(context, action, action.target == first ? sense.of : kUnknownKind);
        sense.walk_reach = sense.walk_reach == kNoExpr || sense.walk_reach == reach
                               ? reach
                               : operation(context, Op::Max, sense.walk_reach, reach);
      }
    }
  }
}

/// Adds tables for the widths that the kind's body may have. A radius that differs from agent to
/// agent is rounded up to one of a few widths.
TableChoice tables_by_width(Context& context, KindId id, const TableChoice& ground,
                            const Formula& radius) {
  Model& model = context.model;
  const float tile = context.terrain->width / static_cast<float>(model.tile_columns);
  const uint32_t widest = pathfinding::body_width(
      static_cast<float>(std::min(Precision(model).type_of(radius.expr, {id}).most, 1e30)), tile);
  if (widest == 1) return ground;
  const auto add_all = [&](TableChoice& to, ExprId size) {
    for (const uint32_t table : ground.tables)
      to.tables.push_back(
          add_table(context, {TableSource::Type::WideGrid, table, size, radius.site}));
  };
  TableChoice paths{{}, ground.which};
  if ((model.exprs.uses(radius.expr) & ~uses::kParam) == 0) {
    add_all(paths, radius.expr);
    return paths;
  }
  paths = ground;
  uint32_t narrower = 1;
  for (const uint32_t width : {2, 3, 4, 6, 8}) {
    if (narrower >= widest) break;
    const ExprId is_wider = operation(context, Op::Greater, radius.expr,
                                      constant(context, 0.5 * tile * (narrower + 0x1p-10)));
    const ExprId further = operation(context, Op::Multiply, is_wider,
                                     constant(context, static_cast<double>(ground.tables.size())));
    paths.which =
        paths.which == kNoExpr ? further : operation(context, Op::Add, paths.which, further);
    add_all(paths, constant(context, 0.5 * tile * (width - 0.5)));
    narrower = width;
  }
  return paths;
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
    if (kind.nav && kind.radius && goes_to_goals(kind))
      kind.nav->paths = tables_by_width(context, id, kind.nav->ground, *kind.radius);
  }
  std::vector<ExprId> roots;
  for (const TableSource& table : model.tables)
    roots.insert(roots.end(), {table.condition, table.pace, table.opaque});
  for (const ExprId id : model.exprs.nodes_of(roots)) {
    const Expr& node = model.exprs[id];
    if (node.form == Form::WorldVar) model.map_inputs.vars.push_back(node.index);
    if (node.form == Form::Slot && node.subject.who == Who::Target)
      model.map_inputs.cells.emplace_back(node.subject.which, node.index);
  }
}

}  // namespace droves::loader
