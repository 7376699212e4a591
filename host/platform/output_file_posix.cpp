#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "host/platform/output_file.h"

namespace droves {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;  // Less the umask.
constexpr mode_t kNewFolderMode = 0777;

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

// Where there are no locks this does nothing, and nor does `remove_if_abandoned`.
void lock(int descriptor) {
  while (flock(descriptor, LOCK_EX) != 0 && errno == EINTR) {
  }
}

/// Locks a temporary file that was just made. False, and closed, if another process has removed it
/// first.
bool hold(int descriptor, const fs::path& name) {
  lock(descriptor);
  if (access(name.c_str(), F_OK) == 0 || errno != ENOENT) return true;
  if (descriptor >= 0) close(descriptor);
  return false;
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

}  // namespace

// A temporary file is locked for as long as its maker lives. Its name tells the machine, because on
// a shared disk one machine may not see another's locks.
std::string temporary_files::prefix() {
  std::array<char, 256> host = {};
  gethostname(host.data(), host.size() - 1);
  return fmt::format(".droves-{:016x}-", XXH3_64bits(host.data(), std::strlen(host.data())));
}

void temporary_files::remove_if_abandoned(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  std::error_code ignored;
  if (flock(descriptor, LOCK_SH | LOCK_NB) == 0) fs::remove_all(path, ignored);
  close(descriptor);
}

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
    if (exists && descriptor_ >= 0)
      fchmod(descriptor_, file.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  }
  if (descriptor_ < 0) fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::open_temporary() {
  destination_ = follow_links(path_);
  const fs::path folder = destination_.parent_path();
  clean_folder();
  descriptor_ = open_nameless(folder);
  if (descriptor_ >= 0) return lock(descriptor_);
  do {
    temporary_ = temporary_files::unused_name_in(folder);
    descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
  } while (descriptor_ >= 0 && !hold(descriptor_, temporary_));
}

size_t OutputFile::write_some(std::string_view bytes) const {
  const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
  if (written < 0 && errno != EINTR) fail(errno);
  return written < 0 ? 0 : static_cast<size_t>(written);
}

void OutputFile::sync() {
  if (fsync(descriptor_) != 0) fail(errno);
  if (!temporary_.empty()) return;
  const fs::path name = temporary_files::unused_name_in(destination_.parent_path());
  if (!give_name(descriptor_, name)) fail(errno);
  temporary_ = name;
}

// It is closed last, since that ends its lock. `fsync` has told of any write that failed.
void OutputFile::rename_into_place() {
  if (rename(temporary_.c_str(), destination_.c_str()) != 0) fail(errno);
  temporary_.clear();
  close(std::exchange(descriptor_, -1));
}

// Makes the rename outlast a power cut. The file is whole either way, so a failure is no error.
void OutputFile::sync_folder() {
  const int folder = open(destination_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

StagingFolder::StagingFolder(const fs::path& parent) {
  temporary_files::remove_abandoned(parent);
  do {
    path_ = temporary_files::unused_name_in(parent);
    if (mkdir(path_.c_str(), kNewFolderMode) != 0) temporary_files::fail_to_write(parent, errno);
    lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  } while (!hold(lock_, path_));
}

StagingFolder::~StagingFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  if (lock_ >= 0) close(lock_);
}

}  // namespace droves
