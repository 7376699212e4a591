#include "host/inspect/trend.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/format/text.h"
#include "host/lab/wire.h"

namespace droves {
namespace {

constexpr size_t kMostStretches = 32;
constexpr std::array kBlocks = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

}  // namespace

void Trend::add(std::optional<double> value) {
  if (added_ == per_stretch_ * kMostStretches) merge_pairs();
  if (added_++ % per_stretch_ == 0) stretches_.emplace_back();
  if (!value) return;
  stretches_.back().sum += *value;
  ++stretches_.back().values;
  lowest_ = std::min(lowest_.value_or(*value), *value);
  highest_ = std::max(highest_.value_or(*value), *value);
}

void Trend::save(std::string& bytes) const {
  const auto put = [&](const auto&... values) { (lab::pack(bytes, values), ...); };
  put(added_, per_stretch_, lowest_, highest_);
  for (const Stretch& stretch : stretches_) put(stretch.sum, stretch.values);
}

void Trend::restore(std::string_view& bytes) {
  const auto take = [&]<class... Values>(Values&... values) {
    ((values = lab::unpack<Values>(bytes)), ...);
  };
  take(added_, per_stretch_, lowest_, highest_);
  stretches_.resize((added_ + per_stretch_ - 1) / per_stretch_);
  for (Stretch& stretch : stretches_) take(stretch.sum, stretch.values);
}

void Trend::merge_pairs() {
  for (size_t i = 0; i < kMostStretches / 2; ++i) {
    const Stretch first = stretches_[2 * i];
    const Stretch second = stretches_[2 * i + 1];
    stretches_[i] = {first.sum + second.sum, first.values + second.values};
  }
  stretches_.resize(kMostStretches / 2);
  per_stretch_ *= 2;
}

std::string Trend::sparkline() const {
  const double low = lowest_.value_or(0);
  const double range = highest_.value_or(0) - low;
  constexpr auto kTop = static_cast<double>(kBlocks.size() - 1);
  std::string line;
  for (const Stretch& stretch : stretches_) {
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
