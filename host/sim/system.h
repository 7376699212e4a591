// All that this library asks of the operating system. A port supplies one file that defines it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace droves {

/// How many processors this process may run on.
int usable_cores();

/// The least of the process's own limits on its memory, in bytes, if it has any.
std::optional<uint64_t> address_space_limit();

/// The bytes that are free, on a system that does not tell them in /proc.
std::optional<uint64_t> reported_free_memory();

/// A file that takes its name only once it is whole, so that an earlier one of that name outlives
/// any failure. Pipes, devices and the standard streams are written directly. It clears its folder
/// of the drafts that killed processes have left. Every failure is a MachineError.
class OutputFile {
 public:
  /// Fails now if the file could not be written later. "-" is the standard output.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Passes on what is buffered, for a reader at the other end of a pipe.
  void flush();
  /// Puts the file on disk under its name. Without this, it is thrown away.
  void commit();
  /// For files that belong together: none takes its name until all are on disk. They take them in
  /// this order, so one that refers to others goes last. Nulls are skipped.
  static void commit_together(std::span<OutputFile* const> files);

  /// The file that `commit` will replace, with links followed. Empty for a stream.
  const std::filesystem::path& destination() const { return destination_; }
  bool is_stream() const { return destination_.empty(); }
  bool is_standard_output() const { return is_standard_output_; }

 private:
  void open_temporary();
  void put_on_disk();
  void take_name();
  [[noreturn]] void fail(int error) const;

  std::string path_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;  ///< Empty while the file has no name.
  int descriptor_ = -1;
  bool is_standard_output_ = false;
  std::string buffer_;
};

/// A hidden folder to fill, which is removed unless it has been renamed. It clears its parent as an
/// `OutputFile` does.
class DraftFolder {
 public:
  explicit DraftFolder(const std::filesystem::path& parent);
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  [[maybe_unused]] int lock_ = -1;  ///< On a system that can lock a folder.
};

}  // namespace droves
