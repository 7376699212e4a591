// Finds scenario files, and follows their `extends`.
#pragma once

#include <string>
#include <vector>

#include "host/scenario/diagnostics.h"
#include "host/scenario/text/document.h"

namespace droves::loader {

struct File {
  std::string name;  ///< Its path, or for a built-in scenario its name.
  std::string bytes;
  bool is_built_in = false;
};

/// The file at this path or, if there is none, the built-in scenario of this name.
File open_scenario(const std::string& path_or_name);

/// The file merged over all that it extends. It has a `name`, no `extends`, no `more_rules` and no
/// shorthand, and every value has its `path`. The path of each other file is added to `bases` as it
/// is read. `diagnostics` gets only warnings.
Value read_document(const File& file, std::vector<std::string>* bases = nullptr,
                    Diagnostics* diagnostics = nullptr);

}  // namespace droves::loader
