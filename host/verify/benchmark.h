// The benchmark, which measures how fast an engine steps, phase by phase.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "host/sim/initial_state.h"

namespace droves {

/// What a GPU, or its stand-in, was asked to do.
struct DeviceWork {
  uint64_t operations = 0;
  uint64_t waits = 0;
  uint64_t uploads = 0;
  uint64_t bytes_moved = 0;
};

struct Measurement {
  uint64_t ticks = 0;
  uint64_t agent_ticks = 0;
  std::array<double, kPhases.size()> phase_seconds = {};
  /// To read the id and place of every agent after each tick, as a game does. No part of `seconds`.
  double read_seconds = 0;
  uint64_t agents = 0;  ///< Of all kinds, at the end, as is `bytes`.
  uint64_t bytes = 0;
  std::optional<DeviceWork> device;

  double seconds() const;
};

/// Loads the initial state, runs `warmup` ticks, and times the next `ticks`. `should_continue` is
/// told how many ticks of both sorts are done, and may stop it early. An engine that fuses its
/// phases is timed by whole ticks, and a few more ticks then say how that time is shared between
/// the phases.
Measurement measure(const InitialState& initial, Engine& engine, uint64_t warmup, uint64_t ticks,
                    const std::function<bool(uint64_t)>& should_continue = {});

}  // namespace droves
