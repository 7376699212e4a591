// A file that only grows at its end, and that one process has at a time.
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
  /// Less, if the file ends first.
  std::string read(uint64_t place, uint64_t bytes) const;
  /// Once this returns, the bytes outlive the process.
  void append(std::string_view bytes);
  /// And now a power cut.
  void sync() const;
  void cut(uint64_t size);

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  uint64_t size_ = 0;
};

}  // namespace droves
