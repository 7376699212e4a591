#include "host/save/migrations.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace droves {
namespace {

/// The cells along one axis.
struct CellCount {
  uint64_t before = 0;
  uint64_t now = 0;
};

class Renumbering {
 public:
  Renumbering(CellCount columns, CellCount lines) : columns_(columns), lines_(lines) {}

  uint64_t cells_before() const { return columns_.before * lines_.before; }
  uint64_t cells() const { return columns_.now * lines_.now; }
  bool keeps(uint64_t id) const {
    return id % columns_.before < columns_.now && id / columns_.before < lines_.now;
  }
  uint64_t nearest_to(uint64_t id) const {
    return std::min(id / columns_.before, lines_.now - 1) * columns_.now +
           std::min(id % columns_.before, columns_.now - 1);
  }

  template <class Value>
  void keep_rows(std::vector<Value>& column) const {
    if (column.size() != cells_before()) return;
    for (uint64_t id = 0; id < column.size(); ++id) {
      if (keeps(id)) column[nearest_to(id)] = column[id];
    }
    column.resize(cells());
  }

 private:
  CellCount columns_;
  CellCount lines_;
};

/// Whether it is safe to read.
bool is_sound(const Kind& kind, const std::vector<Field>& fields, const Population& agents) {
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::vector<uint32_t>& column = agents.columns[i];
    if (fields[i].span != Field::Span::MidTick && column.size() != agents.ids.size()) return false;
    const auto is_unknown = [&](uint32_t action) { return action > kind.actions.size(); };
    if (fields[i].type == Field::Type::Action && std::ranges::any_of(column, is_unknown))
      return false;
  }
  return true;
}

void redirect(const Kind& kind, const std::vector<Field>& fields, KindId grid,
              const Renumbering& cells, Population& agents) {
  for (uint32_t link = 0; link < kind.links.size(); ++link) {
    if (kind.links[link].of != grid || !kind.links[link].is_stored()) continue;
    for (uint32_t& linked : agents.columns[field_for(fields, Field::Role::Link, link)])
      linked =
          linked != 0 && cells.keeps(linked - 1) ? low_word(cells.nearest_to(linked - 1) + 1) : 0;
  }
  const TargetKinds kinds(kind, fields, agents);
  for (size_t row = 0; row < std::min(agents.targets.size(), agents.ids.size()); ++row) {
    Reference& target = agents.targets[row];
    if (target != 0 && kinds[row] == grid) target = cells.nearest_to(target - 1) + 1;
  }
}

}  // namespace

void drop_empty_cells(const Model& model, WorldState& state) {
  for (KindId grid = 0; grid < model.kinds.size(); ++grid) {
    const std::optional<Lattice>& shape = model.kinds[grid].grid;
    if (!shape) continue;
    const auto value = [&](ExprId id) { return model.exprs.evaluate(id, state.setup.params); };
    const auto along = [&](ExprId length, ExprId cells) {
      const DoubleFloat exact =
          extended::quotient(from_double(value(length)), from_double(value(shape->side)));
      return CellCount{to_count(std::ceil(to_double(exact))), to_count(value(cells))};
    };
    const Renumbering cells(along(model.world.width, shape->columns),
                            along(model.world.height, shape->rows));
    Population& own = state.kinds[grid];
    if (cells.cells_before() <= cells.cells() || own.ids.size() != cells.cells_before()) continue;

    for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
      const std::vector<Field> fields = fields_of(model, model.kinds[kind]);
      if (!is_sound(model.kinds[kind], fields, state.kinds[kind]))
        return;  // `first_fault` will refuse it.
      redirect(model.kinds[kind], fields, grid, cells, state.kinds[kind]);
    }
    for (std::vector<uint32_t>& column : own.columns) cells.keep_rows(column);
    cells.keep_rows(own.targets);
    own.ids.resize(own.next_id = cells.cells());
    std::vector<uint32_t>& indices =
        own.columns[field_for(fields_of(model, model.kinds[grid]), Field::Role::Index)];
    std::iota(indices.begin(), indices.end(), 0);
  }
}

}  // namespace droves
