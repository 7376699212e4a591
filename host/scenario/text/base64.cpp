#include "host/scenario/text/base64.h"

#include <cstdint>

namespace droves::loader {
namespace {

constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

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

}  // namespace droves::loader
