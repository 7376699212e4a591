// `droves new`.
#include <fmt/core.h>

#include <filesystem>

#include "host/cli/built_in.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/sim/system.h"

namespace droves::cli {
namespace {

constexpr std::string_view kPreface =
    "# A copy of the built-in scenario {}, for you to edit.\n"
    "# `droves check` on this file finds mistakes, and `droves run` runs it.\n\n";

}  // namespace

Exit new_command(const NewOptions& options) {
  const BuiltIn& source = built_in_named(options.name);
  OutputFile file(options.file);
  if (!file.is_stream() && std::filesystem::exists(file.destination())) {
    throw InputError({options.file}, "it exists already, and `new` never overwrites a file");
  }
  file.write(fmt::format(kPreface, options.name));
  file.write(source.text);
  file.commit();
  if (!file.is_stream()) note("wrote " + options.file);
  return Exit::Done;
}

}  // namespace droves::cli
