#include "host/cli/program.h"

#include <exception>
#include <new>

#include "host/cli/arguments.h"
#include "host/cli/console.h"
#include "host/cli/terminal.h"

namespace droves::cli {

int run_program(int argc, const char* const* argv, const Viewer& viewer) {
  prepare_streams();
  try {
    return static_cast<int>(dispatch(argc, argv, viewer));
  } catch (const InputError& error) {
    report("error", error.faults());
    return static_cast<int>(Exit::BadInput);
  } catch (const std::bad_alloc&) {
    print_aside("droves: error: not enough memory\n");
  } catch (const std::exception& error) {
    note(std::string("error: ") + error.what());
  }
  return static_cast<int>(Exit::MachineCouldNot);
}

}  // namespace droves::cli
