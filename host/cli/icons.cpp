// `droves icons` lists the names that `look.icon` takes.
#include "host/scenario/icons.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/scenario/diagnostics.h"

namespace droves::cli {

Exit icons_command(const std::string& word) {
  if (all_icons().empty()) {
    throw MachineError(
        "this program was built without the names of the icons. On Debian they are in "
        "unicode-data");
  }
  std::string wanted = word;
  std::ranges::transform(wanted, wanted.begin(), loader::lower_case);
  std::ranges::replace(wanted, ' ', '_');
  std::string lines;
  for (const Icon& icon : all_icons()) {
    if (icon.name.find(wanted) != std::string_view::npos)
      lines += fmt::format("{} {}\n", icon.emoji, icon.name);
  }
  if (lines.empty()) {
    throw InputError({}, fmt::format("no icon has '{}' in its name{}", word,
                                     loader::suggestion(wanted, loader::names_of(all_icons()))));
  }
  print(lines);
  return Exit::Done;
}

}  // namespace droves::cli
