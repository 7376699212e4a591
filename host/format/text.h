// Formats numbers, durations, CSV cells and plain-text tables. None of it depends on the locale.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/state.h"

namespace droves {

/// The shortest text that reads back to the same value of the same type.
std::string number_text(float value);
std::string number_text(double value);
/// `std::from_chars` for a double, which the libraries of Apple and Android lack.
std::from_chars_result read_double(const char* first, const char* last, double& value);
/// The number that any of these functions wrote.
double parse_number(std::string_view text);
/// The digits that a `DoubleFloat` holds of it: for a small number, those of its float32.
std::string exact_text(double value);
/// To five figures, or in full if it is a whole number.
std::string rounded_text(double value);
/// The number that `exact_text` shows, such as 0.1 for the float32 nearest to 0.1.
double as_written(double value);

/// A label's name, or else the number.
std::string value_text(const Model& model, ListId list, double value);
/// One value of a column: a number, the name of an action or a status, or letters of DNA.
std::string field_text(const Kind& kind, const Field& field, uint32_t bits);

std::string clock_text(const Clock& clock);

/// One cell of CSV, which a spreadsheet shows as text even if it looks like a formula.
std::string csv_text(std::string_view text);

/// "1 tick", "2 ticks".
std::string counted(uint64_t count, std::string_view noun);

using TextTable = std::vector<std::vector<std::string>>;
/// Lines the cells up. `alignment` has a '<' or a '>' for each column.
std::string table_text(const TextTable& rows, std::string_view alignment);
/// The same after a blank line, or nothing if the table has only its heading.
std::string section_text(const TextTable& table, std::string_view alignment);

/// For people, such as "0.25 s", "3 min 20 s" and "12.3 million".
std::string duration_text(double seconds);
std::string amount_text(double amount);

/// The names of these things, with commas between.
template <class Things>
std::string names_text(const Things& things) {
  std::string text;
  for (const auto& thing : things) text.append(text.empty() ? "" : ", ").append(thing.name);
  return text;
}

}  // namespace droves
