#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "host/platform/log_file.h"

namespace droves {

bool LogFile::open_alone(const std::optional<std::string>& path) {
  file_.reset(path ? std::fopen(path->c_str(), "a+be") : std::tmpfile());
  if (!file_) fail();
  // Not every cluster's file system has locks, so only one that is taken is an error.
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  const off_t end = lseek(fileno(file_.get()), 0, SEEK_END);
  if (end < 0) fail();
  size_ = static_cast<uint64_t>(end);
  return true;
}

size_t LogFile::read_into(std::string& text, uint64_t offset) const {
  size_t done = 0;
  while (done < text.size()) {
    const ssize_t more = pread(fileno(file_.get()), &text[done], text.size() - done,
                               static_cast<off_t>(offset + done));
    if (more == 0) break;
    if (more < 0 && errno != EINTR) fail();
    if (more > 0) done += static_cast<size_t>(more);
  }
  return done;
}

void LogFile::sync() const {
  if (fsync(fileno(file_.get())) != 0) fail();
}

void LogFile::truncate(uint64_t size) {
  if (ftruncate(fileno(file_.get()), static_cast<off_t>(size)) != 0) fail();
  size_ = size;
}

}  // namespace droves
