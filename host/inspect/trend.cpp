#include "host/inspect/trend.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/format/text.h"

namespace droves {
namespace {

constexpr std::array kBlocks = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

}  // namespace

void Trend::add(std::optional<double> value) {
  stretches_.add({value.value_or(0), value ? 1U : 0U});
  if (!value) return;
  lowest_ = std::min(lowest_.value_or(*value), *value);
  highest_ = std::max(highest_.value_or(*value), *value);
}

std::string Trend::sparkline() const {
  const double low = lowest_.value_or(0);
  const double range = highest_.value_or(0) - low;
  constexpr auto kTop = static_cast<double>(kBlocks.size() - 1);
  std::string line;
  for (const Stretch& stretch : stretches_.buckets) {
    if (stretch.values == 0) {
      line += ' ';
      continue;
    }
    const double height = range > 0 ? std::round((stretch.mean() - low) / range * kTop) : 0;
    line += kBlocks[static_cast<size_t>(height > 0 ? std::min(height, kTop) : 0)];
  }
  return line;
}

std::string Trend::range_text() const {
  if (!lowest_ || !highest_) return "";
  return rounded_text(*lowest_) + " to " + rounded_text(*highest_);
}

}  // namespace droves
