// The files that `run` writes, and the hook through which `render` adds its pictures.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "host/cli/checkpoint.h"
#include "host/cli/commands.h"
#include "host/report/output_set.h"
#include "host/report/run_report.h"

namespace droves::cli {

class RunOutputs {
 public:
  /// Opens them all, so that a mistake shows before the run and not after it.
  RunOutputs(const RunOptions& options, const InitialState& initial);

  /// Once the simulation is ready for its first tick. The tables begin with what the checkpoint
  /// holds, and all that they gain is appended to it too.
  void begin(Simulation& simulation, Checkpoint& checkpoint);
  void add(const MetricRow& row);
  void after_tick(std::span<const AgentEvent> events);
  void after_tick_without_row();
  void after_dusk(Simulation& simulation);
  /// Gives the tables that grow with the run their names.
  void keep_rows();
  void keep_lineage();
  /// Writes the snapshot, the dumps and the report, and gives each file its name.
  void finish(Simulation& simulation);

  report::OutputSet& files() { return files_; }
  bool use_standard_output() const { return files_.use_standard_output(); }

 private:
  void begin_table(OutputFile* table, Checkpoint::Log log, std::string_view header);
  void extend_table(OutputFile& table, Checkpoint::Log log, std::string_view lines);
  void begin_lineage(Simulation& simulation);

  Scenario scenario_;
  std::optional<uint64_t> every_;
  Checkpoint* checkpoint_ = nullptr;
  report::OutputSet files_;
  std::optional<report::RunReport> page_;
  OutputFile* report_ = nullptr;
  OutputFile* save_ = nullptr;
  OutputFile* csv_ = nullptr;
  OutputFile* director_log_ = nullptr;
  OutputFile* lineage_file_ = nullptr;
  std::optional<Lineage> lineage_;
  std::vector<std::pair<KindId, OutputFile*>> dumps_;
};

/// Something more to do during `run`, such as taking pictures. It must not change the world.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  /// Before the world is built, so that a mistake shows at once. `files` lasts until the end.
  virtual void prepare(const Model& /*model*/, report::OutputSet& /*files*/) {}
  /// Asked once it is prepared.
  virtual bool wants_emitted_events() const { return false; }
  /// After each tick and before `look`, if any events are watched. They may be of other types too.
  virtual void receive(const Simulation& /*simulation*/, std::span<const AgentEvent> /*events*/) {}
  /// Before the first tick, and after each.
  virtual void look(Simulation& /*simulation*/) {}
  /// Once the run's own outputs are safe.
  virtual void finish(Simulation& /*simulation*/) {}
};

Exit run_command(const RunOptions& options, RunObserver& observer);

}  // namespace droves::cli
