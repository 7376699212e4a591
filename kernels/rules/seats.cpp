#include "kernels/rules/seats.h"

#include "kernels/rules/activity.h"
#include "kernels/rules/books.h"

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
      const std::span<const Sense> aims = aims_of(code.kind(), actions[i]);
      for (uint32_t part = 0; part < aims.size(); ++part) {
        Value& sits = sits_on[aims[part].of];
        sits = sits | (activity.seated() & activity.runs(i) &
                       same(activity.get(Role::TargetPart), whole(part)));
      }
    }
    for (const auto& [owners, sits] : sits_on) {
      code.effect(Code::Count, plan.layout.kinds[owners].held,
                  only_if(sits, code.get(code.columns().target)), whole(1));
    }
    code.finish_into(stage);
  }
}

Value lacks_seat(Builder& code, Seat when) {
  const Activity activity(code);
  Value takes = kFalse;
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    if (code.kind().actions[i].seat == when)
      takes = takes | same(activity.get(Role::Action), whole(i + 1));
  }
  return takes & activity.running() & !activity.seated();
}

Bid bid_for_seat(Builder& code, Remote target, Value made) {
  const KindLayout& owners = code.layout().kinds[target.kind];
  return {.made = made,
          .stock = whole(target.kind),
          .owner = target.ref,
          .amount = 1.0F,
          .base = compute_long(Code::WholeToWide, code.follow_long(owners.held, target.ref).low),
          .high = code.follow(owners.seats, target.ref)};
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
    Builder all(model, plan, kind);
    const ColumnId askers = all.keep(lacks_seat(all, when));
    all.finish_into(stage);

    Builder code(model, plan, kind);
    const std::vector<Scope> keys = Activity(code).running_keys();
    const Value asks = code.only_where(askers) & ready(code);
    Bid bid;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (code.kind().actions[i].seat != when) continue;
      for (const Remote& target : keys[i].targets) {
        bid.merge(bid_for_seat(code, target, asks & nonzero(target.ref)));
      }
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
    if (code.kind().actions[i].seat == when_) activity.fix_target(winners[i]);
  }
  activity.set_if(receipt.won(code), Role::Seated, whole(1));
  note(code, receipt.lost(code), Deed::NoSeat);
  activity.reset(receipt.lost(code), status_word(Status::Idle));
  return receipt.lost(code);
}

}  // namespace droves::kernels
