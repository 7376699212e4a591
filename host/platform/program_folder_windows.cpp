#include <windows.h>

#include <string>

#include "host/platform/program_folder.h"

namespace droves {

std::filesystem::path program_folder() {
  constexpr DWORD kLongestPath = 32768;
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  return std::filesystem::path(path).parent_path();
}

}  // namespace droves
