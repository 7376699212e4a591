#include "host/scenario/compile/editor_maps.h"

#include "host/scenario/compile/terrain.h"
#include "host/scenario/editors/reader.h"
#include "host/scenario/text/tokens.h"
#include "host/terrain/ground.h"
#include "host/terrain/layers.h"

namespace droves::loader {
namespace {

/// What goes before a name of the map's that the ground has already.
constexpr std::string_view kMapPrefix = "map_";

bool is_built_in_layer(std::string_view name) {
  return contains({kLayerNames.begin(), kLayerNames.end()}, name) ||
         contains({"alpha", "blocked", "opaque", "pace"}, name);
}

editors::Map open_editor_map(const Section& terrain) {
  Context& context = terrain.context();
  const Value* name = terrain.table().find("map", Value::Type::Text);
  const Value* level = terrain.table().find("level", Value::Type::Text);
  const std::optional<Attachment> file =
      name != nullptr ? context.attachments.open(*name, context.diagnostics) : std::nullopt;
  if (!file) context.diagnostics.throw_if_failed();
  try {
    return editors::read_map(context.attachments, *name, file.value(), level);
  } catch (const InputError& error) {
    context.diagnostics.stop(error.faults()[0].location, error.faults()[0].message);
  }
}

void name_ground_values(EditorMap& editor, TerrainSource& source) {
  for (auto& [name, value] : editors::ground_values(editor.map)) {
    const bool is_taken = is_built_in_layer(name);
    if (is_taken) editor.hidden.insert(name);
    editor.values.try_emplace(is_taken ? std::string(kMapPrefix) + name : name, std::move(value));
  }
  for (const auto& [name, value] : editor.values)
    source.custom_layers.push_back({name, CustomLayer::Type::Tile, {}});
}

/// `blocked = "ground.blocked"` is the natural thing to write for a map that has such a property.
void refuse_own_names(const Section& terrain, const EditorMap& editor) {
  for (const std::string key : {"blocked", "opaque", "pace"}) {
    const Value* formula = terrain.table().find(key);
    if (formula == nullptr || !editor.hidden.contains(key)) continue;
    const std::string name = "ground." + key;
    const size_t at = formula->text.find(name);
    if (at == std::string::npos || is_word(key + formula->text[at + name.size()])) continue;
    terrain.context().diagnostics.stop(locate(*formula, at),
                                       "the map's own '{0}' is 'ground.{1}{0}'", key, kMapPrefix);
  }
}

/// From a text property `biome`. Land that the map calls `water` is lake.
std::vector<Biome> map_biomes(EditorMap& editor) {
  std::vector<Biome> biomes(editor.map.extent.tiles(), Biome::Meadow);
  const editors::GroundValue named = {"biome", {kBiomeNames.begin(), kBiomeNames.end()}};
  if (std::ranges::any_of(editor.values,
                          [](const auto& own) { return own.second.key == "biome"; })) {
    std::ranges::transform(editor.rasteriser.values(named), biomes.begin(), [](float place) {
      return place == 0 ? Biome::Meadow : static_cast<Biome>(maths::to_count(place) - 1);
    });
  }
  if (editor.hidden.erase("water") == 0) return biomes;
  const std::vector<float> water = editor.rasteriser.values({"water"});
  for (size_t tile = 0; tile < biomes.size(); ++tile) {
    if (water[tile] != 0 && !is_water(biomes[tile])) biomes[tile] = Biome::Lake;
  }
  return biomes;
}

/// From the map's `height`, if that is from 0 to 1 everywhere.
std::vector<uint16_t> map_heights(EditorMap& editor) {
  std::vector<uint16_t> heights(editor.map.extent.tiles());
  if (!editor.hidden.contains("height")) return heights;
  const std::vector<float> given = editor.rasteriser.values({"height"});
  if (std::ranges::any_of(given, [](float height) { return height < 0 || height > 1; }))
    return heights;
  editor.hidden.erase("height");
  std::ranges::transform(given, heights.begin(), [](float height) {
    return static_cast<uint16_t>(maths::round(height * terrain::kHeightSteps));
  });
  return heights;
}

}  // namespace

Terrain compile_editor_map(const Section& terrain, TerrainSource& source) {
  Context& context = terrain.context();
  EditorMap& editor = *(context.editor_map = std::make_shared<EditorMap>(open_editor_map(terrain)));
  for (const auto& [location, message] : editor.map.warnings)
    context.diagnostics.warn(location, message);
  find_map_agents(context, editor);
  name_ground_values(editor, source);
  refuse_own_names(terrain, editor);
  return {static_cast<uint32_t>(editor.map.extent.columns),
          static_cast<uint32_t>(editor.map.extent.rows),
          map_heights(editor),
          map_biomes(editor),
          editor.rasteriser.colors(shaping_color(context, context.model.world.ground)),
          {}};
}

void finish_editor_map(Context& context) {
  if (!context.editor_map) return;
  EditorMap& editor = *context.editor_map;
  std::set<std::string> read;
  for (const TableSource& table : context.model.tables) {
    if (table.type != TableSource::Type::Layer) continue;
    if (table.index >= kLayerNames.size()) {
      CustomLayer& layer = context.terrain->custom_layers[table.index - kLayerNames.size()];
      layer.values = editor.rasteriser.values(editor.values.at(layer.name));
      read.insert(layer.name);
    } else if (editor.hidden.contains(std::string(kLayerNames[table.index]))) {
      context.diagnostics.warn(editor.map.at.location(),
                               "'ground.{0}' is built in; the map's own '{0}' is 'ground.{1}{0}'",
                               kLayerNames[table.index], kMapPrefix);
    }
  }
  warn_of_stray_objects(context, read);
}

}  // namespace droves::loader
