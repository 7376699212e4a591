// Droves holds file names as UTF-8. MSVC's `std::filesystem` would take a plain string to be in the
// code page of the program, which a library cannot choose, so every name is converted here.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace droves {

inline std::filesystem::path path_from_utf8(std::string_view name) {
  return std::u8string(name.begin(), name.end());
}

inline std::string utf8_of(const std::filesystem::path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

}  // namespace droves
