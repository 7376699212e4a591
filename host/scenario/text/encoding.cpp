#include "host/scenario/text/encoding.h"

#include <algorithm>
#include <array>

#include "model/errors.h"

namespace droves::loader {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

uint32_t byte_at(std::string_view bytes, size_t place) {
  return static_cast<unsigned char>(bytes[place]);
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const uint32_t lead = byte_at(text, 0);
    if (lead < 0x80) {
      text.remove_prefix(1);
      continue;
    }
    if (lead < 0xc2 || lead > 0xf4) return false;
    size_t length = 1;
    for (const uint32_t longer_from : {0xc2U, 0xe0U, 0xf0U}) length += lead >= longer_from ? 1 : 0;
    if (first_character(text).size() != length) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string from_windows_1252(std::string_view bytes) {
  // Only bytes 0x80 to 0x9f differ from Unicode's first 256 characters.
  constexpr std::array<uint16_t, 32> kUpper = {
      0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
      0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
      0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
  std::string text;
  for (size_t place = 0; place < bytes.size(); ++place) {
    const uint32_t byte = byte_at(bytes, place);
    text += to_utf8(byte >= 0x80 && byte < 0xa0 ? kUpper[byte - 0x80] : byte);
  }
  return text;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t place) {
    const uint32_t first = byte_at(bytes, place);
    const uint32_t second = byte_at(bytes, place + 1);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (size_t place = 0; place + 1 < bytes.size(); place += 2) {
    uint32_t code = unit(place);
    if ((code & 0xfc00U) == 0xd800U && place + 3 < bytes.size()) {
      place += 2;
      code = 0x10000U + ((code & 0x3ffU) << 10U | (unit(place) & 0x3ffU));
    }
    text += to_utf8(code);
  }
  return text;
}

/// A scenario starts with ASCII, so a zero byte there gives UTF-16 away even with no mark.
std::string as_utf8(std::string_view bytes) {
  if (bytes.size() >= 2 && bytes.size() % 2 == 0) {
    if (bytes.starts_with("\xff\xfe") || bytes[1] == 0) return from_utf16(bytes, false);
    if (bytes.starts_with("\xfe\xff") || bytes[0] == 0) return from_utf16(bytes, true);
  }
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  return valid_utf8(bytes);
}

std::string with_plain_line_ends(std::string text) {
  size_t kept = std::min(text.find('\r'), text.size());
  for (size_t place = kept; place < text.size(); ++place) {
    if (text[place] == '\r' && text[place + 1] == '\n') continue;
    text[kept++] = text[place] == '\r' ? '\n' : text[place];
  }
  text.resize(kept);
  return text;
}

/// U+2018, 2019, 201C, 201D and 201E.
bool starts_with_curly_quote(std::string_view text) {
  return text.size() > 2 && text.starts_with("\xe2\x80") &&
         std::string_view("\x98\x99\x9c\x9d\x9e").find(text[2]) != std::string_view::npos;
}

}  // namespace

std::string decode(std::string_view bytes, const std::string& file) {
  std::string text = as_utf8(bytes);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (std::ranges::any_of(text,
                          [](char byte) { return static_cast<unsigned char>(byte) < '\b'; })) {
    throw InputError({file}, "this is a binary file: save it as plain text");
  }
  return with_plain_line_ends(std::move(text));
}

std::string valid_utf8(std::string_view bytes) {
  return is_utf8(bytes) ? std::string(bytes) : from_windows_1252(bytes);
}

std::string to_utf8(uint32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  std::string bytes;
  uint32_t lead = 0x80;
  for (uint32_t room = 0x40; code >= room; room >>= 1U) {
    bytes.insert(bytes.begin(), static_cast<char>(0x80U | (code & 0x3fU)));
    code >>= 6U;
    lead |= room;
  }
  return static_cast<char>(lead | code) + bytes;
}

uint32_t code_point(std::string_view character) {
  uint32_t code = byte_at(character, 0) & (0x7fU >> std::min<size_t>(character.size(), 4));
  for (size_t place = 1; place < character.size(); ++place)
    code = code << 6U | (byte_at(character, place) & 0x3fU);
  return code;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text,
                             [](char byte) { return static_cast<unsigned char>(byte) < 0x80; });
}

std::string_view first_character(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && continues_character(text[length])) ++length;
  return text.substr(0, length);
}

size_t find_curly_quote(std::string_view text, size_t from) {
  for (size_t at = from; at < text.size(); ++at) {
    if (starts_with_curly_quote(text.substr(at))) return at;
  }
  return std::string_view::npos;
}

std::string_view look_alike_advice(std::string_view text) {
  const auto is_among = [&](std::initializer_list<uint32_t> codes) {
    return std::ranges::any_of(codes,
                               [&](uint32_t code) { return text.starts_with(to_utf8(code)); });
  };
  if (starts_with_curly_quote(text)) return "this is a curly quote; type a straight one (\")";
  if (is_among({0x2010, 0x2011, 0x2013, 0x2014, 0x2212})) {
    return "this is a typographic dash; type a plain minus (-)";
  }
  if (is_among({0xa0, 0x2009, 0x200b, 0x202f, 0xfeff})) {
    return "this is a non-breaking or invisible space; type a plain one";
  }
  return {};
}

}  // namespace droves::loader
