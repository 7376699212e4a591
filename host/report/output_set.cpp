#include "host/report/output_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/platform/read_file.h"
#include "host/save/hash.h"
#include "host/scenario/limits.h"

namespace droves::report {
namespace {

namespace fs = std::filesystem;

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

void OutputSet::reserve_stdout_for_json(bool given) {
  if (given) stdout_flag_ = "--json";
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
  if (!stdout_flag_.empty()) {
    throw InputError(
        {}, fmt::format("{} and {} cannot both have the standard output", stdout_flag_, flag));
  }
  stdout_flag_ = flag;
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

std::string ChecksumFooter::on(const std::string& text) const {
  const std::string words = fmt::format("A later `{}` may replace this file until you edit it. {}",
                                        command, hash_text(hash_bytes(text)));
  return text + (syntax == Syntax::Toml ? "\n# " + words + "\n" : "<!-- " + words + " -->\n");
}

IsUnedited ChecksumFooter::is_unedited() const {
  return [*this](std::string text) {
    std::erase(text, '\r');
    const size_t length = on("").size();
    return text.size() >= length && text == on(text.substr(0, text.size() - length));
  };
}

}  // namespace droves::report
