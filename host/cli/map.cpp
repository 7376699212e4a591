// `droves map`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/outputs.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/platform/system.h"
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
  Map survey{model, *model.terrain, setup, *setup.ground->terrain};
  if (!model.terrain->drawn) survey.generated = generated_map(model, initial.inputs.seed);
  survey.fairness = fairness_of(model, *setup.ground);
  return survey;
}

/// That of its look, unless that differs from agent to agent.
Rgb color_of(const Map& survey, const std::string& kind) {
  const Model& model = survey.model;
  const Look& look = std::ranges::find(model.kinds, kind, &Kind::name)->look;
  Rgb color;
  std::ranges::transform(look.color, color.begin(), [&](ExprId channel) {
    const bool fixed = (model.exprs.uses(channel) & ~uses::kParam) == 0;
    return static_cast<uint8_t>(
        fixed ? std::min(to_count(model.exprs.evaluate(channel, survey.setup.params)), 255U) : 224);
  });
  return color;
}

terrain::Picture picture_of(const Map& survey) {
  constexpr std::array<Rgb, 8> kPlayers = {{{226, 48, 48},
                                            {52, 96, 236},
                                            {250, 140, 24},
                                            {156, 64, 220},
                                            {40, 212, 212},
                                            {244, 112, 184},
                                            {150, 232, 52},
                                            {110, 70, 40}}};
  const terrain::Extent extent = survey.extent();
  const int zoom = std::max(1, 1024 / std::max(extent.columns, extent.rows));
  terrain::Picture picture = terrain::shaded(*survey.setup.ground, zoom, !survey.generated);
  const float dot = picture.extent.span() / 260;
  const auto mark = [&](uint32_t tile, float radius, Rgb color) {
    const Vec2 half{0.5F, 0.5F};
    terrain::mark(picture, (extent.spot(tile) + half) * static_cast<float>(zoom) - half, radius,
                  color);
  };
  const std::vector<terrain::Rings>& rings = survey.source.recipe.rings;
  for (size_t nth = 0; nth < rings.size(); ++nth) {
    const Rgb color = color_of(survey, rings[nth].name);
    for (const uint32_t tile : survey.spots(nth)) mark(tile, dot, color);
  }
  for (size_t player = 0; player < survey.terrain.starts.size(); ++player) {
    mark(survey.terrain.starts[player], 2.8F * dot, kPlayers[player % kPlayers.size()]);
    mark(survey.terrain.starts[player], 0.8F * dot, {255, 255, 255});
  }
  return picture;
}

std::string fairness_table(const Map& survey) {
  TextTable rows = {{"player", "start", "land", "flats", "to fresh water"}};
  for (const terrain::Rings& rings : survey.source.recipe.rings)
    rows[0].insert(rows[0].end(), {rings.name, "walk"});
  for (size_t player = 0; player < survey.fairness.shares.size(); ++player) {
    const PlayerShare& share = survey.fairness.shares[player];
    const Vec2 start = survey.place(survey.terrain.starts[player]);
    rows.push_back(
        {std::to_string(player), fmt::format("{:.1f}, {:.1f}", start.x, start.y),
         fmt::format("{:.0f}", survey.area(share.land)),
         fmt::format("{:.0f}", survey.area(share.flats)),
         share.fresh_water ? fmt::format("{:.1f}", *share.fresh_water * survey.unit()) : "none"});
    for (const PlayerShare::Resource& resource : share.resources) {
      rows.back().push_back(fmt::format("{}", fmt::join(resource.counts, "+")));
      rows.back().push_back(fmt::format("{:.1f}", resource.mean_walk * survey.unit()));
    }
  }
  return table_text(rows, std::string(rows[0].size(), '>'));
}

