#include "kernels/rules/claims.h"

#include "kernels/bytecode/memory_ops.h"

namespace droves::kernels {
namespace {

bool is_on_world(const Claim& claim) { return claim.type == Statement::Type::WriteWorld; }

Owner owner_of(const Scope& claimant, const Claim& claim) {
  return is_on_world(claim) ? std::nullopt : Owner(claimant.target.kind);
}

Value ref_of(const Scope& claimant, const Claim& claim) {
  return only_if(claimant.used,
                 is_on_world(claim) ? claimant.code.world_ref() : claimant.target.ref);
}

}  // namespace

Claims::Stock& Claims::stock_of(Owner owner, uint32_t slot) {
  const auto [found, fresh] =
      stocks_.try_emplace({owner, slot}, Stock{static_cast<uint32_t>(stocks_.size())});
  if (fresh) {
    Builder code(model_, plan_, owner);
    const Slot& var = (owner ? code.kind().slots : model_.world.vars)[slot];
    found->second.low = code.hand_over(Scope{code}.value(var.min));
    found->second.high = code.hand_over(Scope{code}.value(var.max));
    code.finish_into(opening_);
  }
  return found->second;
}

Bid Claims::bid(const Scope& claimant, const Claim& claim) {
  Builder& code = claimant.code;
  const Stock& stock = stock_of(owner_of(claimant, claim), claim.index);
  const Value ref = ref_of(claimant, claim);
  const auto bound = [&](Kept kept) {
    return kept.column == kNoColumn ? kept.literal : code.follow(kept.column, ref);
  };
  const Value value = claimant.checked(claim.value);
  const Value amount = claim.assignment == Assignment::Add ? value : -value;
  const Long held = is_on_world(claim)
                        ? code.of_world(code.layout().world.vars[claim.index])
                        : widen(claimant.field(Field::Role::Slot, claim.index, {Who::Target}));
  const Long earlier =
      select(amount > 0.0F, code.follow_sum(stock.added, ref), code.follow_sum(stock.taken, ref));
  return {.made = claimant.used,
          .stock = whole(stock.number),
          .owner = ref,
          .amount = amount,
          .base = stock.taken == kNoColumn ? held : compute_long(Code::WideAdd, held, earlier),
          .low = bound(stock.low),
          .high = bound(stock.high),
          .is_float32 = is_on_world(claim) ? kFalse : kTrue};
}

void Claims::honour(const Scope& winner, const Claim& claim, const Receipt& receipt, Mail& mail) {
  mail.add(winner.code, owner_of(winner, claim), claim.index, ref_of(winner, claim),
           winner.code.get(receipt.amount));
}

void Claims::honour_early(const Scope& winner, const Claim& claim, const Receipt& receipt,
                          Mail& mail) {
  honour(winner, claim, receipt, mail);
  const Owner owner = owner_of(winner, claim);
  Stock& stock = stock_of(owner, claim.index);
  for (ColumnId* sum : {&stock.taken, &stock.added}) {
    if (*sum != kNoColumn) continue;
    *sum = plan_.layout.add(plan_.layout.table_of(owner), kSumWords);
    opening_.steps.emplace_back(Fill{*sum, 0});
  }
  const Value amount = winner.code.get(receipt.amount);
  const Value ref = ref_of(winner, claim);
  winner.code.effect(Code::Sum, stock.added, only_if(amount > 0.0F, ref), amount);
  winner.code.effect(Code::Sum, stock.taken, only_if(amount <= 0.0F, ref), amount);
}

}  // namespace droves::kernels
