#include "model/tile_reader.h"

#include <algorithm>
#include <utility>

#include "model/random.h"

namespace droves {
namespace {

using pathfinding::Tile;
using pathfinding::TileRect;

/// It chooses the operation once, so that the loop can vectorise.
void apply_to_row(Op op, const float* as, const float* bs, const float* cs, std::span<float> out) {
  const auto each = [&](auto operation) {
    for (size_t i = 0; i < out.size(); ++i) out[i] = operation(as[i], bs[i], cs[i]);
  };
  switch (op) {
#define DROVES_X(name, spelling, arity, formula) \
  case Op::name:                                 \
    return each(                                 \
        [](float a, [[maybe_unused]] float b, [[maybe_unused]] float c) { return formula; });
    DROVES_OPS(DROVES_X)
#undef DROVES_X
  }
}

TileReads reads_of_node(const Model& model, const Expr& node) {
  constexpr std::array kFixed = {Form::Constant, Form::Param,  Form::Operation,
                                 Form::Width,    Form::Height, Form::Noise};
  if (node.form == Form::Slot && node.subject == Subject{} && node.index <= kY)
    return TileReads::Fixed;
  if (node.form == Form::WorldVar ||
      (node.form == Form::Slot && node.subject.who == Who::Target && node.subject.hops() == 0))
    return TileReads::Dynamic;
  if (node.form == Form::LookUp && !model.tables[node.index].is_dynamic) return TileReads::Fixed;
  return std::ranges::count(kFixed, node.form) != 0 ? TileReads::Fixed : TileReads::Other;
}

float tile_middle(int32_t tile, float side, uint32_t count) {
  return middle_of(static_cast<float>(tile), side, static_cast<float>(count));
}

}  // namespace

TileReads tile_reads(const Model& model, ExprId expr) {
  TileReads most = TileReads::Fixed;
  for (const ExprId id : model.exprs.nodes_of({expr}))
    most = std::max(most, reads_of_node(model, model.exprs[id]));
  return most;
}

CellsUnderTiles::CellsUnderTiles(const Model& model, const Setup& setup, KindId grid) {
  const Lattice& shape = model.kinds[grid].grid.value();
  const auto value = [&](ExprId id) { return model.exprs.evaluate(id, setup.params); };
  const auto side = static_cast<float>(value(shape.side));
  const auto along = [&](uint32_t tiles, float length, uint32_t cells) {
    std::vector<uint32_t> under(tiles);
    for (uint32_t i = 0; i < tiles; ++i)
      under[i] =
          geometry::cell_at(tile_middle(static_cast<int32_t>(i), length, tiles) / side, cells);
    return under;
  };
  cells_in_line = to_count(value(shape.columns));
  columns = along(model.tile_columns, setup.width, cells_in_line);
  lines = along(model.tile_rows, setup.height, to_count(value(shape.rows)));
}

TileRect CellsUnderTiles::tiles_of(uint32_t cell) const {
  const auto across = std::ranges::equal_range(columns, cell % cells_in_line);
  const auto down = std::ranges::equal_range(lines, cell / cells_in_line);
  const auto tile = [&](auto column, auto line) {
    return Tile{static_cast<int32_t>(column - columns.begin()),
                static_cast<int32_t>(line - lines.begin())};
  };
  return {tile(across.begin(), down.begin()), tile(across.end(), down.end())};
}

TileReader::TileReader(const Model& model, const Setup& setup, std::vector<ExprId> roots,
                       const Ground& ground, const MapValues* inputs)
    : model_(model), setup_(setup), ground_(ground), inputs_(inputs), roots_(std::move(roots)) {
  for (size_t i = 0; inputs != nullptr && i < model.map_inputs.cells.size(); ++i)
    grids_.emplace_back(model, setup, model.map_inputs.cells[i].first);
  const size_t most = std::max(model.tile_columns, pathfinding::table::kSectorTiles);
  nodes_.emplace_back().values.resize(most);
  places_[kNoExpr] = 0;
  for (const ExprId root : roots_) add_node(root);
}

size_t TileReader::add_node(ExprId id) {
  if (const auto place = places_.find(id); place != places_.end()) return place->second;
  const Expr& expr = model_.exprs[id];
  Node node;
  node.expr = &expr;
  for (size_t i = 0; i < ground_.tables.size(); ++i) {
    const TableSource& source = model_.tables[i];
    if (source.type == TableSource::Type::Values && source.condition == id && !source.is_dynamic)
      node.known = ground_.tables[i].get();
  }
  bool reads_vars = expr.form == Form::WorldVar && inputs_ != nullptr;
  for (size_t i = 0; i < node.args.size() && node.known == nullptr; ++i) {
    node.args[i] = add_node(expr.args[i]);
    reads_vars = reads_vars || !nodes_[node.args[i]].vars.empty();
    node.varies_across |= nodes_[node.args[i]].varies_across;
    node.varies_down |= nodes_[node.args[i]].varies_down;
  }
  const bool is_place = expr.form == Form::Slot && expr.subject == Subject{};
  const bool is_given = node.known != nullptr || expr.form == Form::WorldVar ||
                        (expr.form == Form::Slot && !is_place);
  node.varies_across |= is_given || (is_place && expr.index == kX);
  node.varies_down |= is_given || (is_place && expr.index != kX);
  const MapInputs& all = model_.map_inputs;
  node.input = static_cast<size_t>(
      expr.form == Form::WorldVar
          ? std::ranges::find(all.vars, expr.index) - all.vars.begin()
          : std::ranges::find(all.cells, std::pair(expr.subject.which, expr.index)) -
                all.cells.begin());
  const size_t most = nodes_.front().values.size();
  const float fixed = expr.form == Form::Param ? static_cast<float>(setup_.params[expr.index])
                      : expr.form == Form::Width
                          ? setup_.width
                          : (expr.form == Form::Height ? setup_.height : expr.value);
  node.values.resize(most, fixed);
  if (reads_vars) node.vars.resize(most, expr.form == Form::WorldVar ? bit_of_var(node.input) : 0);
  nodes_.push_back(std::move(node));
  return places_[id] = nodes_.size() - 1;
}

void TileReader::read_leaf(Node& node, TileRect tiles) const {
  const Expr& expr = *node.expr;
  const float* as = nodes_[node.args[0]].values.data();
  const float* bs = nodes_[node.args[1]].values.data();
  const auto each = [&](auto value_of) {
    size_t nth = 0;
    for (int32_t y = tiles.first.y; y < tiles.end.y; ++y) {
      for (int32_t x = tiles.first.x; x < tiles.end.x; ++x, ++nth)
        node.values[nth] = value_of(Tile{x, y}, nth);
    }
  };
  if (node.known != nullptr) {
    each([&](Tile tile, size_t) {
      return from_bits((*node.known)[static_cast<uint32_t>(tile.y) * model_.tile_columns +
                                     static_cast<uint32_t>(tile.x)]);
    });
  } else if (expr.form == Form::LookUp) {
    const Table& table = *ground_.tables[expr.index];
    each([&](Tile, size_t nth) { return table_value(table, as[nth]); });
  } else if (expr.form == Form::Noise) {
    const uint64_t key = draws::key(draws::spread_seed(setup_.seed), expr.stream, 0);
    each([&](Tile, size_t nth) {
      return draws::noise(as[nth], bs[nth], low_word(key), high_word(key));
    });
  } else if (expr.form == Form::Slot && expr.subject == Subject{}) {
    const bool is_x = expr.index == kX;
    const float side = is_x ? setup_.width : setup_.height;
    const uint32_t count = is_x ? model_.tile_columns : model_.tile_rows;
    each([=](Tile tile, size_t) { return tile_middle(is_x ? tile.x : tile.y, side, count); });
  } else if (expr.form == Form::Slot && inputs_ != nullptr) {
    each([&](Tile tile, size_t) {
      return inputs_->cells[node.input][grids_[node.input].cell(tile)];
    });
  } else if (expr.form == Form::WorldVar && inputs_ != nullptr) {
    std::fill_n(node.values.begin(), size_, inputs_->vars[node.input]);
  }
}

/// An argument that no var can change may settle an `and`, an `or` or an `if`. So a door's var
/// decides only the door's own tiles.
void TileReader::track_vars(Node& node) const {
  const Op op = node.expr->form == Form::Operation ? node.expr->op : Op::Add;
  for (size_t i = 0; i < size_; ++i) {
    const auto vars = [&](size_t arg) {
      const std::vector<uint32_t>& its = nodes_[node.args[arg]].vars;
      return its.empty() ? 0 : its[i];
    };
    const auto is_always = [&](size_t arg, bool truth) {
      return vars(arg) == 0 && maths::holds(nodes_[node.args[arg]].values[i]) == truth;
    };
    if (op == Op::If && vars(0) == 0) {
      node.vars[i] = vars(is_always(0, true) ? 1 : 2);
    } else if ((op == Op::And || op == Op::Or) &&
               (is_always(0, op == Op::Or) || is_always(1, op == Op::Or))) {
      node.vars[i] = 0;
    } else {
      node.vars[i] = vars(0) | vars(1) | vars(2);
    }
  }
}

void TileReader::read(TileRect tiles) {
  size_ = static_cast<size_t>(tiles.end.x - tiles.first.x) *
          static_cast<size_t>(tiles.end.y - tiles.first.y);
  const bool is_whole_row = tiles.end.y == tiles.first.y + 1 && size_ == model_.tile_columns;
  const bool follows_one = std::exchange(has_whole_row_, is_whole_row) && is_whole_row;
  for (Node& node : std::span(nodes_).subspan(1)) {
    if (follows_one && !node.varies_down) continue;
    const auto arg = [&](size_t nth) { return nodes_[node.args[nth]].values.data(); };
    if (node.expr->form == Form::Operation && node.known == nullptr) {
      const std::span values = std::span(node.values).first(size_);
      const size_t different = is_whole_row && !node.varies_across ? 1 : size_;
      apply_to_row(node.expr->op, arg(0), arg(1), arg(2), values.first(different));
      std::ranges::fill(values.subspan(different), values.front());
    } else {
      read_leaf(node, tiles);
    }
    if (!node.vars.empty() && node.expr->form != Form::WorldVar) track_vars(node);
  }
}

std::span<const float> TileReader::values(ExprId root) const {
  return std::span(nodes_[places_.at(root)].values).first(root != kNoExpr ? size_ : 0);
}

uint32_t TileReader::deciding_vars() const {
  uint32_t all = 0;
  for (const ExprId root : roots_) {
    const std::vector<uint32_t>& vars = nodes_[places_.at(root)].vars;
    for (size_t i = 0; i < size_ && !vars.empty(); ++i) all |= vars[i];
  }
  return all;
}

}  // namespace droves
