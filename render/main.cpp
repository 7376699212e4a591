// The viewer's entry. `droves` hands over to it, arguments and all.
#include "host/cli/program.h"
#include "render/commands.h"

int main(int argc, char** argv) {
  using namespace droves::render;
  return droves::cli::run_program(argc, argv, {view_command, render_command, bench_frames_command});
}
