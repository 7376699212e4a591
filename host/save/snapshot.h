// Saves and loads a run that is stopped between ticks. docs/snapshots.md gives the format.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "host/save/envelope.h"
#include "host/save/inputs.h"
#include "host/save/named_state.h"

namespace droves {

struct Snapshot {
  std::string scenario;  ///< `Scenario::text`, as it is at the end of the log.
  Inputs inputs;
  NamedState state;
};

void encode_snapshot(const Snapshot& snapshot, const ByteSink& sink,
                     Compression compression = Compression::Small);

/// Checks the form of the bytes; `resumed_state` checks their meaning. Messages name `file`.
Snapshot decode_snapshot(std::string_view bytes, const std::string& file,
                         uint64_t memory_budget = std::numeric_limits<uint64_t>::max());

Snapshot read_snapshot(const std::string& path,
                       uint64_t memory_budget = std::numeric_limits<uint64_t>::max());

/// As an `OutputFile` does, so an earlier file of that name outlives a failure.
void write_snapshot(const Snapshot& snapshot, const std::string& path);

}  // namespace droves
