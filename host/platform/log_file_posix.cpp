#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "host/platform/log_file.h"
#include "model/errors.h"

namespace droves {

LogFile::LogFile(const std::optional<std::string>& path)
    : name_(path ? "'" + *path + "'" : "a temporary file"),
      file_(path ? std::fopen(path->c_str(), "a+be") : std::tmpfile(), std::fclose) {
  if (!file_) fail();
  // Not every cluster's file system has locks, so only one that is taken is an error.
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw MachineError(name_ + " is in use by a study that is still running");
  }
  const off_t end = lseek(fileno(file_.get()), 0, SEEK_END);
  if (end < 0) fail();
  size_ = static_cast<uint64_t>(end);
}

std::string LogFile::read(uint64_t place, uint64_t bytes) const {
  std::string text(std::min(bytes, size_ - std::min(place, size_)), '\0');
  for (size_t done = 0; done < text.size();) {
    const ssize_t more = pread(fileno(file_.get()), &text[done], text.size() - done,
                               static_cast<off_t>(place + done));
    if (more == 0) return text.substr(0, done);
    if (more < 0 && errno != EINTR) fail();
    if (more > 0) done += static_cast<size_t>(more);
  }
  return text;
}

void LogFile::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
  if (std::fflush(file_.get()) != 0) fail();
  size_ += bytes.size();
}

void LogFile::sync() const {
  if (fsync(fileno(file_.get())) != 0) fail();
}

void LogFile::cut(uint64_t size) {
  if (ftruncate(fileno(file_.get()), static_cast<off_t>(size)) != 0) fail();
  size_ = size;
}

void LogFile::fail() const {
  throw MachineError("cannot write " + name_ + ": " + std::generic_category().message(errno));
}

}  // namespace droves
