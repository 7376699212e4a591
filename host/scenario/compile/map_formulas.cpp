#include "host/scenario/compile/map_formulas.h"

#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/terrain.h"
#include "host/terrain/ground.h"
#include "model/pathfinding/nav_editor.h"
#include "model/precision.h"
#include "model/tile_reader.h"

namespace droves::loader {
namespace {

/// Each different map that a kind's labels give it takes a table.
constexpr size_t kMostMaps = 16;
constexpr size_t kMostLabelCombinations = 1024;

/// The expression with some of its leaves replaced, and with what that settles worked out.
ExprId specialised(Context& context, ExprId root,
                   const std::function<ExprId(const Expr&)>& change) {
  std::map<ExprId, ExprId> done = {{kNoExpr, kNoExpr}};
  for (const ExprId id : context.model.exprs.nodes_of({root})) {
    Expr node = context.model.exprs[id];
    for (ExprId& arg : node.args) arg = done.at(arg);
    const auto is = [&](size_t arg, bool truth) {
      const std::optional<float> value = constant_value(context, node.args[arg]);
      return value && maths::holds(*value) == truth;
    };
    if (node.form != Form::Operation) {
      done[id] = change(node);
    } else if (node.op == Op::If && (is(0, true) || is(0, false))) {
      done[id] = node.args[is(0, true) ? 1 : 2];
    } else if ((node.op == Op::And || node.op == Op::Or) &&
               (is(0, node.op == Op::Or) || is(1, node.op == Op::Or))) {
      done[id] = constant(context, node.op == Op::Or ? 1 : 0);
    } else {
      done[id] = operation(context, node.op, node.args[0], node.args[1], node.args[2]);
    }
  }
  return done.at(root);
}

/// A kind's derived value reads the cell under the agent, which here is the cell under the tile.
ExprId with_cells_of_tile(Context& context, KindId kind, ExprId root) {
  return specialised(context, root, [&](Expr node) {
    const bool is_linked = node.subject.who == Who::Self && node.subject.hops() == 1;
    const Link* link =
        is_linked ? &context.model.kinds[kind].links[node.subject.via[0] - 1] : nullptr;
    if (link == nullptr || link->is_stored() || link->of == kind)
      return context.model.exprs.add(node);
    node.subject = {Who::Target, link->of};
    return node.form == Form::Found ? constant(context, 1) : context.model.exprs.add(node);
  });
}

/// The kind's own vars and genes that have a `label` and that these read, with the size of each
/// list.
std::map<uint32_t, uint32_t> labels_read(const Context& context, KindId kind,
                                         std::vector<ExprId> roots) {
  std::map<uint32_t, uint32_t> labels;
  for (const ExprId id : context.model.exprs.nodes_of(std::move(roots))) {
    const Expr& node = context.model.exprs[id];
    if (node.form != Form::Slot || node.subject != Subject{}) continue;
    if (const ListId list = context.model.kinds[kind].slots[node.index].list)
      labels[node.index] = static_cast<uint32_t>(context.model.lists[*list].labels.size());
  }
  return labels;
}

/// `combination` is a number with a digit for each label, the first lowest.
ExprId with_labels(Context& context, ExprId root, const std::map<uint32_t, uint32_t>& labels,
                   size_t combination) {
  return specialised(context, root, [&](const Expr& node) {
    size_t rest = combination;
    for (const auto& [slot, count] : labels) {
      if (node.form == Form::Slot && node.subject == Subject{} && node.index == slot)
        return constant(context, static_cast<double>(rest % count));
      rest /= count;
    }
    return context.model.exprs.add(node);
  });
}

}  // namespace

std::optional<Formula> for_each_tile(const Section& owner, std::string_view key,
                                     std::optional<KindId> kind) {
  if (!owner.table().has(key)) return std::nullopt;
  Context& context = owner.context();
  const std::string place = fmt::format("'{}'", key);
  Formula formula = owner.in({.description = place, .kind = kind, .tile = true}).formula(key, 0);
  if (formula.expr == kNoExpr) return std::nullopt;
  ExprId plain = formula.expr;
  if (kind) {
    formula.expr = with_cells_of_tile(context, *kind, formula.expr);
    const std::map<uint32_t, uint32_t> labels = labels_read(context, *kind, {formula.expr});
    plain = rewrite(context, formula.expr, [&](const Expr& node) {
      const bool is_label =
          node.form == Form::Slot && node.subject == Subject{} && labels.contains(node.index);
      return is_label ? constant(context, 0) : context.model.exprs.add(node);
    });
  }
  if (tile_reads(context.model, plain) != TileReads::Other) return formula;
  owner.error(key,
              "'{}' is worked out for each tile, so it can read only the ground, x, y, params, "
              "noise(), the world's vars and the vars of the cell that is there{}",
              key, kind ? ". Of the agent's own vars, it can read those that have a 'label'" : "");
  return std::nullopt;
}

bool is_same_everywhere(const Context& context, ExprId expr) {
  return std::ranges::none_of(context.model.exprs.nodes_of({expr}), [&](ExprId id) {
    const Form form = context.model.exprs[id].form;
    return form == Form::Slot || form == Form::LookUp || form == Form::Noise;
  });
}

ExprId is_surely(Context& context, ExprId condition, bool truth) {
  const Expr node = context.model.exprs[condition];
  if (tile_reads(context.model, condition) == TileReads::Fixed)
    return truth ? condition : operation(context, Op::Not, condition);
  if (node.form != Form::Operation) return constant(context, 0);
  if (node.op == Op::Not) return is_surely(context, node.args[0], !truth);
  if (node.op != Op::And && node.op != Op::Or) return constant(context, 0);
  const ExprId first = is_surely(context, node.args[0], truth);
  return operation(context, (node.op == Op::And) == truth ? Op::And : Op::Or, first,
                   is_surely(context, node.args[1], truth));
}

std::optional<TableChoice> tables_by_label(const Section& section, KindId id,
                                           const TableSource& source) {
  Context& context = section.context();
  const std::map<uint32_t, uint32_t> labels =
      labels_read(context, id, {source.condition, source.pace});
  TableChoice choice;
  size_t combinations = 1;
  for (const auto& [slot, count] : labels) {
    const ExprId label = operation(context, Op::Floor, agent_node(context, Form::Slot, {}, slot));
    const ExprId digit = operation(
        context, Op::Multiply,
        operation(context, Op::Clamp, label, constant(context, 0), constant(context, count - 1)),
        constant(context, static_cast<double>(combinations)));
    choice.which =
        choice.which == kNoExpr ? digit : operation(context, Op::Add, choice.which, digit);
    combinations = std::min(combinations * count, kMostLabelCombinations + 1);
  }
  std::set<uint32_t> different;
  for (size_t nth = 0; nth < combinations && combinations <= kMostLabelCombinations &&
                       different.size() <= kMostMaps;
       ++nth) {
    TableSource one = source;
    for (ExprId* expr : {&one.condition, &one.pace})
      *expr = labels.empty() ? *expr : with_labels(context, *expr, labels, nth);
    different.insert(choice.tables.emplace_back(add_table(context, one)));
  }
  if (different.size() == 1) return TableChoice{{choice.tables.front()}};
  if (!different.empty() && different.size() <= kMostMaps) return choice;
  section.error(section.table().has("blocked") ? "blocked" : "pace",
                "the labels that 'blocked' and 'pace' read may have {} combinations, which may "
                "give {} different maps",
                kMostLabelCombinations, kMostMaps);
  return std::nullopt;
}

TableChoice tables_by_width(Context& context, KindId id, const TableChoice& ground,
                            const Formula& radius) {
  Model& model = context.model;
  const float tile = context.terrain->width / static_cast<float>(model.tile_columns);
  const uint32_t widest = pathfinding::body_width(
      static_cast<float>(std::min(Precision(model).type_of(radius.expr, {id}).most, 1e30)), tile);
  if (widest == 1) return ground;
  const auto add_all = [&](TableChoice& to, ExprId size) {
    for (const uint32_t table : ground.tables)
      to.tables.push_back(
          add_table(context, {TableSource::Type::WideGrid, table, size, radius.site}));
  };
  TableChoice paths{{}, ground.which};
  if ((model.exprs.uses(radius.expr) & ~uses::kParam) == 0) {
    add_all(paths, radius.expr);
    return paths;
  }
  paths = ground;
  uint32_t narrower = 1;
  for (const uint32_t width : {2, 3, 4, 6, 8}) {
    if (narrower >= widest) break;
    const ExprId is_wider = operation(context, Op::Greater, radius.expr,
                                      constant(context, 0.5 * tile * (narrower + 0x1p-10)));
    const ExprId further = operation(context, Op::Multiply, is_wider,
                                     constant(context, static_cast<double>(ground.tables.size())));
    paths.which =
        paths.which == kNoExpr ? further : operation(context, Op::Add, paths.which, further);
    add_all(paths, constant(context, 0.5 * tile * (width - 0.5)));
    narrower = width;
  }
  return paths;
}

}  // namespace droves::loader
