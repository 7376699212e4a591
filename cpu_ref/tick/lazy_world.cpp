#include "cpu_ref/tick/lazy_world.h"

#include <utility>

namespace droves::ref {
namespace {

Occupancy occupancy_in(const Model& model, const WorldState& state) {
  Occupancy occupancy;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    const Kind& declared = model.kinds[kind];
    if (!takes_seats(declared)) continue;
    const RowConverter rows(model, kind);
    Agent agent = blank_agent(declared, 0);
    for (size_t row = 0; row < state.kinds[kind].ids.size(); ++row) {
      rows.read(state.kinds[kind], row, agent);
      add_sitter(declared, agent.current, occupancy);
    }
  }
  return occupancy;
}

}  // namespace

LazyWorld::LazyWorld(const Model& model, const WorldState& state, Fetch fetch)
    : state_(state), fetch_(std::move(fetch)), world_(empty_world(model, state)) {
  world_.outside = [this](KindId kind, uint64_t id) { return find(kind, id); };
}

void LazyWorld::begin_tick() {
  occupancy_ = occupancy_in(world_.model, state_);
  known_.clear();
}

void LazyWorld::read(KindId kind, size_t row, Agent& agent) {
  converter_of(kind).read(state_.kinds[kind], row, agent);
  if (!occupancy_) return;
  agent.moved = 0;
  if (counting_seats_) return;
  counting_seats_ = true;
  count_free_seats({world_, kind, &agent}, *occupancy_);
  counting_seats_ = false;
}

const Agent* LazyWorld::find(KindId kind, uint64_t id) {
  const std::optional<size_t> row = row_in(state_.kinds[kind], id);
  const Population fetched = !row && fetch_ ? fetch_(kind, id) : Population{};
  if (!row && fetched.ids.empty()) return nullptr;
  const auto [known, fresh] = known_.try_emplace({{kind, id}, counting_seats_});
  if (fresh) {
    known->second = blank_agent(world_.model.kinds[kind], id);
    if (row) {
      read(kind, *row, known->second);
    } else {
      converter_of(kind).read(fetched, 0, known->second);
    }
  }
  return &known->second;
}

const RowConverter& LazyWorld::converter_of(KindId kind) {
  return converters_.try_emplace(kind, world_.model, kind).first->second;
}

}  // namespace droves::ref
