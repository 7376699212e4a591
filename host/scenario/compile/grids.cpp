// Compiles grid kinds, whose agents are fixed cells, as in a cellular automaton.
#include <algorithm>
#include <array>

#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"

namespace droves::loader {
namespace {

using Offset = std::array<int32_t, 2>;

constexpr int32_t kWidestAround = 4;

/// The von Neumann neighbourhood, or the Moore neighbourhood of some radius. Those that share a
/// side come first, and then ring after ring. Empty if there is none of this size.
std::vector<Offset> neighbourhood(float cells) {
  std::vector<Offset> steps = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
  for (int32_t ring = 1; ring <= kWidestAround && static_cast<float>(steps.size()) < cells;
       ++ring) {
    for (int32_t y = -ring; y <= ring; ++y) {
      for (int32_t x = -ring; x <= ring; ++x) {
        if (std::max(std::abs(x), std::abs(y)) == ring && std::abs(x) + std::abs(y) > 1)
          steps.push_back({x, y});
      }
    }
  }
  return static_cast<float>(steps.size()) == cells ? steps : std::vector<Offset>();
}

/// A call's optional second argument, which says how many neighbours a cell has.
float neighbours_in(const Lowering& lowering, const Syntax& call) {
  return call.args.size() > 1
             ? constant_value(lowering.context, lower(lowering, call.args[1])).value_or(0)
             : 4;
}

/// A quotient that is whole but for rounding, such as 4.9 / 0.7, leaves no cell over.
ExprId cells_along(Context& context, ExprId length, ExprId side) {
  const ExprId exact = operation(context, Op::Divide, length, side);
  const ExprId nearest = operation(context, Op::Round, exact);
  const ExprId fits =
      operation(context, Op::LessEqual, operation(context, Op::Subtract, exact, nearest),
                operation(context, Op::Multiply, exact, constant(context, 0x1p-22)));
  return operation(context, Op::If, fits, nearest, ceiling(context, exact));
}

/// The last cell of a row may be cut short by the world's edge.
ExprId middle(Context& context, ExprId place, ExprId side, ExprId length) {
  const ExprId from = operation(context, Op::Multiply, place, side);
  const ExprId to = operation(context, Op::Min, operation(context, Op::Add, from, side), length);
  return operation(context, Op::Multiply, operation(context, Op::Add, from, to),
                   constant(context, 0.5F));
}

}  // namespace

uint32_t link_to_neighbour(Kind& grid, KindId id, std::array<int32_t, 2> step) {
  const auto known = std::ranges::find_if(grid.links, [&](const Link& link) {
    return !link.is_stored() && link.of == id && link.step == step;
  });
  if (known != grid.links.end()) return static_cast<uint32_t>(known - grid.links.begin());
  grid.links.push_back({"", id, Link::Type::Cell, kNoExpr, step});
  return static_cast<uint32_t>(grid.links.size() - 1);
}

void declare_grids(Context& context) {
  Model& model = context.model;
  for (KindId id = 0; id < model.kinds.size(); ++id) {
    if (!context.symbols.kinds[id].is_grid) continue;
    const ExprId side = birth_section(context, id)
                            .in({.description = "a 'grid'", .running = false})
                            .expr("grid", 1);
    const auto cells = [&](ExprId length) {
      const ExprId count = cells_along(context, length, side);
      mark_shaping_params(model, count);
      return count;
    };
    model.kinds[id].grid = {side, cells(model.world.width), cells(model.world.height)};
    for (Kind& kind : model.kinds)
      kind.links.push_back({model.kinds[id].name, id, Link::Type::Cell});
  }
}

std::vector<Formula> place_cells(const Section& kind) {
  Context& context = kind.context();
  const Lattice grid = context.model.kinds[kind.scope().kind.value()].grid.value();
  const ExprId index = context.model.exprs.add({.form = Form::Index});
  const ExprId column = operation(context, Op::Modulo, index, grid.columns);
  const ExprId line =
      operation(context, Op::Divide, operation(context, Op::Subtract, index, column), grid.columns);
  const SiteId site = site_of(context, *kind.table().find("grid"));
  return {{middle(context, column, grid.side, context.model.world.width), site},
          {middle(context, line, grid.side, context.model.world.height), site}};
}

void spawn_cells(const Section& kind) {
  Context& context = kind.context();
  const KindId id = kind.scope().kind.value();
  for (const std::string_view key : {"start", "limit", "place"}) {
    if (!kind.table().has(key)) continue;
    kind.error(key, "a grid has one agent in each cell, so it takes no '{}'", key);
  }
  const Lattice grid = context.model.kinds[id].grid.value();
  const Formula cells = {operation(context, Op::Multiply, grid.columns, grid.rows),
                         site_of(context, *kind.table().find("grid"))};
  context.model.world.start.push_back(
      {.type = Statement::Type::Spawn, .index = id, .value = cells});
}

ExprId lower_around(const Lowering& lowering, const Syntax& call) {
  Context& context = lowering.context;
  const std::optional<KindId> kind = lowering.scope.kind;
  if (!kind || !context.symbols.kinds[*kind].is_grid) {
    return fail(lowering, call.offset, "around() stands only in a kind that has a 'grid'");
  }
  if (!lowering.scope.links) {
    return fail(lowering, call.offset,
                "around() cannot be read in {}; a dawn or tick rule can read it",
                lowering.scope.description);
  }
  if (!check_arity(lowering, call, 1, 2)) return kNoExpr;
  const std::vector<Offset> steps = neighbourhood(neighbours_in(lowering, call));
  if (steps.empty()) {
    return fail(
        lowering, call.args[1].offset,
        "around() takes in 4 cells, or 8 with the corners, or a wider square of 24, 48 or 80");
  }
  const Scope scope = {.description = "around()",
                       .kind = kind,
                       .bound = lowering.scope.bound.carrying(uses::kParam | uses::kWorld)};
  const ExprId value = lower({context, lowering.text, scope, lowering.streams}, call.args[0]);
  std::vector<ExprId> terms;
  std::vector<ExprId> counts;
  for (const Offset step : steps) {
    const uint32_t link = link_to_neighbour(context.model.kinds[*kind], *kind, step);
    const std::optional<Subject> beside = joined(lowering.scope.subject, Subject{}.through(link));
    if (!beside) return fail(lowering, call.offset, too_many_links());
    counts.push_back(agent_exists(context, {{*kind, *beside}}));
    terms.push_back(operation(context, Op::If, counts.back(),
                              substitute_subject(lowering, call.offset, value, Who::Self, *beside),
                              constant(context, 0)));
  }
  const ExprId count = operation(context, Op::Max, sum_of(context, counts), constant(context, 1));
  const ExprId mean = operation(context, Op::Divide, sum_of(context, terms), count);
  if (mean == kNoExpr) return kNoExpr;
  return context.model.exprs.add({.form = Form::Around, .args = {mean, terms.back(), kNoExpr}});
}

std::optional<Statement> lower_step(const Lowering& lowering, const Syntax& call) {
  Context& context = lowering.context;
  const std::vector<KindId> grids = kinds_named(lowering, call.args[0]);
  if (grids.empty()) return std::nullopt;
  const std::optional<Lattice> grid = context.model.kinds[grids[0]].grid;
  if (grids.size() != 1 || !grid)
    return refuse(lowering, call.args[0].offset, "step() takes one kind that has a 'grid'");
  const float neighbours = neighbours_in(lowering, call);
  if (neighbours != 4 && neighbours != 8)
    return refuse(lowering, call.args[1].offset,
                  "step() goes to one of 4 cells, or 8 with the corners");
  const auto op = [&](Op code, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr) {
    return operation(context, code, a, b, c);
  };
  const ExprId drawn =
      context.model.exprs.add({.form = Form::Random, .stream = lowering.streams.next()});
  const ExprId way = op(Op::Floor, op(Op::Multiply, drawn, constant(context, neighbours)));
  const std::vector<Offset> steps = neighbourhood(neighbours);
  Statement both = {.type = Statement::Type::When, .condition = constant(context, 1)};
  for (const uint32_t axis : {kX, kY}) {
    ExprId by = constant(context, 0);
    for (size_t i = 0; i < steps.size(); ++i) {
      if (steps[i][axis] != 0)
        by = op(Op::If, op(Op::Equal, way, constant(context, static_cast<double>(i))),
                constant(context, steps[i][axis]), by);
    }
    const World& world = context.model.world;
    const ExprId last =
        op(Op::Subtract, axis == kX ? grid->columns : grid->rows, constant(context, 1));
    const ExprId zero = constant(context, 0);
    const ExprId at =
        op(Op::Floor, op(Op::Divide, agent_node(context, Form::Slot, {}, axis), grid->side));
    const ExprId next = op(Op::Add, op(Op::Min, at, last), by);
    const ExprId place = !world.wraps ? op(Op::Clamp, next, zero, last)
                                      : op(Op::If, op(Op::Less, next, zero), last,
                                           op(Op::If, op(Op::Less, last, next), zero, next));
    const ExprId centre =
        middle(context, place, grid->side, axis == kX ? world.width : world.height);
    both.body.push_back(
        {.type = Statement::Type::Assign, .index = axis, .value = formula_of(lowering, centre)});
  }
  return both;
}

void compile_occupancy(const Section& section, KindId id) {
  Context& context = section.context();
  Kind& kind = context.model.kinds[id];
  if (!section.table().has("occupies")) return;
  const std::vector<KindId> grids =
      kinds_under(context.symbols, section.table(), "occupies", {}, {}, context.diagnostics);
  if (grids.empty()) return;
  const std::optional<Lattice> grid = context.model.kinds[grids[0]].grid;
  const auto rival =
      std::ranges::find(context.model.kinds, std::optional(grids[0]), &Kind::occupies);
  if (grids.size() != 1 || !grid) {
    section.error("occupies", "'occupies' names one kind that has a 'grid'");
  } else if (kind.grid) {
    section.error("occupies", "'{}' is a grid, whose cells never move", kind.name);
  } else if (kind.nav) {
    section.error("occupies",
                  "'{}' is kept off blocked tiles, which the cells of a grid know nothing of: give "
                  "it blocked = false and pace = 1",
                  kind.name);
  } else if (rival != context.model.kinds.end()) {
    section.error("occupies",
                  "'{}' occupies this grid already: make the two one kind, with a label",
                  rival->name);
  } else {
    kind.occupies = grids[0];
    const ExprId cells = operation(context, Op::Multiply, grid->columns, grid->rows);
    kind.limit =
        kind.limit ? Formula{operation(context, Op::Min, kind.limit->expr, cells), kind.limit->site}
                   : Formula{cells, site_of(context, *section.table().find("occupies"))};
  }
}

bool refuse_cells(const Lowering& lowering, size_t offset, KindId kind, std::string_view verb) {
  const KindSymbols& symbols = lowering.context.symbols.kinds[kind];
  if (symbols.is_grid)
    fail(lowering, offset, "'{}' is a grid, whose cells never {}", symbols.name, verb);
  return symbols.is_grid;
}

}  // namespace droves::loader
