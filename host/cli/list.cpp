// `droves list`.
#include "host/cli/built_in.h"
#include "host/cli/commands.h"
#include "host/format/console.h"

namespace droves::cli {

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
