#include "host/platform/log_file.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "model/errors.h"

namespace droves {

LogFile::LogFile(const std::optional<std::string>& path)
    : name_(path ? "'" + *path + "'" : "a temporary file"), file_(nullptr, std::fclose) {
  if (!open_alone(path)) throw MachineError(name_ + " is in use by a study that is still running");
}

std::string LogFile::read(uint64_t offset, uint64_t bytes) const {
  std::string text(std::min(bytes, size_ - std::min(offset, size_)), '\0');
  text.resize(read_into(text, offset));
  return text;
}

void LogFile::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
  if (std::fflush(file_.get()) != 0) fail();
  size_ += bytes.size();
}

void LogFile::fail() const {
  throw MachineError("cannot write " + name_ + ": " + std::generic_category().message(errno));
}

}  // namespace droves