std::string text_of(const Map& survey) {
  std::string text =
      fmt::format("{}: {} by {} tiles over {} by {}", survey.model.name, survey.terrain.columns,
                  survey.terrain.rows, survey.setup.width, survey.setup.height);
  if (survey.generated) {
    text += fmt::format(", from seed {} in {}, with {}", survey.setup.ground->seed,
                        counted(survey.generated->attempts, "attempt"),
                        counted(survey.generated->rivers.size(), "river"));
  }
  std::vector<std::string> biomes;
  for (const auto& [name, share] : survey.biomes())
    biomes.push_back(fmt::format("{} {:.{}f}%", name, 100 * share, share < 0.01F ? 2 : 0));
  text += fmt::format("\n{}\n", fmt::join(biomes, ", "));
  if (survey.terrain.starts.empty()) return text;
  text += "\n" + fairness_table(survey);
  const std::vector<std::string>& faults = survey.fairness.faults;
  if (faults.empty())
    return text + (survey.terrain.starts.size() > 1 ? "\nThe map is fair.\n" : "");
  return text + fmt::format("\n{}: {}.\n",
                            survey.generated ? "No attempt was fair. This is the fairest"
                                             : "The map is not fair",
                            fmt::join(faults, ", and "));
}

Json json_of(const Map& survey) {
  const auto place = [&](uint32_t tile) {
    return Json::array({Json::real(survey.place(tile).x), Json::real(survey.place(tile).y)});
  };
  const std::vector<terrain::Rings>& rings = survey.source.recipe.rings;
  std::vector<Json> players;
  for (const PlayerShare& share : survey.fairness.shares) {
    Json::Members resources;
    for (size_t nth = 0; nth < rings.size(); ++nth) {
      const PlayerShare::Resource& resource = share.resources[nth];
      const std::vector<uint32_t> all = survey.spots(nth);
      const auto each = static_cast<ptrdiff_t>(all.size() / survey.terrain.starts.size());
      const auto first = all.begin() + std::ssize(players) * each;
      resources.emplace_back(
          rings[nth].name,
          Json::object({{"rings", Json::array(resource.counts,
                                              [](uint32_t count) { return Json::number(count); })},
                        {"mean_walk", Json::real(resource.mean_walk * survey.unit())},
                        {"places", Json::array(std::vector(first, first + each), place)}}));
    }
    players.push_back(
        Json::object({{"start", place(survey.terrain.starts[players.size()])},
                      {"land", Json::real(survey.area(share.land))},
                      {"flats", Json::real(survey.area(share.flats))},
                      {"fresh_water",
                       share.fresh_water ? Json::real(*share.fresh_water * survey.unit()) : Json()},
                      {"resources", Json::object(resources)}}));
  }
  Json::Members biomes;
  for (const auto& [name, share] : survey.biomes()) biomes.emplace_back(name, Json::real(share));
  return Json::object(
      {{"scenario", Json::text(survey.model.name)},
       {"seed", Json::number(survey.setup.ground->seed)},
       {"size", Json::array({Json::real(survey.setup.width), Json::real(survey.setup.height)})},
       {"tiles",
        Json::array({Json::number(survey.terrain.columns), Json::number(survey.terrain.rows)})},
       {"attempts", survey.generated ? Json::number(survey.generated->attempts) : Json()},
       {"rivers", survey.generated ? Json::number(survey.generated->rivers.size()) : Json()},
       {"biomes", Json::object(biomes)},
       {"players", Json::array(players)},
       {"fair", Json::boolean(survey.fairness.faults.empty())},
       {"faults", Json::array(survey.fairness.faults,
                              [](const std::string& fault) { return Json::text(fault); })}});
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
  OutputSet files;
  files.spare_json(options.json);
  files.protect_inputs(setup.scenario, initial.scenario);
  OutputFile* png = options.png ? &files.open("--png", *options.png) : nullptr;
  OutputFile* heightmap =
      options.heightmap ? &files.open("--heightmap", *options.heightmap) : nullptr;

  const Map survey = map_of(initial);
  if (png != nullptr) png->write(terrain::png_of(picture_of(survey)));
  if (heightmap != nullptr)
    heightmap->write(
        terrain::png_of(terrain::Image<uint16_t>{survey.extent(), survey.terrain.heights}));
  OutputFile::commit_together(std::array{png, heightmap});
  (files.use_standard_output() && !options.json ? print_aside : print)(
      options.json ? json_of(survey).line() : text_of(survey));
  return survey.fairness.faults.empty() ? Exit::Done : Exit::DidNotHold;
}

}  // namespace droves::cli
