// A run's numbers as text.
#pragma once

#include <fmt/format.h>

#include <string>

#include "model/extended.h"

namespace droves {

/// The digits that a `DoubleFloat` holds of it: for a small number, those of its float32.
inline std::string exact_text(double value) {
  const auto [high, low] = from_double(as_given(value));
  const bool is_float =
      low == 0 && (maths::abs(high) <= kLastWholeFloat || maths::abs(high) >= 0x1p48F);
  if (is_float) return fmt::format("{}", high);
  return std::floor(value) == value ? fmt::format("{}", value) : fmt::format("{:.14g}", value);
}

}  // namespace droves
