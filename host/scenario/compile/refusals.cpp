// Builds the test for when an action whose claim or seat was refused is worth choosing again.
#include <fmt/format.h>

#include <algorithm>

#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/topological_sort.h"
#include "model/statements.h"

namespace droves::loader {
namespace {

/// A test that cannot be written, as it would pass through too many links, is `kNoExpr`.
class RefusalTest {
 public:
  RefusalTest(Context& context, KindId kind)
      : context_(context), model_(context.model), kind_(kind) {}

  ExprId of(const Action& action) {
    ExprId seat = kNoExpr;
    if (action.seat == Seat::Decision) {
      for (const Sense& aim : target_senses(model_.kinds[kind_], action)) {
        const Subject target = {Who::Target, aim.of};
        seat = either(seat, both(read(Form::Found, target), read(Form::Free, target)));
      }
    }
    const ExprId claim = claim_fits(action);
    if (seat == kNoExpr || claim == kNoExpr) return seat == kNoExpr ? claim : seat;
    return both(seat, claim);
  }

 private:
  ExprId with(Op op, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr) {
    return operation(context_, op, a, b, c);
  }
  ExprId both(ExprId a, ExprId b) { return with(Op::And, a, b); }
  ExprId either(ExprId so_far, ExprId more) {
    return so_far == kNoExpr ? more : with(Op::Or, so_far, more);
  }
  ExprId read(Form form, Subject subject, uint32_t index = 0) {
    return agent_node(context_, form, subject, index);
  }

  /// Rewrites an expression about an agent itself so that it reads another agent.
  ExprId read_on(ExprId expr, Subject owner) {
    return rewrite(context_, expr, [&](Expr node) {
      const std::optional<Subject> moved = joined(owner, node.subject);
      node.subject = moved.value_or(owner);
      return moved ? model_.exprs.add(node) : kNoExpr;
    });
  }

  /// Then it cannot be told beforehand whether the claim will fit.
  static bool works_towards(const Action& action, const Statement& claim) {
    bool does = false;
    for_each_statement(action.during, [&](const Statement& each) {
      const bool is_own =
          each.type == Statement::Type::Assign && claim.type == Statement::Type::WriteAgent;
      does = does || ((each.type == claim.type || is_own) && each.whom == claim.whom &&
                      claim.overlaps(each));
    });
    return does && claims_to_finish(action);
  }

  ExprId claim_fits(const Action& action) {
    std::vector<ExprId> parts(claim_parts(action.claim), kNoExpr);
    for (const Statement& claim : action.claim) {
      const ExprId fits = claim.type == Statement::Type::SetLink
                              ? link_fits(claim)
                              : write_fits(claim, amount_with_earlier(action.claim, claim));
      if (fits == kNoExpr || works_towards(action, claim)) return kNoExpr;
      parts[claim.part] = either(parts[claim.part], fits);
    }
    return parts.empty() ? kNoExpr : all_of(parts);
  }

  /// Halving keeps the expression shallow for a long list.
  ExprId all_of(std::span<const ExprId> tests) {
    if (tests.size() == 1) return tests[0];
    const ExprId early = all_of(tests.first(tests.size() / 2));
    return both(early, all_of(tests.subspan(tests.size() / 2)));
  }

  /// What a write adds, together with the earlier ones in its list that do the same to its var.
  ExprId amount_with_earlier(const Claim& list, const Statement& claim) {
    const auto var_of = [](const Statement& write) {
      return std::tie(write.type, write.assignment, write.index, write.which, write.whom,
                      write.whose);
    };
    ExprId total = claim.value.expr;
    for (const Statement& other : list) {
      if (other.part < claim.part && var_of(other) == var_of(claim))
        total = with(Op::Add, total, other.value.expr);
    }
    return claim.assignment == Assignment::Add ? total : with(Op::Negate, total);
  }

