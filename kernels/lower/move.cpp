// Lowers the Move phase. The running action's keys are gathered first, so that each way of moving
// is lowered once. After all have stepped, a second program lets chasers catch up, and finds who is
// in reach.
#include "kernels/lower/lottery.h"
#include "kernels/lower/maps.h"
#include "kernels/lower/phases.h"
#include "kernels/lower/running_action.h"
#include "kernels/lower/turns.h"
#include "kernels/lower/walkers.h"
#include "model/statements.h"

namespace droves::kernels {
namespace {

/// One key of whichever action is running. Rows that run none of those that have it get any value.
struct Gathered {
  std::optional<Value> value;

  void add(Value running, Value own) { value = value ? select(running, own, *value) : own; }
  Value get() const { return value.value_or(0.0F); }
};

struct MoveGoal {
  Point position;
  Value is_extended = kFalse;  ///< See `has_extended_point`.
  Point low = {};              ///< The low part of `position`.
};

/// The movement keys of whichever action each agent is running.
struct Motion {
  Value to = kFalse;
  Value away = kFalse;
  Value wanders = kFalse;
  Value faces = kFalse;
  Gathered speed = {};
  Gathered reach = {};
  Gathered goal_x = {};
  Gathered goal_y = {};
  Value is_extended = kFalse;
  Gathered low_x = {};
  Gathered low_y = {};
  bool has_points = false;  ///< Some action goes to a point, which will be needed again.

  void add_goal(Value running, Point goal) {
    goal_x.add(running, goal.x);
    goal_y.add(running, goal.y);
  }
  MoveGoal goal() const {
    return {{goal_x.get(), goal_y.get()}, is_extended, {low_x.get(), low_y.get()}};
  }
};

/// A position with its low parts, which may be outside the world.
struct Destination {
  Number x;
  Number y;

