#include "model/model.h"

#include <algorithm>
#include <numeric>

namespace droves {

bool Statement::overlaps(const Statement& other) const {
  for (uint32_t nth = 0; nth < span; ++nth) {
    if (other.may_write(slot_at(nth))) return true;
  }
  return false;
}

bool walks(const Kind& kind) {
  return std::ranges::any_of(kind.actions,
                             [](const Action& action) { return action.move != Move::Stay; });
}

bool goes_to_goals(const Kind& kind) {
  return std::ranges::count(kind.actions, Move::To, &Action::move) != 0;
}

bool uses_pathfinding(const Kind& kind) { return (kind.nav || kind.radius) && walks(kind); }

bool chases(const Model& model, const Kind& kind, const Action& action) {
  return goes_to_target(action) &&
         std::ranges::any_of(target_senses(kind, action),
                             [&](const Sense& aim) { return walks(model.kinds[aim.of]); });
}

bool faces_goal(const Kind& kind, const Action& action) {
  return action.move == Move::To ||
         (action.move == Move::Stay && (action.target || action.to) && !kind.steers);
}

bool has_extended_point(const Kind& kind, const Action& action) {
  return action.to && kind.slots[kX].type.extended && !uses_pathfinding(kind);
}

bool kills(const Action& action) {
  return std::ranges::count(action.finish, Statement::Type::Kill, &Statement::type) != 0;
}

bool claims_to_begin(const Action& action) {
  return !action.claim.empty() && (!action.begin.empty() || !action.undo.empty());
}

bool claims_to_finish(const Action& action) {
  return !action.claim.empty() && !claims_to_begin(action);
}

bool claims_to_kill(const Action& action) { return claims_to_finish(action) && kills(action); }

uint32_t claim_parts(const Claim& claim) { return claim.empty() ? 0 : claim.back().part + 1; }

bool has_joint_claims(const Model& model) {
  const auto has_list = [](const auto& owner) { return claim_parts(owner.claim) > 1; };
  return std::ranges::any_of(model.kinds, [&](const Kind& kind) {
    return std::ranges::any_of(kind.rules, has_list) ||
           std::ranges::any_of(kind.actions, has_list) ||
           std::ranges::any_of(kind.actions, claims_to_kill);
  });
}

bool has_undo(const Kind& kind) {
  return std::ranges::any_of(kind.actions,
                             [](const Action& action) { return !action.undo.empty(); });
}

bool goes_to_target(const Action& action) { return action.target && action.move == Move::To; }

bool fixes_target(const Action& action) {
  return goes_to_target(action) || (action.target && action.is_external);
}

bool can_last(const Model& model, const Action& action) {
  const Expr& lasts = model.exprs[action.lasts.expr];
  return lasts.form != Form::Constant || lasts.value > 1;
}

bool keeps_target(const Model& model, const Action& action) {
  return action.seat != Seat::None || (fixes_target(action) && can_last(model, action));
}

bool pursues(const Kind& kind, const Action& action) {
  return kind.nav && goes_to_target(action) && action.seat != Seat::Decision &&
         !kind.senses[action.target.value()].link;
}

bool stores_target(const Model& model, const Kind& kind, const Action& action) {
  return keeps_target(model, action) || pursues(kind, action);
}

std::vector<ExprId> terms_for_pursuit(const ExprPool& exprs, const Sense& sense) {
  std::vector<ExprId> terms = exprs.terms(sense.where);
  if (sense.in_square == kNoExpr) return terms;
  for (const ExprId bound : exprs.terms(sense.in_square)) std::erase(terms, bound);
  return terms;
}

bool takes_seats(const Kind& kind, Seat when) {
  return std::ranges::count(kind.actions, when, &Action::seat) != 0;
}

bool takes_seats(const Kind& kind) {
  return takes_seats(kind, Seat::Arrival) || takes_seats(kind, Seat::Decision);
}

bool draws_at_choice(const Model& model, const Action& action) {
  uint32_t used = model.exprs.uses(action.lasts.expr);
  if (action.patience) used |= model.exprs.uses(action.patience->expr);
  if (action.to) {
    for (const Formula& coordinate : *action.to) used |= model.exprs.uses(coordinate.expr);
  }
  return (used & uses::kDraw) != 0;
}

std::span<const Sense> target_senses(const Kind& kind, const Action& action) {
  if (!action.target) return {};
  return std::span(kind.senses).subspan(*action.target, kind.senses[*action.target].parts);
}

KindId kind_of(const Model& model, KindId self, KindId other, Subject subject) {
  KindId kind = subject.who == Who::Other ? other : self;
  if (subject.who == Who::Target) kind = subject.which;
  if (subject.who == Who::Find) kind = model.kinds[self].senses[subject.which].of;
  for (uint32_t hop = 0; hop < subject.hops(); ++hop) {
    kind = model.kinds[kind].links[subject.via[hop] - 1].of;
  }
  return kind;
}

uint32_t sense_rounds(const Kind& kind) {
  uint32_t rounds = 1;
  for (const Sense& sense : kind.senses) rounds = std::max(rounds, sense.round + 1);
  return rounds;
}

bool has_rules(const Model& model, Moment moment) {
  const auto has_one = [&](const auto& owner) {
    return std::ranges::count(owner.rules, moment, &Rule::on) != 0;
  };
  return has_one(model.world) || std::ranges::any_of(model.kinds, has_one);
}

bool has_links(const Kind& kind, Link::Type type) {
  return std::ranges::count(kind.links, type, &Link::type) != 0;
}

std::vector<uint32_t> link_parts(const Kind& kind, uint32_t link) {
  std::vector<uint32_t> parts(kind.links[link].parts);
  std::iota(parts.begin(), parts.end(), link - kind.links[link].part);
  return parts;
}

uint64_t cells_of(const Model& model, const Lattice& grid, std::span<const double> params) {
  return uint64_t{to_count(model.exprs.evaluate(grid.columns, params))} *
         to_count(model.exprs.evaluate(grid.rows, params));
}

}  // namespace droves
