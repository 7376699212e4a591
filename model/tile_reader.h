// Works out a scenario's expressions for the tiles of a map, many tiles at a time, in float32.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "model/pathfinding/nav_editor.h"
#include "model/state.h"

namespace droves {

/// What an expression for a tile reads.
enum class TileReads : uint8_t {
  Fixed,    ///< Only params, the ground, `noise`, `x` and `y`.
  Dynamic,  ///< Cells or the world's vars too.
  Other,    ///< Something that a tile cannot.
};
TileReads tile_reads(const Model& model, ExprId expr);

/// The values of `Model::map_inputs`, in the same order. Cells are in order of id.
struct MapValues {
  std::vector<float> vars;
  std::vector<std::vector<float>> cells;

  bool operator==(const MapValues&) const = default;
};

/// Which cell of a grid is under the middle of each tile.
struct CellsUnderTiles {
  CellsUnderTiles(const Model& model, const Setup& setup, KindId grid);

  uint32_t cell(pathfinding::Tile tile) const {
    return lines[static_cast<size_t>(tile.y)] * cells_in_line +
           columns[static_cast<size_t>(tile.x)];
  }
  /// It may be empty.
  pathfinding::TileRect tiles_of(uint32_t cell) const;

  uint32_t cells_in_line = 0;
  std::vector<uint32_t> columns;  ///< By the tile's column.
  std::vector<uint32_t> lines;
};

class TileReader {
 public:
  /// The ground must have the tables that the expressions look up, and the arguments must outlive
  /// this. With no `inputs`, every cell and var is 0.
  TileReader(const Model& model, const Setup& setup, std::vector<ExprId> roots,
             const Ground& ground, const MapValues* inputs = nullptr);

  /// Works out all the expressions for a row of the map, or for a sector.
  void read(pathfinding::TileRect tiles);
  /// Of those tiles, row by row. Empty for `kNoExpr`.
  std::span<const float> values(ExprId root) const;
  /// The inputs among the world's vars that could change any of those values: see `bit_of_var`.
  uint32_t deciding_vars() const;
  static uint32_t bit_of_var(size_t input) { return 1U << input % 32; }

  /// By the number of the input.
  const CellsUnderTiles& cells_under(size_t input) const { return grids_[input]; }

 private:
  struct Node {
    const Expr* expr = nullptr;
    std::array<size_t, 3> args = {};
    const Table* known = nullptr;  ///< If the ground has a table of its values.
    size_t input = 0;
    // What its value depends on. One that reads an input or a known table counts as both.
    bool varies_across = false;
    bool varies_down = false;
    std::vector<float> values;
    std::vector<uint32_t> vars;  ///< By tile, as `deciding_vars`. Empty if it reads none.
  };

  size_t add_node(ExprId id);
  void read_leaf(Node& node, pathfinding::TileRect tiles) const;
  void track_vars(Node& node) const;

  const Model& model_;
  const Setup& setup_;
  const Ground& ground_;
  const MapValues* inputs_;
  std::vector<ExprId> roots_;
  std::vector<CellsUnderTiles> grids_;
  std::map<ExprId, size_t> places_;
  std::vector<Node> nodes_;     ///< Each after its arguments. The first stands for a missing one.
  bool has_whole_row_ = false;  ///< The last read was of one.
  size_t size_ = 0;             ///< Of the last read.
};

}  // namespace droves
