#include "host/scenario/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

auto place_of(const Diagnostic& diagnostic) {
  return std::tie(diagnostic.location.file, diagnostic.location.line, diagnostic.location.column);
}

bool is_among(const std::vector<Diagnostic>& known, const Diagnostic& fresh) {
  return std::ranges::any_of(known, [&](const Diagnostic& old) {
    return place_of(old) == place_of(fresh) && old.message == fresh.message;
  });
}

std::vector<Diagnostic> in_text_order(std::vector<Diagnostic> diagnostics) {
  std::ranges::stable_sort(diagnostics, {}, place_of);
  return diagnostics;
}

char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// How many letters must be added, dropped, changed or swapped with the next. Case is free.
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

void Report::error(Location location, std::string message) {
  Diagnostic fault{std::move(location), std::move(message)};
  if (is_among(errors_, fault)) return;
  if (errors_.size() == limits::kErrors) {
    std::vector<Diagnostic> faults = in_text_order(errors_);
    faults.push_back(
        {{fault.location.file}, fmt::format("stopped after {} errors", faults.size())});
    throw InputError(std::move(faults));
  }
  errors_.push_back(std::move(fault));
}

void Report::warn(Location location, std::string message) {
  Diagnostic warning{std::move(location), std::move(message)};
  if (warnings_.size() == limits::kErrors || is_among(warnings_, warning)) return;
  warnings_.push_back(std::move(warning));
}

void Report::throw_if_failed() const {
  if (!errors_.empty()) throw InputError(in_text_order(errors_));
}

std::vector<Diagnostic> Report::warnings() const { return in_text_order(warnings_); }

bool contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::string suggestion(std::string_view word, const Words& known) {
  if (known.empty()) return "";
  const auto distance = [&](std::string_view other) {
    return edit_distance(word.substr(0, limits::kNameLength), other);
  };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  if (distance(nearest) == 0) return fmt::format("; did you mean '{}'? Case matters", nearest);
  if (3 * distance(nearest) <= word.size() + 1) return fmt::format("; did you mean '{}'?", nearest);
  return fmt::format("; the nearest is '{}'", nearest);
}

}  // namespace droves::loader
