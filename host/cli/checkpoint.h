// What a long `run` keeps on disk, so that the same command can carry on after a kill or a failure.
// docs/commands.md describes the folder.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/cli/commands.h"
#include "host/platform/log_file.h"
#include "host/platform/stopwatch.h"
#include "host/report/run_summary.h"
#include "host/save/hash.h"

namespace droves::cli {

/// A failure to write a checkpoint is a warning, and the run goes on without them.
class Checkpoint {
 public:
  /// The outputs that grow with the run.
  enum class Log : uint8_t { Rows, Directors, Report, Lineage, Kinships };

  /// Loads the checkpoint that this command left earlier, if there is one. `commands` are those
  /// that the run begins with, and the folder is named after `stem`. Throws an InputError if the
  /// checkpoint is damaged. With no `options.checkpoints`, it does nothing.
  Checkpoint(const RunOptions& options, const InitialState& initial,
             std::span<const Command> commands, const std::filesystem::path& stem);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint();

  bool is_resumed() const { return is_resumed_; }
  /// The clock when the command was first given, from which its length counts.
  Clock first_clock() const { return record_.first_clock; }
  /// Puts the saved world in place of the initial one. False if there is none.
  bool restore_world(InitialState& initial, uint64_t memory_budget) const;
  /// Brings a resumed run to where it was.
  void catch_up(Simulation& simulation, report::RunSummary& summary);
  /// Passes on what was appended before the run was resumed.
  void replay(Log log, const ByteSink& sink) const;
  /// The simulation's activity counters, with those from before the run was resumed.
  std::vector<uint64_t> activity_counts(const Simulation& simulation) const;

  void append(Log log, std::string_view bytes);
  /// Saves the run if that is due.
  void after_tick(const Simulation& simulation, const report::RunSummary& summary);
  /// Saves it unless it has been too short to be worth that.
  void on_interruption(const Simulation& simulation, const report::RunSummary& summary);
  /// Once the run's outputs are whole.
  void remove();

 private:
  static constexpr size_t kLogCount = 5;

  /// The file `progress`, whose renaming completes a checkpoint.
  struct Record {
    uint32_t revision = kRulesRevision;
    /// Fingerprints of the world that it began with, and of those that have replaced it on disk.
    std::vector<uint64_t> initial_states = {};
    Clock first_clock = {};
    uint32_t tick = 0;
    std::optional<uint32_t> world_tick = {};  ///< Of the snapshot. It may be before `tick`.
    TickTotals totals = {};
    std::string summary = {};
    std::vector<uint64_t> activity_counts = {};
    std::vector<std::pair<uint64_t, uint64_t>> logs = {};  ///< Each one's length and checksum.

    friend void serialise(auto& archive, Record& r) {
      archive(r.revision, r.initial_states, r.first_clock, r.tick, r.world_tick,
              r.totals.agent_ticks, r.totals.actor_ticks, r.totals.seconds, r.summary,
              r.activity_counts, r.logs);
    }
  };

  struct GrowingFile {
    std::optional<LogFile> file;
    std::string unwritten;
    Hasher checksum;  ///< Of what is in the file.
  };

  void load_earlier_run();
  Record read_record() const;
  [[noreturn]] void refuse_as_damaged() const;
  std::filesystem::path world_file(uint32_t tick) const;

  bool is_due() const;
  void try_writing(const std::function<void()>& write);
  void open_folder();
  void write_logs();
  void write_world(const Simulation& simulation);
  void write_record(const Simulation& simulation, const report::RunSummary& summary);
  void remove_other_worlds() const;

  CheckpointOptions options_;
  bool is_enabled_;
  /// Activity counters look back a few ticks, at state that no snapshot holds. So a world is saved
  /// this long before the record that names it, and a resumed run steps through those ticks again.
  uint32_t warm_up_ticks_;
  bool replaces_initial_snapshot_ =
      false;  ///< `--save` names the snapshot that the run began with.
  std::filesystem::path folder_;
  Record record_;
  bool is_resumed_ = false;
  bool has_record_ = false;
  std::optional<uint32_t> next_world_tick_;  ///< Of a world that no record names yet.
  std::vector<uint64_t> earlier_activity_;
  std::array<GrowingFile, kLogCount> logs_;
  Stopwatch since_saved_;
  double seconds_to_save_ = 0;
};

}  // namespace droves::cli
