#include "host/cli/values.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "model/limits.h"

namespace droves::cli {
namespace {

constexpr uint64_t kMostThreads = 1024;

[[noreturn]] void refuse(std::string_view text, std::string_view wanted) {
  throw InputError({}, fmt::format("'{}' is not {}", text, wanted));
}

template <class Number>
std::optional<Number> read_all(std::string_view text) {
  Number value = 0;
  const char* const first = text.data();
  const char* const last = first + text.size();
  const auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

/// With all the digits that were written, so that steps of 0.1 do not drift.
double parse_real(std::string_view text) {
  if (text == "true") return 1;
  if (text == "false") return 0;
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const std::string_view digits = text.substr(has_plus ? 1 : 0);
  const std::optional<double> value = read_all<double>(digits);
  if (value && !std::isnan(*value) && read_all<float>(digits)) return *value;
  const bool has_comma = text.find(',') != std::string_view::npos;
  refuse(text, has_comma ? "a number: write decimals with a point, and use no commas"
                         : "a number that fits a float32");
}

double parse_finite(std::string_view text) {
  const double value = parse_real(text);
  if (!std::isfinite(value)) refuse(text, "a finite number");
  return value;
}

std::pair<std::string, std::string> split_at_equals(std::string_view text, std::string_view form) {
  const size_t at = text.find('=');
  if (at == 0 || at == std::string_view::npos || at + 1 == text.size()) {
    refuse(text, fmt::format("of the form {}", form));
  }
  return {std::string(text.substr(0, at)), std::string(text.substr(at + 1))};
}

template <class Parse>
auto parse_list(std::string_view text, Parse parse_item, char separator = ',') {
  std::vector<decltype(parse_item(text))> items;
  for (size_t from = 0; from <= text.size();) {
    const size_t to = std::min(text.find(separator, from), text.size());
    items.push_back(parse_item(text.substr(from, to - from)));
    from = to + 1;
  }
  return items;
}

Backend require_backend(std::string_view text, std::string other_choices) {
  if (const std::optional<Backend> backend = backend_named(text)) return *backend;
  for (const BackendInfo& backend : all_backends()) {
    other_choices.append(other_choices.empty() ? "" : ", ").append(backend.name);
  }
  refuse(text, "one of " + other_choices);
}

BackendRequest parse_request(std::string_view text) {
  const size_t colon = text.find(':');
  const Backend backend = require_backend(text.substr(0, colon), "");
  if (colon == std::string_view::npos) return {backend, std::nullopt};
  if (!info_of(backend).is_threaded) refuse(text, "possible: only cpu takes a number of threads");
  return {backend, parse_threads(text.substr(colon + 1))};
}

}  // namespace

uint64_t parse_whole(std::string_view text, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> value = read_all<uint64_t>(text);
  if (value && *value >= least && *value <= most) return *value;
  refuse(text, fmt::format("a whole number from {} to {}", least, most));
}

int parse_threads(std::string_view text) {
  return static_cast<int>(parse_whole(text, 1, kMostThreads));
}

std::pair<std::string, double> parse_setting(std::string_view text) {
  const auto [name, value] = split_at_equals(text, "PARAM=VALUE");
  return {name, parse_real(value)};
}

double parse_tolerance(std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const std::optional<double> value =
      read_all<double>(text.substr(0, text.size() - (is_percent ? 1 : 0)));
  if (!value || !std::isfinite(*value) || *value < 0 || (!is_percent && *value >= 1))
    refuse(text, "a percentage such as 10%, or a share below 1 such as 0.1");
  return is_percent ? *value / 100 : *value;
}

std::vector<std::string> parse_names(std::string_view text) {
  return parse_list(text, [](std::string_view name) { return std::string(name); });
}

lab::Variation parse_variation(std::string_view text) {
  constexpr std::string_view kForms = "PARAM=LOW:HIGH:STEP, PARAM=LOW:HIGH or PARAM=A,B,C";
  if (text.find('=') == std::string_view::npos) return {std::string(text)};
  const auto [name, values] = split_at_equals(text, kForms);
  std::vector<double> parts;
  try {
    if (values.find(':') == std::string::npos)
      return {.param = name, .list = parse_list(values, parse_real)};
    parts = parse_list(values, parse_finite, ':');
  } catch (const InputError& error) {
    throw InputError(
        {}, fmt::format("{}. Write {}, with no spaces", error.faults().front().message, kForms));
  }
  if (parts.size() > 3) refuse(text, fmt::format("of the form {}", kForms));
  return {name, {{parts[0], parts[1]}}, parts.size() == 3 ? std::optional(parts[2]) : std::nullopt};
}

DumpRequest parse_dump(std::string_view text) {
  const auto [kind, file] = split_at_equals(text, "KIND=FILE");
  return {kind, file};
}

AgentId parse_agent(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == 0 || colon == std::string_view::npos) refuse(text, "of the form KIND:ID");
  return {std::string(text.substr(0, colon)), parse_whole(text.substr(colon + 1), 0, UINT64_MAX)};
}

PictureSize parse_picture_size(std::string_view text) {
  constexpr uint64_t kFewestPixels = 16;
  constexpr uint64_t kMostPixels = 8192;
  const size_t cross = text.find('x');
  if (cross == std::string_view::npos) refuse(text, "of the form WIDTHxHEIGHT");
  const auto side = [](std::string_view part) {
    return static_cast<int>(parse_whole(part, kFewestPixels, kMostPixels));
  };
  return {side(text.substr(0, cross)), side(text.substr(cross + 1))};
}

double parse_zoom(std::string_view text) {
  const double zoom = parse_finite(text);
  if (zoom < 0.5 || zoom > 10'000) refuse(text, "a number from 0.5 to 10000");
  return zoom;
}

std::array<double, 2> parse_position(std::string_view text) {
  const std::vector<double> parts = parse_list(text, parse_finite);
  if (parts.size() != 2) refuse(text, "of the form X,Y");
  return {parts[0], parts[1]};
}

std::optional<Backend> parse_backend(std::string_view text) {
  if (text == "auto") return std::nullopt;
  return require_backend(text, "auto");
}

std::vector<BackendRequest> parse_backends(std::string_view text) {
  return parse_list(text, parse_request);
}

std::vector<uint64_t> parse_sizes(std::string_view text) {
  return parse_list(text,
                    [](std::string_view size) { return parse_whole(size, 1, limits::kAgents); });
}

}  // namespace droves::cli
