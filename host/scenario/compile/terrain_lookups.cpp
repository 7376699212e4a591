// Lowers `ground.NAME`, and start positions on the map, to lookups in a world's tables of tiles.
#include <fmt/format.h>

#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/keys.h"
#include "host/terrain/ground.h"
#include "host/terrain/pictures.h"
#include "model/tile_reader.h"

namespace droves::loader {
namespace {

constexpr size_t kMostRings = 32;
constexpr float kMostInRing = 10'000;

using Coordinates = std::vector<Formula>;

/// The same arithmetic as `tile_along`, except that a torus wraps.
ExprId along(Context& context, ExprId place, float side, int tiles) {
  const auto count = static_cast<float>(tiles);
  if (context.model.world.wraps)
    place = operation(context, Op::Modulo, place, constant(context, side));
  const ExprId tile = operation(
      context, Op::Floor, operation(context, Op::Multiply, place, constant(context, count / side)));
  const ExprId last = constant(context, count - 1);
  const ExprId zero = constant(context, 0);
  return operation(context, Op::If, operation(context, Op::Greater, tile, zero),
                   operation(context, Op::Min, tile, last), zero);
}

ExprId look_up(Context& context, uint32_t table, ExprId place) {
  if (place == kNoExpr) return kNoExpr;
  return context.model.exprs.add(
      {.form = Form::LookUp, .index = table, .args = {place, kNoExpr, kNoExpr}});
}

ExprId at_tile(Context& context, const TableSource& table, ExprId x, ExprId y) {
  const TerrainSource& source = *context.terrain;
  const terrain::Extent extent = source.recipe.extent;
  const ExprId row = along(context, y, source.height, extent.rows);
  const ExprId first =
      operation(context, Op::Multiply, row, constant(context, static_cast<float>(extent.columns)));
  const ExprId tile =
      operation(context, Op::Add, first, along(context, x, source.width, extent.columns));
  return look_up(context, add_table(context, table), tile);
}

/// `across` and `down` say where in the tile, from 0 to 1.
Coordinates in_tile(Context& context, ExprId tile, ExprId across, ExprId down, SiteId site) {
  const TerrainSource& source = *context.terrain;
  const auto columns = static_cast<float>(source.recipe.extent.columns);
  const ExprId stride = constant(context, columns);
  const ExprId column = operation(context, Op::Modulo, tile, stride);
  const ExprId row =
      operation(context, Op::Divide, operation(context, Op::Subtract, tile, column), stride);
  const auto scaled = [&](ExprId whole, ExprId part, float size) {
    return Formula{operation(context, Op::Multiply, operation(context, Op::Add, whole, part),
                             constant(context, size)),
                   site};
  };
  return {scaled(column, across, source.width / columns),
          scaled(row, down, source.height / static_cast<float>(source.recipe.extent.rows))};
}

/// Agents take the spots in turn.
Coordinates at_spots(const Section& kind, const TableSource& source, uint32_t spots) {
  Context& context = kind.context();
  const ExprId count = constant(context, static_cast<float>(spots));
  const ExprId nth =
      operation(context, Op::Modulo, context.model.exprs.add({.form = Form::Index}), count);
  const ExprId half = constant(context, 0.5F);
  context.spots[kind.scope().kind.value()] = {count, source.site};
  return in_tile(context, look_up(context, add_table(context, source), nth), half, half,
                 source.site);
}

std::optional<Coordinates> anywhere_that(const Section& place) {
  Context& context = place.context();
  const Formula where = place.formula("where", 1);
  if (where.expr == kNoExpr) return std::nullopt;
  if (tile_reads(context.model, where.expr) != TileReads::Fixed) {
    place.error("where",
                "a place's 'where' is worked out once for each tile, so it can read only the "
                "ground, x, y, params and noise()");
    return std::nullopt;
  }
  return place_where(place, where);
}

std::optional<Coordinates> in_rings(const Section& place, const std::string& name, SiteId site) {
  Context& context = place.context();
  TerrainSource& source = *context.terrain;
  const Section section = place.in({.description = "a place's rings", .running = false});
  const std::vector<Formula> counts = section.formulas("rings");
  if (counts.empty() || counts.size() > kMostRings || !section.table().has("width")) {
    section.error("rings",
                  "rings need from 1 to {} counts and a width: {{ rings = [1, 2, 4], width = 15 }}",
                  kMostRings);
    return std::nullopt;
  }
  const float tile = source.width / static_cast<float>(source.recipe.extent.columns);
  const std::optional<float> width =
      shaping_number(section, "width", 0, tile, source.width + source.height);
  terrain::Rings rings{name, {}, width.value_or(tile) / tile};
  uint32_t spots = 0;
  for (const Formula& count : counts) {
    const float value = shaping_value(context, count.expr).value_or(0);
    if (maths::is_nan(value) || value < 0 || value > kMostInRing) {
      section.error("rings", "a ring holds from 0 to {}, not {}", kMostInRing, value);
      return std::nullopt;
    }
    spots +=
        rings.counts.emplace_back(maths::to_count(maths::round(value))) * source.recipe.players;
  }
  source.recipe.rings.push_back(std::move(rings));
  return at_spots(place,
                  {TableSource::Type::Rings, static_cast<uint32_t>(source.recipe.rings.size() - 1),
                   kNoExpr, site},
                  spots);
}

std::optional<Coordinates> placing_of(const Section& kind, const Value& written) {
  Context& context = kind.context();
  if (!has_terrain(context)) kind.error("place", "this 'place' needs a [terrain] table");
  if (!context.terrain) return std::nullopt;
  const bool is_table = written.type == Value::Type::Table;
  if (is_table && find(written, "rings") == nullptr) {
    // `rings` is absent here, and is listed so that a misspelling of it gets a suggestion.
    kind.child("place").table().allow_names({keys::kPlaceWhere[0].name, "rings"});
    return anywhere_that(kind.child("place"));
  }
  const uint32_t players = context.terrain->recipe.players;
  if (players == 0) {
    kind.error("place",
               "this map has no starts: list them in [terrain], as starts = [[x, y], ...]");
    return std::nullopt;
  }
  const SiteId site = kind.implied_site("place", is_table ? "rings" : "starts");
  if (!is_table) return at_spots(kind, {TableSource::Type::Starts, 0, kNoExpr, site}, players);
  kind.child("place").table().allow(keys::kPlaceRings);
  return in_rings(kind.child("place"), context.symbols.kinds[kind.scope().kind.value()].name, site);
}

/// A custom layer that does not depend on a tile. `layer` is its number.
ExprId read_road(const Lowering& lowering, const Syntax& syntax, const CustomLayer& wanted,
                 uint32_t layer) {
  Context& context = lowering.context;
  const bool is_call = syntax.type == Syntax::Type::Call;
  if (wanted.type == CustomLayer::Type::Number) {
    return is_call
               ? fail(lowering, syntax.name.offset, "'ground.{}' takes no brackets", wanted.name)
               : constant(context, wanted.values[0]);
  }
  if (!is_call) {
    return fail(lowering, syntax.name.offset, "write ground.{}(d), with a distance along the road",
                wanted.name);
  }
  if (!check_arity(lowering, syntax, 1, 1)) return kNoExpr;
  const auto steps = static_cast<float>(wanted.values.size());
  const auto with = [&](Op op, ExprId expr, float number) {
    return operation(context, op, expr, constant(context, number));
  };
  const ExprId step =
      with(Op::Multiply, lower(lowering, syntax.args[0]), steps / context.terrain->road_length);
  const ExprId nearest = operation(context, Op::Floor, with(Op::Add, step, 0.5F));
  return look_up(context, add_table(context, {TableSource::Type::Layer, layer}),
                 with(Op::Modulo, nearest, steps));
}

/// `ground.blocked`, `ground.pace` or `ground.opaque`, which are the terrain's own.
ExprId read_movement(const Lowering& lowering, const Syntax& syntax, std::array<ExprId, 2> place) {
  Context& context = lowering.context;
  const std::string_view name = syntax.name.text;
  const TerrainMovement& movement = context.movement;
  const std::optional<Formula>& formula =
      name == "blocked" ? movement.blocked : (name == "pace" ? movement.pace : movement.opaque);
  if (!formula && has_terrain(context) && !movement.is_known &&
      (name == "opaque" || context.symbols.top.child("terrain").has(name))) {
    return fail(
        lowering, syntax.name.offset,
        "'ground.{}' is not known yet: the terrain works out 'blocked', then 'pace', then 'opaque'",
        name);
  }
  if (!formula) return constant(context, name == "pace" ? 1 : 0);
  const bool is_own_tile = lowering.scope.tile && syntax.type != Syntax::Type::Call;
  if (!context.terrain) return kNoExpr;
  const ExprId value =
      is_own_tile ? formula->expr : read_on_tile(context, *formula, place[kX], place[kY]);
  return name == "pace" ? value : operation(context, Op::Not, operation(context, Op::Not, value));
}

/// Whether the terrain might have had custom layers, were it not for an error.
bool has_lost_layers(const Context& context) {
  const Value* terrain = context.symbols.top.find("terrain");
  return terrain != nullptr && !context.terrain &&
         (find(*terrain, "road") != nullptr || find(*terrain, "rows") != nullptr);
}

std::string explain_unknown_layer(std::string_view name, const Words& known) {
  const std::string message = fmt::format("the ground has no '{}'", name);
  if (name.starts_with("road_") && !contains(known, "road_x"))
    return message + ", since the terrain has no 'road'";
  return message + suggestion(name, known);
}

}  // namespace

uint32_t add_table(Context& context, const TableSource& source) {
  std::vector<TableSource>& tables = context.model.tables;
  const auto known = std::ranges::find_if(tables, [&](const TableSource& table) {
    return table.type == source.type && table.index == source.index &&
           table.condition == source.condition && table.pace == source.pace &&
           table.opaque == source.opaque;
  });
  if (known != tables.end()) return static_cast<uint32_t>(known - tables.begin());
  const auto changes = [&](ExprId expr) {
    return tile_reads(context.model, expr) == TileReads::Dynamic;
  };
  const bool is_dynamic =
      source.type == TableSource::Type::WideGrid
          ? tables[source.index].is_dynamic
          : changes(source.condition) || changes(source.pace) || changes(source.opaque);
  tables.emplace_back(source).is_dynamic = is_dynamic;
  return static_cast<uint32_t>(tables.size() - 1);
}

ExprId read_on_tile(Context& context, const Formula& formula, ExprId x, ExprId y) {
  if (formula.expr == kNoExpr || constant_value(context, formula.expr)) return formula.expr;
  return at_tile(context, {TableSource::Type::Values, 0, formula.expr, formula.site}, x, y);
}

ExprId read_on_tile(Context& context, const Formula& formula, ExprId tile) {
  if (formula.expr == kNoExpr || constant_value(context, formula.expr)) return formula.expr;
  return look_up(context,
                 add_table(context, {TableSource::Type::Values, 0, formula.expr, formula.site}),
                 tile);
}

ExprId water_on_tile(Context& context) {
  const ExprId x = agent_node(context, Form::Slot, {}, kX);
  return at_tile(context, {TableSource::Type::Layer, static_cast<uint32_t>(Layer::Water)}, x,
                 agent_node(context, Form::Slot, {}, kY));
}

Coordinates place_where(const Section& place, const Formula& where, uint32_t attempt) {
  Context& context = place.context();
  ExprPool& exprs = context.model.exprs;
  const uint32_t table = add_table(context, {TableSource::Type::Where, 0, where.expr, where.site});
  RandomStreams streams = place.streams(attempt == 0 ? "tile" : fmt::format("tile.{}", attempt));
  const auto draw = [&] { return exprs.add({.form = Form::Random, .stream = streams.next()}); };
  // Clear of the tile's edges, which rounding might put in the next one.
  const auto part = [&] {
    const ExprId spread = operation(context, Op::Multiply, draw(), constant(context, 0.98F));
    return operation(context, Op::Add, spread, constant(context, 0.01F));
  };
  const ExprId size = exprs.add({.form = Form::TableSize, .index = table});
  const ExprId tile = look_up(context, table, operation(context, Op::Multiply, draw(), size));
  const ExprId across = part();
  return in_tile(context, tile, across, part(), where.site);
}

Term lower_ground(const Lowering& lowering, const Syntax& syntax) {
  Context& context = lowering.context;
  const Word& name = syntax.name;
  if (!require_running(lowering, syntax.offset, "ground")) return kNoExpr;
  Words names(kLayerNames.begin(), kLayerNames.end());
  if (context.terrain) {
    for (const CustomLayer& own : context.terrain->custom_layers) names.emplace_back(own.name);
  }
  // Only a picture with some transparency has a layer of this name. Any other ground is opaque.
  const bool is_opaque = name.text == "alpha" && !contains(names, "alpha");
  names.emplace_back("alpha");
  const size_t layers = names.size();
  names.insert(names.end(), {"blocked", "pace", "opaque"});
  const auto layer = static_cast<uint32_t>(std::ranges::find(names, name.text) - names.begin());
  if (layer == names.size() && has_lost_layers(context)) return kNoExpr;
  if (layer == names.size())
    return fail(lowering, name.offset, explain_unknown_layer(name.text, names));
  if (layer >= kLayerNames.size() && layer < layers && !is_opaque) {
    const CustomLayer& own = context.terrain->custom_layers[layer - kLayerNames.size()];
    if (own.type != CustomLayer::Type::Tile) return read_road(lowering, syntax, own, layer);
  }

  std::array<ExprId, 2> place = {kNoExpr, kNoExpr};
  if (syntax.type == Syntax::Type::Call) {
    if (!check_arity(lowering, syntax, 2, 2)) return kNoExpr;
    place = {lower(lowering, syntax.args[0]), lower(lowering, syntax.args[1])};
  } else if (lowering.scope.kind || lowering.scope.tile) {
    if (has_terrain(context))
      place = {agent_node(context, Form::Slot, lowering.scope.subject, kX),
               agent_node(context, Form::Slot, lowering.scope.subject, kY)};
  } else if (has_terrain(context)) {
    return fail(lowering, syntax.offset,
                "{} has no agent to stand on the ground: write ground.{}(x, y) with a place",
                lowering.scope.description, name.text);
  }
  if (is_opaque) return constant(context, terrain::kOpaque);
  if (layer >= layers) return read_movement(lowering, syntax, place);
  if (has_terrain(context)) {
    const ListId biomes = static_cast<uint32_t>(context.symbols.lists.size() - 1);
    return {context.terrain
                ? at_tile(context, {TableSource::Type::Layer, layer}, place[kX], place[kY])
                : kNoExpr,
            layer == static_cast<uint32_t>(Layer::Biome) ? biomes : std::nullopt};
  }
  if (layer < context.model.world.ground.size()) return context.model.world.ground[layer];
  return fail(lowering, name.offset, "'ground.{}' needs a [terrain] table", name.text);
}

std::optional<Coordinates> place_on_ground(const Section& kind) {
  const Value* place = kind.table().find("place");
  if (place == nullptr || (place->type != Value::Type::Table && place->text != "starts"))
    return std::nullopt;
  return placing_of(kind, *place).value_or(Coordinates(2));
}

}  // namespace droves::loader
