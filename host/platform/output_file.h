// Atomic writes: a file or folder is filled under a temporary name, and then renamed into place.
#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace droves {

/// For use within host/platform.
namespace temporary_files {
std::filesystem::path unused_name_in(const std::filesystem::path& folder);
void remove_abandoned(const std::filesystem::path& folder);
[[noreturn]] void fail_to_write(const std::string& path, int error);
// Each operating system has its own version of these.
std::string prefix();
void remove_if_abandoned(const std::filesystem::path& path);
}  // namespace temporary_files

/// A file that takes its name only once it is whole, so that an earlier one of that name outlives
/// any failure. Pipes, devices and the standard streams are written directly. It clears its folder
/// of the temporary files that killed processes have left. Every failure is a MachineError.
class OutputFile {
 public:
  /// Fails now if the file could not be written later. "-" is the standard output.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes) {
    buffer_ += bytes;
    if (buffer_.size() >= kBufferBytes) flush();
  }
  /// Passes on what is buffered, for a reader at the other end of a pipe.
  void flush();
  /// Puts the file on disk under its name. Without this, it is thrown away.
  void commit() { commit_together(std::array{this}); }
  /// For files that belong together: none takes its name until all are on disk. They take them in
  /// this order, so one that refers to others goes last. Nulls are skipped.
  static void commit_together(std::span<OutputFile* const> files);

  /// The file that `commit` will replace, with links followed. Empty for a stream.
  const std::filesystem::path& destination() const { return destination_; }
  bool is_stream() const { return destination_.empty(); }
  bool is_standard_output() const { return is_standard_output_; }

 private:
  static constexpr size_t kBufferBytes = 1U << 16U;

  void clean_folder() const;
  [[noreturn]] void fail(int error) const { temporary_files::fail_to_write(path_, error); }

  // Each operating system has its own version of these.
  void open_temporary();
  size_t write_some(std::string_view bytes) const;
  void sync();
  void rename_into_place();
  void sync_folder();

  std::string path_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;  ///< Empty while the file has no name.
  int descriptor_ = -1;
  bool is_standard_output_ = false;
  std::string buffer_;
};

/// A hidden folder to fill, which is removed unless it has been renamed. It clears its parent as an
/// `OutputFile` does.
class StagingFolder {
 public:
  explicit StagingFolder(const std::filesystem::path& parent);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  [[maybe_unused]] int lock_ = -1;  ///< On a system that can lock a folder.
};

}  // namespace droves
