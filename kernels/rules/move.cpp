// Move. The running action's keys are gathered first, so each way of moving is lowered just once.
#include "kernels/rules/activity.h"
#include "kernels/rules/phases.h"
#include "kernels/rules/seats.h"
#include "kernels/rules/walkers.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

/// One key of whichever action is running. Rows that run none of those that have it get any value.
struct Gathered {
  std::optional<Value> value;

  void add(Value running, Value own) { value = value ? select(running, own, *value) : own; }
  Value get() const { return value.value_or(0.0F); }
};

struct Orders {
  Value to = kFalse;
  Value away = kFalse;
  Value wanders = kFalse;
  Gathered speed = {};
  Gathered reach = {};
  Gathered goal_x = {};
  Gathered goal_y = {};
  bool has_points = false;  ///< Some action goes to a point, which Act will need again.

  void add_goal(Value running, Point goal) {
    goal_x.add(running, goal.x);
    goal_y.add(running, goal.y);
  }
};

struct Stride {
  Value steps;
  Point place;  ///< Not yet confined.
  Value heading;
  Value moved;
};

Point point_of(const Scope& keys, const std::array<Formula, 2>& to) {
  return keys.confined({keys.at_choice().checked(to[0]), keys.at_choice().checked(to[1])});
}

bool aims_at_target(const Action& action) {
  return action.target && !action.to && (action.move == Move::To || action.move == Move::Away);
}

Orders gather_orders(Builder& code) {
  const Activity activity(code);
  const auto moves = [&](Move way) {
    return activity.runs_any([&](const Action& action) { return action.move == way; });
  };
  Orders orders{.to = moves(Move::To), .away = moves(Move::Away), .wanders = moves(Move::Wander)};
  const std::vector<Scope> running = activity.running_keys();
  for (uint32_t i = 0; i < running.size(); ++i) {
    const Action& action = code.kind().actions[i];
    if (action.move == Move::Stay) continue;
    const Scope& keys = running[i];
    orders.speed.add(keys.used, at_least_zero(keys.checked(action.speed)));
    if (action.move == Move::Wander) continue;
    if (action.to) orders.add_goal(keys.used, point_of(keys, *action.to));
    if (action.move != Move::To) continue;
    orders.reach.add(keys.used, at_least_zero(keys.checked(action.reach)));
    orders.has_points = orders.has_points || action.to;
  }
  const Value aims = activity.runs_any(aims_at_target);
  if (!aims.is_zero()) orders.add_goal(aims, activity.target_place(aims_at_target));
  return orders;
}

Point along(Point from, Point direction, Value length) {
  return {from.x + direction.x * length, from.y + direction.y * length};
}

Stride select(Value when, const Stride& yes, const Stride& no) {
  return {select(when, yes.steps, no.steps), select(when, yes.place, no.place),
          select(when, yes.heading, no.heading), select(when, yes.moved, no.moved)};
}

Value rests(const Scope& agent, const Orders& orders) {
  const Point offset = agent.offset(agent.place(), {orders.goal_x.get(), orders.goal_y.get()});
  const Value reach = orders.reach.get();
  return Activity(agent.code).has(Status::Performing) & (squared(offset) <= reach * reach);
}

/// Towards the goal or away from it. `facing` is the direction of the heading.
Stride seek_or_flee(const Scope& agent, const Orders& orders, Point facing) {
  const Point from = agent.place();
  const Point goal{orders.goal_x.get(), orders.goal_y.get()};
  const Point offset = agent.offset(from, goal);
  const Point bearing = select(orders.away, Point{-offset.x, -offset.y}, offset);
  const Value distance = root(squared(offset));
  const Value apart = distance > 0.0F;
  const Value reach = orders.reach.get();
  const Value step = select(orders.away, orders.speed.get(),
                            compute(Code::Min, orders.speed.get(), distance - 0.5F * reach));

  Stride stride{
      .steps = (step > 0.0F) & (orders.away | (orders.to & !rests(agent, orders))),
      .place = along(from, select(apart, Point{bearing.x / distance, bearing.y / distance}, facing),
                     step),
      .heading = select(apart, compute(Code::Atan2, bearing.y, bearing.x),
                        agent.field(Role::Slot, kHeading)),
      .moved = step};
  if (!agent.code.model.world.wraps) {
    const Point inside = agent.confined(stride.place);
    const Value stopped =
        orders.away & !(equal(inside.x, stride.place.x) & equal(inside.y, stride.place.y));
    stride.moved = select(stopped, root(squared(agent.offset(from, inside))), step);
  }
  stride.place = select(orders.to & (step >= distance), goal, stride.place);
  return stride;
}

