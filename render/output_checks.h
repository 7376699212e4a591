// Checks on the files that the commands that draw will write.
#pragma once

#include "host/cli/outputs.h"

namespace droves::render {

/// Refuses what `droves run` would refuse: a path that cannot be written, or that is an input.
inline cli::Outputs snapshot_output(const cli::RunSetup& setup,
                                    const std::optional<std::string>& save, const Origin& origin) {
  cli::RunOptions run;
  run.setup = setup;
  run.save = save;
  return {run, origin};
}

inline void refuse_to_overwrite(const std::string& flag, const std::filesystem::path& path,
                                const cli::RunSetup& setup,
                                const std::optional<std::string>& save) {
  for (const std::string& other : {setup.scenario, save.value_or("")}) {
    std::error_code absent;
    if (path != other && !std::filesystem::equivalent(path, other, absent)) continue;
    throw InputError({}, flag + " would overwrite '" + other + "'");
  }
}

}  // namespace droves::render
