#include "host/platform/output_file.h"

#include <atomic>
#include <random>
#include <system_error>

#include "model/errors.h"
#include "model/process.h"

namespace droves {

namespace fs = std::filesystem;

fs::path temporary_files::unused_name_in(const fs::path& folder) {
  std::random_device random;
  return folder /
         (prefix() + std::to_string(process_id()) + "-" + std::to_string(random()) + ".tmp");
}

void temporary_files::remove_abandoned(const fs::path& folder) {
  const fs::path::string_type start = fs::path(prefix()).native();
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.filename().native().starts_with(start) && path.extension() == ".tmp")
      remove_if_abandoned(path);
  }
}

void temporary_files::fail_to_write(const std::string& path, int error) {
  throw MachineError("cannot write '" + path + "': " + std::system_category().message(error));
}

// It skips the folder that it did last, or each of a long series of frames would read the names of
// all those before it.
void OutputFile::clean_folder() const {
  static std::atomic<size_t> last;
  const fs::path folder = destination_.parent_path();
  const size_t hash = fs::hash_value(folder);
  if (last.exchange(hash) != hash) temporary_files::remove_abandoned(folder);
}

void OutputFile::flush() {
  for (std::string_view rest = buffer_; !rest.empty();) rest.remove_prefix(write_some(rest));
  buffer_.clear();
}

void OutputFile::commit_together(std::span<OutputFile* const> files) {
  for (OutputFile* file : files) {
    if (file == nullptr) continue;
    file->flush();
    if (!file->is_stream()) file->sync();
  }
  for (const auto step : {&OutputFile::rename_into_place, &OutputFile::sync_folder}) {
    for (OutputFile* file : files) {
      if (file != nullptr && !file->is_stream()) (file->*step)();
    }
  }
}

}  // namespace droves
