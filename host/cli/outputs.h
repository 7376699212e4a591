// The files that `run` writes.
#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "host/cli/commands.h"
#include "host/sim/system.h"

namespace droves::cli {

class Outputs {
 public:
  /// Opens them all, so that a mistake shows before the run and not after it.
  Outputs(const RunOptions& options, const Origin& origin);

  void add(const MetricRow& row);
  /// Writes the snapshot and the dumps, and gives each file its name.
  void finish(Simulation& simulation);

  bool use_standard_output() const;

 private:
  OutputFile& open(const std::string& flag, const std::string& path);

  std::shared_ptr<const Model> model_;
  /// Files that must not be written, and what each is.
  std::vector<std::pair<std::filesystem::path, std::string>> taken_;
  std::list<OutputFile> files_;
  OutputFile* save_ = nullptr;
  OutputFile* csv_ = nullptr;
  std::vector<std::pair<KindId, OutputFile*>> dumps_;
};

}  // namespace droves::cli
