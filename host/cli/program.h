// The entry point that `droves` and `droves-viewer` share, and the commands that draw. The viewer,
// which is built from render/, carries those out, so that `droves` starts on a machine that has no
// graphics libraries.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "host/cli/commands.h"

namespace droves::cli {

/// In pixels.
struct PictureSize {
  int width = 1280;
  int height = 720;
};

struct ViewOptions {
  /// Its `setup` but for the length, `save`, `from_agent` and `copies`. With no scenario, the
  /// picker opens.
  RunOptions run;
  std::optional<Length> pause_at;  ///< Empty to play from the start.
  std::optional<std::string> library;
  std::optional<uint64_t> stop_every;  ///< Days.
  std::string color;                   ///< Empty for each kind's own look.
  std::optional<PictureSize> size;
  std::optional<uint64_t> scale;  ///< Per cent. Empty to ask the display.
  std::optional<std::string> status;
};

struct RenderOptions {
  RunOptions run;  ///< With `every`, there is a numbered frame for each row.
  std::string png;
  std::string color;
  PictureSize size;
  double zoom = 1;
  std::optional<std::array<double, 2>> at;  ///< The middle of the picture. Empty for the world's.
  bool plain = false;                       ///< No legend, action labels or tracers.
  bool no_interop = false;
};

struct Viewer {
  std::function<Exit(const ViewOptions&)> view;
  std::function<Exit(const RenderOptions&)> render;
  std::function<Exit(const BenchOptions&)> bench_frames;
};

/// Becomes the second program, with the same arguments. Throws a MachineError that says what is
/// missing if that cannot start.
[[noreturn]] void hand_over_to_viewer(char* const* argv);

/// All that `main` does. Returns the exit code.
int run_program(int argc, const char* const* argv, const Viewer& viewer);

/// Runs the command that the arguments ask for. Throws an InputError if they ask for none.
Exit dispatch(int argc, const char* const* argv, const Viewer& viewer);

}  // namespace droves::cli
