// CUDA and OpenGL interop: copies agents from the `cuda` back end into a vertex buffer without
// going through the host.
#pragma once

#include <memory>

#include "model/engine.h"

namespace droves::kernels {

/// Some values of one kind's agents, in no particular order, in the card's memory. It is a copy
/// that never changes, so another thread may use it while the engine runs on.
struct DeviceFrame {
  /// As `Engine::frame`, for an engine with one world. Null unless this is an engine of the `cuda`
  /// back end, and its card has room for the copy.
  static std::shared_ptr<const DeviceFrame> take(Engine& engine, KindId kind,
                                                 std::span<const ExprId> exprs);

  int card = 0;
  uint32_t rows = 0;
  uint32_t columns = 0;
  std::shared_ptr<const uint32_t> values;  ///< One column after another. Null if there are none.
};

/// An OpenGL buffer that a card can write to. Its context must be current on the calling thread,
/// and the buffer must not be resized while this lives. Every failure is a MachineError that says
/// why. Interop does fail, on software renderers, under WSL2 and on some laptops with two GPUs, so
/// the caller must be ready to copy instead.
class GlBuffer {
 public:
  GlBuffer(unsigned name, int card);
  GlBuffer(const GlBuffer&) = delete;
  GlBuffer& operator=(const GlBuffer&) = delete;
  ~GlBuffer();

  /// Writes the frame's column `c` from float number `first + c * stride` on.
  void write(const DeviceFrame& frame, size_t first, size_t stride);

 private:
  struct Registration;
  std::unique_ptr<Registration> registration_;
};

}  // namespace droves::kernels
