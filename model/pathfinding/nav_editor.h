// Makes a navigation table, and brings it up to date when some of its tiles change.
#pragma once

#include <span>
#include <vector>

#include "model/pathfinding/nav_grid.h"
#include "model/terrain.h"

namespace droves::pathfinding {

/// In tiles. A wider body counts as this wide, since its table would take too long to make.
inline constexpr uint32_t kWidestBody = 39;

/// The width of the narrowest gap that a body passes through, in whole tiles.
uint32_t body_width(float radius, float tile_side);

struct NavShape {
  uint32_t columns = 0;  ///< Of the terrain, as are `rows`.
  uint32_t rows = 0;
  float width = 0;
  float height = 0;
  bool wraps = false;
  bool has_paces = false;
  bool has_paths = true;  ///< If not, it has only opaque tiles, and serves for lines of sight.
  uint32_t body_width = 1;
};

/// Tiles from `first` up to `end`.
struct TileRect {
  Tile first;
  Tile end;
};

/// The tiles of a sector.
TileRect rect_of_sector(uint32_t sector, Tile map_size);

/// What a scenario says of some tiles, row by row. An empty list stands for 0, or a pace of 1.
struct TileValues {
  std::span<const float> blocked = {};
  std::span<const float> opaque = {};
  std::span<const float> pace = {};
};

/// A table, with a list of the pages of it that have been written.
class PagedTable {
 public:
  static constexpr uint32_t kPageWords = 256;

  explicit PagedTable(Table words)
      : words_(std::move(words)), is_written_(words_.size() / kPageWords + 1) {}

  const Table& words() const { return words_; }
  /// Returns whether the word was different.
  bool put(uint32_t index, uint32_t word) {
    if (words_[index] == word) return false;
    words_[index] = word;
    if (is_written_[index / kPageWords] == 0) written_.push_back(index / kPageWords);
    is_written_[index / kPageWords] = 1;
    return true;
  }
  /// The words written since the last call, as ranges of a first index and an end.
  std::vector<std::pair<uint32_t, uint32_t>> take_changes();
  Table release() { return std::move(words_); }

 private:
  Table words_;
  std::vector<uint8_t> is_written_;
  std::vector<uint32_t> written_;
};

/// A set of sectors, in the order in which they were added.
class SectorSet {
 public:
  explicit SectorSet(size_t sectors) : has_(sectors) {}

  void add(uint32_t sector) {
    if (has_[sector] == 0) list_.push_back(sector);
    has_[sector] = 1;
  }
  /// Adds those that hold any of these tiles, which may pass the edges of the map.
  void add(const NavGrid& nav, TileRect tiles);
  bool is_empty() const { return list_.empty(); }
  /// Empties the set.
  std::vector<uint32_t> take();

 private:
  std::vector<uint8_t> has_;
  std::vector<uint32_t> list_;
};

class NavEditor {
 public:
  /// Begins a table in which every tile is free. It is not fit to read before `finish`.
  explicit NavEditor(const NavShape& shape);
  /// Goes on from a finished table.
  explicit NavEditor(Table finished);

  void set(TileRect tiles, const TileValues& values);
  /// For a wide body: takes its tiles from those in a sector of the terrain's own table.
  void follow(const NavGrid& ground, uint32_t sector);
  /// Returns the sectors in which tiles have changed. It works on those and their neighbours, and
  /// goes over the list of all sectors only if a passage or the fastest pace has changed.
  std::vector<uint32_t> finish();

  PagedTable& table() { return table_; }
  const PagedTable& table() const { return table_; }

 private:
  NavGrid nav() const { return NavGrid(table_.words().data()); }
  void set_tile(const NavGrid& nav, Tile tile, uint32_t flags, float slowness);
  void label_regions();

  PagedTable table_;
  SectorSet changed_;
  std::vector<uint32_t> parents_;  ///< By component, for the union-find.
};

// What `finish` does for one sector: see sectors.cpp.

/// The clearance and the distance to a shore of each tile.
void measure_distances(PagedTable& table, uint32_t sector);
/// Returns whether the number of components has changed.
bool find_components(PagedTable& table, uint32_t sector);
/// The portals, and the costs between them. Returns whether they join other components now.
bool link_portals(PagedTable& table, uint32_t sector);

}  // namespace droves::pathfinding
