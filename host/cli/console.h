// Console output. Results go to the standard output, and all else to the standard error. Nothing
// below host/cli prints.
#pragma once

#include <span>
#include <string_view>

#include "model/errors.h"

namespace droves::cli {

/// Throws a MachineError if the text cannot be written.
void print(std::string_view text);
/// To the standard error, where a failure has nowhere to be reported.
void print_aside(std::string_view text);

/// One line each, on the standard error.
void note(std::string_view message);
void print_diagnostics(std::string_view severity, std::span<const Diagnostic> diagnostics);
inline void warn(std::span<const Diagnostic> warnings) { print_diagnostics("warning", warnings); }

}  // namespace droves::cli
