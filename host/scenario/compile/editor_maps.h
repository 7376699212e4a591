// Compiles a map from Tiled or LDtk: its layers become ground values, and its objects agents.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/scenario/compile/section.h"
#include "host/scenario/editors/raster.h"

namespace droves::loader {

/// What the compiler keeps of the map until it knows which ground values the scenario reads.
struct EditorMap {
  explicit EditorMap(editors::Map read) : map(std::move(read)) {}

  editors::Map map;
  editors::Rasteriser rasteriser{map};
  std::map<std::string, editors::GroundValue> values;  ///< By the name after `ground.`.
  /// The objects that name each kind, and the kind and index of each by its ID.
  std::map<KindId, std::vector<const editors::Object*>> agents;
  std::map<std::string_view, std::pair<std::optional<KindId>, uint32_t>> objects_by_id;
  /// The built-in ground values that differ from the map's own of the same name.
  std::set<std::string> hidden;
};

/// Reads the terrain's `map`, and adds custom layers that have no values yet. It stops the load at
/// an error, since every name of the ground would then be unknown.
Terrain compile_editor_map(const Section& terrain, TerrainSource& source);
/// Fills in the custom layers that the model reads. Call it once every expression is lowered.
void finish_editor_map(Context& context);

// In editor_agents.cpp.
/// Finds the objects that name a kind.
void find_map_agents(const Context& context, EditorMap& editor);
/// Makes the kind start from the map's objects, if any name it and it has no `start` of its own.
/// Its slots must be compiled.
bool start_from_map(const Section& kind, KindId id);
/// Warns of objects whose class is nearly the name of a kind. `read` has the ground values in use.
void warn_of_stray_objects(Context& context, const std::set<std::string>& read);

}  // namespace droves::loader
