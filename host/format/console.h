// Results go to the standard output, and all else to the standard error.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/errors.h"

namespace droves {

/// Throws a MachineError if the text cannot be written.
void print(std::string_view text);
/// To the standard error, where a failure has nowhere to be reported.
void print_aside(std::string_view text);

/// One line each, on the standard error.
void note(std::string_view message);
void report(std::string_view severity, std::span<const Diagnostic> diagnostics);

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
