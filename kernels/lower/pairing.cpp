// Lowers claims on mutual links, in one phase. A claim marks both of its ends with its ticket, and
// wins if the lowest mark on each is the same.
#include "kernels/bytecode/memory_ops.h"
#include "kernels/lower/claims.h"
#include "kernels/lower/links.h"

namespace droves::kernels {

void Pairing::propose(Builder& code, uint32_t link, Value to, const BidResult& result,
                      Stage& opening) {
  const End end = {code.owner.value(), link};
  const auto add = [&](ColumnId& column, uint32_t words, uint8_t byte) {
    if (column != kNoColumn) return;
    column = code.add_column(words);
    opening.steps.emplace_back(Fill{column, byte});
  };
  Outcomes& outcomes = outcomes_[end];
  Round& round = round_[end];
  add(outcomes.proposer, 1, 0);
  add(outcomes.accepted, 1, 0);
  add(round.tickets, kLongWords, 0xff);
  touched_.insert(end);

  const auto is_free = [&](Value ref) {
    return same(code.follow(code.column(Role::Link, link), ref) |
                    code.follow(outcomes.proposer, ref) | code.follow(outcomes.accepted, ref),
                {});
  };
  const Value self = only_if(to, code.own_ref());
  const Value stands = (!same(to, self)) & is_free(self) & is_free(to) & !round.proposed;
  round.proposed = round.proposed | stands;
  const Long ticket = Scope{code}.ticket("[claim]");
  for (const Value ref : {self, to}) {
    code.effect(Opcode::Lower, round.tickets, only_if(stands, ref), ticket.low, ticket.high);
  }
  round.proposals.emplace_back(code.keep(only_if(stands, to)), result);
}

void Pairing::decide(Stage& stage) {
  for (const auto& [end, round] : round_) {
    Builder code(lowered_, end.first);
    for (const auto& [column, result] : round.proposals) {
      const Value to = code.get(column);
      const Value self = only_if(to, code.own_ref());
      const Value wins = nonzero(to) & same(code.follow_long(round.tickets, self),
                                            code.follow_long(round.tickets, to));
      result.grant(code, wins);
      code.effect(Opcode::Scatter, outcomes_[end].proposer, only_if(wins, self), whole(1));
      code.effect(Opcode::Scatter, outcomes_[end].accepted, only_if(wins, to), self);
    }
    code.finish_into(stage);
  }
  round_.clear();
}

void Pairing::settle(Stage& stage) const {
  for (const auto& [end, outcomes] : outcomes_) {
    Builder code(lowered_, end.first);
    const Value accepted = code.get(outcomes.accepted);
    code.set_if(nonzero(accepted) & same(code.get(outcomes.proposer), {}),
                code.column(Role::Link, end.second), accepted);
    code.finish_into(stage);
  }
  for (const auto& [kind, link] : touched_) clear_one_sided_links(lowered_, kind, link, stage);
}

}  // namespace droves::kernels
