#include "host/format/text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "model/dna.h"
#include "model/extended.h"

namespace droves {
namespace {

std::string action_text(const Kind& kind, uint32_t number) {
  if (number == 0) return "none";
  return number <= kind.actions.size() ? kind.actions[number - 1].name : std::to_string(number);
}

std::string status_text(uint32_t status) {
  constexpr std::array kNames = {"idle", "chosen", "performing", "finished"};
  return status < kNames.size() ? kNames[status] : std::to_string(status);
}

std::string letters_text(uint32_t word) {
  std::string letters;
  for (uint32_t i = 0; i < dna::kLettersPerWord; ++i) letters += "ACGT"[dna::letter_in(word, i)];
  return letters;
}

// Counts the characters of UTF-8.
size_t width_of(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(
      text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }));
}

}  // namespace

std::string number_text(float value) { return fmt::format("{}", value); }
std::string number_text(double value) { return fmt::format("{}", value); }

std::string exact_text(double value) {
  const auto [high, low] = from_double(as_given(value));
  const bool is_float =
      low == 0 && (maths::abs(high) <= kLastWholeFloat || maths::abs(high) >= 0x1p48F);
  if (is_float) return fmt::format("{}", high);
  return std::floor(value) == value ? fmt::format("{}", value) : fmt::format("{:.14g}", value);
}

std::string rounded_text(double value) {
  return value == std::floor(value) ? fmt::format("{}", value) : fmt::format("{:.5g}", value);
}

std::from_chars_result read_double(const char* first, const char* last, double& value) {
  double number = 0;
  const auto [end, error] = fast_float::from_chars(first, last, number);
  if (error != std::errc()) return {end, error};
  // Before version 4, fast_float gives infinity or 0 for a number that is out of range.
  const std::string_view text(first, end);
  const bool has_digit = text.find_first_of("123456789") < text.find_first_of("eE");
  if (has_digit && (number == 0 || std::isinf(number)))
    return {end, std::errc::result_out_of_range};
  value = number;
  return {end, {}};
}

double parse_number(std::string_view text) {
  double value = NAN;
  read_double(text.data(), text.data() + text.size(), value);
  return value;
}

double as_written(double value) {
  return std::isfinite(value) ? parse_number(exact_text(value)) : value;
}

std::string value_text(const Model& model, ListId list, double value) {
  const uint32_t index = to_count(value);
  const bool is_label = list && index == value && index < model.lists[*list].labels.size();
  return is_label ? model.lists[*list].labels[index] : exact_text(value);
}

std::string field_text(const Kind& kind, const Field& field, uint32_t bits) {
  switch (field.type) {
    case Field::Type::Float: return number_text(from_bits(bits));
    case Field::Type::Whole: return std::to_string(bits);
    case Field::Type::Action: return action_text(kind, bits);
    case Field::Type::Status: return status_text(bits);
    case Field::Type::Letters: return letters_text(bits);
  }
  return {};
}

std::string clock_text(const Clock& clock) {
  return fmt::format("tick {}, day {}, {} since dawn", clock.tick, clock.day, clock.since_dawn);
}

std::string csv_text(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",\"\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string table_text(const TextTable& rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += (alignment[i] == '<' ? row[i] + padding : padding + row[i]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string section_text(const TextTable& table, std::string_view alignment) {
  return table.size() > 1 ? "\n" + table_text(table, alignment) : "";
}

std::string duration_text(double seconds) {
  if (seconds < 0.1) return fmt::format("{:.1f} ms", seconds * 1000);
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  const auto whole = static_cast<uint64_t>(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string amount_text(double amount) {
  if (amount >= 1e9) return fmt::format("{:.2f} billion", amount / 1e9);
  if (amount >= 1e6) return fmt::format("{:.2f} million", amount / 1e6);
  return fmt::format("{:.0f}", amount);
}

}  // namespace droves
