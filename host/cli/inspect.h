// The commands that look into one agent, or into saved runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "host/cli/commands.h"
#include "host/inspect/render_state.h"

namespace droves::cli {

/// One agent of a run, at one tick.
struct AgentOptions {
  RunSetup setup;  ///< `length` is only how far a life is followed by default.
  AgentId agent;
  std::optional<uint32_t> tick;  ///< Empty for a snapshot's own, or 0.
  bool json = false;             ///< For `explain`, as are `life` and `days`.
  bool life = false;
  std::optional<uint64_t> days;
  std::string out = "-";  ///< For `export`.
};
Exit explain_command(const AgentOptions& options);
Exit export_command(const AgentOptions& options);

struct ReplayOptions {
  std::string snapshot;
  SimulationOptions simulation;
  bool json = false;
};
Exit replay_command(const ReplayOptions& options);

struct DiffOptions {
  std::string a;
  std::string b;
  bool json = false;
};
Exit diff_command(const DiffOptions& options);

}  // namespace droves::cli
