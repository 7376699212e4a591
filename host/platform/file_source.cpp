#include "host/platform/file_source.h"

#include <utility>

#include "host/platform/per_thread.h"

namespace droves {
namespace {

const FileSource*& innermost_source() { return per_thread<const FileSource*>(); }

}  // namespace

FileSource::FileSource(Reader reader)
    : reader_(std::move(reader)), earlier_(std::exchange(innermost_source(), this)) {}

FileSource::~FileSource() { innermost_source() = earlier_; }

const FileSource* FileSource::current() { return innermost_source(); }

std::optional<std::string_view> FileSource::read(const std::filesystem::path& path) const {
  const std::u8string text = path.lexically_normal().generic_u8string();
  return reader_({text.begin(), text.end()});
}

}  // namespace droves
