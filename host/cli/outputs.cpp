#include "host/cli/outputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/format/text.h"
#include "host/platform/read_file.h"
#include "host/save/hash.h"
#include "host/scenario/limits.h"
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

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return a == b || fs::equivalent(a, b, absent);
}

/// Why what is in the file may be somebody's work, if so.
std::optional<std::string_view> why_to_keep(const fs::path& file, const IsUnedited& is_unedited) {
  if (!is_unedited && !is_toml(file)) return std::nullopt;
  const std::string bytes = read_file(file, limits::kAttachmentBytes).bytes;
  if (bytes.empty() || (is_unedited && is_unedited(bytes))) return std::nullopt;
  if (!is_unedited) return "may be a scenario";
  return is_toml(file) ? "may be a scenario, and is not as this command wrote it"
                       : "is not as this command wrote it";
}

ByteSink sink_for(OutputFile& file) {
  return [&file](std::string_view bytes) { file.write(bytes); };
}

}  // namespace

bool is_toml(const fs::path& file) {
  return std::ranges::equal(file.extension().string(), std::string_view(".toml"),
                            [](char a, char b) { return (a | ' ') == b; });
}

std::string name_from(const OutputFile& out, const std::string& scenario) {
  std::error_code ignored;
  if (!fs::exists(scenario, ignored) || fs::is_directory(scenario, ignored)) return scenario;
  const fs::path folder = out.is_stream() ? fs::current_path() : out.destination().parent_path();
  // The file itself may be a link, whose own `extends` are read from where the link is.
  const fs::path path = fs::absolute(scenario);
  return (fs::canonical(path.parent_path()) / path.filename()).lexically_proximate(folder).string();
}

void OutputSet::spare_json(bool given) {
  if (given) printer_ = "--json";
}

void OutputSet::protect(const std::string& input) {
  taken_.emplace_back(input, "an input of this run");
}

void OutputSet::protect_inputs(const std::string& file, const Scenario& scenario) {
  protect(file);
  for (const std::string& input : scenario.dependencies) protect(input);
}

OutputFile& OutputSet::open(const std::string& flag, const std::string& path,
                            const IsUnedited& is_unedited) {
  OutputFile& file = files_.emplace_back(path);
  if (!file.is_stream()) take(flag, path, file.destination(), is_unedited);
  if (!file.is_standard_output()) return file;
  if (!printer_.empty()) {
    throw InputError({},
                     fmt::format("{} and {} cannot both have the standard output", printer_, flag));
  }
  printer_ = flag;
  return file;
}

void OutputSet::reserve(const std::string& flag, const std::string& path,
                        const IsUnedited& is_unedited) {
  take(flag, path, OutputFile(path).destination(), is_unedited);
}

void OutputSet::check(const std::string& flag, const std::string& path, const fs::path& file,
                      const IsUnedited& is_unedited) const {
  for (const auto& [other, role] : taken_) {
    if (!is_same_file(file, other)) continue;
    throw InputError({}, fmt::format("{} would overwrite '{}', which is {}", flag, path, role));
  }
  if (const auto reason = why_to_keep(file, is_unedited)) {
    throw InputError({}, fmt::format("{} would overwrite '{}', which {}: choose another name, or "
                                     "remove it first",
                                     flag, path, *reason));
  }
}

void OutputSet::take(const std::string& flag, const std::string& path, const fs::path& file,
                     const IsUnedited& is_unedited) {
  check(flag, path, file, is_unedited);
  taken_.emplace_back(file, "written by " + flag);
}

bool OutputSet::use_standard_output() const {
  return std::ranges::any_of(files_, &OutputFile::is_standard_output);
}

fs::path OutputSet::first_file() const {
  const auto found = std::ranges::find(files_, false, &OutputFile::is_stream);
  return found != files_.end() ? found->destination() : fs::path();
}