  ExprId write_fits(const Statement& claim, ExprId amount) {
    const bool on_world = claim.type == Statement::Type::WriteWorld;
    ExprId fits = constant(context_, 0);
    for (uint32_t i = 0; i < claim.span; ++i) {
      const uint32_t slot = claim.slot_at(i);
      const Slot& var = (on_world ? model_.world.vars : model_.kinds[claim.whose].slots)[slot];
      const auto bound = [&](ExprId expr) { return on_world ? expr : read_on(expr, claim.whom); };
      const ExprId held =
          on_world ? read(Form::WorldVar, {}, slot) : read(Form::Slot, claim.whom, slot);
      const ExprId total = with(Op::Add, held, amount);
      const ExprId adds = with(Op::Greater, amount, constant(context_, 0));
      const ExprId over = with(Op::Greater, total, bound(var.max));
      const ExprId passes = with(Op::If, adds, over, with(Op::Less, total, bound(var.min)));
      ExprId this_fits = with(Op::Not, passes);
      if (claim.which != kNoExpr) {
        const ExprId which = with(Op::Floor, claim.which);
        this_fits = both(with(Op::Equal, which, constant(context_, i)), this_fits);
      }
      fits = i == 0 ? this_fits : with(Op::Or, fits, this_fits);
    }
    return on_world ? fits : both(read(Form::Found, claim.whom), fits);
  }

  ExprId link_fits(const Statement& claim) {
    ExprId any = kNoExpr;
    for (const Subject& to : claim.to) {
      const ExprId fits = link_fits(claim, to);
      if (fits == kNoExpr) return kNoExpr;
      any = either(any, fits);
    }
    return any;
  }

  ExprId link_fits(const Statement& claim, Subject to) {
    const Link link = model_.kinds[kind_].links[claim.index];
    const ExprId own = read(Form::Found, Subject{}.through(claim.index));
    const ExprId found = read(Form::Found, to);
    if (link.type == Link::Type::Mutual) {
      if (to.hops() == limits::kLinkHops) return kNoExpr;
      return both(found,
                  with(Op::Not, with(Op::Or, own, read(Form::Found, to.through(claim.index)))));
    }
    const ExprId holders =
        with(Op::Add, read(Form::Tally, to, holders_of(claim.index)), constant(context_, 1));
    const ExprId has_room = with(Op::Not, with(Op::Greater, holders, read_on(link.limit, to)));
    const ExprId holds_it = model_.exprs.add({.form = Form::Same, .args = {own, found, kNoExpr}});
    return both(found, with(Op::Or, holds_it, has_room));
  }

  /// The tally that counts those who hold a link.
  uint32_t holders_of(uint32_t index) {
    const Link& link = model_.kinds[kind_].links[index];
    std::vector<Tally>& tallies = model_.kinds[link.of].tallies;
    const std::string name = fmt::format("self.holders.{}.{}", model_.kinds[kind_].name, link.name);
    const auto [known, fresh] =
        context_.tallies.try_emplace({link.of, name}, static_cast<uint32_t>(tallies.size()));
    if (fresh) {
      model_.tallies.emplace_back(link.of, known->second);
      tallies.push_back({name, {{kind_, index}}});
    }
    return known->second;
  }

  Context& context_;
  Model& model_;
  KindId kind_;
};

/// The action's `fits`, with the agent that `place_of` gives for each kind in place of its target.
template <class PlaceOf>
ExprId fits_with(Context& context, const Action& action, PlaceOf place_of) {
  return rewrite(context, action.fits, [&](Expr node) {
    if (node.subject.who == Who::Target) {
      const Subject agent = place_of(node.subject.which);
      node.subject = {agent.who, agent.which, node.subject.via};
    }
    return context.model.exprs.add(node);
  });
}

ExprId is_unrefused(Context& context, uint32_t action) {
  return operation(context, Op::Not,
                   context.model.exprs.add({.form = Form::Refused, .index = action}));
}

/// Once an advert's claim has been refused, an object where it would not fit makes no offer, and so
/// does not hide the offers of others.
void narrow_offers(Context& context, Kind& kind, uint32_t index) {
  const Action& action = kind.actions[index];
  const uint32_t reads = context.model.exprs.uses(action.fits);
  if (action.claim.empty() || (reads & uses::kTarget) == 0 || (reads & uses::kSense) != 0) return;
  const ExprId fits = fits_with(context, action, [](KindId) { return Subject{Who::Other}; });
  ExprId& where = kind.senses[action.target.value()].where;
  where = operation(context, Op::And, where,
                    operation(context, Op::Or, is_unrefused(context, index), fits));
}

/// A sequence does not start while a later step would be refused again, unless the steps before
/// that one might change the answer. Otherwise it would repeat those steps for ever.
class SequenceGuard {
 public:
  SequenceGuard(Context& context, const Kind& kind) : context_(context), kind_(kind) {}

