// Collects a scenario's errors and warnings, so that all are reported at once, and suggests
// corrections for misspelt names.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/errors.h"

namespace droves::loader {

/// A format string for one argument or more, so a message with none is never read as one.
template <class Arg, class... More>
using Format = fmt::format_string<const Arg&, const More&...>;

class Diagnostics {
 public:
  /// An error that is already known is dropped. Throws once there are too many to read.
  void error(Location location, std::string message);
  /// For an exceeded limit, past which loading could take long: throws this error and those before
  /// it.
  [[noreturn]] void stop(Location location, std::string message);
  void warn(Location location, std::string message);

  // The same, with the message formatted.
  template <class Arg, class... More>
  void error(Location at, Format<Arg, More...> format, const Arg& arg, const More&... more) {
    error(std::move(at), fmt::format(format, arg, more...));
  }
  template <class Arg, class... More>
  [[noreturn]] void stop(Location at, Format<Arg, More...> format, const Arg& arg,
                         const More&... more) {
    stop(std::move(at), fmt::format(format, arg, more...));
  }
  template <class Arg, class... More>
  void warn(Location at, Format<Arg, More...> format, const Arg& arg, const More&... more) {
    warn(std::move(at), fmt::format(format, arg, more...));
  }

  bool has_errors() const { return !errors_.empty(); }
  /// False once further warnings would be dropped.
  bool has_room_to_warn() const;

  /// Throws an InputError with every error, in the order of the text, if there are any.
  void throw_if_failed() const;
  std::vector<Diagnostic> warnings() const;

 private:
  std::vector<Diagnostic> errors_;
  std::vector<Diagnostic> warnings_;
  size_t repeats_ = 0;
};

using Words = std::vector<std::string_view>;

/// The `name` of each.
template <class Things>
Words names_of(const Things& things) {
  Words names;
  for (const auto& thing : things) names.emplace_back(thing.name);
  return names;
}

/// Of ASCII, whatever the locale.
char lower_case(char letter);

bool contains(const Words& words, std::string_view word);

/// The end of a message about an unknown word: "; did you mean 'speed'?" if a known word is close.
/// Empty if none is, or if there are too many to find it.
std::string suggestion(std::string_view word, const Words& known);
/// The same, but empty unless the word differs from a known one in case alone.
std::string case_advice(std::string_view word, const Words& known);

}  // namespace droves::loader
