// What a game needs of an engine on every tick, with no copy of the whole world.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/agent_events.h"
#include "model/engine.h"

namespace droves {

/// A column to read. Ids and links have 64 bits, and the rest 32. A link is read as its agent's id,
/// or as all ones.
struct Reading {
  enum class Of : uint8_t { Id, Field, Expr };

  Of of = Of::Id;
  uint32_t index = 0;  ///< Into `fields_of`, or an `ExprId` as for `Engine::frame`.
};

/// A new value for one of `fields_of`. That of a `Link` is a whole `Reference`, to a living agent.
struct Change {
  size_t field = 0;
  uint64_t value = 0;
};

/// Every back end is one. All of this is for an engine that has one world, between ticks.
class LiveEngine : public Engine {
 public:
  /// Fills an array for each reading with `count` values, in an order that is the engine's own.
  virtual void read(KindId kind, std::span<const Reading> readings, std::span<void* const> to) = 0;
  /// Where those columns are until the next change, in a GPU's memory for a GPU. Ids give
  /// their low words, and links may not be asked for. Empty if the engine keeps no columns.
  virtual std::optional<std::vector<const void*>> locate(KindId kind,
                                                         std::span<const Reading> readings) = 0;

  /// Unchecked. The agent is alive or, if `id` is the kind's next, is added with all else zero.
  virtual void put(KindId kind, uint64_t id, std::span<const Change> changes) = 0;
  /// These living agents die of `outside_cause`, and a commit follows. No books may be kept.
  virtual void kill(KindId kind, std::span<const uint64_t> ids) = 0;
  virtual void put_var(uint32_t var, double value) = 0;
  /// It may differ from the last only in its seed and its params.
  virtual void put_setup(const Setup& setup) = 0;
  virtual void set_memory_budget(uint64_t bytes) = 0;

  /// It holds across `load`, and may cost as much.
  virtual void watch(const EventMask& wanted) = 0;
  /// Since the last call or `load`. Only one agent's news is in any order: that of time.
  virtual std::vector<AgentEvent> take_events() = 0;
};

}  // namespace droves
