// Collision avoidance between all pairs of agents that have a radius.
#include "cpu_ref/tick/crowds.h"

namespace droves::ref {

Crowd::Crowd(World& world) {
  each_scope(world, [&](const Scope& scope) {
    if (!scope.own_kind().radius) return;
    Agent& self = *scope.self;
    index_of_[&self] = members_.size();
    members_.push_back({{self.position(),
                         {},
                         self.radius,
                         self.velocity,
                         static_cast<pathfinding::Gait>(self.gait),
                         self.current.lag,
                         self.current.detour},
                        self.layer});
    self.velocity = {};
    self.gait = 0;
  });
}

void Crowd::set_intent(const Agent& agent, Point intent) {
  if (index_of_.contains(&agent)) members_[index_of_.at(&agent)].body.intent = intent;
}

void Crowd::steer(const Walker& walker, pathfinding::StepResult& step, Point low) const {
  const auto& [scope, request] = walker;
  Agent& self = *scope.self;
  if (!index_of_.contains(&self)) return;
  const Member& own = members_[index_of_.at(&self)];
  if (!avoids_others(own.body)) return;

  const pathfinding::NavGrid nav = nav_grid_of(scope);
  const pathfinding::Goal goal{request.mode == pathfinding::MoveRequest::Mode::To, request.goal,
                               request.reach};
  pathfinding::Contacts contacts;
  pathfinding::Avoidance avoidance(nav, own.body, goal, contacts);
  for (const Member& other : members_) {
    if (&other != &own && other.layer == own.layer) avoidance.add_neighbour(other.body);
  }
  const Point unbent = step.position;
  const pathfinding::Steering steering = avoidance.steer(
      step, low, self.current.headway, scope.world.draw(scope.kind, "[jostle]", self.id));
  if (step.position.x != unbent.x || step.position.y != unbent.y)
    ++scope.world.coverage->bent_steps;
  self.velocity = steering.velocity;
  self.gait = static_cast<uint32_t>(steering.gait);
  self.current.lag = steering.lag;
  self.current.detour = steering.detour;
  self.current.headway = steering.headway;
}

bool presses_on(const Agent& agent) {
  return agent.gait == static_cast<uint32_t>(pathfinding::Gait::Pressing) &&
         agent.current.status == Status::Chosen;
}

void stop_pressing(Agent& agent, Point target) {
  if (presses_on(agent) && (target.x != agent.goal.x || target.y != agent.goal.y))
    agent.gait = static_cast<uint32_t>(pathfinding::Gait::Arrived);
}

}  // namespace droves::ref
