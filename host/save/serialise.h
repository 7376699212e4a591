// The stored form of the types that several binary formats share: the clock, commands and a run's
// inputs. docs/snapshots.md describes it.
#pragma once

#include <vector>

#include "host/save/codec.h"
#include "host/save/inputs.h"

namespace droves {

void serialise(auto& archive, Clock& clock) { archive(clock.tick, clock.day, clock.since_dawn); }

void serialise(auto& archive, LoggedCommand& entry) {
  archive(entry.tick, entry.joined, entry.command);
}

void serialise(Encoder& out, Command& command);
void serialise(Decoder& in, Command& command);
void serialise(Encoder& out, Inputs& inputs);
void serialise(Decoder& in, Inputs& inputs);

/// Fails unless the log that `in` has read is in the order of its ticks.
void check_log_order(const Decoder& in, const std::vector<LoggedCommand>& log);

}  // namespace droves
