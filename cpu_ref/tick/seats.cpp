// Counts the free seats at each agent, and allots them by lottery.
#include "cpu_ref/tick/brains.h"
#include "cpu_ref/tick/lottery.h"
#include "cpu_ref/tick/phases.h"

namespace droves::ref {
namespace {

Occupancy occupancy_of(const World& world) {
  Occupancy occupancy;
  for (KindId kind = 0; kind < world.kinds.size(); ++kind) {
    for (const Agent& agent : world.kinds[kind].agents) {
      add_sitter(world.model.kinds[kind], agent.current, occupancy);
    }
  }
  return occupancy;
}

uint32_t held_of(const Occupancy& occupancy, KindId kind, uint64_t id) {
  const auto found = occupancy.find({kind, id});
  return found != occupancy.end() ? found->second : 0;
}

uint32_t ticks_waited(const Scope& asker) {
  const uint32_t since = asker.self->queued_at;
  return since != 0 ? std::min(asker.world.clock.tick + 1 - since, limits::kLongestWait) : 0;
}

}  // namespace

void add_sitter(const Kind& kind, const RunningAction& current, Occupancy& occupancy) {
  if (!current.seated || !current.fixed_target) return;
  ++occupancy[{fixed_kind(kind, current), *current.fixed_target}];
}

void count_free_seats(const Scope& owner, const Occupancy& occupancy) {
  const Kind& kind = owner.own_kind();
  if (!kind.offers_seats) return;
  const auto held = static_cast<float>(held_of(occupancy, owner.kind, owner.id()));
  owner.self->seats = maths::floor(owner.checked_bound(kind.seats).high);
  owner.self->free = maths::max(owner.self->seats - held, 0);
}

void count_free_seats(World& world) {
  const Occupancy occupancy = occupancy_of(world);
  each_scope(world, [&](const Scope& owner) { count_free_seats(owner, occupancy); });
}

std::vector<Scope> allot_seats(World& world, const std::vector<Scope>& askers) {
  if (askers.empty()) return {};
  const Occupancy occupancy = occupancy_of(world);
  std::vector<Bid> bids;
  bids.reserve(askers.size());
  for (const Scope& keys : askers) {
    bids.push_back(
        {.pool = {keys.target_kind, keys.target->id, 0, true},
         .ticket = world.ticket(keys.kind, "[seat]", keys.id()),
         .amount = {1},
         .base = static_cast<double>(held_of(occupancy, keys.target_kind, keys.target->id)),
         .bound = keys.target->seats,
         .waited = ticks_waited(keys)});
  }
  const std::vector<bool> won = hold_lottery(bids, world.coverage->contested_seats);
  std::vector<Scope> losers;
  for (size_t i = 0; i < askers.size(); ++i) {
    RunningAction& current = askers[i].self->current;
    const Action& action = askers[i].own_kind().actions[current.action.value()];
    // If the action has a claim too, only winning the claim clears a refusal.
    if (action.seat == Seat::Decision && (!won[i] || action.claim.empty()))
      note_refusal(askers[i], !won[i]);
    uint32_t& queued_at = askers[i].self->queued_at;
    if (won[i]) {
      if (queued_at != 0) ++world.coverage->seats_by_turn;
      queued_at = 0;
      current.seated = true;
      askers[i].fix_target();
    } else {
      if (queued_at == 0) queued_at = world.clock.tick + 1;
      record(askers[i], ActionCounter::NoSeat);
      current.end();
      losers.push_back({world, askers[i].kind, askers[i].self});
    }
  }
  return losers;
}

}  // namespace droves::ref