  Point high_parts() const { return {x.high, y.high}; }
};

struct StepResult {
  Value steps;
  Destination position;
  Value moved;
};

/// What a kind's first program leaves for its second.
struct Handover {
  Kept goal_x;  ///< Of an action that goes to a point, or of a walker that chases.
  Kept goal_y;
  Kept low_x;
  Kept low_y;
  Kept reach;
  /// For a kind that chases. For a walker it is the whole speed, of which it has `spent` some.
  Kept speed_left;
  ColumnId spent = kNoColumn;
  // For a kind that takes turns. A walker has `spent` in place of `moved`.
  Kept speed;
  ColumnId moved = kNoColumn;
};

bool has_goal(const Kind& kind, const Action& action) {
  return action.move == Move::Away || faces_goal(kind, action);
}

Value runs_extended_point(Builder& code) {
  return RunningAction(code).runs_any([&](const Action& action) {
    return has_extended_point(code.kind(), action) && has_goal(code.kind(), action);
  });
}

/// The low part of a goal's coordinate. It is 0 if the point was outside the world on that axis.
Value low_part_of(const Scope& keys, const Formula& coordinate, Value rounded, ColumnId side) {
  const Number exact = keys.exact(coordinate.expr);
  const Value lack = (exact.high - rounded) + exact.low;
  return only_if(
      (exact.high > 0.0F) & (exact.high < keys.code.of_world(side)) & (magnitude(lack) <= 1.0F),
      lack);
}

void add_point(const Scope& keys, const Action& action, Motion& motion) {
  const std::array<Formula, 2>& to = action.to.value();
  const Point point = keys.point(to);
  motion.add_goal(keys.used, point);
  if (!has_extended_point(keys.code.kind(), action)) return;
  const WorldLayout& world = keys.code.layout().world;
  motion.low_x.add(keys.used, low_part_of(keys, to[kX], point.x, world.width));
  motion.low_y.add(keys.used, low_part_of(keys, to[kY], point.y, world.height));
}

Motion gather_motion(Builder& code) {
  const RunningAction current(code);
  const auto moves = [&](Move way) {
    return current.runs_any([&](const Action& action) { return action.move == way; });
  };
  Motion motion{.to = moves(Move::To),
                .away = moves(Move::Away),
                .wanders = moves(Move::Wander),
                .faces = current.runs_any(
                    [&](const Action& action) { return faces_goal(code.kind(), action); })};
  motion.is_extended = runs_extended_point(code);
  const std::vector<Scope> running = current.running_keys();
  for (uint32_t i = 0; i < running.size(); ++i) {
    const Action& action = code.kind().actions[i];
    const Scope& keys = running[i];
    if (action.to && has_goal(code.kind(), action)) add_point(keys.at_choice(), action, motion);
    if (action.move == Move::Stay) continue;
    motion.speed.add(keys.used, at_least_zero(keys.checked(action.speed)));
    if (action.move != Move::To) continue;
    motion.reach.add(keys.used, at_least_zero(keys.checked(action.reach)));
    motion.has_points = motion.has_points || action.to;
  }
  const auto aims_at_target = [&](const Action& action) {
    return action.target && !action.to && has_goal(code.kind(), action);
  };
  const Value aims = current.runs_any(aims_at_target);
  if (!aims.is_zero()) motion.add_goal(aims, current.target_position(aims_at_target));
  return motion;
}

Destination along(const Scope& agent, Point direction, Value length) {
  const auto moved = [&](uint32_t axis, Value by) {
    return assigned(Assignment::Add, axis, agent.code.kind().slots[axis].type,
                    agent.number_field(Role::Slot, axis), {by * length});
  };
  return {moved(kX, direction.x), moved(kY, direction.y)};
}

Destination select(Value when, const Destination& yes, const Destination& no) {
  return {select(when, yes.x, no.x), select(when, yes.y, no.y)};
}

StepResult select(Value when, const StepResult& yes, const StepResult& no) {
  return {select(when, yes.steps, no.steps), select(when, yes.position, no.position),
          select(when, yes.moved, no.moved)};
}

void arrive(const Scope& agent, Value when, const Destination& position) {
  if (when.is_zero()) return;
  for (const auto& [axis, wanted] : {std::pair{kX, position.x}, {kY, position.y}})
    agent.code.set_if(when, agent.code.columns().number(Role::Slot, axis),
                      agent.fitted(axis, wanted));
}

Point offset_to(const Scope& agent, const MoveGoal& goal) {
  const Point offset = agent.offset(agent.position(), goal.position);
  const auto low = [&](uint32_t axis) { return agent.number_field(Role::Slot, axis).low; };
  return select(goal.is_extended,
                Point{offset.x + (goal.low.x - low(kX)), offset.y + (goal.low.y - low(kY))},
                offset);
}

Destination landing_on(const MoveGoal& goal) {
  const auto [x, y] = goal.position;
  return select(goal.is_extended,
                Destination{extended::compensated_sum<Value>({x}, {goal.low.x}),
                            extended::compensated_sum<Value>({y}, {goal.low.y})},
                Destination{{x}, {y}});
}

/// And `when` holds.
Value is_within(const Scope& agent, const MoveGoal& goal, Value reach, Value when = kTrue) {
  return is_unobstructed(agent, goal.position,
                         when & (squared(offset_to(agent, goal)) <= reach * reach));
}

/// Whether one that goes to a goal is to take a step.
Value sets_out(const Scope& agent, const Motion& motion) {
  return motion.to & !is_within(agent, motion.goal(), motion.reach.get(),
                                RunningAction(agent.code).has(Status::Performing));
}

/// How far from its goal the first step ends, if not at half of `reach`. A step of many ticks ends
/// about where single ones would have come into reach.
std::optional<Value> stop_short(const Scope& agent, const Motion& motion) {
  if (!agent.code.kind().every) return std::nullopt;
  const Value reach = motion.reach.get();
  const Value ticks = to_float(allowance_of(agent.code));
  const Value inside = compute(Opcode::Max, 0.5F * motion.speed.get() / ticks, reach * 0x1p-6F);
  const Value is_long = (ticks > 1.0F) & (squared(offset_to(agent, motion.goal())) > reach * reach);
  return select(is_long, compute(Opcode::Max, reach - inside, 0.5F * reach), 0.5F * reach);
}

/// The heading of one that faces its goal or flees from it, and the old one of any other.
Value aimed_heading(const Scope& agent, const Motion& motion) {
  const Point offset = offset_to(agent, motion.goal());
  const Point bearing = select(motion.away, Point{-offset.x, -offset.y}, offset);
  // A walker that flees turns as it steps.
  const Value flees =
      uses_pathfinding(agent.code.kind()) ? kFalse : motion.away & (motion.speed.get() > 0.0F);
  return select((motion.faces | flees) & (squared(offset) > 0.0F),
                storable(compute(Opcode::Atan2, bearing.y, bearing.x)),
                agent.field(Role::Slot, kHeading));
}

/// Towards the goal or, where `away` holds, from it. `facing` is the direction of the heading.
StepResult seek_or_flee(const Scope& agent, const MoveGoal& goal, Value speed, Value short_by,
                        Value away = kFalse, Point facing = {}) {
  const Point from = agent.position();
  const Point offset = offset_to(agent, goal);
  const Point bearing = select(away, Point{-offset.x, -offset.y}, offset);
  const Value distance = root(squared(offset));
  const Value step = select(away, speed, compute(Opcode::Min, speed, distance - short_by));
  // One that goes to a goal is never on it when it steps.
  const Value has_bearing = away.is_zero() ? kTrue : distance > 0.0F;
  const Point direction =
      select(has_bearing, Point{bearing.x / distance, bearing.y / distance}, facing);

  StepResult result{.steps = step > 0.0F, .position = along(agent, direction, step), .moved = step};
  if (!agent.code.model.world.wraps) {
    const Point wanted = result.position.high_parts();
    const Point inside = agent.confined(wanted);
    const Value stopped = away & !(equal(inside.x, wanted.x) & equal(inside.y, wanted.y));
    result.moved = select(stopped, root(squared(agent.offset(from, inside))), step);
  }
  result.position = select((!away) & (step >= distance), landing_on(goal), result.position);
  return result;
}

/// Reflects a coordinate in the wall that it has passed. Returns whether it had passed one.
Value mirror(Number& position, Value side) {
  const Value v = position.high;
  const Value inside = (v >= 0.0F) & (v <= side);
  position = select(inside, position, Number{select(v < 0.0F, -v, side - (v - side))});
  return !inside;
}

/// A wall turns the heading.
StepResult wander(const Scope& agent, Value speed, Value& heading, Point facing) {
  Builder& code = agent.code;
  Destination position = along(agent, facing, speed);
  if (!code.model.world.wraps) {
    const Value across = select(heading < 0.0F, -maths::kPi, maths::kPi) - heading;
    heading = select(mirror(position.x, code.width()), across, heading);
    heading = select(mirror(position.y, code.height()), -heading, heading);
  }
  return {kTrue, position, speed};
}

/// Over open ground. `heading` is that of a wanderer once it has turned. Returns the step's length.
Value take_step(const Scope& agent, const Motion& motion, Value heading) {
  Builder& code = agent.code;
  const Value aimed = aimed_heading(agent, motion);
  const Point facing = {compute(Opcode::Cos, heading), compute(Opcode::Sin, heading)};
  StepResult result = seek_or_flee(agent, motion.goal(), motion.speed.get(),
                                   stop_short(agent, motion).value_or(0.5F * motion.reach.get()),
                                   motion.away, facing);
  result.steps = result.steps & (motion.away | sets_out(agent, motion));
  result = select(motion.wanders, wander(agent, motion.speed.get(), heading, facing), result);

  const Value moved = only_if(result.steps, storable(result.moved));
  arrive(agent, result.steps, result.position);
  code.set(code.column(Role::Slot, kHeading), select(motion.wanders, storable(heading), aimed));
  code.set(code.column(Role::Moved), moved);
  return moved;
}

Handover lower_first_step(Builder& code, Walkers& walkers) {
  const Scope agent{code};
  const Motion motion = gather_motion(code);
  const Value turn = agent.where(motion.wanders).checked(code.kind().turn);
  const Value swing = 2.0F * compute(Opcode::Uniform, agent.draw("[wander]")) - 1.0F;
  const Value old_heading = agent.field(Role::Slot, kHeading);
  const Value turned = compute(Opcode::PlainAngle, old_heading + swing * turn);
  const Value chasing = RunningAction(code).runs_any(
      [&](const Action& action) { return chases(code.model, code.kind(), action); });
  const bool is_walker = uses_pathfinding(code.kind());
  const bool counts_ticks = code.columns().walked != kNoColumn;

  Handover handover;
  if (counts_ticks) handover.speed = code.hand_over(motion.speed.get());
  Value speed_left = motion.speed.get();
  if (is_walker) {
    const ColumnId heading = code.column(Role::Slot, kHeading);
    code.set(heading, aimed_heading(agent, motion));
    if (!chasing.is_zero() || counts_ticks) code.set(handover.spent = code.add_column(), {});
    walkers.add_move_request(
        code,
        {sets_out(agent, motion), motion.away, motion.wanders, motion.speed.get(),
         select(motion.wanders, turned, code.get(heading)), motion.goal().position,
         motion.reach.get(), stop_short(agent, motion)},
        heading, code.column(Role::Moved), handover.spent);
  } else {
    const Value moved = take_step(agent, motion, select(motion.wanders, turned, old_heading));
    speed_left = speed_left - moved;
    if (counts_ticks) code.set(handover.moved = code.add_column(), moved);
  }
  if (motion.has_points || (is_walker && !chasing.is_zero())) {
    const MoveGoal goal = motion.goal();
    handover.goal_x = code.hand_over(goal.position.x);
    handover.goal_y = code.hand_over(goal.position.y);
    handover.low_x = code.hand_over(goal.low.x);
    handover.low_y = code.hand_over(goal.low.y);
  }
  handover.reach = code.hand_over(motion.reach.get());
  if (is_walker || chasing.is_zero()) {
    handover.speed_left = code.hand_over(only_if(chasing, speed_left));
  } else {
    handover.speed_left.column =
        code.keep_sparse(only_if(chasing & (speed_left > 0.0F), speed_left));
  }
  return handover;
}

/// A walker on a detour keeps its target: see `keep_pursuing` in pursuit.cpp.
void note_pursuits(Builder& code) {
  const RunningAction current(code);
  const std::vector<Action>& actions = code.kind().actions;
  const Value is_on_way = current.has(Status::Chosen) & !current.seated();
  const Value is_detour = nonzero(current.get(Role::Route) & whole(pathfinding::Route::kIsDetour));
  const std::vector<Scope> keys = current.running_keys(is_on_way & is_detour);
  const Value may_pursue = is_on_way & current.runs_any([&](const Action& action) {
    return pursues(code.kind(), action);
  });
  code.set_if(may_pursue, code.columns().target, {});
  current.set_if(may_pursue, Role::TargetPart, {});
  for (size_t i = 0; i < actions.size(); ++i) {
    if (pursues(code.kind(), actions[i])) current.fix_target(keys[i]);
  }
}

/// The second step of a walker, and what a third program needs in order to conclude it.
struct Pursuit {
  Kept goal_x;
  Kept goal_y;
  ColumnId walked = kNoColumn;
};

class MoveLowering {
 public:
  MoveLowering(LoweredModel& lowered, std::vector<Kept>& in_reach)
      : lowered_(lowered), in_reach_(in_reach), handovers_(lowered.model.kinds.size()) {
    in_reach.resize(lowered.model.kinds.size());
  }

