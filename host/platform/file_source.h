// Lets a game supply the files that a scenario is loaded from, in place of the disk.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace droves {

/// While one lives, this thread's scenarios, the files that they name and snapshots come from it.
class FileSource {
 public:
  /// Gives a file's bytes, which must last until its next call, or nothing if there is no such
  /// file.
  using Reader = std::function<std::optional<std::string_view>(const std::string& path)>;

  explicit FileSource(Reader reader);
  FileSource(const FileSource&) = delete;
  FileSource& operator=(const FileSource&) = delete;
  ~FileSource();

  /// Null if files come from the disk.
  static const FileSource* current();

  /// The reader gets a path with forward slashes, and no "." or ".." that could be left out.
  std::optional<std::string_view> read(const std::filesystem::path& path) const;

 private:
  Reader reader_;
  const FileSource* earlier_;
};

}  // namespace droves
