#include "model/dynamic_map.h"

#include <algorithm>
#include <utility>

namespace droves {
namespace {

using pathfinding::table::kSectorSide;

std::vector<ExprId> dynamic_roots(const Model& model) {
  std::vector<ExprId> roots;
  for (const TableSource& source : model.tables) {
    if (source.is_dynamic && source.type != TableSource::Type::WideGrid)
      roots.insert(roots.end(), {source.condition, source.pace, source.opaque});
  }
  return roots;
}

uint32_t sectors_for(uint32_t tiles) { return (tiles + kSectorSide - 1) / kSectorSide; }

}  // namespace

MapValues blank_map_values(const Model& model, const Setup& setup) {
  MapValues values{std::vector<float>(model.map_inputs.vars.size()), {}};
  for (const auto& [grid, slot] : model.map_inputs.cells)
    values.cells.emplace_back(cells_of(model, model.kinds[grid].grid.value(), setup.params));
  return values;
}

MapValues map_values_of(const Model& model, const WorldState& state) {
  MapValues values = blank_map_values(model, state.setup);
  for (size_t i = 0; i < values.vars.size(); ++i)
    values.vars[i] = static_cast<float>(state.vars[model.map_inputs.vars[i]]);
  for (size_t i = 0; i < values.cells.size(); ++i) {
    const auto [grid, slot] = model.map_inputs.cells[i];
    if (state.kinds[grid].ids.size() != values.cells[i].size()) continue;
    std::ranges::transform(state.kinds[grid].columns[slot], values.cells[i].begin(),
                           [](uint32_t bits) { return from_bits(bits); });
  }
  return values;
}

DynamicMap::DynamicMap(const Model& model, Setup setup)
    : model_(model),
      setup_(std::move(setup)),
      inputs_(blank_map_values(model, setup_)),
      reader_(model, setup_, dynamic_roots(model), *setup_.ground, &inputs_),
      entries_(model.tables.size()),
      deciding_vars_(size_t{sectors_for(model.tile_columns)} * sectors_for(model.tile_rows), ~0U),
      stale_(deciding_vars_.size()) {
  const std::vector<std::shared_ptr<const Table>>& tables = setup_.ground->tables;
  for (size_t i = 0; i < entries_.size(); ++i) {
    const TableSource& source = model.tables[i];
    if (!source.is_dynamic ||
        (source.type == TableSource::Type::WideGrid && tables[i] == tables[source.index]))
      continue;
    if (source.type == TableSource::Type::Values) {
      entries_[i].values.emplace(*tables[i]);
    } else {
      entries_[i].editor.emplace(*tables[i]);
    }
  }
  // The first change of a var would otherwise have to read the whole map.
  for (uint32_t sector = 0; !inputs_.vars.empty() && sector < deciding_vars_.size(); ++sector)
    stale_.add(sector);
}

pathfinding::Tile DynamicMap::size() const {
  return {static_cast<int32_t>(model_.tile_columns), static_cast<int32_t>(model_.tile_rows)};
}

void DynamicMap::set_var(size_t input, float value) {
  if (to_bits(std::exchange(inputs_.vars[input], value)) != to_bits(value))
    changed_vars_ |= TileReader::bit_of_var(input);
}

void DynamicMap::set_cell(size_t input, uint32_t cell, float value) {
  if (std::exchange(inputs_.cells[input][cell], value) == value) return;
  const auto [first, end] = reader_.cells_under(input).tiles_of(cell);
  if (first.x == end.x || first.y == end.y) return;
  for (int32_t y = first.y / kSectorSide; y * kSectorSide < end.y; ++y) {
    for (int32_t x = first.x / kSectorSide; x * kSectorSide < end.x; ++x)
      stale_.add(static_cast<uint32_t>(y) * sectors_for(model_.tile_columns) +
                 static_cast<uint32_t>(x));
  }
}

void DynamicMap::set(const MapValues& values) {
  for (size_t i = 0; i < values.vars.size(); ++i) set_var(i, values.vars[i]);
  for (size_t i = 0; i < values.cells.size(); ++i) {
    for (uint32_t cell = 0; cell < values.cells[i].size(); ++cell)
      set_cell(i, cell, values.cells[i][cell]);
  }
}

void DynamicMap::read_sector(uint32_t sector) {
  const pathfinding::TileRect tiles = pathfinding::rect_of_sector(sector, size());
  reader_.read(tiles);
  deciding_vars_[sector] = reader_.deciding_vars();
  for (size_t i = 0; i < entries_.size(); ++i) {
    const TableSource& source = model_.tables[i];
    if (std::optional<pathfinding::PagedTable>& table = entries_[i].values) {
      const float* value = reader_.values(source.condition).data();
      for (int32_t y = tiles.first.y; y < tiles.end.y; ++y) {
        for (int32_t x = tiles.first.x; x < tiles.end.x; ++x)
          table->put(static_cast<uint32_t>(y * size().x + x), to_bits(*value++));
      }
    }
    if (std::optional<pathfinding::NavEditor>& editor = entries_[i].editor;
        editor && source.type != TableSource::Type::WideGrid)
      editor->set(tiles, {reader_.values(source.condition), reader_.values(source.opaque),
                          reader_.values(source.pace)});
  }
}

std::vector<DynamicMap::Patch> DynamicMap::update() {
  for (uint32_t sector = 0; changed_vars_ != 0 && sector < deciding_vars_.size(); ++sector) {
    if ((deciding_vars_[sector] & changed_vars_) != 0) stale_.add(sector);
  }
  changed_vars_ = 0;
  std::vector<Patch> patches;
  if (stale_.is_empty()) return patches;
  for (const uint32_t sector : stale_.take()) read_sector(sector);
  for (uint32_t i = 0; i < entries_.size(); ++i) {
    auto& [values, editor, changed] = entries_[i];
    if (editor && model_.tables[i].type == TableSource::Type::WideGrid) {
      const uint32_t ground = model_.tables[i].index;
      for (const uint32_t sector : entries_[ground].changed)
        editor->follow(pathfinding::NavGrid(table(ground).data()), sector);
    }
    if (editor) changed = editor->finish();
    if (!editor && !values) continue;
    for (const auto& [first, end] : (editor ? editor->table() : *values).take_changes())
      patches.push_back({i, first, end});
  }
  return patches;
}

const Table& DynamicMap::table(uint32_t index) const {
  const Entry& entry = entries_[index];
  if (entry.values) return entry.values->words();
  if (entry.editor) return entry.editor->table().words();
  return model_.tables[index].is_dynamic ? table(model_.tables[index].index)
                                         : *setup_.ground->tables[index];
}

TableReader lazy_tables(const Model& model, Setup setup, std::function<MapValues()> inputs) {
  return [&model, setup = std::move(setup), inputs = std::move(inputs),
          map = std::shared_ptr<DynamicMap>()](uint32_t index) mutable -> const Table& {
    if (!model.tables[index].is_dynamic) return *setup.ground->tables[index];
    if (!map) {
      map = std::make_shared<DynamicMap>(model, setup);
      map->set(inputs());
      map->update();
    }
    return map->table(index);
  };
}

}  // namespace droves
