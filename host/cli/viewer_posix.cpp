// Finds the viewer's program and replaces this process with it.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "host/cli/program.h"
#include "host/platform/program_folder.h"

namespace droves::cli {
namespace {

namespace fs = std::filesystem;

std::string viewer_beside(const char* program) {
  const fs::path folder = program_folder();
  return (folder.empty() ? fs::path(program).parent_path() : folder) / "droves-viewer";
}

// A missing shared library shows only once `exec` has succeeded, when it is too late to choose the
// exit code. The loader names the library on the standard error.
bool starts(std::string viewer) {
  std::string flag = "--version";
  const std::array<char*, 3> arguments = {viewer.data(), flag.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, viewer.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  return error == 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

void hand_over_to_viewer(char* const* argv) {
  const std::string viewer = viewer_beside(argv[0]);
  if (!fs::exists(viewer)) {
    throw MachineError(fmt::format(
        "the viewer was not built: there is no {}. `scripts/droves view` builds it", viewer));
  }
  if (!starts(viewer)) {
    throw MachineError(
        fmt::format("{} cannot start here. It needs the GLFW, EGL and stb libraries", viewer));
  }
  execv(viewer.c_str(), argv);
  throw MachineError(
      fmt::format("cannot run {}: {}", viewer, std::generic_category().message(errno)));
}

}  // namespace droves::cli