  Stage lower() {
    take_steps([&](Builder& code, Walkers& walkers, Stage& stage) {
      if (code.kind().radius) add_body(code, walkers, stage);
      if (!code.kind().actions.empty())
        handovers_[code.owner.value()] = lower_first_step(code, walkers);
    });
    take_steps([&](Builder& code, Walkers& walkers, Stage& /*stage*/) {
      if (goes_to_goals(code.kind())) close_in(code, walkers);
    });
    stage_.append(second_steps_);
    for (const auto& [kind, pursuit] : pursuits_) conclude({lowered_, kind}, pursuit);
    seat_arrivals();
    return stage_;
  }

 private:
  /// An agent is in others' way between its turns too.
  void add_body(Builder& code, Walkers& walkers, Stage& stage) {
    if (!code.kind().every) return walkers.add_body(code, stage);
    Builder all(lowered_, code.owner);
    walkers.add_body(all, stage);
    all.finish_into(stage);
  }

  /// A program for each kind, in which all read each other's positions as they were.
  template <class Lower>
  void take_steps(Lower lower) {
    Stage stage;
    Walkers walkers;
    for_each_turn(lowered_, stage, [&](Builder& code) { lower(code, walkers, stage); });
    double_buffer(lowered_.layout, stage);
    walkers.finish_into(stage);
    stage_.append(stage);
  }

