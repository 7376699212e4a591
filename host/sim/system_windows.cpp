#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstring>
#include <cwchar>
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

fs::path unused_name_in(const fs::path& folder) {
  std::random_device chance;
  return folder / (".droves-" + std::to_string(GetCurrentProcessId()) + "-" +
                   std::to_string(chance()) + ".tmp");
}

// A file cannot be opened while it is set to vanish. That leaves the moment before its rename, and
// folders, and neither takes a day.
void remove_abandoned_drafts(const fs::path& folder) {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (!path.filename().native().starts_with(L".droves-") || path.extension() != L".tmp") continue;
    HANDLE alone = CreateFileW(path.c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING,
                               FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    if (alone == INVALID_HANDLE_VALUE) continue;
    CloseHandle(alone);
    std::error_code unknown;
    if (fs::last_write_time(path, unknown) < yesterday && !unknown) fs::remove_all(path, unknown);
  }
}

// Or each of a long series of frames would read the names of all those before it.
bool is_same_as_last(const fs::path& folder) {
  static std::atomic<size_t> last;
  const size_t hash = fs::hash_value(folder);
  return last.exchange(hash) == hash;
}

}  // namespace

int usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  // The masks cover one group of 64 processors, so they count only if some are left out.
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) != 0 && allowed != all)
    return std::max(1, std::popcount(allowed));
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::optional<uint64_t> address_space_limit() { return std::nullopt; }

std::optional<uint64_t> reported_free_memory() {
  MEMORYSTATUSEX status = {};
  status.dwLength = sizeof status;
  if (GlobalMemoryStatusEx(&status) == 0) return std::nullopt;
  // The second is what the process may still commit.
  return std::min(status.ullAvailPhys, status.ullAvailPageFile);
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
  descriptor_ = open_file(path_, GENERIC_WRITE, OPEN_EXISTING);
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
  destination_ = fs::weakly_canonical(fs::absolute(path_), error);
  if (error) destination_ = fs::absolute(path_);
  const fs::path folder = destination_.parent_path();
  if (!is_same_as_last(folder)) remove_abandoned_drafts(folder);
  temporary_ = unused_name_in(folder);
  descriptor_ = open_file(temporary_, GENERIC_WRITE | DELETE, CREATE_NEW);
  if (descriptor_ < 0) fail(last_error());
  set_to_vanish(descriptor_, true);
}

void OutputFile::write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= kBufferBytes) flush();
}

void OutputFile::flush() {
  for (std::string_view rest = buffer_; !rest.empty();) {
    const auto size = static_cast<DWORD>(std::min(rest.size(), kBufferBytes));
    DWORD written = 0;
    if (WriteFile(handle_of(descriptor_), rest.data(), size, &written, nullptr) == 0)
      fail(last_error());
    rest.remove_prefix(written);
  }
  buffer_.clear();
}

void OutputFile::commit() { commit_together(std::array{this}); }

void OutputFile::commit_together(std::span<OutputFile* const> files) {
  for (const auto step : {&OutputFile::put_on_disk, &OutputFile::take_name}) {
    for (OutputFile* file : files) {
      if (file != nullptr) (file->*step)();
    }
  }
}

void OutputFile::put_on_disk() {
  flush();
  if (!is_stream() && FlushFileBuffers(handle_of(descriptor_)) == 0) fail(last_error());
}

void OutputFile::take_name() {
  if (is_stream()) return;
  set_to_vanish(descriptor_, false);
  if (_close(std::exchange(descriptor_, -1)) != 0) fail(last_error());
  constexpr DWORD kForGood = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  if (MoveFileExW(temporary_.c_str(), destination_.c_str(), kForGood) == 0) fail(last_error());
  temporary_.clear();
}

void OutputFile::fail(int error) const {
  throw MachineError("cannot write '" + path_ + "': " + std::system_category().message(error));
}

DraftFolder::DraftFolder(const fs::path& parent) : path_(unused_name_in(parent)) {
  remove_abandoned_drafts(parent);
  std::error_code error;
  fs::create_directory(path_, error);
  if (error) throw MachineError("cannot write '" + parent.string() + "': " + error.message());
}

DraftFolder::~DraftFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace droves

#ifdef __MINGW32__
// GCC 12 widens the name of a file through `mbrtowc`, which in MinGW knows no UTF-8. The linker
// sends those calls here. A letter of four bytes takes two calls, one for each surrogate.
extern "C" size_t __wrap_mbrtowc(wchar_t* wide, const char* text, size_t size,
                                 std::mbstate_t* state) {
  constexpr auto kIncomplete = static_cast<size_t>(-2);
  if (text == nullptr) return 0;
  if (size == 0) return kIncomplete;
  std::array<wchar_t, 2> units = {};
  size_t used = 1;
  if (state != nullptr) std::memcpy(units.data(), state, sizeof(wchar_t));
  if (units[0] == 0) {
    used = static_cast<size_t>(std::clamp(std::countl_one(static_cast<uint8_t>(*text)), 1, 4));
    if (size < used) return kIncomplete;
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, static_cast<int>(used),
                            units.data(), 2) == 0) {
      units = {L'\xfffd', 0};
      used = 1;
    }
    if (units[1] != 0) --used;  // The last byte is left for the second call.
  }
  if (state != nullptr) std::memcpy(state, &units[1], sizeof(wchar_t));
  if (wide != nullptr) *wide = units[0];
  return units[0] == 0 ? 0 : used;
}
#endif
