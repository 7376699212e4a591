#include "kernels/rules/seats.h"

#include "kernels/rules/activity.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

void count_held(const Model& model, Plan& plan, Stage& stage) {
  for (const KindLayout& owners : plan.layout.kinds) {
    if (owners.held != kNoColumn) stage.steps.emplace_back(Fill{owners.held, 0});
  }
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    Builder code(model, plan, kind);
    const Activity activity(code);
    const std::vector<Action>& actions = code.kind().actions;
    std::map<KindId, Value> sits_on;
    for (uint32_t i = 0; i < actions.size(); ++i) {
      if (actions[i].seat == Seat::None) continue;
      Value& sits = sits_on[code.kind().senses[actions[i].target.value()].of];
      sits = sits | (activity.seated() & activity.runs(i));
    }
    for (const auto& [owners, sits] : sits_on) {
      code.effect(Code::Count, plan.layout.kinds[owners].held,
                  only_if(sits, code.get(code.columns().target)), whole(1));
    }
    code.finish_into(stage);
  }
}

Bid bid_for_seat(const Scope& keys, Value ready) {
  const KindLayout& owners = keys.code.layout().kinds[keys.target.kind];
  const Value held = keys.code.follow_long(owners.held, keys.target.ref).low;
  return {.made = keys.used & ready,
          .stock = whole(keys.target.kind),
          .owner = keys.target.ref,
          .amount = 1.0F,
          .base = compute_long(Code::WholeToWide, held),
          .low = 0.0F,
          .high = keys.code.follow(owners.seats, keys.target.ref),
          .is_float32 = kFalse};
}

}  // namespace

Stage lower_free_seats(const Model& model, Plan& plan) {
  Stage stage;
  count_held(model, plan, stage);
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (!model.kinds[kind].offers_seats) continue;
    Builder code(model, plan, kind);
    const KindLayout& own = code.columns();
    const Value seats = compute(Code::Floor, Scope{code}.checked_bound(code.kind().seats));
    const Value held = to_float(code.follow_long(own.held, code.own_ref()).low);
    code.set(own.seats, seats);
    code.set(own.column(Role::Free), at_least_zero(seats - held));
    code.finish_into(stage);
  }
  return stage;
}

Seating::Seating(const Model& model, Plan& plan, Seat when, const Ready& ready, Stage& stage)
    : when_(when) {
  Contest contest(model, plan);
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (!takes_seats(model.kinds[kind], when)) continue;
    if (receipts_.empty()) count_held(model, plan, stage);
    Builder code(model, plan, kind);
    const Activity activity(code);
    const std::vector<Scope> keys = activity.running_keys();
    const Value asks = (!activity.seated()) & ready(code, keys);
    Bid bid;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (code.kind().actions[i].seat == when) bid.merge(bid_for_seat(keys[i], asks));
    }
    receipts_[kind] = contest.enter(code, "[seat]", bid);
    code.finish_into(stage);
  }
  contest.hold(stage);
}

Value Seating::settle(Builder& code) const {
  const Activity activity(code);
  const Receipt& receipt = receipts_.at(code.owner.value());
  const std::vector<Scope> winners = activity.running_keys(receipt.won(code));
  for (size_t i = 0; i < winners.size(); ++i) {
    if (code.kind().actions[i].seat != when_) continue;
    code.set_if(winners[i].used, code.columns().target, winners[i].target.ref);
  }
  activity.set_if(receipt.won(code), Role::Seated, whole(1));
  activity.reset(receipt.lost(code), status_word(Status::Idle));
  return receipt.lost(code);
}

}  // namespace droves::kernels
