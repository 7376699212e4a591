#include "host/format/text.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "model/dna.h"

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

}  // namespace

std::string number_text(float value) { return fmt::format("{}", value); }
std::string number_text(double value) { return fmt::format("{}", value); }

double as_written(double value) {
  const std::string text = exact_text(value);
  double written = value;
  std::from_chars(text.data(), text.data() + text.size(), written);
  return written;
}

std::string value_text(const Model& model, ListId list, double value) {
  const uint32_t place = to_count(value);
  const bool is_label = list && place == value && place < model.lists[*list].labels.size();
  return is_label ? model.lists[*list].labels[place] : exact_text(value);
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

}  // namespace droves
