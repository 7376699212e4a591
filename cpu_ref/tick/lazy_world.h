// A world that reads its agents from a state as they are asked for, so that work on one agent of a
// large state costs no copy of the rest.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "cpu_ref/edits.h"
#include "cpu_ref/tick/exchange.h"
#include "cpu_ref/tick/lottery.h"

namespace droves::ref {

class LazyWorld {
 public:
  /// The state is one between ticks, and must outlive this.
  LazyWorld(const Model& model, const WorldState& state, Fetch fetch = {});
  LazyWorld(const LazyWorld&) = delete;
  LazyWorld& operator=(const LazyWorld&) = delete;

  World& world() { return world_; }
  /// From now on, agents are read as Sense would find them.
  void begin_tick();
  /// The agent in a row of the state.
  void read(KindId kind, size_t row, Agent& agent);

 private:
  const Agent* find(KindId kind, uint64_t id);
  const RowConverter& converter_of(KindId kind);

  const WorldState& state_;
  Fetch fetch_;
  World world_;
  std::map<KindId, RowConverter> converters_;
  std::optional<Occupancy> occupancy_;
  bool counting_seats_ = false;  ///< Agents read by `seats` need no seat count themselves.
  std::map<std::pair<AgentKey, bool>, Agent> known_;
};

}  // namespace droves::ref
