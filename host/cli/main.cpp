// The program's entry, and the one place where errors become exit codes.
#include <exception>
#include <new>

#include "host/cli/arguments.h"
#include "host/cli/console.h"
#include "host/cli/terminal.h"

namespace droves::cli {
namespace {

Exit run_program(int argc, const char* const* argv) {
  survive_failed_writes();
  try {
    return dispatch(argc, argv);
  } catch (const InputError& error) {
    report("error", error.faults());
    return Exit::BadInput;
  } catch (const std::bad_alloc&) {
    print_aside("droves: error: not enough memory\n");
  } catch (const std::exception& error) {
    note(std::string("error: ") + error.what());
  }
  return Exit::MachineCouldNot;
}

}  // namespace
}  // namespace droves::cli

int main(int argc, char** argv) { return static_cast<int>(droves::cli::run_program(argc, argv)); }