  /// A chaser whose target has stepped out of reach goes after it, with what is left of its speed.
  void close_in(Builder& code, Walkers& walkers) {
    const KindId kind = code.owner.value();
    const Handover& handover = handovers_[kind];
    const RunningAction current(code);
    const Scope agent{code};
    const Point first_goal = {code.get(handover.goal_x), code.get(handover.goal_y)};
    const Point goal = select(current.runs_any(goes_to_target),
                              current.target_position(goes_to_target), first_goal);
    const Value reach = code.get(handover.reach);
    note_pursuits(code);
    if (code.kind().every) {
      const Value travels =
          current.runs_any([](const Action& action) { return action.move == Move::To; });
      note_ticks_walked(code, code.get(handover.speed),
                        only_if(travels, code.get(handover.spent) | code.get(handover.moved)));
    }
    stop_pressing(code, first_goal, goal);
    if (!code.get(handover.speed_left).is_zero()) {
      Value left = code.get(handover.speed_left);
      if (handover.spent != kNoColumn) left = left - code.get(handover.spent);
      const Value lags = (left > 0.0F) & !is_within(agent, {goal}, reach);
      const ColumnId moved = code.column(Role::Moved);
      if (uses_pathfinding(code.kind())) {
        // An agent that a crowd held back has speed left too, but must not push through the crowd.
        const Value goes_on = is_within(agent, {first_goal}, reach, lags);
        Pursuit& pursuit = pursuits_[kind] = {code.hand_over(goal.x), code.hand_over(goal.y),
                                              moved != kNoColumn ? code.add_column() : kNoColumn};
        code.set(pursuit.walked, {});
        return walkers.add_move_request(code, {goes_on, kFalse, kFalse, left, {}, goal, reach},
                                        kNoColumn, pursuit.walked);
      }
      const StepResult result = seek_or_flee(agent, {goal}, left, 0.5F * reach);
      arrive(agent, lags & result.steps, result.position);
      code.set_if(lags & result.steps, moved, storable(code.get(moved) + result.moved));
    }
    const Point low = {code.get(handover.low_x), code.get(handover.low_y)};
    in_reach_[kind] = code.hand_over(
        is_within(agent, {goal, runs_extended_point(code), low}, reach) & !presses_on(code));
    const ColumnId spare = handover.speed_left.column;
    if (spare != kNoColumn && code.layout().columns[spare].blank) put_step_aside(code, spare);
  }

