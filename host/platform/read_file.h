// Reads a whole file into memory, with a limit on its size. It comes from the disk, or a
// `FileSource`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>

namespace droves {

struct FileContents {
  std::string bytes;
  std::error_code error = {};  ///< Set if the file could not be opened or read.
  bool is_too_large = false;   ///< If so, `bytes` holds only the first `limit` + 1.
};

/// Whether there is anything but a folder at this path.
bool is_file(const std::filesystem::path& path);

/// Works on pipes and devices too, and stops one byte past the limit, so an endless file is merely
/// too large. If the limit is passed, `raise_limit` may give a higher one from the bytes so far.
FileContents read_file(const std::filesystem::path& path, uint64_t limit,
                       const std::function<uint64_t(std::string_view)>& raise_limit = {});

}  // namespace droves
