// Compiles a kind's senses, and finds the order in which they are taken.
#include <algorithm>
#include <numbers>

#include "host/scenario/compile/brains.h"
#include "host/scenario/keys.h"
#include "host/scenario/topological_sort.h"

namespace droves::loader {
namespace {

/// The centres of cells are rounded, and so may be a little further apart than a cell's side.
ExprId with_room_for_rounding(Context& context, ExprId within) {
  const World& world = context.model.world;
  const ExprId error =
      operation(context, Op::Multiply, operation(context, Op::Max, world.width, world.height),
                constant(context, 0x1p-21));
  const ExprId most = operation(context, Op::Multiply, within, constant(context, 1.0 / 16));
  return operation(context, Op::Add, within, operation(context, Op::Min, error, most));
}

/// A square is the circle round it, with a filter.
void make_square(Context& context, Sense& sense) {
  const ExprId half = sense.reach != kNoExpr ? sense.reach : sense.within.expr;
  for (const uint32_t axis : {kY, kX}) {
    const ExprId apart =
        operation(context, Op::Abs, agent_node(context, Form::Offset, {Who::Other}, axis));
    const ExprId inside = operation(context, Op::LessEqual, apart, half);
    sense.where = operation(context, Op::And, inside, sense.where);
    sense.in_square = axis == kY ? inside : operation(context, Op::And, inside, sense.in_square);
  }
  sense.reach =
      operation(context, Op::Multiply, half, constant(context, std::numbers::sqrt2 * (1 + 1e-6)));
}

void fill_sense(const Section& section, Sense& sense) {
  section.table().allow(keys::kSense);
  if (!section.table().has("within")) {
    section.error("within", "'{}' needs 'within': how far it reaches, or \"inf\"",
                  section.table().path());
  }
  Scope gate = section.scope();
  gate.senses = true;
  sense.when = section.in(gate).expr("when", 1);
  sense.within = section.in(gate).formula("within", 0);

  Scope pair = section.scope();
  pair.description = "a sense's 'where' or 'best'";
  pair.other = sense.of;
  pair.salt = Salt::OtherId;
  sense.where = section.in(pair).expr("where", 1);
  if (section.table().has("best")) sense.best = section.in(pair).formula("best", 0);
  Context& context = section.context();
  const bool is_square = section.table().choice("shape", keys::kRanges) == 1U;
  const auto is_on_cells = [&](KindId kind) {
    return kind != kUnknownKind && (context.symbols.kinds[kind].is_grid ||
                                    context.symbols.kinds[kind].table.has("occupies"));
  };
  if (is_square || (is_on_cells(section.scope().kind.value()) && is_on_cells(sense.of)))
    sense.reach = with_room_for_rounding(context, sense.within.expr);
  if (is_square) make_square(context, sense);
}

/// The parts of senses that an expression reads.
void find_senses_read(const ExprPool& pool, ExprId id, std::set<ExprId>& seen,
                      std::set<uint32_t>& parts) {
  if (id == kNoExpr || (pool.uses(id) & uses::kSense) == 0 || !seen.insert(id).second) return;
  if (pool[id].subject.who == Who::Find) parts.insert(pool[id].subject.which);
  for (const ExprId arg : pool[id].args) find_senses_read(pool, arg, seen, parts);
}

void assign_rounds(Context& context, KindId id) {
  const KindSymbols& symbols = context.symbols.kinds[id];
  std::vector<Sense>& senses = context.model.kinds[id].senses;
  std::vector<DependencyNode> list;
  for (const Value& entry : symbols.senses.entries()) {
    const Sense& sense = senses[symbols.sensed[list.size()].first];
    std::set<ExprId> seen;
    std::set<uint32_t> parts;
    for (const ExprId gate : {sense.when, sense.within.expr})
      find_senses_read(context.model.exprs, gate, seen, parts);
    DependencyNode& node = list.emplace_back(DependencyNode{entry.key, locate(entry.key_at), {}});
    for (const uint32_t part : parts)
      node.needs.push_back(symbols.senses.index_of(senses[part].name).value());
    node.needs.erase(std::unique(node.needs.begin(), node.needs.end()), node.needs.end());
  }
  for (const uint32_t index : dependency_order(list, "senses", context.diagnostics)) {
    uint32_t round = 0;
    for (const uint32_t need : list[index].needs)
      round = std::max(round, senses[symbols.sensed[need].first].round + 1);
    const uint32_t first = symbols.sensed[index].first;
    for (uint32_t part = 0; part < senses[first].parts; ++part) senses[first + part].round = round;
  }
}

}  // namespace

void compile_senses(const Section& kind, KindId id) {
  Context& context = kind.context();
  const Section senses = kind.child("senses").in({.description = "a sense", .kind = id});
  const std::span<const Value> entries = senses.table().entries();
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto& [first, kinds] = context.symbols.kinds[id].sensed[i];
    for (uint32_t part = 0; part < std::max<size_t>(kinds.size(), 1); ++part) {
      Sense& sense = context.model.kinds[id].senses[first + part];
      sense.name = entries[i].key;
      sense.of = kinds.empty() ? kUnknownKind : kinds[part];
      sense.parts = part == 0 ? std::max(static_cast<uint32_t>(kinds.size()), 1U) : 0;
      fill_sense(senses.child(sense.name), sense);
    }
  }
  assign_rounds(context, id);
}

void find_picking_senses(Context& context, KindId id) {
  Kind& kind = context.model.kinds[id];
  for (uint32_t i = 0; i < kind.senses.size(); ++i) {
    Sense& sense = kind.senses[i];
    const bool is_totalled =
        sense.counted || std::ranges::count(kind.sums, i, &SenseSum::sense) != 0;
    sense.picks = !is_totalled || sense.parts != 1 || sense.best || sense.remembers ||
                  kind.brain.reads_travel || context.picking_senses.contains({id, i}) ||
                  std::ranges::count(kind.actions, std::optional(i), &Action::target) != 0;
  }
}

}  // namespace droves::loader
