// The commands that need OpenGL: `droves view`, `render` and `bench --frames`. docs/viewer.md
// describes them.
#pragma once

#include "host/cli/program.h"

namespace droves::render {

cli::Exit view_command(const cli::ViewOptions& options);
cli::Exit render_command(const cli::RenderOptions& options);
cli::Exit bench_frames_command(const cli::BenchOptions& options);

}  // namespace droves::render
