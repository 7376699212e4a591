// Compiles grid kinds, whose agents are fixed cells, as in a cellular automaton.
#include <array>

#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"

namespace droves::loader {
namespace {

/// Those that share a side come first. They are the last of a grid's links.
constexpr std::array<std::array<int32_t, 2>, 8> kSteps = {
    {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};

/// The last cell of a row may be cut short by the world's edge.
ExprId middle(Context& context, ExprId place, ExprId side, ExprId length) {
  const ExprId from = operation(context, Op::Multiply, place, side);
  const ExprId to = operation(context, Op::Min, operation(context, Op::Add, from, side), length);
  return operation(context, Op::Multiply, operation(context, Op::Add, from, to),
                   constant(context, 0.5F));
}

}  // namespace

void declare_grids(Context& context) {
  Model& model = context.model;
  for (KindId id = 0; id < model.kinds.size(); ++id) {
    if (!context.symbols.kinds[id].is_grid) continue;
    const ExprId side = birth_section(context, id)
                            .in({.description = "a 'grid'", .running = false})
                            .expr("grid", 1);
    const auto cells = [&](ExprId length) {
      const ExprId count = ceiling(context, operation(context, Op::Divide, length, side));
      mark_shaping_params(model, count);
      return count;
    };
    model.kinds[id].grid = {side, cells(model.world.width), cells(model.world.height)};
    for (Kind& kind : model.kinds)
      kind.links.push_back({model.kinds[id].name, id, Link::Type::Cell});
  }
  for (KindId id = 0; id < model.kinds.size(); ++id) {
    if (!model.kinds[id].grid) continue;
    for (const auto& step : kSteps)
      model.kinds[id].links.push_back({"", id, Link::Type::Cell, kNoExpr, step});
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
  if (!check_arity(lowering, call, 1, 2)) return kNoExpr;
  const float sides =
      call.args.size() > 1 ? constant_value(context, lower(lowering, call.args[1])).value_or(0) : 4;
  if (sides != 4 && sides != 8) {
    return fail(lowering, call.args[1].offset, "around() takes in 4 cells, or 8 with the corners");
  }
  const Scope scope = {.description = "around()", .kind = kind, .each = lowering.scope.each};
  const ExprId value = lower({context, lowering.text, scope, lowering.streams}, call.args[0]);
  const auto first = static_cast<uint32_t>(context.model.kinds[*kind].links.size() - kSteps.size());
  std::vector<ExprId> terms;
  std::vector<ExprId> counts;
  for (uint32_t i = 0; i < maths::to_count(sides); ++i) {
    const std::optional<Subject> beside =
        joined(lowering.scope.subject, Subject{}.through(first + i));
    if (!beside) return fail(lowering, call.offset, too_many_links());
    counts.push_back(agent_exists(context, {{*kind, *beside}}));
    terms.push_back(operation(context, Op::If, counts.back(),
                              substitute_subject(lowering, call.offset, value, Who::Self, *beside),
                              constant(context, 0)));
  }
  const ExprId count = operation(context, Op::Max, sum_of(context, counts), constant(context, 1));
  return operation(context, Op::Divide, sum_of(context, terms), count);
}

bool refuse_cells(const Lowering& lowering, size_t offset, KindId kind, std::string_view verb) {
  const KindSymbols& symbols = lowering.context.symbols.kinds[kind];
  if (symbols.is_grid)
    fail(lowering, offset, "'{}' is a grid, whose cells never {}", symbols.name, verb);
  return symbols.is_grid;
}

}  // namespace droves::loader
