#include "host/cli/console.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace droves::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw MachineError("cannot write the standard output: " +
                       std::generic_category().message(errno));
  }
}

void print_aside(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void note(std::string_view message) { print_aside(fmt::format("droves: {}\n", message)); }

void print_diagnostics(std::string_view severity, std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    const Location location =
        diagnostic.location.file.empty() ? Location{"droves"} : diagnostic.location;
    print_aside(describe({location, fmt::format("{}: {}\n", severity, diagnostic.message)}));
  }
}

}  // namespace droves::cli
