// `DynamicMap`: the tables of one world that read cells or the world's vars, kept up to date at a
// cost in proportion to what has changed. They depend only on the present values of those inputs,
// so they are no part of the state.
#pragma once

#include <memory>
#include <optional>

#include "model/tile_reader.h"

namespace droves {

/// All zeros.
MapValues blank_map_values(const Model& model, const Setup& setup);
/// A grid that has no cells yet reads as zeros.
MapValues map_values_of(const Model& model, const WorldState& state);

class DynamicMap {
 public:
  /// Words of a table that have changed.
  struct Patch {
    uint32_t table;
    uint32_t first;
    uint32_t end;
  };

  /// Its inputs begin at 0. The model must outlive it.
  DynamicMap(const Model& model, Setup setup);
  DynamicMap(const DynamicMap&) = delete;
  DynamicMap& operator=(const DynamicMap&) = delete;

  // These take effect at the next `update`. An input is numbered as in `MapInputs`.
  void set_var(size_t input, float value);
  void set_cell(size_t input, uint32_t cell, float value);
  void set(const MapValues& values);

  std::vector<Patch> update();
  /// Any of the model's tables. Its address never changes.
  const Table& table(uint32_t index) const;

 private:
  /// A table of values, or else a navigation table. With neither, it is fixed or it is another's.
  struct Entry {
    std::optional<pathfinding::PagedTable> values;
    std::optional<pathfinding::NavEditor> editor;
    std::vector<uint32_t> changed;  ///< Sectors, in the last update.
  };

  pathfinding::Tile size() const;
  void read_sector(uint32_t sector);

  const Model& model_;
  Setup setup_;
  MapValues inputs_;
  TileReader reader_;
  std::vector<Entry> entries_;  ///< By table.
  /// By sector: see `TileReader::deciding_vars`. Until a sector is read, any var may decide it.
  std::vector<uint32_t> deciding_vars_;
  uint32_t changed_vars_ = 0;
  pathfinding::SectorSet stale_;
};

/// Builds a `DynamicMap` from the inputs if ever a dynamic table is asked for.
TableReader lazy_tables(const Model& model, Setup setup, std::function<MapValues()> inputs);

}  // namespace droves