Outputs::Outputs(const RunOptions& options, const InitialState& initial)
    : scenario_(initial.scenario), every_(options.every) {
  files_.spare_json(options.json);
  if (options.from_agent) files_.protect(*options.from_agent);
  // Carrying a snapshot forward in place is the one way in which an input may be replaced.
  if (options.save && initial.saved) save_ = &files_.open("--save", *options.save);
  files_.protect_inputs(options.setup.scenario, scenario_);
  if (options.save && !initial.saved) save_ = &files_.open("--save", *options.save);
  for (const DumpRequest& dump : options.dumps) {
    const KindId kind = kind_to_dump(initial.model(), dump.kind);
    dumps_.emplace_back(kind, &files_.open("--dump " + dump.kind, dump.file));
  }
  if (options.report) report_ = &files_.open("--report", *options.report);
  if (options.csv) csv_ = &files_.open("--csv", *options.csv);
  if (options.director_log) {
    if (scenario_.directors.empty())
      throw InputError({options.setup.scenario}, "--director-log: it has no [director.NAME]");
    director_log_ = &files_.open("--director-log", *options.director_log);
  }
}

void Outputs::begin(Simulation& simulation, Checkpoint& checkpoint) {
  checkpoint_ = &checkpoint;
  begin_table(csv_, Checkpoint::Log::Rows, metrics_header(*scenario_.model));
  begin_table(director_log_, Checkpoint::Log::Directors, bands_header());
  if (report_ == nullptr) return;
  RunReport& page = page_.emplace(scenario_, simulation, every_);
  std::string rows;
  checkpoint.replay(Checkpoint::Log::Report,
                    [&](std::string_view bytes) { page.restore(rows.append(bytes)); });
}

void Outputs::begin_table(OutputFile* table, Checkpoint::Log log, std::string_view header) {
  if (table == nullptr) return;
  checkpoint_->replay(log, sink_for(*table));
  if (!checkpoint_->is_resumed()) extend_table(*table, log, header);
}

void Outputs::extend_table(OutputFile& table, Checkpoint::Log log, std::string_view lines) {
  checkpoint_->append(log, lines);
  table.write(lines);
  if (table.is_stream()) table.flush();
}

void Outputs::add(const MetricRow& row) {
  if (page_) checkpoint_->append(Checkpoint::Log::Report, page_->add(row));
  if (csv_ == nullptr) return;
  extend_table(*csv_, Checkpoint::Log::Rows, metrics_line(*scenario_.model, row));
}

void Outputs::after_tick_without_row() {
  if (page_) checkpoint_->append(Checkpoint::Log::Report, page_->look_between_rows());
}

void Outputs::after_dusk(Simulation& simulation) {
  if (director_log_ == nullptr) return;
  extend_table(*director_log_, Checkpoint::Log::Directors,
               bands_lines(simulation.clock(), read_bands(simulation.scenario(), simulation.setup(),
                                                          simulation.engine())));
}

void Outputs::keep_rows() {
  if (csv_ != nullptr) csv_->commit();
  if (director_log_ != nullptr) director_log_->commit();
}

// The snapshot goes first, so that the world is safe even if the disk then fills.
void Outputs::finish(Simulation& simulation) {
  if (save_ != nullptr) {
    encode_snapshot(simulation.snapshot(), sink_for(*save_));
    save_->commit();
  }
  keep_rows();
  for (const auto& [kind, file] : dumps_) {
    write_agents(simulation, kind, sink_for(*file));
    file->commit();
  }
  if (page_) {
    report_->write(page_->html());
    report_->commit();
  }
}

std::string Seal::on(const std::string& text) const {
  const std::string words = fmt::format("A later `{}` may replace this file until you edit it. {}",
                                        command, hash_text(hash_bytes(text)));
  return text + (syntax == Syntax::Toml ? "\n# " + words + "\n" : "<!-- " + words + " -->\n");
}

bool Seal::is_intact(std::string text) const {
  std::erase(text, '\r');
  const size_t length = on("").size();
  return text.size() >= length && text == on(text.substr(0, text.size() - length));
}

}  // namespace droves::cli
