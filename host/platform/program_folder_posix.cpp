#include <system_error>

#include "host/platform/program_folder.h"

namespace droves {

std::filesystem::path program_folder() {
  std::error_code no_proc;
  return std::filesystem::read_symlink("/proc/self/exe", no_proc).parent_path();
}

}  // namespace droves
