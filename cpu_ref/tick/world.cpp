#include "cpu_ref/tick/world.h"

#include <algorithm>

#include "model/geometry.h"
#include "model/random.h"

namespace droves::ref {
namespace {

template <class Agents>
auto* with_id(Agents& agents, uint64_t id) {
  const auto found = std::ranges::lower_bound(agents, id, {}, &Agent::id);
  return found != agents.end() && found->id == id ? &*found : nullptr;
}

/// For an agent, its copy, its birth, and slack in the arrays that hold them.
uint64_t bytes_each(const Kind& kind) {
  return 4 * (sizeof(Birth) + kind.slots.size() * sizeof(DoubleFloat) + kind.dna.start.size() +
              (kind.actions.size() + kind.brain.nodes.size()) * sizeof(uint32_t) +
              kind.senses.size() * sizeof(SenseHit) + kind.links.size() * sizeof(Reference));
}

}  // namespace

Agent blank_agent(const Kind& kind, uint64_t id) {
  Agent agent;
  agent.id = id;
  agent.slots.resize(kind.slots.size());
  agent.dna.resize(kind.dna.start.size());
  agent.ready_at.resize(kind.actions.size());
  agent.refused.resize(kind.actions.size());
  agent.cursors.resize(kind.brain.nodes.size());
  agent.hits.resize(kind.senses.size());
  agent.memories.resize(kind.senses.size());
  agent.sums.resize(kind.sums.size());
  agent.links.resize(kind.links.size());
  agent.tallies.resize(kind.tallies.size());
  if (kind.conceives) agent.mate = {false, agent.slots, agent.dna};
  return agent;
}

void World::begin_phase() {
  for (KindTable& table : kinds) table.before = table.agents;
  copied = true;
}

const Agent* World::seen(KindId kind, uint64_t id) const {
  if (outside) return outside(kind, id);
  return with_id(copied ? kinds[kind].before : kinds[kind].agents, id);
}

Agent* World::find(KindId kind, uint64_t id) { return with_id(kinds[kind].agents, id); }

void World::warn(SiteId site, uint64_t id) {
  Warning& warning = warnings.try_emplace(site, Warning{site, clock.tick, id}).first->second;
  if (warning.tick == clock.tick) warning.id = std::min(warning.id, id);
}

uint32_t World::draw(KindId kind, std::string_view purpose, uint64_t id) const {
  const uint64_t stream = draws::stream_named(model.kinds[kind].name, purpose);
  return draws::bits(draws::key(draws::spread_seed(setup.seed), stream, clock.tick), id);
}

Ticket World::ticket(KindId kind, std::string_view lottery, uint64_t id) const {
  return {draws::lot(draw(kind, lottery, id)), kind, id};
}

Point World::offset(Point from, Point to) const {
  const Point plain{to.x - from.x, to.y - from.y};
  if (!model.world.wraps) return plain;
  return {geometry::shortest(plain.x, setup.width), geometry::shortest(plain.y, setup.height)};
}

float World::squared_distance(Point from, Point to) const {
  const Point d = offset(from, to);
  return dot(d, d);
}

Point World::confined(Point point) const {
  const auto confine = model.world.wraps ? geometry::wrapped<float> : geometry::walled<float>;
  return {confine(point.x, setup.width), confine(point.y, setup.height)};
}

uint64_t World::bytes() const {
  uint64_t total = 0;
  for (KindId kind = 0; kind < kinds.size(); ++kind) {
    total +=
        (kinds[kind].agents.size() + kinds[kind].births.size()) * bytes_each(model.kinds[kind]);
  }
  return total;
}

void World::require_room_for(KindId kind, uint64_t more) const {
  const uint64_t count = kinds[kind].agents.size() + kinds[kind].births.size() + more;
  require_room(model.kinds[kind].name, count, bytes() + more * bytes_each(model.kinds[kind]),
               memory_budget);
}

}  // namespace droves::ref
