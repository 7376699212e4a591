#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include "host/platform/output_file.h"
#include "host/platform/utf8_path.h"
#include "model/errors.h"

namespace droves {
namespace {

namespace fs = std::filesystem;

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

int last_error() { return static_cast<int>(GetLastError()); }

HANDLE handle_of(int descriptor) { return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)); }

/// -1 if it cannot, and `last_error` then says why.
int open_file(const fs::path& path, DWORD access, DWORD creation) {
  HANDLE file = CreateFileW(path.c_str(), access, kShareAll, nullptr, creation,
                            FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) return -1;
  return _open_osfhandle(reinterpret_cast<intptr_t>(file), _O_WRONLY);
}

// A file that is to go when it is closed leaves no litter, however the process ends.
bool set_to_vanish(int descriptor, bool vanish) {
  FILE_DISPOSITION_INFO fate = {vanish};
  return SetFileInformationByHandle(handle_of(descriptor), FileDispositionInfo, &fate,
                                    sizeof fate) != 0;
}

}  // namespace

std::string temporary_files::prefix() { return ".droves-"; }

// A file cannot be opened while it is set to vanish. That leaves the moment before its rename, and
// folders, and neither takes a day.
void temporary_files::remove_if_abandoned(const fs::path& path) {
  HANDLE alone = CreateFileW(path.c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING,
                             FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (alone == INVALID_HANDLE_VALUE) return;
  CloseHandle(alone);
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code unknown;
  if (fs::last_write_time(path, unknown) < yesterday && !unknown) fs::remove_all(path, unknown);
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  is_standard_output_ = path_ == "-" || path_ == "/dev/stdout";
  if (is_standard_output_) {
    descriptor_ = _dup(1);
    if (descriptor_ < 0) fail(ERROR_INVALID_HANDLE);
    return;
  }
  if (path_.empty()) fail(ERROR_PATH_NOT_FOUND);

  // This also fails at once for a file that another program, such as a spreadsheet, holds.
  descriptor_ = open_file(path_from_utf8(path_), GENERIC_WRITE, OPEN_EXISTING);
  if (descriptor_ < 0 && GetLastError() != ERROR_FILE_NOT_FOUND) fail(last_error());
  if (descriptor_ >= 0) {
    if (GetFileType(handle_of(descriptor_)) != FILE_TYPE_DISK) return;
    _close(std::exchange(descriptor_, -1));
  }
  open_temporary();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) _close(descriptor_);
  if (!temporary_.empty()) DeleteFileW(temporary_.c_str());
}

void OutputFile::open_temporary() {
  std::error_code error;
  destination_ = fs::weakly_canonical(fs::absolute(path_from_utf8(path_)), error);
  if (error) destination_ = fs::absolute(path_from_utf8(path_));
  clean_folder();
  temporary_ = temporary_files::unused_name_in(destination_.parent_path());
  descriptor_ = open_file(temporary_, GENERIC_WRITE | DELETE, CREATE_NEW);
  if (descriptor_ < 0) fail(last_error());
  set_to_vanish(descriptor_, true);
}

size_t OutputFile::write_some(std::string_view bytes) const {
  const auto size = static_cast<DWORD>(std::min(bytes.size(), kBufferBytes));
  DWORD written = 0;
  if (WriteFile(handle_of(descriptor_), bytes.data(), size, &written, nullptr) == 0)
    fail(last_error());
  return written;
}

void OutputFile::sync() {
  if (FlushFileBuffers(handle_of(descriptor_)) == 0) fail(last_error());
}

void OutputFile::rename_into_place() {
  set_to_vanish(descriptor_, false);
  if (_close(std::exchange(descriptor_, -1)) != 0) fail(last_error());
  constexpr DWORD kForGood = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  if (MoveFileExW(temporary_.c_str(), destination_.c_str(), kForGood) == 0) fail(last_error());
  temporary_.clear();
}

// The rename was written through to the disk.
void OutputFile::sync_folder() {}

StagingFolder::StagingFolder(const fs::path& parent)
    : path_(temporary_files::unused_name_in(parent)) {
  temporary_files::remove_abandoned(parent);
  std::error_code error;
  fs::create_directory(path_, error);
  if (error) throw MachineError("cannot write '" + utf8_of(parent) + "': " + error.message());
}

StagingFolder::~StagingFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace droves
