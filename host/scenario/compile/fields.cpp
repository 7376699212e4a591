#include "host/scenario/compile/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/limits.h"
#include "host/terrain/ground.h"
#include "model/limits.h"
#include "model/statements.h"

namespace droves::loader {
namespace {

/// At this rate a cell becomes the mean of itself and its four neighbours. Faster, it would
/// overshoot them.
constexpr float kFastestRate = 0.8F;
/// Nothing flows across a smaller gap, which keeps the values from becoming denormal, and so slow.
constexpr float kLeastGap = 1e-20F;

/// Reads the named value of the cell at a point.
Term sample_at(const Lowering& lowering, KindId grid, const Syntax& name,
               std::array<ExprId, 2> point) {
  Context& context = lowering.context;
  // No other read of an agent has this subject.
  const Subject cell = {Who::Self, grid + 1};
  const std::optional<Term> value = read_value(lowering, {grid, cell}, name);
  const KindSymbols& symbols = context.symbols.kinds[grid];
  if (!value) {
    return fail(lowering, name.name.offset, "the grid '{}' has no '{}'{}{}", symbols.name,
                name.name.text, name.args.empty() ? "" : " with a 'per'",
                suggestion(name.name.text, value_names(symbols)));
  }
  const ExprId sampled = rewrite(context, value->expr, [&](const Expr& node) {
    if (node.subject.who != cell.who || node.subject.which != cell.which)
      return context.model.exprs.add(node);
    if (node.form != Form::Slot || node.subject != cell) {
      return fail(lowering, name.name.offset,
                  "at a point, only a cell's own vars and formulas of them can be read: keep '{}' "
                  "in a var",
                  name.name.text);
    }
    return context.model.exprs.add({.form = Form::Sample,
                                    .subject = {Who::Self, grid},
                                    .index = node.index,
                                    .args = {point[kX], point[kY], kNoExpr}});
  });
  return {sampled, value->list};
}

bool has_diffusion(const Statements& statements) {
  bool has = false;
  for_each_statement(statements, [&](const Statement& each) { has = has || each.is_diffusion; });
  return has;
}

/// Writes the flows between the cells of one grid.
class DiffusionLowering {
 public:
  DiffusionLowering(Context& context, KindId grid) : context_(context), grid_(grid) {}

  /// Moves the rule's diffusion into `rates_`. Its rate is 0 where the statement would not run.
  void take_from(Rule& rule) {
    ExprId runs = rule.when;
    if (constant_value(context_, rule.every.expr) != 1.0F) {
      const ExprId every = op(Op::Floor, rule.every.expr);
      const ExprId clock =
          context_.model.exprs.add({.form = rule.on == Moment::Tick ? Form::Tick : Form::Day});
      const ExprId is_due = op(Op::Equal, op(Op::Modulo, clock, every), number(0));
      runs = op(Op::And, runs, op(Op::And, op(Op::GreaterEqual, every, number(1)), is_due));
    }
    take_from(rule.body, runs, !rule.claim.empty());
  }

  Statements statements() {
    Statements all;
    for (const auto& [slot, rate] : rates_) {
      if (!is_within_limits(rate)) continue;
      const ExprId share =
          op(Op::Multiply, op(Op::Min, rate.expr, number(kFastestRate)), number(0.25F));
      const ExprId across = inflow_along(slot, {share, rate.site}, {1, 0});
      const ExprId gain = op(Op::Add, across, inflow_along(slot, {share, rate.site}, {0, 1}));
      if (gain == kNoExpr) continue;
      const ExprId stencil =
          context_.model.exprs.add({.form = Form::Around, .args = {gain, gain, kNoExpr}});
      all.push_back({.type = Statement::Type::Assign,
                     .assignment = Assignment::Add,
                     .index = slot,
                     .value = {stencil, rate.site},
                     .whose = grid_,
                     .is_diffusion = true});
    }
    return all;
  }

 private:
  ExprId op(Op code, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr) const {
    return operation(context_, code, a, b, c);
  }
  ExprId number(float value) const { return constant(context_, value); }
  ExprId refuse_at(SiteId site, std::string message) const {
    context_.diagnostics.error(context_.model.sites[site].location, std::move(message));
    return kNoExpr;
  }

  bool is_within_limits(const Formula& rate) const {
    if (context_.operations > limits::kTerms)
      stop_for_too_many_terms(context_, context_.model.sites[rate.site].location);
    const ExprPool& exprs = context_.model.exprs;
    if (exprs.depth(rate.expr) <= limits::kExprDepth &&
        exprs.tree_size(rate.expr) <= limits::kExprNodes)
      return true;
    refuse_at(
        rate.site,
        fmt::format("this var's rates and their conditions have more than {} levels or {} terms",
                    limits::kExprDepth, limits::kExprNodes));
    return false;
  }

