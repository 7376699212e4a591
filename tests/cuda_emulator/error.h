// The driver's declarations, and the exception that carries a failure out to an entry point.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace droves::emulator {

struct Error : std::runtime_error {
  Error(CUresult result, const std::string& text, bool is_sticky)
      : std::runtime_error(text), code(result), sticky(is_sticky) {}

  CUresult code;
  bool sticky;  ///< Whether every later call in the context fails too.
};

/// Fails this call alone, as a real driver may do to a correct program.
[[noreturn]] inline void refuse(CUresult code, const std::string& text) {
  throw Error(code, text, false);
}

/// Reports a fault of the program, which spoils its context.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void violation(CUresult code,
                                                      fmt::format_string<Args...> format,
                                                      Args... args) {
  throw Error(code, fmt::format(format, std::move(args)...), true);
}

}  // namespace droves::emulator
