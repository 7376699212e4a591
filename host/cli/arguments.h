// From the command line to a command.
#pragma once

#include "host/cli/viewer.h"

namespace droves::cli {

/// Runs the command that the arguments ask for. Throws an InputError if they ask for none.
Exit dispatch(int argc, const char* const* argv, const Viewer& viewer);

}  // namespace droves::cli
