// The entry point of the viewer. `droves` hands over to it, with all of its arguments.
#include "host/cli/program.h"
#include "render/commands.h"

int main(int argc, char** argv) {
  using namespace droves::render;
  return droves::cli::run_program(argc, argv, {view_command, render_command, bench_frames_command});
}
