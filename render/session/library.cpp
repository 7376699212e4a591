#include "render/session/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "host/platform/output_file.h"
#include "host/platform/system.h"
#include "host/save/agent_file.h"
#include "host/scenario/text/encoding.h"

namespace droves {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestName = 100;
constexpr std::string_view kDigits = "0123456789";

/// Some file systems refuse these, and a library may be copied to one.
bool is_forbidden(char letter) {
  return static_cast<unsigned char>(letter) < ' ' ||
         std::string_view("/\\:*?\"<>|").find(letter) != std::string_view::npos;
}

void check_name(const std::string& name) {
  if (!name.empty() && name.size() <= kLongestName && !name.starts_with('.') &&
      std::ranges::none_of(name, is_forbidden)) {
    return;
  }
  throw InputError({}, fmt::format("'{}' cannot be a name: it must have 1 to {} bytes, no dot in "
                                   "front, and none of / \\ : * ? \" < > |",
                                   name, kLongestName));
}

/// Pads each run of digits, so that 9 comes before 10.
std::string sort_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const size_t digits = std::min(name.find_first_not_of(kDigits), name.size());
    if (digits > 0) key.append(kLongestName - std::min(digits, kLongestName), '0');
    key += name.substr(0, std::max<size_t>(digits, 1));
    name.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

/// A name with a dot in front is of something half written, or of another program's.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) paths.push_back(entry->path());
  }
  std::ranges::sort(paths, {}, [](const fs::path& path) {
    const fs::path name = path.extension() == ".toml" ? path.stem() : path.filename();
    return std::pair(sort_key(name.string()), path.string());
  });
  return paths;
}

[[noreturn]] void fail_to_write(const fs::path& path, const std::error_code& error) {
  throw MachineError(fmt::format("cannot write '{}': {}", path.string(), error.message()));
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to_write(folder, error);
}

InitialState read_initial_state(const fs::path& path) {
  return resumed_state(read_snapshot(path.string(), default_memory_budget()), path.string());
}

bool leads_to(const InitialState& start, const InitialState& end) {
  const std::vector<LoggedCommand>& before = start.inputs.log;
  const std::vector<LoggedCommand>& after = end.inputs.log;
  return start.inputs.seed == end.inputs.seed && start.inputs.overrides == end.inputs.overrides &&
         start.clock().tick <= end.clock().tick && before.size() <= after.size() &&
         std::equal(before.begin(), before.end(), after.begin()) &&
         (before.size() == after.size() || after[before.size()].tick >= start.clock().tick);
}

std::string default_library_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  const fs::path data = variable("XDG_DATA_HOME");
#ifdef _WIN32
  if (!data.is_absolute()) return (variable("APPDATA") / "droves").string();
#endif
  return ((data.is_absolute() ? data : variable("HOME") / ".local" / "share") / "droves").string();
}

}  // namespace

std::string plain_name(const std::string& text) {
  std::string name;
  for (std::string_view rest = text; !rest.empty() && name.size() < kLongestName / 2;) {
    const std::string_view letter = loader::first_character(rest);
    if (!is_forbidden(letter[0]) && letter != ".") name += letter;
    rest.remove_prefix(letter.size());
  }
  return name.empty() ? "scenario" : name;
}

Library::Library(std::string folder)
    : folder_(folder.empty() ? default_library_folder() : std::move(folder)) {}

SavedAgents Library::agents() const {
  SavedAgents saved;
  for (const fs::path& path : entries_of(fs::path(folder_) / "agents")) {
    std::error_code absent;
    if (path.extension() != ".toml" || fs::is_other(path, absent)) continue;
    try {
      Genome genome = read_agent(path.string());
      saved.agents.push_back({path.stem().string(), std::move(genome)});
    } catch (const InputError& error) {
      saved.faults.push_back(error.faults().front());
    }
  }
  return saved;
}

void Library::save_agent(const std::string& name, const Genome& genome) const {
  check_name(name);
  const std::string text = agent_text(genome);
  const fs::path parent = fs::path(folder_) / "agents";
  make_folder(parent);
  OutputFile file((parent / (name + ".toml")).string());
  file.write(text);
  file.commit();
}

std::vector<std::string> Library::generation_names() const {
  std::vector<std::string> names;
  for (const fs::path& path : entries_of(fs::path(folder_) / "generations")) {
    std::error_code absent;
    if (fs::is_directory(path, absent)) names.push_back(path.filename().string());
  }
  return names;
}

Generation Library::load_generation(const std::string& name) const {
  const fs::path entry = fs::path(folder_) / "generations" / fs::path(name).filename();
  Generation generation = {read_initial_state(entry / "start.snap"),
                           read_initial_state(entry / "end.snap")};
  if (!leads_to(generation.start, generation.end)) {
    throw InputError({entry.string()}, "its start and its end are not from the same run");
  }
  return generation;
}

std::string Library::save_generation(const std::string& name, const Generation& generation) const {
  check_name(name);
  const fs::path parent = fs::path(folder_) / "generations";
  make_folder(parent);
  const StagingFolder staging(parent);
  write_snapshot(snapshot_of(generation.start), (staging.path() / "start.snap").string());
  write_snapshot(snapshot_of(generation.end), (staging.path() / "end.snap").string());
  for (int number = 1;; ++number) {
    const std::string unused = number == 1 ? name : fmt::format("{} ({})", name, number);
    // A rename never replaces what has anything in it, so two programs cannot take one name.
    std::error_code error;
    fs::rename(staging.path(), parent / unused, error);
    if (!error) return unused;
    std::error_code absent;
    if (!fs::exists(fs::symlink_status(parent / unused, absent)))
      fail_to_write(parent / unused, error);
  }
}

}  // namespace droves
