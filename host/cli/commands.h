// The program's commands, each with its options as plain data. docs/commands.md describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/inspect/render_state.h"
#include "host/scenario/scenario.h"
#include "host/sim/backend.h"
#include "host/sim/simulation.h"
#include "host/sim/stop_condition.h"

namespace droves::cli {

enum class Exit : uint8_t {
  Done = 0,
  DidNotHold = 1,
  BadInput = 2,
  MachineCouldNot = 3,
  Interrupted = 130,
};

/// The flags that set up a run.
struct RunSetup {
  std::string scenario;
  Length length = {100, Length::Unit::Days};
  std::optional<uint64_t> seed;
  Overrides overrides;
  SimulationOptions simulation;
};

struct DumpRequest {
  std::string kind;
  std::string file;
};

struct CheckpointOptions {
  std::optional<uint64_t> seconds;  ///< Between checkpoints. Empty to go by how long each takes.
  bool resume = false;
};

struct RunOptions {
  RunSetup setup;
  std::optional<std::string> update;  ///< A scenario to carry a snapshot's world over to.
  bool json = false;
  bool activity = false;  ///< Count what agents do, and report on it.
  std::optional<std::string> csv;
  std::optional<std::string> director_log;
  std::optional<std::string> lineage;
  std::optional<uint64_t> every;  ///< Ticks between rows. Empty for a row each day.
  std::vector<DumpRequest> dumps;
  std::optional<std::string> save;
  std::optional<std::string> report;
  std::optional<std::string> from_agent;  ///< A file, whose copies replace all of its kind.
  uint64_t copies = 10;
  std::optional<CheckpointOptions> checkpoints;  ///< Empty for a command that keeps none.
};
Exit run_command(const RunOptions& options);

/// One item of `--backends`, such as "ref" or "cpu:4".
struct BackendRequest {
  Backend backend = Backend::Cpu;
  std::optional<int> threads;
};

struct CompareOptions {
  RunSetup setup;
  std::vector<BackendRequest> backends;  ///< Empty for all that can run.
  bool json = false;
  std::optional<std::string> report;
};
Exit compare_command(const CompareOptions& options);

struct CheckOptions {
  std::string scenario;
  Overrides overrides;
  std::optional<std::string> emit_ptx;
};
Exit check_command(const CheckOptions& options);

Exit list_command();
/// Lists the icons whose names have this in them.
Exit icons_command(const std::string& word);

struct NewOptions {
  std::string name;
  std::string file;
};
Exit new_command(const NewOptions& options);

struct SelftestOptions {
  uint64_t random = 50;  ///< How many random scenarios.
  uint64_t seed = 1;     ///< Of the built-in scenarios, and of the first random one.
  uint64_t ticks = 100;  ///< Of each random scenario.
  uint64_t built_in_ticks = 250;
  bool show = false;  ///< Only print the first random scenario.
};
Exit selftest_command(const SelftestOptions& options);

struct BenchOptions {
  std::string scenario;  ///< Empty for the bench scenario, at each of the sizes.
  Overrides overrides;
  std::vector<uint64_t> sizes;           ///< Empty for the usual ones.
  std::vector<BackendRequest> backends;  ///< Empty for all that can run.
  SimulationOptions simulation;
  uint64_t seed = 1;
  uint64_t warmup = 5;
  uint64_t ticks = 40;
  std::optional<uint64_t> worlds;  ///< Small ones, to set against one large one.
  bool frames = false;             ///< Time the drawing of frames, which is the viewer's job.
  bool json = false;
};
Exit bench_command(BenchOptions options);

struct MapOptions {
  RunSetup setup;  ///< Only the scenario, the seed and the overrides are used.
  std::optional<std::string> png;
  std::optional<std::string> heightmap;
  bool json = false;
};
Exit map_command(const MapOptions& options);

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
