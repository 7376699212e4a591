// `droves list`.
#include "host/cli/commands.h"
#include "host/cli/console.h"

namespace droves::cli {

Exit list_command() {
  Table table;
  for (const BuiltIn& built_in : built_in_scenarios()) {
    const std::string name(built_in.name);
    table.push_back({name, parse_scenario(built_in.text, name).model->about});
  }
  print(table_text(table, "<<"));
  return Exit::Done;
}

}  // namespace droves::cli
