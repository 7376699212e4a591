#include "host/scenario/text/encoding.h"

#include <utf8.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/errors.h"

namespace droves::loader {
namespace {

/// What bytes 0x80 to 0x9f stand for in Windows-1252. Every other byte is its own code point.
constexpr std::u16string_view kWindows1252 =
    u"\u20ac\ufffd\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\ufffd\u017d"
    u"\ufffd\ufffd\u2018\u2019\u201c\u201d\u2022\u2013\u2014\u02dc\u2122\u0161\u203a\u0153\ufffd"
    u"\u017e\u0178";

/// Throws a `utf8::exception` for half of a surrogate pair.
std::string convert_to_utf8(std::string_view bytes, Encoding encoding) {
  if (encoding == Encoding::Utf8) return std::string(bytes);
  std::u16string units;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    if (encoding == Encoding::Windows1252) {
      units += byte >= 0x80 && byte < 0xa0 ? kWindows1252[byte - 0x80] : char16_t{byte};
    } else {
      const auto next = static_cast<unsigned char>(bytes[++i]);
      units += static_cast<char16_t>(encoding == Encoding::Utf16Big ? byte << 8U | next
                                                                    : next << 8U | byte);
    }
  }
  std::string text;
  utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  return text;
}

Encoding eight_bit_encoding(std::string_view bytes) {
  return utf8::is_valid(bytes.begin(), bytes.end()) ? Encoding::Utf8 : Encoding::Windows1252;
}

std::string with_plain_line_ends(std::string text) {
  size_t kept = std::min(text.find('\r'), text.size());
  for (size_t offset = kept; offset < text.size(); ++offset) {
    if (text[offset] == '\r' && text[offset + 1] == '\n') continue;
    text[kept++] = text[offset] == '\r' ? '\n' : text[offset];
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

TextFormat format_of(std::string_view bytes) {
  if (bytes.size() >= 2 && bytes.size() % 2 == 0) {
    if (bytes.starts_with("\xff\xfe")) return {Encoding::Utf16Little, 2};
    if (bytes.starts_with("\xfe\xff")) return {Encoding::Utf16Big, 2};
    // The text starts with ASCII, so a zero byte there shows UTF-16 even with no mark.
    if (bytes[1] == 0) return {Encoding::Utf16Little, 0};
    if (bytes[0] == 0) return {Encoding::Utf16Big, 0};
  }
  return {eight_bit_encoding(bytes), bytes.starts_with("\xef\xbb\xbf") ? 3U : 0U};
}

std::string decode(std::string_view bytes, const std::string& file) {
  const auto not_text = [&] {
    return InputError({file}, "this is a binary file: save it as plain text");
  };
  const TextFormat format = format_of(bytes);
  std::string text;
  try {
    text = convert_to_utf8(bytes.substr(format.mark_bytes), format.encoding);
  } catch (const utf8::exception&) {
    throw not_text();
  }
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte < '\b'; })) throw not_text();
  return with_plain_line_ends(std::move(text));
}

std::string encode(std::string_view text, Encoding encoding) {
  if (encoding == Encoding::Utf8) return std::string(text);
  std::u16string units;
  utf8::utf8to16(text.begin(), text.end(), std::back_inserter(units));
  std::string bytes;
  for (const char16_t unit : units) {
    const auto low = static_cast<char>(unit & 0xffU);
    const auto high = static_cast<char>(unit >> 8U);
    if (encoding == Encoding::Windows1252) {
      bytes += high == 0 ? low : static_cast<char>(0x80 + kWindows1252.find(unit));
    } else {
      bytes += encoding == Encoding::Utf16Big ? std::string{high, low} : std::string{low, high};
    }
  }
  return bytes;
}

std::string valid_utf8(std::string_view bytes) {
  return convert_to_utf8(bytes, eight_bit_encoding(bytes));
}

std::string to_utf8(uint32_t code) {
  std::string bytes;
  utf8::unchecked::append(code, std::back_inserter(bytes));
  return bytes;
}

uint32_t code_point(std::string_view character) {
  return utf8::peek_next(character.begin(), character.end());
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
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
