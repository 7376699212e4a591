// Windows has no viewer, so the commands that draw are an error there.
#include "host/cli/program.h"

namespace droves::cli {

void hand_over_to_viewer(char* const* /*argv*/) {
  throw MachineError(
      "the viewer does not run on Windows yet. `droves run --report FILE.html` draws charts");
}

}  // namespace droves::cli
