// An append-only file that one process locks at a time, for journals and checkpoints.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace droves {

/// Every failure is a MachineError.
class LogFile {
 public:
  /// Makes it if need be. With no path it is a temporary one.
  explicit LogFile(const std::optional<std::string>& path);

  uint64_t size() const { return size_; }
  /// Returns fewer bytes if the file ends first.
  std::string read(uint64_t offset, uint64_t bytes) const;
  /// Once this returns, the bytes outlive the process.
  void append(std::string_view bytes);
  /// Once this returns, they outlast a power cut too.
  void sync() const;
  void truncate(uint64_t size);

 private:
  /// Sets `file_` and `size_`. False if another process has the file.
  bool open_alone(const std::optional<std::string>& path);
  /// Returns how many bytes it read.
  size_t read_into(std::string& text, uint64_t offset) const;
  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  uint64_t size_ = 0;
};

}  // namespace droves
