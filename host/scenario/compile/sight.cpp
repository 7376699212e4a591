// Compiles lines of sight, and a sense's `sight`, `cone` and `remembers`.
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/terrain.h"

namespace droves::loader {
namespace {

using PointExprs = std::array<ExprId, 2>;

ExprId is_clear(Context& context, PointExprs from, PointExprs to) {
  if (std::ranges::count(std::array{from[kX], from[kY], to[kX], to[kY]}, kNoExpr) != 0)
    return kNoExpr;
  const std::optional<Formula>& opaque = context.movement.opaque;
  if (!context.terrain || !opaque || constant_value(context, opaque->expr) == 0.0F)
    return constant(context, 1);
  ExprPool& exprs = context.model.exprs;
  const auto point = [&](PointExprs at) {
    return exprs.add({.form = Form::Point, .args = {at[kX], at[kY], kNoExpr}});
  };
  const uint32_t table = add_table(
      context, {.type = TableSource::Type::Sight, .site = opaque->site, .opaque = opaque->expr});
  return exprs.add(
      {.form = Form::Clear, .index = table, .args = {point(from), point(to), kNoExpr}});
}

PointExprs position_of(Context& context, Subject subject) {
  return {agent_node(context, Form::Slot, subject, kX),
          agent_node(context, Form::Slot, subject, kY)};
}

/// Whether `other` is within half of the angle of the heading.
ExprId is_in_cone(Context& context, ExprId angle) {
  const auto op = [&](Op code, ExprId a, ExprId b = kNoExpr) {
    return operation(context, code, a, b);
  };
  const ExprId heading = agent_node(context, Form::Slot, {}, kHeading);
  const auto part = [&](uint32_t axis, Op of_heading) {
    const ExprId offset = agent_node(context, Form::Offset, {Who::Other}, axis);
    return op(Op::Multiply, offset, op(of_heading, heading));
  };
  const ExprId across = part(kX, Op::Cos);
  const ExprId ahead = op(Op::Add, across, part(kY, Op::Sin));
  // A whole turn takes in those who are right behind, whatever the rounding.
  const ExprId is_whole = op(Op::GreaterEqual, angle, constant(context, 2 * maths::kPi - 1e-4));
  const ExprId least = operation(context, Op::If, is_whole, constant(context, -2),
                                 op(Op::Cos, op(Op::Multiply, angle, constant(context, 0.5))));
  return op(Op::GreaterEqual, ahead,
            op(Op::Multiply, agent_node(context, Form::Distance, {Who::Other}), least));
}

void add_sight(const Section& section, Sense& sense) {
  Context& context = section.context();
  if (section.table().has("cone")) {
    sense.cone = section.expr("cone", 0);
    const float angle = value_at_load(context, sense.cone).value_or(0);
    if (angle < 0 || angle > 7)
      section.error("cone", "'cone' is an angle in radians, from 0 to 2 * pi, and cannot be {}",
                    angle);
    sense.in_cone = is_in_cone(context, sense.cone);
    sense.where = operation(context, Op::And, sense.where, sense.in_cone);
  }
  if (section.table().flag("sight", false)) {
    const PointExprs own = position_of(context, {});
    sense.in_sight = is_clear(context, own, position_of(context, {Who::Other}));
    sense.where = operation(context, Op::And, sense.where, sense.in_sight);
  }
  if (section.table().has("remembers")) sense.remembers = section.formula("remembers", 0);
}

}  // namespace

ExprId lower_clear(const Lowering& lowering, const Syntax& call) {
  if (!require_running(lowering, call.offset, "clear") || !check_arity(lowering, call, 4, 4))
    return kNoExpr;
  Context& context = lowering.context;
  std::array<ExprId, 4> args = {};
  for (size_t i = 0; i < args.size(); ++i) {
    args[i] = lower(outside_rows(lowering), call.args[i]);
    if (context.model.world.wraps)
      args[i] =
          operation(context, Op::Modulo, args[i],
                    context.model.exprs.add({.form = i % 2 == 0 ? Form::Width : Form::Height}));
  }
  if (!context.movement.is_known && has_terrain(context))
    return fail(lowering, call.offset, "clear() cannot stand in {}", lowering.scope.description);
  return is_clear(context, {args[0], args[1]}, {args[2], args[3]});
}

void compile_sight(const Section& kind, KindId id) {
  const Section senses =
      kind.child("senses").in({.description = "a sense's 'cone' or 'remembers'", .kind = id});
  for (Sense& sense : kind.context().model.kinds[id].senses) {
    if (!sense.link) add_sight(senses.child(sense.name), sense);
  }
}

std::optional<ExprId> read_memory(const Lowering& lowering, const AgentRefs& agents,
                                  const Syntax& name) {
  constexpr std::array<std::string_view, kMemoryWords> kNames = {"last_x", "last_y", "remembered"};
  const auto word =
      static_cast<uint32_t>(std::ranges::find(kNames, name.name.text) - kNames.begin());
  if (word == kMemoryWords || agents.empty() || !name.args.empty()) return std::nullopt;
  const Subject sense = agents.front().subject;
  if (sense.who != Who::Find || sense.hops() != 0) return std::nullopt;
  const SymbolTable& symbols = lowering.context.symbols;
  const std::string_view sense_name = name.owners.front().text;
  if (symbols.kinds[lowering.scope.kind.value()].senses.child(sense_name).has("remembers"))
    return agent_node(lowering.context, Form::Memory, sense, word);
  if (has_value(symbols.kinds[agents.front().kind], name.name.text)) return std::nullopt;
  return fail(lowering, name.name.offset,
              "'{}' has no memory: give the sense 'remembers', a number of ticks", sense_name);
}

}  // namespace droves::loader
