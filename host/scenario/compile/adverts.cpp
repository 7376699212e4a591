// Compiles adverts (smart objects): `relief`, a brain's `needs`, and the senses that find the best
// offer.
#include <algorithm>

#include "host/scenario/compile/brains.h"
#include "host/scenario/compile/kinds.h"

namespace droves::loader {
namespace {

/// The formula that a table gives each var, by slot. One with a `per` may have a table by label.
std::map<uint32_t, Formula> by_slot(const Section& section) {
  Context& context = section.context();
  const KindSymbols& kind = context.symbols.kinds[section.scope().kind.value()];
  std::map<uint32_t, Formula> formulas;
  for (const Value& entry : section.table().entries()) {
    const VarSymbol* var = find_var(kind.variables, entry.key);
    if (var == nullptr || var->entry == nullptr || var->is_gene) {
      context.diagnostics.error(locate(entry.key_at), "kind '{}' has no var '{}'{}", kind.name,
                                entry.key, suggestion(entry.key, kind.vars.keys()));
      continue;
    }
    for (uint32_t i = 0; i < var->slots; ++i) {
      const Formula formula = section.for_element(var->per, i).element(entry.key, 0);
      if (constant_value(context, formula.expr) != 0.0F) formulas[var->first + i] = formula;
    }
  }
  return formulas;
}

std::map<uint32_t, Formula> need_weights(Context& context, KindId kind) {
  return by_slot(birth_section(context, kind)
                     .child("brain")
                     .child("needs")
                     .in({.description = "a brain", .kind = kind, .senses = true}));
}

class AdvertLowering {
 public:
  AdvertLowering(const Section& section, const Kind& kind, const Action& action)
      : section_(section), context_(section.context()), kind_(kind), action_(action) {}

  /// A term that reads a sense is left to the decision, where all of `when` is tested anyway.
  ExprId filter() const {
    std::vector<ExprId> terms;
    if (action_.when != kNoExpr) terms = context_.model.exprs.terms(action_.when);
    ExprId all = constant(context_, 1);
    for (const ExprId term : terms) {
      if (!reads(term, uses::kSense) || reads(term, uses::kTarget))
        all = operation(context_, Op::And, all, read_on_candidate("when", term));
    }
    if (action_.seat != Seat::Decision) return all;
    const ExprId free = agent_node(context_, Form::Free, {Who::Other});
    return operation(context_, Op::And, all,
                     operation(context_, Op::Greater, free, constant(context_, 0)));
  }

  /// Empty if every offer would score the same.
  std::optional<Formula> score() const {
    bool differs = reads(action_.weight.expr, uses::kTarget);
    ExprId product = constant(context_, 1);
    for (const Formula& consideration : action_.considerations) {
      differs = differs || reads(consideration.expr, uses::kTarget);
      product = operation(context_, Op::Multiply, product,
                          operation(context_, Op::Unit, consideration.expr));
    }
    if (!differs) return std::nullopt;
    if (kind_.brain.compensate && action_.considerations.size() > 1) {
      const ExprId lack = operation(context_, Op::Subtract, constant(context_, 1), product);
      const ExprId make_up =
          constant(context_, 1 - 1 / static_cast<float>(action_.considerations.size()));
      product = operation(context_, Op::Add, product,
                          operation(context_, Op::Multiply,
                                    operation(context_, Op::Multiply, lack, make_up), product));
    }
    const ExprId score = operation(context_, Op::Multiply, action_.weight.expr, product);
    return Formula{read_on_candidate("consider", score),
                   section_.implied_site("consider", "its score")};
  }

 private:
  bool reads(ExprId expr, uint32_t what) const {
    return expr != kNoExpr && (context_.model.exprs.uses(expr) & what) != 0;
  }

  /// With `other` in place of the target.
  ExprId read_on_candidate(std::string_view key, ExprId expr) const {
    if (reads(expr, uses::kSense)) {
      section_.error(key,
                     "offers are compared while the senses are taken, so what tells them apart "
                     "cannot read a sense");
    }
    return rewrite(context_, expr, [&](Expr node) {
      if (node.subject.who == Who::Target) node.subject = {Who::Other, 0, node.subject.via};
      return context_.model.exprs.add(node);
    });
  }

  const Section& section_;
  Context& context_;
  const Kind& kind_;
  const Action& action_;
};

}  // namespace

void add_relief(const Section& section, Action& action) {
  if (!section.table().has("relief")) return;
  Context& context = section.context();
  const std::map<uint32_t, Formula> weights = need_weights(context, section.scope().kind.value());
  Statements reliefs;
  std::vector<ExprId> terms;
  for (const auto& [slot, relief] : by_slot(section.child("relief"))) {
    reliefs.push_back({.type = Statement::Type::Assign,
                       .assignment = Assignment::Subtract,
                       .index = slot,
                       .value = relief,
                       .whose = section.scope().kind.value()});
    if (weights.contains(slot))
      terms.push_back(operation(context, Op::Multiply, weights.at(slot).expr, relief.expr));
  }
  if (terms.empty()) {
    context.diagnostics.warn(
        section.table().location_of("relief"),
        "'{}' scores 0: its brain's 'needs' gives no worth to what it relieves", action.name);
  }
  action.finish.insert(action.finish.begin(), reliefs.begin(), reliefs.end());
  action.considerations.push_back(
      {sum_of(context, terms), site_of(context, *section.table().find("relief"))});
}

void check_needs(const Section& kind) { need_weights(kind.context(), kind.scope().kind.value()); }

void compile_advert_senses(const Section& kind) {
  Context& context = kind.context();
  Kind& user = context.model.kinds[kind.scope().kind.value()];
  for (const Action& action : user.actions) {
    if (!context.symbols.expansion.adverts.at(user.name).contains(action.name) || !action.target)
      continue;
    const Section section = kind.child("actions").child(action.name);
    if (user.brain.type != Brain::Type::Utility) {
      section.error("for", "an advert is for a utility brain, and '{}' has another", user.name);
    }
    const AdvertLowering advert(section, user, action);
    user.senses[*action.target].where = advert.filter();
    user.senses[*action.target].best = advert.score();
  }
}

}  // namespace droves::loader
