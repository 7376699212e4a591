// Text encodings: converts files in UTF-8, UTF-16 or Windows-1252 to UTF-8 and back, and has
// helpers for single characters of UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace droves::loader {

enum class Encoding : uint8_t { Utf8, Utf16Little, Utf16Big, Windows1252 };

struct TextFormat {
  Encoding encoding = Encoding::Utf8;
  size_t mark_bytes = 0;  ///< The length of the byte order mark.
};

TextFormat format_of(std::string_view bytes);

/// UTF-8 with LF line ends and no byte order mark. Throws an InputError that names `file` if the
/// bytes are not text.
std::string decode(std::string_view bytes, const std::string& file);

/// Adds no mark and changes no line ends. The encoding must have all of the text's characters.
std::string encode(std::string_view text, Encoding encoding);

/// Text that is not UTF-8 already is read as Windows-1252.
std::string valid_utf8(std::string_view bytes);

std::string to_utf8(uint32_t code);
/// The inverse, for one character that is not ASCII.
uint32_t code_point(std::string_view character);

bool is_ascii(std::string_view text);

/// Whether a byte of UTF-8 belongs to the character before it.
inline bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
}

/// All the bytes of the first character.
std::string_view first_character(std::string_view text);

/// As `std::string_view::find`.
size_t find_curly_quote(std::string_view text, size_t from = 0);

/// What to type instead, if the text starts with a character that a word processor puts in place
/// of a plain one. Otherwise empty.
std::string_view look_alike_advice(std::string_view text);

}  // namespace droves::loader
