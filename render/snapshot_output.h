// `--save`, for the commands that draw.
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

}  // namespace droves::render
