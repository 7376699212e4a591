// Values as text. None of it depends on the locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "host/format/numbers.h"
#include "model/state.h"

namespace droves {

/// The shortest text that reads back to the same value of the same type.
std::string number_text(float value);
std::string number_text(double value);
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

}  // namespace droves
