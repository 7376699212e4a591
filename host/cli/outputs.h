// The files that commands write.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "host/cli/checkpoint.h"
#include "host/cli/commands.h"
#include "host/cli/report/single.h"
#include "host/platform/output_file.h"

namespace droves::cli {

/// Whether a file with these bytes is still as the command wrote it, and so may be replaced.
using IsUnedited = std::function<bool(const std::string& bytes)>;

/// By its name, in any case.
bool is_toml(const std::filesystem::path& file);

/// The scenario, as a file in that place must name it.
std::string name_from(const OutputFile& out, const std::string& scenario);

/// None of them may replace an input or any scenario, or share a file or the standard output with
/// another. One that users may go on to edit comes with an `IsUnedited`, and replaces only what
/// that allows, be it a scenario or not.
class OutputSet {
 public:
  /// Keeps the standard output for `--json`, if that was given.
  void spare_json(bool given);
  void protect(const std::string& input);
  /// The scenario's own file, and all others that it reads.
  void protect_inputs(const std::string& file, const Scenario& scenario);
  /// `flag` is for messages.
  OutputFile& open(const std::string& flag, const std::string& path,
                   const IsUnedited& is_unedited = {});
  /// For a file that the caller writes by other means.
  void reserve(const std::string& flag, const std::string& path,
               const IsUnedited& is_unedited = {});
  /// Throws as `open` would, but takes nothing.
  void check(const std::string& flag, const std::string& path, const std::filesystem::path& file,
             const IsUnedited& is_unedited = {}) const;

  bool use_standard_output() const;
  /// Of those that were opened and are not streams. Empty if there is none.
  std::filesystem::path first_file() const;

 private:
  void take(const std::string& flag, const std::string& path, const std::filesystem::path& file,
            const IsUnedited& is_unedited);

  /// Files that must not be written, and what each is.
  std::vector<std::pair<std::filesystem::path, std::string>> taken_;
  std::string printer_;  ///< The flag that has the standard output, if any.
  std::list<OutputFile> files_;
};

/// Those of `run`.
class Outputs {
 public:
  /// Opens them all, so that a mistake shows before the run and not after it.
  Outputs(const RunOptions& options, const InitialState& initial);

  /// Once the simulation is ready for its first tick. The tables begin with what the checkpoint
  /// holds, and all that they gain is appended to it too.
  void begin(Simulation& simulation, Checkpoint& checkpoint);
  void add(const MetricRow& row);
  void after_tick_without_row();
  void after_dusk(Simulation& simulation);
  /// Gives the tables that grow with the run their names.
  void keep_rows();
  /// Writes the snapshot, the dumps and the report, and gives each file its name.
  void finish(Simulation& simulation);

  OutputSet& files() { return files_; }
  bool use_standard_output() const { return files_.use_standard_output(); }

 private:
  void begin_table(OutputFile* table, Checkpoint::Log log, std::string_view header);
  void extend_table(OutputFile& table, Checkpoint::Log log, std::string_view lines);

  Scenario scenario_;
  std::optional<uint64_t> every_;
  Checkpoint* checkpoint_ = nullptr;
  OutputSet files_;
  std::optional<RunReport> page_;
  OutputFile* report_ = nullptr;
  OutputFile* save_ = nullptr;
  OutputFile* csv_ = nullptr;
  OutputFile* director_log_ = nullptr;
  std::vector<std::pair<KindId, OutputFile*>> dumps_;
};

/// Something more to do during `run`, such as taking pictures. It must not change the world.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  /// Before the world is built, so that a mistake shows at once. `files` lasts until the end.
  virtual void prepare(const Model& /*model*/, OutputSet& /*files*/) {}
  /// Before the first tick, and after each.
  virtual void look(Simulation& /*simulation*/) {}
  /// Once the run's own outputs are safe.
  virtual void finish(Simulation& /*simulation*/) {}
};

Exit run_command(const RunOptions& options, RunObserver& observer);

/// A checksum in a last comment, by which a command knows that nobody has edited a file of its own.
struct Seal {
  enum class Syntax : uint8_t { Toml, Xml };

  std::string_view command;
  Syntax syntax = Syntax::Toml;

  /// The text with that comment after it.
  std::string on(const std::string& text) const;
  /// Whether `on` gave this text, whatever has since become of its line ends.
  bool is_intact(std::string text) const;
};

}  // namespace droves::cli
