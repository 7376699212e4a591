#include "host/scenario/text/attachments.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/platform/read_file.h"
#include "host/platform/utf8_path.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/base64.h"

namespace droves::loader {
namespace {

// A line for each file: the mark, the key's path, a space, and the bytes in base 64 with no
// padding.
constexpr std::string_view kMark = "\n#:attached ";

/// Returns the reason if it fails.
std::optional<std::string> read_into(const std::string& path, std::string& bytes) {
  FileContents file = read_file(path_from_utf8(path), limits::kAttachmentBytes);
  bytes = std::move(file.bytes);
  if (file.error) return file.error.message();
  if (!file.is_too_large) return std::nullopt;
  return fmt::format("it is larger than the limit of {} bytes", limits::kAttachmentBytes);
}

}  // namespace

std::string path_named(const Value& name) {
  return utf8_of(path_from_utf8(name.at.source->file).parent_path() / path_from_utf8(name.text));
}

std::string_view without_attachments(std::string_view text) {
  return text.substr(0, text.find(kMark));
}

Attachments::Attachments(std::string& text, const std::string& file) {
  const size_t length = without_attachments(text).size();
  for (std::string_view rest = std::string_view(text).substr(length); rest.starts_with(kMark);) {
    rest.remove_prefix(kMark.size());
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const size_t space = line.rfind(' ');
    std::optional<std::string> bytes = from_base64(line.substr(space + 1));
    if (space == std::string_view::npos || !bytes)
      throw InputError({file}, "a file attached to the scenario is damaged");
    given_[std::string(line.substr(0, space))] = std::move(*bytes);
    rest.remove_prefix(line.size());
  }
  text.resize(length);
}

std::optional<Attachment> Attachments::open(const Value& name, Diagnostics& diagnostics) {
  const std::string path = path_named(name);
  if (!opened_.contains(name.path)) {
    std::string bytes;
    std::optional<std::string> cause;
    if (auto given = given_.extract(name.path)) {
      bytes = std::move(given.mapped());
    } else {
      cause = read_into(path, bytes);
      paths_read_.push_back(path);
    }
    bytes_opened_ += bytes.size();
    if (bytes_opened_ > limits::kBytesOfAttachments) {
      diagnostics.stop(locate(name.at),
                       "with '{}', the scenario's images and tables have more than {} bytes", path,
                       limits::kBytesOfAttachments);
    }
    if (cause) {
      diagnostics.error(locate(name.at), "cannot read '{}': {}", path, *cause);
      return std::nullopt;
    }
    opened_[name.path] = std::move(bytes);
  }
  return Attachment{path, opened_[name.path], std::ranges::count(paths_read_, path) == 0};
}

std::optional<Attachment> Attachments::open_dependency(const Value& owner,
                                                       const std::string& relative,
                                                       std::string& cause) {
  const std::string key = owner.path + ':' + relative;
  const std::string owner_path = path_named(owner);
  const std::string path =
      utf8_of(path_from_utf8(owner_path).parent_path() / path_from_utf8(relative));
  const bool is_stored = std::ranges::count(paths_read_, owner_path) == 0;
  if (opened_.contains(key)) return Attachment{path, opened_[key], is_stored};
  std::string bytes;
  std::optional<std::string> fault;
  if (std::max(opened_.size(), paths_read_.size()) >= limits::kAttachments) {
    fault = fmt::format("a scenario may read at most {} files", limits::kAttachments);
  } else if (!is_stored) {
    fault = read_into(path, bytes);
    paths_read_.push_back(path);
  } else if (auto given = given_.extract(key)) {
    bytes = std::move(given.mapped());
  } else {
    fault = "it is not attached to the scenario";
  }
  if (!fault && bytes_opened_ + bytes.size() > limits::kBytesOfAttachments) {
    fault = fmt::format("with it, the scenario's files have more than {} bytes",
                        limits::kBytesOfAttachments);
  }
  cause = fault.value_or("");
  if (fault) return std::nullopt;
  bytes_opened_ += bytes.size();
  return Attachment{path, opened_[key] = std::move(bytes), is_stored};
}

std::string Attachments::appendix() const {
  std::string text;
  for (const auto& [path, bytes] : opened_) text += attached(path, bytes);
  return text.empty() ? text : text + '\n';
}

std::string attached(std::string_view path, std::string_view bytes) {
  std::string line = fmt::format("{}{} ", kMark, path);
  append_base64(bytes, line);
  return line;
}

}  // namespace droves::loader
