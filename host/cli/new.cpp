// `droves new` writes a copy of a built-in scenario, with the parts that it extends.
#include <fmt/format.h>

#include <filesystem>
#include <list>

#include "host/cli/built_in.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/platform/output_file.h"
#include "host/platform/read_file.h"
#include "host/scenario/text/document.h"

namespace droves::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPreface =
    "# A copy of the built-in scenario {}, for you to edit.\n"
    "# `droves check` on this file finds mistakes, and `droves run` runs it.\n\n";

void require_absent(const fs::path& path) {
  if (!fs::exists(path)) return;
  throw InputError({path.string()}, "it exists already, and `new` never overwrites a file");
}

std::string in_quotes(std::string text) {
  return loader::write_inline({.type = loader::Value::Type::Text, .text = std::move(text)});
}

bool holds_just(const fs::path& path, std::string_view text) {
  std::error_code absent;
  if (fs::file_size(path, absent) != text.size()) return false;
  return read_file(path, text.size()).bytes == text;
}

struct Part {
  fs::path path;
  std::string_view text;
};

/// Points `text` at copies of the parts that it extends, in a folder named after the file. Returns
/// those that are still to be made: a `new` that was killed may have made some.
std::vector<Part> point_at_parts(std::string& text, const fs::path& file) {
  const std::string stem = file.stem().string();
  const std::string name = file.has_extension() && !stem.ends_with('.') ? stem : stem + "-parts";
  std::vector<Part> parts;
  for (const BuiltIn& part : built_in_parts()) {
    const std::string mention = in_quotes(std::string(part.name));
    const size_t at = text.find(mention);
    if (at == std::string::npos) continue;
    const fs::path leaf = fs::path(part.name).filename();
    text.replace(at, mention.size(), in_quotes(name + "/" + leaf.string()));
    const fs::path path = file.parent_path() / name / leaf;
    if (holds_just(path, part.text)) continue;
    require_absent(path);
    parts.push_back({path, part.text});
  }
  return parts;
}

/// False if it was there already.
bool make_folder(const fs::path& folder) {
  std::error_code fault;
  const bool is_new = fs::create_directory(folder, fault);
  if (!fault) return is_new;
  if (fault == std::errc::file_exists)
    throw InputError({folder.string()}, "cannot make this folder: " + fault.message());
  throw MachineError(fmt::format("cannot write '{}': {}", folder.string(), fault.message()));
}

void commit_with_parts(OutputFile& file, const std::vector<Part>& parts) {
  const bool made_folder = !parts.empty() && make_folder(parts[0].path.parent_path());
  try {
    std::list<OutputFile> copies;
    std::vector<OutputFile*> all;
    for (const Part& part : parts)
      all.emplace_back(&copies.emplace_back(part.path.string()))->write(part.text);
    all.push_back(&file);
    OutputFile::commit_together(all);
  } catch (const MachineError&) {
    std::error_code not_empty;
    if (made_folder) fs::remove(parts[0].path.parent_path(), not_empty);
    throw;
  }
}

}  // namespace

Exit new_command(const NewOptions& options) {
  std::string text(built_in_named(options.name).text);
  OutputFile file(options.file);
  std::vector<Part> parts;
  if (!file.is_stream()) {
    require_absent(options.file);
    parts = point_at_parts(text, options.file);
  }
  file.write(fmt::format(kPreface, options.name));
  file.write(text);
  commit_with_parts(file, parts);
  for (const Part& part : parts) note("wrote " + part.path.string());
  if (!file.is_stream()) note("wrote " + options.file);
  return Exit::Done;
}

}  // namespace droves::cli
