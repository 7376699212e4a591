// Finds the viewer's program, runs it with this one's arguments, and ends as it does.
#include <fmt/format.h>
#include <windows.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "host/cli/program.h"
#include "host/platform/program_folder.h"
#include "host/platform/utf8_path.h"

namespace droves::cli {

void hand_over_to_viewer(char* const* /*argv*/) {
  const std::filesystem::path viewer = program_folder() / "droves-viewer.exe";
  std::wstring arguments = GetCommandLineW();
  STARTUPINFOW start = {};
  start.cb = sizeof start;
  PROCESS_INFORMATION child = {};
  if (CreateProcessW(viewer.c_str(), arguments.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                     &start, &child) == 0) {
    const std::string cause = std::system_category().message(static_cast<int>(GetLastError()));
    throw MachineError(fmt::format("cannot run the viewer, {}: {}", utf8_of(viewer), cause));
  }
  SetConsoleCtrlHandler(nullptr, TRUE);  // The viewer gets Ctrl-C too, and answers it.
  WaitForSingleObject(child.hProcess, INFINITE);
  DWORD code = EXIT_FAILURE;
  GetExitCodeProcess(child.hProcess, &code);
  std::exit(static_cast<int>(code));
}

}  // namespace droves::cli
