#include "host/scenario/editors/map.h"

#include <charconv>
#include <cmath>

#include "host/scenario/diagnostics.h"
#include "host/scenario/editors/tree.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/tokens.h"

namespace droves::editors {
namespace {

using loader::is_digit;

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_alphanumeric(char letter) {
  return is_upper(letter) || is_lower(letter) || is_digit(letter);
}

/// Whether a word begins here, as the "S" does in "maxSpeed" and in "NPCSpawn".
bool begins_word(std::string_view name, size_t at) {
  if (at == 0) return false;
  if (!is_alphanumeric(name[at - 1])) return true;
  if (!is_upper(name[at])) return false;
  return is_lower(name[at - 1]) || (at + 1 < name.size() && is_lower(name[at + 1]));
}

}  // namespace

std::string identifier(std::string_view name) {
  name = name.substr(0, limits::kPathLength);
  std::string word;
  for (size_t at = 0; at < name.size(); ++at) {
    if (!is_alphanumeric(name[at])) continue;
    if (word.empty() ? is_digit(name[at]) : begins_word(name, at)) word += '_';
    word += loader::lower_case(name[at]);
  }
  return word;
}

std::string folded(std::string_view name) {
  std::string letters;
  for (const char letter : name) {
    if (is_alphanumeric(letter) || static_cast<unsigned char>(letter) >= 0x80)
      letters += loader::lower_case(letter);
  }
  return letters;
}

std::string layer_identifier(std::string_view name, size_t position) {
  const std::string word = identifier(name);
  return word.empty() ? fmt::format("layer_{}", position) : word;
}

void add_tag(Metadata& metadata, std::string_view name) {
  if (std::string tag = identifier(name); !tag.empty()) metadata.tags.push_back(std::move(tag));
}

Property property_of(std::string_view name, std::string_view text, Place at) {
  std::optional<double> number = parse_decimal(text);
  if (text == "true" || text == "false") number = text == "true" ? 1 : 0;
  return {identifier(name), number ? Property::Type::Number : Property::Type::Text,
          std::string(text), number.value_or(0), at};
}

std::optional<Rgba> parse_color(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  if (text.size() != 6 && text.size() != 8) return std::nullopt;
  uint32_t bits = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, bits, 16).ptr != end) return std::nullopt;
  if (text.size() == 6) bits |= 0xff000000U;
  const auto byte = [&](uint32_t shift) { return static_cast<uint8_t>(bits >> shift); };
  return Rgba{byte(16), byte(8), byte(0), byte(24)};
}

Rgba tinted(Rgba color, Rgba tint) {
  for (size_t nth = 0; nth < color.size(); ++nth)
    color[nth] = static_cast<uint8_t>((color[nth] * tint[nth] + 127) / 255);
  return color;
}

Rgba faded(double opacity) {
  return {255, 255, 255, static_cast<uint8_t>(std::round(255 * std::clamp(opacity, 0.0, 1.0)))};
}

Rgba stand_in_color(uint32_t number) {
  constexpr std::array<Rgba, 7> kColors = {{{150, 120, 150, 255},
                                            {124, 168, 78, 255},
                                            {134, 122, 110, 255},
                                            {222, 184, 118, 255},
                                            {54, 110, 58, 255},
                                            {170, 100, 80, 255},
                                            {176, 180, 186, 255}}};
  return kColors[number % kColors.size()];
}

}  // namespace droves::editors
