#include "host/cli/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/cli/console.h"
#include "host/sim/tables.h"

namespace droves::cli {
namespace {

namespace fs = std::filesystem;

KindId kind_to_dump(const Model& model, const std::string& name) {
  const auto found = std::ranges::find(model.kinds, name, &Kind::name);
  if (found != model.kinds.end()) return static_cast<KindId>(found - model.kinds.begin());
  throw InputError({}, fmt::format("--dump: there is no kind '{}'. The kinds are: {}", name,
                                   names_text(model.kinds)));
}

/// The scenario's own file, and those that it takes anything from by `extends`.
std::set<std::string> source_files(const std::string& scenario, const Model& model) {
  std::set<std::string> files = {scenario};
  for (const Site& site : model.sites) files.insert(site.location.file);
  for (const Param& param : model.params) files.insert(param.location.file);
  return files;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return a == b || fs::equivalent(a, b, absent);
}

ByteSink sink_for(OutputFile& file) {
  return [&file](std::string_view bytes) { file.write(bytes); };
}

}  // namespace

Outputs::Outputs(const RunOptions& options, const Origin& origin) : model_(origin.scenario.model) {
  if (options.from_agent) taken_.emplace_back(*options.from_agent, "an input of this run");
  // Carrying a snapshot forward in place is the one way in which an input may be replaced.
  if (options.save && origin.saved) save_ = &open("--save", *options.save);
  for (const std::string& file : source_files(options.setup.scenario, *model_)) {
    taken_.emplace_back(file, "an input of this run");
  }
  if (options.save && !origin.saved) save_ = &open("--save", *options.save);
  for (const DumpRequest& dump : options.dumps) {
    const KindId kind = kind_to_dump(*model_, dump.kind);
    dumps_.emplace_back(kind, &open("--dump " + dump.kind, dump.file));
  }
  if (options.csv) {
    csv_ = &open("--csv", *options.csv);
    csv_->write(metrics_header(*model_));
  }
}

OutputFile& Outputs::open(const std::string& flag, const std::string& path) {
  OutputFile& file = files_.emplace_back(path);
  if (file.is_stream()) return file;
  for (const auto& [other, role] : taken_) {
    if (!is_same_file(file.destination(), other)) continue;
    throw InputError({}, fmt::format("{} would overwrite '{}', which is {}", flag, path, role));
  }
  taken_.emplace_back(file.destination(), "written by " + flag);
  return file;
}

void Outputs::add(const MetricRow& row) {
  if (csv_ == nullptr) return;
  csv_->write(metrics_line(*model_, row));
  if (csv_->is_stream()) csv_->flush();
}

// The snapshot goes first, so that the world is safe even if the disk then fills.
void Outputs::finish(Simulation& simulation) {
  if (save_ != nullptr) {
    encode_snapshot(simulation.snapshot(), sink_for(*save_));
    save_->commit();
  }
  if (csv_ != nullptr) csv_->commit();
  for (const auto& [kind, file] : dumps_) {
    write_agents(simulation, kind, sink_for(*file));
    file->commit();
  }
}

bool Outputs::use_standard_output() const {
  return std::ranges::any_of(files_, &OutputFile::is_standard_output);
}

}  // namespace droves::cli
