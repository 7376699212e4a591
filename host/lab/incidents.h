// Records what went wrong in a run apart from its expectations, such as a NaN or a lack of memory.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "model/engine.h"
#include "model/errors.h"

namespace droves::lab {

/// Journals hold these numbers, so none may change.
enum class Incident : uint8_t {
  NotFinite,    ///< A value was NaN or infinite, so the run holds no expectation.
  NoMap,        ///< Its map cannot take the scenario, so the run never began.
  OutOfMemory,  ///< It exploded for want of memory, and might not on another machine.
  Overdraft,    ///< A bound cut a sum of shared writes.
  UnfairMap,
};

/// Each that a run had, with the message for its first occurrence.
using Incidents = std::map<Incident, Diagnostic>;

/// Those that an engine's warnings tell of.
Incidents incidents_in(const Model& model, std::span<const Warning> warnings);

/// The tick on which a value was first NaN or infinite.
std::optional<uint32_t> first_tick_not_finite(const Model& model,
                                              std::span<const Warning> warnings);

}  // namespace droves::lab
