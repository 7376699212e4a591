// `droves map`.
#pragma once

#include "host/cli/commands.h"

namespace droves::cli {

struct MapOptions {
  RunSetup setup;  ///< Only the scenario, the seed and the overrides are used.
  std::optional<std::string> png;
  std::optional<std::string> heightmap;
  bool json = false;
};
Exit map_command(const MapOptions& options);

}  // namespace droves::cli
