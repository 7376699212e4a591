#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <thread>
#include <utility>

#include "host/sim/system.h"
#include "model/errors.h"

namespace droves {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferBytes = 1U << 16U;
constexpr mode_t kNewFileMode = 0666;  // Less the umask.

bool is_open_as(const struct stat& file, int descriptor) {
  struct stat stream = {};
  return fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
         stream.st_ino == file.st_ino;
}

// Unlike `canonical`, this also follows a link to a file that does not exist yet.
fs::path follow_links(const fs::path& path) {
  std::error_code error;
  fs::path end = fs::absolute(path, error);
  while (fs::is_symlink(end, error)) {
    const fs::path next = fs::read_symlink(end, error);
    if (error) break;
    end = end.parent_path() / next;
  }
  const fs::path folder = fs::canonical(end.parent_path(), error);
  return error ? end : folder / end.filename();
}

fs::path unused_name_beside(const fs::path& path) {
  std::random_device chance;
  return path.parent_path() /
         (".droves-" + std::to_string(getpid()) + "-" + std::to_string(chance()) + ".tmp");
}

// A file with no name leaves no litter, however the process ends. Not every file system has them.
int open_nameless([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  if (access("/proc/self/fd", X_OK) == 0) {
    return open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
  }
#endif
  return -1;
}

bool give_name(int descriptor, const fs::path& name) {
  const std::string handle = "/proc/self/fd/" + std::to_string(descriptor);
  return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

// Makes a rename outlast a power cut. The file is whole either way, so a failure is no error.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

int usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::optional<uint64_t> address_space_limit() {
  rlim_t least = RLIM_INFINITY;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit = {};
    if (getrlimit(resource, &limit) == 0) least = std::min(least, limit.rlim_cur);
  }
  if (least == RLIM_INFINITY) return std::nullopt;
  return least;
}

std::optional<uint64_t> reported_free_memory() { return std::nullopt; }

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat file = {};
  const bool exists = path_ != "-" && stat(path_.c_str(), &file) == 0;
  if (!exists && path_ != "-" && (errno != ENOENT || path_.empty())) fail(errno);

  // A standard stream that the shell sent to a file must keep its place in that file.
  is_standard_output_ = path_ == "-" || (exists && is_open_as(file, STDOUT_FILENO));
  if (is_standard_output_ || (exists && is_open_as(file, STDERR_FILENO))) {
    descriptor_ = fcntl(is_standard_output_ ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(file.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (exists && access(path_.c_str(), W_OK) != 0) fail(errno);
    open_temporary();
    if (exists && descriptor_ >= 0) fchmod(descriptor_, file.st_mode & ACCESSPERMS);
  }
  if (descriptor_ < 0) fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::open_temporary() {
  destination_ = follow_links(path_);
  descriptor_ = open_nameless(destination_.parent_path());
  if (descriptor_ >= 0) return;
  temporary_ = unused_name_beside(destination_);
  descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
}

void OutputFile::write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= kBufferBytes) flush();
}

void OutputFile::flush() {
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) rest.remove_prefix(static_cast<size_t>(written));
  }
  buffer_.clear();
}

void OutputFile::commit() {
  flush();
  if (is_stream()) return;
  if (fsync(descriptor_) != 0) fail(errno);
  if (temporary_.empty()) {
    const fs::path name = unused_name_beside(destination_);
    if (!give_name(descriptor_, name)) fail(errno);
    temporary_ = name;
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (rename(temporary_.c_str(), destination_.c_str()) != 0) fail(errno);
  temporary_.clear();
  sync_folder(destination_.parent_path());
}

void OutputFile::fail(int error) const {
  throw MachineError("cannot write '" + path_ + "': " + std::generic_category().message(error));
}

}  // namespace droves
