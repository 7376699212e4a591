// `droves new`.
#include <fmt/core.h>

#include <filesystem>

#include "host/cli/built_in.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/scenario/text/toml_writer.h"
#include "host/sim/system.h"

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

/// Copies the parts that `text` extends to a folder named after the file, and points it at them.
void copy_parts(std::string& text, const fs::path& file) {
  const std::string stem = file.stem().string();
  const std::string name = file.has_extension() && !stem.ends_with('.') ? stem : stem + "-parts";
  const fs::path folder = file.parent_path() / name;
  std::vector<std::pair<fs::path, std::string_view>> copies;
  for (const BuiltIn& part : built_in_parts()) {
    const std::string mention = in_quotes(std::string(part.name));
    const size_t at = text.find(mention);
    if (at == std::string::npos) continue;
    const fs::path leaf = fs::path(part.name).filename();
    text.replace(at, mention.size(), in_quotes(name + "/" + leaf.string()));
    require_absent(copies.emplace_back(folder / leaf, part.text).first);
  }
  if (copies.empty()) return;
  if (std::error_code fault; !fs::create_directory(folder, fault) && fault) {
    throw InputError({folder.string()}, "cannot make this folder: " + fault.message());
  }
  for (const auto& [path, part] : copies) {
    OutputFile copy(path.string());
    copy.write(part);
    copy.commit();
    note("wrote " + path.string());
  }
}

}  // namespace

Exit new_command(const NewOptions& options) {
  std::string text(built_in_named(options.name).text);
  OutputFile file(options.file);
  if (!file.is_stream()) {
    require_absent(options.file);
    copy_parts(text, options.file);
  }
  file.write(fmt::format(kPreface, options.name));
  file.write(text);
  file.commit();
  if (!file.is_stream()) note("wrote " + options.file);
  return Exit::Done;
}

}  // namespace droves::cli
