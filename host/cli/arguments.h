// From the command line to a command.
#pragma once

#include "host/cli/commands.h"

namespace droves::cli {

/// Runs the command that the arguments ask for. Throws an InputError if they ask for none.
Exit dispatch(int argc, const char* const* argv);

}  // namespace droves::cli
