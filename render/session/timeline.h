// The past of a run: its log of commands, and some whole worlds from which to run it again.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "render/session/view.h"

namespace droves {

class Timeline {
 public:
  /// `first` has a saved world. The other keyframes, but for a pinned one, keep within `budget`.
  Timeline(InitialState first, uint64_t budget);

  uint32_t first_tick() const { return keyframes_.begin()->first; }
  uint32_t last_tick() const { return last_tick_; }
  std::span<const LoggedCommand> log() const { return log_; }
  TimelineView view() const;

  /// The tick of the latest keyframe that is not after this one, and that keyframe.
  uint32_t keyframe_tick(uint32_t tick) const;
  InitialState keyframe(uint32_t tick) const;

  /// Notes that the run has come this far, and takes a keyframe if one is due.
  void reach(Simulation& simulation);
  /// Takes a keyframe here that stays until the next pin.
  void pin(Simulation& simulation);
  /// From now on the run has this log, and ends on this tick.
  void rewrite(std::vector<LoggedCommand> log, uint32_t last_tick);

 private:
  /// The commands of its own tick may be carried out in it, or still to come.
  struct Keyframe {
    InitialState initial;  ///< With an empty log, because it would repeat the start of `log_`.
    size_t commands = 0;
    uint64_t bytes = 0;
  };

  void add(InitialState initial);
  bool is_spare(uint32_t tick) const { return tick != first_tick() && tick != pinned_; }
  uint64_t spare_bytes() const;

  std::vector<LoggedCommand> log_;
  std::map<uint32_t, Keyframe> keyframes_;
  uint64_t budget_;
  uint64_t spacing_;  ///< In ticks. It doubles whenever there are too many.
  uint32_t last_tick_;
  uint32_t pinned_;
};

}  // namespace droves
