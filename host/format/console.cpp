#include "host/format/console.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace droves {
namespace {

// Counts the characters of UTF-8.
size_t width_of(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(
      text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }));
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw MachineError("cannot write the standard output: " +
                       std::generic_category().message(errno));
  }
}

void print_aside(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void note(std::string_view message) { print_aside(fmt::format("droves: {}\n", message)); }

void report(std::string_view severity, std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    const Location place =
        diagnostic.location.file.empty() ? Location{"droves"} : diagnostic.location;
    print_aside(describe({place, fmt::format("{}: {}\n", severity, diagnostic.message)}));
  }
}

std::string table_text(const TextTable& rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += (alignment[i] == '<' ? row[i] + padding : padding + row[i]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string section_text(const TextTable& table, std::string_view alignment) {
  return table.size() > 1 ? "\n" + table_text(table, alignment) : "";
}

std::string duration_text(double seconds) {
  if (seconds < 0.1) return fmt::format("{:.1f} ms", seconds * 1000);
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  const auto whole = static_cast<uint64_t>(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string amount_text(double amount) {
  if (amount >= 1e9) return fmt::format("{:.2f} billion", amount / 1e9);
  if (amount >= 1e6) return fmt::format("{:.2f} million", amount / 1e6);
  return fmt::format("{:.0f}", amount);
}

}  // namespace droves