  ExprId guarded_when(const TreeNode& sequence) {
    when_ = sequence.when;
    follow(sequence, true);
    return when_;
  }

 private:
  /// The children of a selector need not run.
  void follow(const TreeNode& node, bool is_needed) {
    for (const TreeNode::Child child : node.children) {
      const bool must_run = is_needed && node.is_sequence;
      if (child.is_node) {
        follow(kind_.brain.nodes[child.index], must_run);
        continue;
      }
      if (must_run && !earlier_.empty()) guard_against(child.index);
      earlier_.push_back(&kind_.actions[child.index]);
    }
  }

  bool might_be_helped(const Action& action) const {
    const std::vector<uint32_t> read =
        indices_read(context_.model.exprs, {action.fits}, Form::Slot);
    bool might = false;
    const auto look = [&](const Statement& each) {
      const bool is_read =
          std::ranges::any_of(read, [&](uint32_t slot) { return each.may_write(slot); });
      if (each.type == Statement::Type::When || each.type == Statement::Type::Emit) return;
      might = might || each.type != Statement::Type::Assign || is_read;
    };
    for (const Action* step : earlier_) {
      for (const Statements* list : {&step->claim, &step->begin, &step->during, &step->finish})
        for_each_statement(*list, look);
    }
    return might;
  }

  void guard_against(uint32_t index) {
    const Action& action = kind_.actions[index];
    if (action.fits == kNoExpr || might_be_helped(action)) return;
    const std::span<const Sense> aims = target_senses(kind_, action);
    const auto find_of = [&](KindId of) {
      const auto part = std::ranges::find(aims, of, &Sense::of) - aims.begin();
      return Subject{Who::Find, action.target.value() + static_cast<uint32_t>(part)};
    };
    ExprId may_try = operation(context_, Op::Or, is_unrefused(context_, index),
                               fits_with(context_, action, find_of));
    // With no target in sight, the earlier steps may lead to one.
    ExprId found = constant(context_, aims.empty() ? 1 : 0);
    for (const Sense& aim : aims) {
      found =
          operation(context_, Op::Or, found, agent_node(context_, Form::Found, find_of(aim.of)));
    }
    may_try = operation(context_, Op::Or, operation(context_, Op::Not, found), may_try);
    when_ = operation(context_, Op::And, when_, may_try);
  }

  Context& context_;
  const Kind& kind_;
  ExprId when_ = kNoExpr;
  std::vector<const Action*> earlier_;
};

}  // namespace

void write_refusal_tests(Context& context) {
  for (KindId id = 0; id < context.model.kinds.size(); ++id) {
    Kind& kind = context.model.kinds[id];
    const auto& adverts = context.symbols.expansion.adverts.at(kind.name);
    for (uint32_t i = 0; i < kind.actions.size(); ++i) {
      Action& action = kind.actions[i];
      action.fits = RefusalTest(context, id).of(action);
      if (action.fits != kNoExpr && adverts.contains(action.name)) narrow_offers(context, kind, i);
    }
    for (TreeNode& node : kind.brain.nodes) {
      if (node.is_sequence) node.when = SequenceGuard(context, kind).guarded_when(node);
    }
  }
}

}  // namespace droves::loader
