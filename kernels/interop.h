// From the `cuda` back end to OpenGL, with no copy through the host.
#pragma once

#include <memory>

#include "model/engine.h"

namespace droves::kernels {

/// Some values of one kind's agents, in no particular order, in the card's memory. It is a copy
/// that never changes, so another thread may use it while the engine runs on.
class DeviceFrame {
 public:
  DeviceFrame(const DeviceFrame&) = delete;
  DeviceFrame& operator=(const DeviceFrame&) = delete;
  ~DeviceFrame();

  /// As `Engine::frame`. Null unless this is an engine of the `cuda` back end.
  static std::shared_ptr<const DeviceFrame> take(Engine& engine, uint32_t world, KindId kind,
                                                 std::span<const ExprId> exprs);

  uint32_t rows() const { return rows_; }
  uint32_t columns() const { return columns_; }

 private:
  friend class GlBuffer;
  DeviceFrame() = default;

  uint32_t* values_ = nullptr;  ///< One column after another.
  uint32_t rows_ = 0;
  uint32_t columns_ = 0;
};

/// An OpenGL buffer that kernels can write to. Its context must be current on the calling thread,
/// and the buffer must not be resized while this lives. Every failure is a MachineError that says
/// why. Interop does fail, on software renderers, under WSL2 and on some laptops with two GPUs, so
/// the caller must be ready to copy instead.
class GlBuffer {
 public:
  explicit GlBuffer(unsigned name);
  GlBuffer(const GlBuffer&) = delete;
  GlBuffer& operator=(const GlBuffer&) = delete;
  ~GlBuffer();

  /// Writes the frame's column `c` from float number `first + c * stride` on.
  void write(const DeviceFrame& frame, size_t first, size_t stride);

 private:
  void* resource_ = nullptr;
};

}  // namespace droves::kernels