/// Reflects a coordinate in the wall that it has passed. Returns whether it had passed one.
Value mirror(Value& v, Value side) {
  const Value inside = (v >= 0.0F) & (v <= side);
  v = select(inside, v, select(v < 0.0F, -v, side - (v - side)));
  return !inside;
}

Stride wander(const Scope& agent, Value speed, Value heading, Point facing) {
  Builder& code = agent.code;
  Point place = along(agent.place(), facing, speed);
  if (!code.model.world.wraps) {
    const Value across = select(heading < 0.0F, -maths::kPi, maths::kPi) - heading;
    heading = select(mirror(place.x, code.of_world(code.layout().world.width)), across, heading);
    heading = select(mirror(place.y, code.of_world(code.layout().world.height)), -heading, heading);
  }
  return {kTrue, place, heading, speed};
}

Handover hand_over(Builder& code, const Orders& orders) {
  const Point point = orders.has_points ? Point{orders.goal_x.get(), orders.goal_y.get()} : Point{};
  return {code.hand_over(point.x), code.hand_over(point.y), code.hand_over(orders.reach.get())};
}

Handover move(Builder& code, Walkers& walkers) {
  const Scope agent{code};
  const Orders orders = gather_orders(code);
  const Value turn = agent.where(orders.wanders).checked(code.kind().turn);
  const Value swing = 2.0F * compute(Code::Uniform, agent.draw("[wander]")) - 1.0F;
  const Value old_heading = agent.field(Role::Slot, kHeading);
  const Value heading =
      select(orders.wanders, compute(Code::PlainAngle, old_heading + swing * turn), old_heading);
  if (picks_its_way(code.kind())) {
    walkers.add_errand(code, {orders.to & !rests(agent, orders),
                              orders.away,
                              orders.wanders,
                              orders.speed.get(),
                              heading,
                              {orders.goal_x.get(), orders.goal_y.get()},
                              orders.reach.get()});
    return hand_over(code, orders);
  }
  // An agent that goes to a goal is never on it when it steps, so it needs no sine.
  const Point facing = (orders.wanders | orders.away).is_zero()
                           ? Point{}
                           : Point{compute(Code::Cos, heading), compute(Code::Sin, heading)};

  const Stride aimed =
      (orders.to | orders.away).is_zero() ? Stride{} : seek_or_flee(agent, orders, facing);
  const Stride stride =
      select(orders.wanders, wander(agent, orders.speed.get(), heading, facing), aimed);
  if (!stride.steps.is_zero()) {
    const KindLayout& own = code.columns();
    const Point place = agent.confined(stride.place);
    code.set_if(stride.steps, own.column(Role::Slot, kX), place.x);
    code.set_if(stride.steps, own.column(Role::Slot, kY), place.y);
    code.set_if(stride.steps, own.column(Role::Slot, kHeading), storable(stride.heading));
    code.set_if(stride.steps, own.column(Role::Moved), storable(stride.moved));
  }
  return hand_over(code, orders);
}

void seat_arrivals(const Model& model, Plan& plan, const std::vector<Handover>& handovers,
                   Stage& stage) {
  const auto has_arrived = [&](Builder& code) {
    const Value travels =
        Activity(code).runs_any([](const Action& action) { return action.move == Move::To; });
    return (!travels) | is_in_reach(code, handovers[code.owner.value()]);
  };
  const Seating seating(model, plan, Seat::Arrival, has_arrived, stage);
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (!takes_seats(model.kinds[kind], Seat::Arrival)) continue;
    Builder code(model, plan, kind);
    seating.settle(code);
    code.finish_into(stage);
  }
}

}  // namespace

Value is_in_reach(Builder& code, const Handover& handover, Value when) {
  const Activity activity(code);
  const Point goal =
      select(activity.runs_any(fixes_target), activity.target_place(fixes_target, when),
             Point{code.get(handover.goal_x), code.get(handover.goal_y)});
  const Scope agent{code};
  const Value reach = code.get(handover.reach);
  return squared(agent.offset(agent.place(), goal)) <= reach * reach;
}

Stage lower_move(const Model& model, Plan& plan, std::vector<Handover>& handovers) {
  Stage stage;
  Walkers walkers;
  handovers.resize(model.kinds.size());
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    Builder code(model, plan, kind);
    if (code.kind().radius) walkers.add_body(code, stage);
    if (!code.kind().actions.empty()) handovers[kind] = move(code, walkers);
    code.finish_into(stage);
  }
  read_as_begun(plan.layout, stage);
  walkers.finish_into(stage);
  seat_arrivals(model, plan, handovers, stage);
  return stage;
}

}  // namespace droves::kernels
