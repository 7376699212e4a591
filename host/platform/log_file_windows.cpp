#include <io.h>
#include <share.h>
#include <windows.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>

#include "host/platform/log_file.h"
#include "host/platform/utf8_path.h"
#include "model/errors.h"

namespace droves {
namespace {

namespace fs = std::filesystem;

// Others may read it, but not write. `tmpfile` would put a temporary one at the root of the drive.
std::FILE* open_alone(const std::optional<std::string>& path) {
  if (path) return _wfsopen(path_from_utf8(*path).c_str(), L"a+bN", _SH_DENYWR);
  std::random_device chance;
  const fs::path name =
      fs::temp_directory_path() /
      ("droves-" + std::to_string(GetCurrentProcessId()) + "-" + std::to_string(chance()) + ".tmp");
  return _wfsopen(name.c_str(), L"a+bND", _SH_DENYWR);  // D deletes it once it is closed.
}

}  // namespace

LogFile::LogFile(const std::optional<std::string>& path)
    : name_(path ? "'" + *path + "'" : "a temporary file"), file_(nullptr, std::fclose) {
  file_.reset(open_alone(path));
  if (!file_ && GetLastError() == ERROR_SHARING_VIOLATION) {
    throw MachineError(name_ + " is in use by a study that is still running");
  }
  if (!file_) fail();
  const int64_t end = _filelengthi64(_fileno(file_.get()));
  if (end < 0) fail();
  size_ = static_cast<uint64_t>(end);
}

std::string LogFile::read(uint64_t place, uint64_t bytes) const {
  std::string text(std::min(bytes, size_ - std::min(place, size_)), '\0');
  if (_fseeki64(file_.get(), static_cast<int64_t>(place), SEEK_SET) != 0) fail();
  text.resize(std::fread(text.data(), 1, text.size(), file_.get()));
  if (std::ferror(file_.get()) != 0) fail();
  return text;
}

void LogFile::append(std::string_view bytes) {
  // A stream must seek between reading and writing.
  if (_fseeki64(file_.get(), 0, SEEK_END) != 0) fail();
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
  if (std::fflush(file_.get()) != 0) fail();
  size_ += bytes.size();
}

void LogFile::sync() const {
  if (_commit(_fileno(file_.get())) != 0) fail();
}

void LogFile::cut(uint64_t size) {
  if (_chsize_s(_fileno(file_.get()), static_cast<int64_t>(size)) != 0) fail();
  size_ = size;
}

void LogFile::fail() const {
  throw MachineError("cannot write " + name_ + ": " + std::generic_category().message(errno));
}

}  // namespace droves
