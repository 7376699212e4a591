#include <io.h>
#include <share.h>
#include <windows.h>

#include <filesystem>

#include "host/platform/log_file.h"
#include "host/platform/output_file.h"
#include "host/platform/utf8_path.h"

namespace droves {

// Others may read it, but not write. `tmpfile` would put a temporary one at the root of the drive.
bool LogFile::open_alone(const std::optional<std::string>& path) {
  const std::filesystem::path name =
      path ? path_from_utf8(*path)
           : temporary_files::unused_name_in(std::filesystem::temp_directory_path());
  // D deletes it once it is closed.
  file_.reset(_wfsopen(name.c_str(), path ? L"a+bN" : L"a+bND", _SH_DENYWR));
  if (!file_ && GetLastError() == ERROR_SHARING_VIOLATION) return false;
  if (!file_) fail();
  const int64_t end = _filelengthi64(_fileno(file_.get()));
  if (end < 0) fail();
  size_ = static_cast<uint64_t>(end);
  return true;
}

size_t LogFile::read_into(std::string& text, uint64_t offset) const {
  if (_fseeki64(file_.get(), static_cast<int64_t>(offset), SEEK_SET) != 0) fail();
  const size_t done = std::fread(text.data(), 1, text.size(), file_.get());
  // A stream must seek between reading and writing.
  if (std::ferror(file_.get()) != 0 || _fseeki64(file_.get(), 0, SEEK_END) != 0) fail();
  return done;
}

void LogFile::sync() const {
  if (_commit(_fileno(file_.get())) != 0) fail();
}

void LogFile::truncate(uint64_t size) {
  if (_chsize_s(_fileno(file_.get()), static_cast<int64_t>(size)) != 0) fail();
  size_ = size;
}

}  // namespace droves