  /// Others are still reading the positions, so a second step goes to a second set of columns. Few
  /// take one, and a GPU saves traffic by writing only those there, and then copying them back.
  void put_step_aside(Builder& code, ColumnId speed_left) {
    Builder later(lowered_, code.owner);
    const Value stepped = later.only_where(speed_left);
    for (const uint32_t axis : {kX, kY}) {
      const NumberColumns position = code.columns().number(Role::Slot, axis);
      for (const ColumnId column : {position.high, position.low}) {
        if (column == kNoColumn) continue;
        const ColumnId aside = code.add_column();
        code.scatter(aside, only_if(nonzero(code.get(speed_left)), code.own_ref()),
                     code.take_back(column));
        later.set_if(stepped, column, later.get(aside));
      }
    }
    later.clear_sparse(speed_left);
    later.finish_into(second_steps_);
  }

  void conclude(Builder&& code, const Pursuit& pursuit) {
    const KindId kind = code.only_on_turn().owner.value();
    const ColumnId moved = code.column(Role::Moved);
    code.set(moved, code.get(moved) + code.get(pursuit.walked));
    in_reach_[kind] =
        code.hand_over(is_within({code}, {{code.get(pursuit.goal_x), code.get(pursuit.goal_y)}},
                                 code.get(handovers_[kind].reach)) &
                       !presses_on(code));
    code.finish_into(stage_);
  }

  void seat_arrivals() {
    const auto has_arrived = [&](Builder& code) {
      const Value travels = RunningAction(code).runs_any(
          [](const Action& action) { return action.move == Move::To; });
      return (!travels) | code.get(in_reach_[code.owner.value()]);
    };
    const Seating seating(lowered_, Seat::Arrival, has_arrived, stage_);
    for_each_turn(lowered_, stage_, [&](Builder& code) {
      if (takes_seats(code.kind(), Seat::Arrival)) seating.settle(code);
    });
  }

  LoweredModel& lowered_;
  std::vector<Kept>& in_reach_;
  std::vector<Handover> handovers_;  ///< By kind.
  std::map<KindId, Pursuit> pursuits_;
  Stage second_steps_;
  Stage stage_;
};

}  // namespace

Stage lower_move(LoweredModel& lowered, std::vector<Kept>& in_reach) {
  return MoveLowering(lowered, in_reach).lower();
}

}  // namespace droves::kernels
