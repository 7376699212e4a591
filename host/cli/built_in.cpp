#include "host/cli/built_in.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/format/text.h"

namespace droves::cli {

const BuiltIn& built_in_named(std::string_view name) {
  const std::span<const BuiltIn> all = built_in_scenarios();
  const auto found = std::ranges::find(all, name, &BuiltIn::name);
  if (found != all.end()) return *found;
  throw InputError(
      {}, fmt::format("there is no built-in scenario '{}'. They are: {}", name, names_text(all)));
}

InitialState built_in_initial_state(std::string_view name, uint64_t seed,
                                    const Overrides& overrides) {
  // A folder that is not there, so that `extends` finds no file in place of a built-in scenario.
  const std::string file = fmt::format("<built-in>/{}", name);
  return {parse_scenario(built_in_named(name).text, file, overrides), {seed, overrides}};
}

Exit list_command() {
  TextTable table;
  for (const BuiltIn& built_in : built_in_scenarios()) {
    table.push_back(
        {std::string(built_in.name), built_in_initial_state(built_in.name).model().about});
  }
  print(table_text(table, "<<"));
  return Exit::Done;
}

}  // namespace droves::cli
