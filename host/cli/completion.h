// Tab completion for shells, and the JSON Schema of scenarios for editors.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/cli/commands.h"

namespace droves::cli {

/// A command as it has declared itself.
struct Usage {
  struct Argument {
    std::string name;  ///< Such as "--csv", or "SCENARIO" for one that is positional.
    std::string form;  ///< Of a flag's value, such as "FILE". Empty if it takes none.
    std::string help;
  };

  std::string name;
  std::string purpose;
  std::vector<Argument> flags;
  std::vector<Argument> positionals;
};

/// What the last of `words` may be, for the scripts in packaging/completion/. Each line is a word,
/// a tab and its meaning, or else ":files" for the name of any file.
std::string completions(const Usage& program, std::span<const Usage> commands,
                        std::span<const std::string> words);

Exit completion_command(const std::string& shell);
Exit schema_command();

// CMake embeds these, from packaging/.
extern const std::string_view kBashScript;
extern const std::string_view kZshScript;
extern const std::string_view kFishScript;

}  // namespace droves::cli
