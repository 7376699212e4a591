#include "host/scenario/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

auto location_key(const Diagnostic& diagnostic) {
  return std::tie(diagnostic.location.file, diagnostic.location.line, diagnostic.location.column);
}

bool is_among(const std::vector<Diagnostic>& known, const Diagnostic& fresh) {
  return std::ranges::any_of(known, [&](const Diagnostic& old) {
    return location_key(old) == location_key(fresh) && old.message == fresh.message;
  });
}

std::vector<Diagnostic> in_text_order(std::vector<Diagnostic> diagnostics) {
  std::ranges::stable_sort(diagnostics, {}, location_key);
  return diagnostics;
}

/// The Damerau-Levenshtein distance, ignoring case: how many letters must be added, dropped,
/// changed or swapped with the next.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) { return lower_case(a[i]) == lower_case(b[j]); };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 0; i < a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, above[j + 1] + 1, above[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

void Diagnostics::error(Location location, std::string message) {
  Diagnostic diagnostic{std::move(location), std::move(message)};
  const auto give_up = [&](std::string reason) {
    std::vector<Diagnostic> all = in_text_order(errors_);
    all.push_back({{diagnostic.location.file}, std::move(reason)});
    throw InputError(std::move(all));
  };
  if (is_among(errors_, diagnostic)) {
    if (++repeats_ > limits::kRepeatedErrors)
      give_up(
          fmt::format("stopped after meeting the same errors {} times", limits::kRepeatedErrors));
    return;
  }
  if (errors_.size() == limits::kErrors)
    give_up(fmt::format("stopped after {} errors", errors_.size()));
  errors_.push_back(std::move(diagnostic));
}

void Diagnostics::stop(Location location, std::string message) {
  error(std::move(location), std::move(message));
  throw InputError(in_text_order(errors_));
}

bool Diagnostics::has_room_to_warn() const { return warnings_.size() < limits::kErrors; }

void Diagnostics::warn(Location location, std::string message) {
  Diagnostic warning{std::move(location), std::move(message)};
  if (!has_room_to_warn() || is_among(warnings_, warning)) return;
  warnings_.push_back(std::move(warning));
}

void Diagnostics::throw_if_failed() const {
  if (!errors_.empty()) throw InputError(in_text_order(errors_));
}

std::vector<Diagnostic> Diagnostics::warnings() const { return in_text_order(warnings_); }

char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::string suggestion(std::string_view word, const Words& known) {
  constexpr size_t kMostLetterPairs = 200'000;
  const std::string_view start = word.substr(0, limits::kNameLength);
  std::string_view nearest;
  size_t least = SIZE_MAX;
  size_t pairs = 0;
  for (const std::string_view other : known) {
    const auto [shorter, longer] = std::minmax({start.size(), other.size()});
    // A word is close if about a third of its letters are wrong, at most. One in two is too many.
    const size_t too_far = std::min(least, longer < 3 ? 1 : (start.size() + 1) / 3 + 1);
    if (longer - shorter >= too_far) continue;
    pairs += (shorter + 1) * (longer + 1);
    if (pairs > kMostLetterPairs) break;
    const size_t distance = edit_distance(start, other);
    if (distance >= too_far) continue;
    nearest = other;
    least = distance;
  }
  if (least == SIZE_MAX) return "";
  return fmt::format("; did you mean '{}'?{}", nearest, least == 0 ? " Case matters" : "");
}

std::string case_advice(std::string_view word, const Words& known) {
  for (const std::string_view other : known) {
    if (word != other && std::ranges::equal(word, other, {}, lower_case, lower_case))
      return suggestion(word, {other});
  }
  return "";
}

}  // namespace droves::loader
