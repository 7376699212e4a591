// Compiles the `[terrain]` table, and what reads it: `ground.NAME` and start positions on the map.
#pragma once

#include "host/scenario/compile/section.h"
#include "model/terrain.h"

namespace droves::loader {

/// Call it after the world's size is compiled. It leaves `context.terrain` null if there is no
/// terrain, or if it has an error.
void compile_terrain(Context& context);
bool has_terrain(const Context& context);

/// A number that the terrain depends on. Empty if it has an error, which is reported.
std::optional<float> shaping_value(Context& context, ExprId expr);
std::optional<float> shaping_number(const Section& section, std::string_view key, float fallback,
                                    float least, float most);

/// Three channels that the terrain depends on.
Rgb shaping_color(Context& context, const std::array<ExprId, 3>& channels);

// In inline_maps.cpp. Each adds its custom layers to the source, and is empty after an error.
/// From `rows` and `symbols`.
std::optional<Terrain> compile_text_map(const Section& terrain, TerrainSource& source);
/// Lays the `road` on level ground, which has the source's size.
std::optional<Terrain> compile_road(const Section& terrain, TerrainSource& source, Terrain level);

/// Adds a lookup table of tiles to the model, unless it has an equal one, and returns its index.
uint32_t add_table(Context& context, const TableSource& source);
/// x and y, anywhere on the tiles where this holds, which must be fixed for a tile. Each `attempt`
/// has draws of its own.
std::vector<Formula> place_where(const Section& place, const Formula& where, uint32_t attempt = 0);
/// The value of a tile's formula at a position.
ExprId read_on_tile(Context& context, const Formula& formula, ExprId x, ExprId y);
/// The same on a tile, by its number.
ExprId read_on_tile(Context& context, const Formula& formula, ExprId tile);

/// `ground.water`, in a tile's formula.
ExprId water_on_tile(Context& context);

// In sight.cpp.
/// Whether nothing opaque stands between two agents.
ExprId line_of_sight(Context& context, Subject from, Subject to);
/// `clear(x0, y0, x1, y1)`.
ExprId lower_clear(const Lowering& lowering, const Syntax& call);

/// `ground.NAME`, or `ground.NAME(x, y)`.
Term lower_ground(const Lowering& lowering, const Syntax& syntax);

/// x and y. Empty unless the kind's `place` is "starts" or a table.
std::optional<std::vector<Formula>> place_on_ground(const Section& kind);

}  // namespace droves::loader
