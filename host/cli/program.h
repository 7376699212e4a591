// The one place where errors become exit codes.
#pragma once

#include "host/cli/viewer.h"

namespace droves::cli {

/// All that `main` does. Returns the exit code.
int run_program(int argc, const char* const* argv, const Viewer& viewer);

}  // namespace droves::cli
