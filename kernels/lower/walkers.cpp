#include "kernels/lower/walkers.h"

#include "kernels/lower/maps.h"
#include "kernels/lower/running_action.h"
#include "kernels/lower/turns.h"
#include "model/pathfinding/steering.h"

namespace droves::kernels {
namespace {

using Mode = pathfinding::MoveRequest::Mode;

BodyColumns position_columns(const KindLayout& own) {
  return {.x = own.column(Role::Slot, kX),
          .y = own.column(Role::Slot, kY),
          .starts = own.starts,
          .edges = own.edges[kX]};
}

SteeringColumns steering_columns(const KindLayout& own) {
  return {own.column(Role::Velocity, kX), own.column(Role::Velocity, kY), own.column(Role::Gait),
          own.column(Role::Lag), own.column(Role::Detour)};
}

/// Copies the kind's steering for others to read, and clears what lasts for only one step.
SteeringColumns set_steering_aside(Builder& code) {
  const auto copy = [&](ColumnId column) {
    return column != kNoColumn ? code.keep(code.get(column)) : kNoColumn;
  };
  const SteeringColumns own = steering_columns(code.columns());
  const SteeringColumns last{copy(own.velocity_x), copy(own.velocity_y), copy(own.gait),
                             copy(own.lag), copy(own.detour)};
  for (const ColumnId column : {own.velocity_x, own.velocity_y, own.gait}) code.set(column, {});
  return last;
}

Value word_of(pathfinding::Gait gait) { return whole(static_cast<uint32_t>(gait)); }
Value word_of(Value when, Mode mode) { return only_if(when, whole(static_cast<uint32_t>(mode))); }

TableRef table_ref(Builder& code, const TableChoice& choice) {
  if (choice.tables.size() == 1)
    return {code.layout().world.tables[choice.tables.front()].first, 0};
  return {code.keep(table_of({code}, choice)), 1};
}

void add_map(Builder& code, const Navigation& nav, WalkJob& job) {
  const Scope agent{code};
  job.ground = table_ref(code, nav.ground);
  job.paths = table_ref(code, nav.paths);
  job.route = code.column(Role::Route);
  job.route_words =
      static_cast<uint32_t>(std::ranges::count(code.columns().fields, Role::Route, &Field::role));
  if (const std::optional<Formula>& radius = code.kind().radius)
    job.radius = code.keep(storable(at_least_zero(storable(agent.value(radius->expr)))));
  if (!nav.is_dynamic) return;
  const Value since =
      plus(code.tick(), agent.id().low) & whole(pathfinding::kTicksBetweenReviews - 1);
  job.reviews = code.keep(code.kind().every ? below(since, ticks_of_turn(code)) : same(since, {}));
}

}  // namespace

void Walkers::add_body(Builder& code, Stage& stage) {
  BodyColumns& body = bodies_[code.owner.value()] = position_columns(code.columns());
  const Value radius = storable(at_least_zero(Scope{code}.checked(code.kind().radius.value())));
  body.radius = code.keep(radius);
  body.widest = code.lowered.layout.add(kWorldTable, kLongWords);
  stage.steps.emplace_back(Fill{body.widest, 0xff});
  code.effect(Opcode::Lower, body.widest, code.world_ref(), ~radius);
  body.last = set_steering_aside(code);
  const std::optional<Formula>& formula = code.kind().layer;
  const Value layer = formula ? Scope{code}.checked(*formula) : Value{};
  if (!layer.is_zero()) body.layer = code.keep(layer);
  if (layer.is_literal()) fixed_layers_[code.owner.value()] = layer.word;
}

bool Walkers::never_meet(KindId one, KindId other) const {
  return fixed_layers_.contains(one) && fixed_layers_.contains(other) &&
         fixed_layers_.at(one) != fixed_layers_.at(other);
}

void Walkers::add_move_request(Builder& code, const MoveRequest& request, ColumnId heading,
                               ColumnId moved, ColumnId spent) {
  const KindId kind = code.owner.value();
  const KindLayout& own = code.columns();
  const Layout& layout = code.layout();
  WalkJob& job = jobs_[kind];
  job.wraps = code.model.world.wraps;
  job.worlds = own.world;
  job.widths = layout.world.width;
  job.heights = layout.world.height;
  if (const std::optional<Navigation>& nav = code.kind().nav) add_map(code, *nav, job);
  job.tables = layout.ground;

  job.mode = code.keep(word_of(request.to, Mode::To) | word_of(request.away, Mode::Away) |
                       word_of(request.wanders, Mode::Wander));
  job.speed = code.keep(request.speed);
  job.turned = code.keep(request.heading);
  job.goal_x = code.keep(request.goal.x);
  job.goal_y = code.keep(request.goal.y);
  job.reach = code.keep(request.reach);
  if (request.stop_short) job.stop_short = code.keep(*request.stop_short);

  job.own = position_columns(own);
  job.to_x = job.own.x;
  job.to_y = job.own.y;
  job.to_low_x = job.low_x = own.column(Role::SlotLow, kX);
  job.to_low_y = job.low_y = own.column(Role::SlotLow, kY);
  job.heading = heading;
  job.moved = moved;
  job.spent = spent;
  if (!bodies_.contains(kind)) return;
  BodyColumns& body = bodies_.at(kind);
  for (ColumnId* column : {&body.intent_x, &body.intent_y, &job.to_x, &job.to_y})
    *column = code.add_column();
  if (job.low_x != kNoColumn) {
    job.to_low_x = code.add_column();
    job.to_low_y = code.add_column();
  }
  job.own = body;
  job.steering = steering_columns(own);
  job.headway_x = own.column(Role::Headway, kX);
  job.headway_y = own.column(Role::Headway, kY);
  job.drawn = code.keep(Scope{code}.draw("[jostle]"));
}

void Walkers::finish_into(Stage& stage) const {
  Stage bends;
  Stage arrivals;
  for (const auto& [kind, job] : jobs_) {
    stage.steps.emplace_back(Walking{kind, job, {}});
    stage.moves.push_back(kind);
    if (!bodies_.contains(kind)) continue;
    Walking bend{kind, job, {}};
    bend.job.bends = 1;
    for (const auto& [other, body] : bodies_) {
      if (never_meet(kind, other)) continue;
      bend.job.bodies[bend.job.body_kinds++] = body;
      bend.others.push_back(other);
    }
    bends.steps.emplace_back(bend);
    arrivals.steps.insert(arrivals.steps.end(),
                          {Copy{job.to_x, job.own.x}, Copy{job.to_y, job.own.y}});
    if (job.low_x == kNoColumn) continue;
    arrivals.steps.insert(arrivals.steps.end(),
                          {Copy{job.to_low_x, job.low_x}, Copy{job.to_low_y, job.low_y}});
  }
  stage.append(bends);
  stage.append(arrivals);
}

Value presses_on(Builder& code) {
  if (code.column(Role::Gait) == kNoColumn) return kFalse;
  const RunningAction current(code);
  return same(current.get(Role::Gait), word_of(pathfinding::Gait::Pressing)) &
         current.has(Status::Chosen);
}

void stop_pressing(Builder& code, Point old_goal, Point goal) {
  if (code.column(Role::Gait) == kNoColumn) return;
  const Value chasing = RunningAction(code).runs_any(
      [&](const Action& action) { return chases(code.model, code.kind(), action); });
  const Value has_moved = !(equal(old_goal.x, goal.x) & equal(old_goal.y, goal.y));
  code.set_if(chasing & has_moved & presses_on(code), code.column(Role::Gait),
              word_of(pathfinding::Gait::Arrived));
}

}  // namespace droves::kernels
