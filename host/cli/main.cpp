// The entry point of `droves`, which hands the commands that draw over to the viewer.
#include "host/cli/program.h"

int main(int argc, char** argv) {
  using namespace droves::cli;
  const auto hand_over = [argv](const auto&) -> Exit { hand_over_to_viewer(argv); };
  return run_program(argc, argv, {hand_over, hand_over, hand_over});
}
