// Hot reload: watches the file behind a running scenario for changes, and writes the params and
// curves that were tuned in the viewer back to it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <tuple>
#include <vector>

#include "host/save/inputs.h"

namespace droves {

class ScenarioFile {
 public:
  /// `scenario` is what `source` loads to. If that is no file, writing back will make one.
  ScenarioFile(const std::string& source, Scenario scenario);

  /// As it last loaded.
  const Scenario& scenario() const { return scenario_; }
  const std::string& path() const { return path_; }
  /// Why it has not loaded since.
  const std::vector<Diagnostic>& errors() const { return errors_; }

  /// Whether it, or a file that it extends or starts agents from, has been saved since it was read.
  /// An editor may be half way through that, so with `settled` they must also be as they were at
  /// the previous call.
  bool was_saved(bool settled);

  /// Reads it again, and returns the change that takes a run there. Of the run's own params and
  /// curves, it keeps those that this save left alone. Throws an InputError if it does not load.
  ChangeScenario reload(const Scenario& running, const Overrides& overrides);

  /// Writes the run's own params and curves to this file, or else to a new one at `path`, which
  /// then takes its place. Returns their names.
  std::vector<std::string> write_back(const Scenario& running, const Overrides& overrides,
                                      const std::string& path);

 private:
  /// A file's path, when it was saved, and a hash of its bytes.
  using Stamp = std::tuple<std::string, std::filesystem::file_time_type, uint64_t>;

  static Stamp stamp_of(const std::string& path);
  void follow_files();
  std::string source_bytes() const;

  Scenario scenario_;
  std::string path_;
  std::string built_in_;  ///< Its text, if it is one of those.
  bool on_disk_ = false;
  std::vector<Stamp> read_;
  std::vector<Stamp> seen_;
  std::vector<Diagnostic> errors_;
};

}  // namespace droves
