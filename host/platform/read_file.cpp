#include "host/platform/read_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "host/platform/file_source.h"

namespace droves {
namespace {

FileContents supplied_file(std::optional<std::string_view> bytes, uint64_t limit,
                           const std::function<uint64_t(std::string_view)>& raise_limit) {
  if (!bytes) return {{}, std::make_error_code(std::errc::no_such_file_or_directory)};
  const auto start = [&] { return bytes->size() > limit ? bytes->substr(0, limit + 1) : *bytes; };
  if (bytes->size() > limit && raise_limit) limit = raise_limit(start());
  return {std::string(start()), {}, bytes->size() > limit};
}

}  // namespace

bool is_file(const std::filesystem::path& path) {
  if (const FileSource* source = FileSource::current()) return source->read(path).has_value();
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored);
}

FileContents read_file(const std::filesystem::path& path, uint64_t limit,
                       const std::function<uint64_t(std::string_view)>& raise_limit) {
  if (const FileSource* source = FileSource::current())
    return supplied_file(source->read(path), limit, raise_limit);
  constexpr uint64_t kBlockBytes = 1U << 16U;
  std::error_code has_no_size;
  const uint64_t size = std::filesystem::file_size(path, has_no_size);
  std::ifstream stream(path, std::ios::binary);
  FileContents file;
  std::string& bytes = file.bytes;
  const auto read_past_limit = [&] {
    if (stream && !has_no_size) bytes.reserve(std::min(size, limit) + kBlockBytes);
    while (stream && bytes.size() <= limit) {
      const size_t done = bytes.size();
      bytes.resize(done + std::min(kBlockBytes - 1, limit - done) + 1);
      stream.read(&bytes[done], static_cast<std::streamsize>(bytes.size() - done));
      bytes.resize(done + static_cast<size_t>(stream.gcount()));
    }
  };
  read_past_limit();
  if (bytes.size() > limit && raise_limit) {
    limit = raise_limit(bytes);
    read_past_limit();
  }
  if (!stream.is_open() || stream.bad()) file.error = {errno, std::generic_category()};
  file.is_too_large = bytes.size() > limit;
  return file;
}

}  // namespace droves
