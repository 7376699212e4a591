// `droves map` makes a scenario's terrain, draws it, and reports how fair it is.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/platform/system.h"
#include "host/report/output_set.h"
#include "host/terrain/ground.h"
#include "host/terrain/pictures.h"
#include "model/float_mode.h"

namespace droves::cli {
namespace {

using terrain::PlayerShare;
using terrain::Vec2;

/// All that is said and drawn of one map.
struct Map {
  const Model& model;
  const TerrainSource& source;
  Setup setup;
  const Terrain& terrain;
  std::shared_ptr<const terrain::Generated> generated = {};  ///< Null for a designer's map.
  terrain::Fairness fairness = {};

  terrain::Extent extent() const { return source.recipe.extent; }
  float unit() const { return setup.width / static_cast<float>(terrain.columns); }
  float area(uint32_t tiles) const {
    return static_cast<float>(tiles) * unit() * setup.height / static_cast<float>(terrain.rows);
  }
  Vec2 place(uint32_t tile) const {
    const Vec2 spot = extent().spot(tile);
    return {middle_of(spot.x, setup.width, static_cast<float>(terrain.columns)),
            middle_of(spot.y, setup.height, static_cast<float>(terrain.rows))};
  }
  /// Where the kind with the nth rings is placed.
  std::vector<uint32_t> spots(size_t nth) const {
    const auto table = std::ranges::find_if(model.tables, [&](const TableSource& each) {
      return each.type == TableSource::Type::Rings && each.index == nth;
    });
    std::vector<uint32_t> tiles =
        *setup.ground->tables[static_cast<size_t>(table - model.tables.begin())];
    for (uint32_t& tile : tiles) tile = maths::to_count(from_bits(tile));
    return tiles;
  }
  /// The names of its own that `ground.NAME` reads on a tile.
  std::vector<std::string> values() const {
    std::vector<std::string> names;
    for (const CustomLayer& layer : source.custom_layers) {
      if (layer.type == CustomLayer::Type::Tile) names.push_back(layer.name);
    }
    return names;
  }
  /// The share of the map that each has, if any.
  std::vector<std::pair<std::string_view, float>> biomes() const {
    std::vector<std::pair<std::string_view, float>> shares;
    for (size_t biome = 0; biome < kBiomeNames.size(); ++biome) {
      if (const auto tiles = std::ranges::count(terrain.biomes, static_cast<Biome>(biome));
          tiles > 0)
        shares.emplace_back(kBiomeNames[biome],
                            static_cast<float>(tiles) / static_cast<float>(terrain.tiles()));
    }
    return shares;
  }
};

Map map_of(const InitialState& initial) {
  const Model& model = initial.model();
  const Setup setup = current_setup(model, initial.inputs);
  Map map{model, *model.terrain, setup, *setup.ground->terrain};
  if (!model.terrain->drawn) map.generated = generated_map(model, initial.inputs.seed);
  map.fairness = fairness_of(model, *setup.ground);
  return map;
}

/// That of its look, unless that differs from agent to agent.
Rgb color_of(const Map& map, const std::string& kind) {
  const Model& model = map.model;
  const Look& look = std::ranges::find(model.kinds, kind, &Kind::name)->look;
  Rgb color;
  std::ranges::transform(look.color, color.begin(), [&](ExprId channel) {
    const bool fixed = (model.exprs.uses(channel) & ~uses::kParam) == 0;
    return static_cast<uint8_t>(
        fixed ? std::min(to_count(model.exprs.evaluate(channel, map.setup.params)), 255U) : 224);
  });
  return color;
}

terrain::Picture picture_of(const Map& map) {
  constexpr std::array<Rgb, 8> kPlayers = {{{226, 48, 48},
                                            {52, 96, 236},
                                            {250, 140, 24},
                                            {156, 64, 220},
                                            {40, 212, 212},
                                            {244, 112, 184},
                                            {150, 232, 52},
                                            {110, 70, 40}}};
  const terrain::Extent extent = map.extent();
  const int zoom = std::max(1, 1024 / std::max(extent.columns, extent.rows));
  terrain::Picture picture = terrain::shaded(*map.setup.ground, zoom, !map.generated);
  const float dot = picture.extent.span() / 260;
  const auto mark = [&](uint32_t tile, float radius, Rgb color) {
    const Vec2 half{0.5F, 0.5F};
    terrain::mark(picture, (extent.spot(tile) + half) * static_cast<float>(zoom) - half, radius,
                  color);
  };
  const std::vector<terrain::Rings>& rings = map.source.recipe.rings;
  for (size_t nth = 0; nth < rings.size(); ++nth) {
    const Rgb color = color_of(map, rings[nth].name);
    for (const uint32_t tile : map.spots(nth)) mark(tile, dot, color);
  }
  for (size_t player = 0; player < map.terrain.starts.size(); ++player) {
    mark(map.terrain.starts[player], 2.8F * dot, kPlayers[player % kPlayers.size()]);
    mark(map.terrain.starts[player], 0.8F * dot, {255, 255, 255});
  }
  return picture;
}

std::string fairness_table(const Map& map) {
  TextTable rows = {{"player", "start", "land", "flats", "to fresh water"}};
  for (const terrain::Rings& rings : map.source.recipe.rings)
    rows[0].insert(rows[0].end(), {rings.name, "walk"});
  for (size_t player = 0; player < map.fairness.shares.size(); ++player) {
    const PlayerShare& share = map.fairness.shares[player];
    const Vec2 start = map.place(map.terrain.starts[player]);
    rows.push_back(
        {std::to_string(player), fmt::format("{:.1f}, {:.1f}", start.x, start.y),
         fmt::format("{:.0f}", map.area(share.land)), fmt::format("{:.0f}", map.area(share.flats)),
         share.fresh_water ? fmt::format("{:.1f}", *share.fresh_water * map.unit()) : "none"});
    for (const PlayerShare::Resource& resource : share.resources) {
      rows.back().push_back(fmt::format("{}", fmt::join(resource.counts, "+")));
      rows.back().push_back(fmt::format("{:.1f}", resource.mean_walk * map.unit()));
    }
  }
  return table_text(rows, std::string(rows[0].size(), '>'));
}

std::string text_of(const Map& map) {
  std::string text =
      fmt::format("{}: {} by {} tiles over {} by {}", map.model.name, map.terrain.columns,
                  map.terrain.rows, map.setup.width, map.setup.height);
  if (map.generated) {
    text += fmt::format(", from seed {} in {}, with {}", map.setup.ground->seed,
                        counted(map.generated->attempts, "attempt"),
                        counted(map.generated->rivers.size(), "river"));
  }
  std::vector<std::string> biomes;
  for (const auto& [name, share] : map.biomes())
    biomes.push_back(fmt::format("{} {:.{}f}%", name, 100 * share, share < 0.01F ? 2 : 0));
  text += fmt::format("\n{}\n", fmt::join(biomes, ", "));
  if (const std::vector<std::string> values = map.values(); !values.empty())
    text += fmt::format("Its own ground values: {}\n", fmt::join(values, ", "));
  if (map.terrain.starts.empty()) return text;
  text += "\n" + fairness_table(map);
  const std::vector<std::string>& faults = map.fairness.faults;
  if (faults.empty()) return text + (map.terrain.starts.size() > 1 ? "\nThe map is fair.\n" : "");
  return text + fmt::format("\n{}: {}.\n",
                            map.generated ? "No attempt was fair. This is the fairest"
                                          : "The map is not fair",
                            fmt::join(faults, ", and "));
}

Json json_of(const Map& map) {
  const auto place = [&](uint32_t tile) -> Json { return {map.place(tile).x, map.place(tile).y}; };
  const std::vector<terrain::Rings>& rings = map.source.recipe.rings;
  std::vector<Json> players;
  for (const PlayerShare& share : map.fairness.shares) {
    Json resources = Json::object();
    for (size_t nth = 0; nth < rings.size(); ++nth) {
      const PlayerShare::Resource& resource = share.resources[nth];
      const std::vector<uint32_t> all = map.spots(nth);
      const auto each = static_cast<ptrdiff_t>(all.size() / map.terrain.starts.size());
      const auto first = all.begin() + std::ssize(players) * each;
      resources[rings[nth].name] = {
          {"rings", resource.counts},
          {"mean_walk", resource.mean_walk * map.unit()},
          {"places", json_array(std::vector(first, first + each), place)}};
    }
    players.push_back(
        {{"start", place(map.terrain.starts[players.size()])},
         {"land", map.area(share.land)},
         {"flats", map.area(share.flats)},
         {"fresh_water", share.fresh_water ? Json(*share.fresh_water * map.unit()) : Json()},
         {"resources", resources}});
  }
  Json biomes = Json::object();
  for (const auto& [name, share] : map.biomes()) biomes[std::string(name)] = share;
  return {{"scenario", map.model.name},
          {"seed", map.setup.ground->seed},
          {"size", {map.setup.width, map.setup.height}},
          {"tiles", {map.terrain.columns, map.terrain.rows}},
          {"attempts", map.generated ? Json(map.generated->attempts) : Json()},
          {"rivers", map.generated ? Json(map.generated->rivers.size()) : Json()},
          {"biomes", biomes},
          {"values", map.values()},
          {"players", players},
          {"fair", map.fairness.faults.empty()},
          {"faults", map.fairness.faults}};
}

}  // namespace

Exit map_command(const MapOptions& options) {
  const FloatMode mode;
  const RunSetup& setup = options.setup;
  const InitialState initial =
      open_initial_state(setup.scenario, setup.seed, setup.overrides, default_memory_budget());
  if (!initial.model().terrain)
    throw InputError({setup.scenario},
                     "there is no [terrain] table, so there is no map. `generate = {}` under one "
                     "makes a continent");
  if (initial.saved && setup.seed)
    throw InputError({setup.scenario}, "a snapshot keeps its map, whatever the --seed");
  warn(initial.scenario.warnings);
  report::OutputSet files;
  files.reserve_stdout_for_json(options.json);
  files.protect_inputs(setup.scenario, initial.scenario);
  OutputFile* png = files.open_if("--png", options.png);
  OutputFile* heightmap = files.open_if("--heightmap", options.heightmap);

  const Map map = map_of(initial);
  if (png != nullptr) png->write(terrain::png_of(picture_of(map)));
  if (heightmap != nullptr)
    heightmap->write(terrain::png_of(terrain::Image<uint16_t>{map.extent(), map.terrain.heights}));
  OutputFile::commit_together(std::array{png, heightmap});
  (files.use_standard_output() && !options.json ? print_aside : print)(
      options.json ? json_line(json_of(map)) : text_of(map));
  return map.fairness.faults.empty() ? Exit::Done : Exit::DidNotHold;
}

}  // namespace droves::cli