  void take_from(Statements& statements, ExprId runs, bool claims) {
    for (Statement& statement : statements) {
      if (!statement.body.empty())
        take_from(statement.body, op(Op::And, runs, statement.condition), claims);
      if (!statement.is_diffusion) continue;
      const auto [asked, site] = statement.value;
      const ExprId rate =
          op(Op::If, op(Op::And, runs, op(Op::Greater, asked, number(0))), asked, number(0));
      if (rate == kNoExpr) continue;
      if (claims || (context_.model.exprs.uses(rate) & uses::kSense) != 0) {
        refuse_at(site,
                  "a cell's neighbours must know how fast it diffuses, so that cannot depend on a "
                  "sense or a claim: keep the rate in a var");
        continue;
      }
      const auto [known, fresh] = rates_.try_emplace(statement.index, Formula{rate, site});
      if (!fresh) known->second.expr = op(Op::Add, known->second.expr, rate);
    }
    std::erase_if(statements, [](const Statement& each) { return each.is_diffusion; });
  }

  Subject cell_at(std::array<int32_t, 2> step) const {
    return Subject{}.through(link_to_neighbour(context_.model.kinds[grid_], grid_, step));
  }

  /// As the phase began. The subject of a step of 0 reads the cell's own values so.
  ExprId share_of(const Formula& share, Subject cell) const {
    return rewrite(context_, share.expr, [&](Expr node) {
      const std::optional<Subject> moved = joined(cell, node.subject);
      if (!moved) return refuse_at(share.site, too_many_links());
      node.subject = *moved;
      return context_.model.exprs.add(node);
    });
  }

  ExprId inflow_along(uint32_t slot, const Formula& share, std::array<int32_t, 2> step) const {
    const ExprId from_next = flow(slot, share, cell_at(step), true);
    return op(Op::Subtract, from_next, flow(slot, share, cell_at({-step[kX], -step[kY]}), false));
  }

  /// What the later of two cells gives to the earlier. Both work it out in the very same steps.
  ExprId flow(uint32_t slot, const Formula& share, Subject beside, bool is_later) const {
    const ExprId earlier = agent_node(context_, Form::Slot, is_later ? Subject{} : beside, slot);
    const ExprId later = agent_node(context_, Form::Slot, is_later ? beside : Subject{}, slot);
    const ExprId gap = op(Op::Subtract, later, earlier);
    const ExprId own_share = share_of(share, cell_at({0, 0}));
    const ExprId slower = op(Op::Min, own_share, share_of(share, beside));
    // Adding and removing `scale` rounds the flow to digits that both cells hold, so that a large
    // value does not overlook what a small one gains.
    const ExprId scale = op(Op::Add, op(Op::Abs, earlier), op(Op::Abs, later));
    const ExprId rounded =
        op(Op::Subtract, op(Op::Add, op(Op::Multiply, slower, gap), scale), scale);
    ExprId flows = op(Op::Greater, op(Op::Abs, gap), number(kLeastGap));
    if (const std::optional<ExprId> open = is_open_towards(beside))
      flows = op(Op::And, flows, *open);
    return op(Op::If, agent_node(context_, Form::Found, beside),
              op(Op::If, flows, rounded, number(0)), number(0));
  }

  /// Empty if nothing is opaque.
  std::optional<ExprId> is_open_towards(Subject beside) const {
    const std::optional<Formula>& opaque = context_.movement.opaque;
    if (!context_.terrain || !opaque || constant_value(context_, opaque->expr) == 0.0F)
      return std::nullopt;
    const Model& model = context_.model;
    const float side = value_at_load(context_, model.kinds[grid_].grid.value().side).value_or(0);
    const float wide = context_.terrain->width / static_cast<float>(model.tile_columns);
    const float high = context_.terrain->height / static_cast<float>(model.tile_rows);
    const auto is_opaque = [&](Subject cell) {
      if (side == wide && side == high)
        return read_on_tile(context_, *opaque, agent_node(context_, Form::Id, cell));
      const ExprId x = agent_node(context_, Form::Slot, cell, kX);
      return read_on_tile(context_, *opaque, x, agent_node(context_, Form::Slot, cell, kY));
    };
    const ExprId own = is_opaque({});
    const ExprId open = op(Op::Not, op(Op::Or, own, is_opaque(beside)));
    // Between the centres of larger cells there are other tiles.
    return side <= std::min(wide, high) ? open
                                        : op(Op::And, open, line_of_sight(context_, {}, beside));
  }

