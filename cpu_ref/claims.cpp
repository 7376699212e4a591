#include "cpu_ref/claims.h"

namespace droves::ref {

void Claims::enter(const Scope& claimant, const Claim& claim) {
  const float value = claimant.checked(claim.value);
  Bid& bid = bids_.emplace_back();
  bid.ticket = world_.ticket(claimant.kind, "[claim]", claimant.id());
  bid.amount = claim.assignment == Assignment::Add ? value : -value;
  const bool adds = bid.amount > 0;
  if (claim.type == Statement::Type::WriteWorld) {
    const Slot& var = world_.model.world.vars[claim.index];
    bid.pool = {std::nullopt, 0, claim.index, adds};
    bid.base = world_.vars[claim.index];
    bid.bound = Scope{world_}.value(adds ? var.max : var.min);
  } else {
    const Slot& var = world_.model.kinds[claimant.target_kind].slots[claim.index];
    Agent owner = *claimant.target;
    bid.pool = {claimant.target_kind, owner.id, claim.index, adds};
    bid.base = owner.slots[claim.index];
    bid.bound = Scope{world_, claimant.target_kind, &owner}.value(adds ? var.max : var.min);
    bid.is_float32 = true;
  }
  bid.base += granted_[bid.pool].value();
}

std::vector<bool> Claims::settle() {
  std::vector<bool> won = hold_contest(bids_, world_.statistics.contested_claims);
  for (size_t i = 0; i < bids_.size(); ++i) {
    if (!won[i]) continue;
    const Bid& bid = bids_[i];
    const auto& [kind, id, slot, adds] = bid.pool;
    granted_[bid.pool] += ExactSum::of(bid.amount);
    world_.writes.push_back({kind, id, slot, false, bid.amount, bid.ticket});
  }
  bids_.clear();
  return won;
}

}  // namespace droves::ref
