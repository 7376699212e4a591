// The activity counters behind `--activity`: how often each action was chosen, finished or failed.
// An engine keeps them only on request.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/model.h"

namespace droves {

/// What is counted for each action.
enum class ActionCounter : uint8_t {
  Chosen,
  Running,     ///< Ticks on which it was the running action at the end of Decide.
  Performing,  ///< Running ticks on which it performed.
  Finished,
  Interrupted,  ///< The brain or an order replaced it, or stopped it.
  Flipped,      ///< It replaced the action that had replaced it: see `kFlipTicks`.
  Ordered,
  OrderDropped,
  // Why it failed.
  NoTarget,
  When,
  Keep,
  NoSeat,
  LostClaim,
  LostKill,
  OutOfPatience,
};
inline constexpr uint32_t kActionCounterCount =
    static_cast<uint32_t>(ActionCounter::OutOfPatience) + 1;

/// A change of action counts as a flip if it is undone within this many ticks, and either no action
/// has finished in between or the agent sets out for a goal again.
inline constexpr uint32_t kFlipTicks = 5;

struct ActivityOptions {
  /// If a kind is given, only its agent with this id is counted.
  std::optional<KindId> kind = {};
  uint64_t id = 0;

  bool operator==(const ActivityOptions&) const = default;
};

/// Gives the index of each counter in the list that `Engine::activity_counts` returns.
class ActivityIndex {
 public:
  explicit ActivityIndex(const Model& model) {
    for (const Kind& kind : model.kinds) {
      KindOffsets& offsets = offsets_.emplace_back();
      offsets.counters = take(kind.actions.size() * kActionCounterCount);
      offsets.idle = take(1 + kind.slots.size());
      offsets.deaths = take(model.causes.size());
    }
    for (KindOffsets& offsets : offsets_) offsets.emitted = take(model.emits.size());
    emitted_by_world_ = take(model.emits.size());
  }

  uint32_t size() const { return size_; }
  uint32_t counter(KindId kind, uint32_t action, ActionCounter what) const {
    return offsets_[kind].counters + action * kActionCounterCount + static_cast<uint32_t>(what);
  }
  /// Ticks on which Decide left an agent with no action, and those on which a need was unmet too.
  uint32_t idle(KindId kind) const { return offsets_[kind].idle; }
  uint32_t idle_in_need(KindId kind, uint32_t slot) const { return idle(kind) + 1 + slot; }
  uint32_t deaths(KindId kind, uint32_t cause) const { return offsets_[kind].deaths + cause; }
  /// With no kind, by the world.
  uint32_t emitted(std::optional<KindId> kind, uint32_t name) const {
    return (kind ? offsets_[*kind].emitted : emitted_by_world_) + name;
  }

 private:
  struct KindOffsets {
    uint32_t counters = 0;
    uint32_t idle = 0;
    uint32_t deaths = 0;
    uint32_t emitted = 0;
  };

  uint32_t take(size_t counts) {
    size_ += static_cast<uint32_t>(counts);
    return size_ - static_cast<uint32_t>(counts);
  }

  std::vector<KindOffsets> offsets_;
  uint32_t emitted_by_world_ = 0;
  uint32_t size_ = 0;
};

}  // namespace droves
