// The one place where errors become exit codes.
#include <exception>
#include <new>

#include "host/cli/console.h"
#include "host/cli/program.h"
#include "host/platform/terminal.h"
#include "kernels/engines.h"

namespace droves::cli {

int run_program(int argc, const char* const* argv, const Viewer& viewer) {
  prepare_streams();
  try {
    const Exit exit = dispatch(argc, argv, viewer);
    // A `Simulation` passes these on as they come, but other users of a GPU do not.
    for (const std::string& notice : kernels::take_gpu_notices()) note("warning: " + notice);
    return static_cast<int>(exit);
  } catch (const InputError& error) {
    print_diagnostics("error", error.faults());
    return static_cast<int>(Exit::BadInput);
  } catch (const std::bad_alloc&) {
    print_aside("droves: error: not enough memory\n");
  } catch (const std::exception& error) {
    note(std::string("error: ") + error.what());
  }
  return static_cast<int>(Exit::MachineCouldNot);
}

}  // namespace droves::cli