  Context& context_;
  KindId grid_;
  std::map<uint32_t, Formula> rates_;  ///< By slot.
};

}  // namespace

std::optional<Term> lower_sample(const Lowering& lowering, const Syntax& call) {
  Context& context = lowering.context;
  const Scope& scope = lowering.scope;
  const std::optional<KindId> grid = call.owners.size() == 1
                                         ? context.symbols.kind_names.index_of(call.owners[0].text)
                                         : std::nullopt;
  if (!grid || !context.symbols.kinds[*grid].is_grid ||
      contains({"doing", "dna", "sum", "mean"}, call.name.text))
    return std::nullopt;
  if (!scope.running || !scope.links || scope.tile || (!scope.kind && !scope.aggregates)) {
    return fail(lowering, call.offset, "a grid cannot be read at a point in {}; a rule can read it",
                scope.description);
  }
  if (!check_arity(lowering, call, 2, 2)) return kNoExpr;
  const Lowering inner = outside_rows(lowering);
  const std::array point = {lower(inner, call.args[kX]), lower(inner, call.args[kY])};
  for (const uint32_t axis : {kX, kY}) {
    if (point[axis] == kNoExpr) return kNoExpr;
    if ((context.model.exprs.uses(point[axis]) & uses::kChild) == 0) continue;
    return fail(lowering, call.args[axis].offset,
                "in an argument of spawn() or breed(), this point cannot differ from one newborn "
                "to the next; a birth rule can read the grid");
  }
  const Syntax name = {
      .type = Syntax::Type::Name, .offset = call.offset, .name = call.name, .args = call.indices};
  return sample_at(inner, *grid, name, point);
}

std::optional<Statement> lower_diffuse(const Lowering& lowering, const Syntax& call) {
  Context& context = lowering.context;
  const std::optional<KindId> kind = lowering.scope.kind;
  if (!kind || !context.symbols.kinds[*kind].is_grid || !lowering.scope.is_timed_rule) {
    return refuse(lowering, call.offset,
                  "diffuse() stands only in a tick, dawn or dusk rule of a kind that has a 'grid'");
  }
  if (!check_arity(lowering, call, 2, 2)) return std::nullopt;
  const KindSymbols& symbols = context.symbols.kinds[*kind];
  const Syntax& name = call.args[0];
  const bool is_name = name.type == Syntax::Type::Name && name.owners.empty();
  const VarSymbol* var = is_name ? find_var(symbols.variables, name.name.text) : nullptr;
  if (var == nullptr || var->entry == nullptr || var->is_gene || var->list) {
    return refuse(lowering, name.offset,
                  "diffuse() first takes one of the cell's own vars that has no 'label'{}",
                  var == nullptr ? suggestion(name.name.text, symbols.vars.keys()) : "");
  }
  Statement block = {.type = Statement::Type::When, .condition = constant(context, 1)};
  for_each_element(lowering, name, var->per, false, [&](const Lowering& one, const Syntax& part) {
    const std::optional<Element> element = element_of(one, *var, part);
    const ExprId rate = lower(one, call.args[1]);
    if (!element) return;
    if (element->which != kNoExpr) {
      fail(one, name.offset, "in diffuse(), brackets hold a label or 'each'");
      return;
    }
    const float asked = constant_value(context, rate).value_or(0);
    if (asked < 0 || asked > kFastestRate) {
      context.diagnostics.warn(locate(one.text, call.args[1].offset),
                               "a rate is a share from 0 to {}, so this counts as {}", kFastestRate,
                               asked < 0 ? 0.0F : kFastestRate);
    }
    block.body.push_back({.type = Statement::Type::Assign,
                          .index = element->slot,
                          .value = formula_of(one, rate),
                          .is_diffusion = true});
  });
  return block;
}

void hoist_diffusion(Context& context, KindId grid, std::vector<Rule>& rules) {
  for (const Moment moment : {Moment::Dawn, Moment::Tick, Moment::Dusk}) {
    DiffusionLowering diffusion(context, grid);
    for (Rule& rule : rules) {
      if (rule.on == moment && has_diffusion(rule.body)) diffusion.take_from(rule);
    }
    Rule first;
    first.body = diffusion.statements();
    if (first.body.empty()) continue;
    first.on = moment;
    first.when = constant(context, 1);
    first.every = {first.when, first.body.front().value.site};
    rules.insert(rules.begin(), std::move(first));
  }
}

}  // namespace droves::loader
