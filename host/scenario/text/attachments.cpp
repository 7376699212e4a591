#include "host/scenario/text/attachments.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/platform/read_file.h"
#include "host/platform/utf8_path.h"
#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

// A line for each file: the mark, the key's path, a space, and the bytes in base 64 with no
// padding.
constexpr std::string_view kMark = "\n#:attached ";
constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void append_base64(std::string_view bytes, std::string& out) {
  uint32_t held = 0;
  uint32_t bits = 0;
  for (const char byte : bytes) {
    held = held << 8U | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 6; bits -= 6) out += kDigits[held >> (bits - 6) & 63U];
  }
  if (bits != 0) out += kDigits[held << (6 - bits) & 63U];
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes;
  uint32_t held = 0;
  uint32_t bits = 0;
  if (text.ends_with('\r')) text.remove_suffix(1);
  for (const char letter : text) {
    const size_t digit = kDigits.find(letter);
    if (digit == std::string_view::npos) return std::nullopt;
    held = held << 6U | static_cast<uint32_t>(digit);
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(held >> bits);
  }
  return bytes;
}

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
