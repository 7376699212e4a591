// OpenGL with no display, through EGL.
#pragma once

#include "render/draw/gl.h"

namespace droves::render {

/// Current on this thread while it lives. It has no picture of its own: draw into a `Framebuffer`.
class HeadlessContext : NonCopyable {
 public:
  /// Throws a MachineError that says what is missing.
  HeadlessContext();
  ~HeadlessContext();

 private:
  void* display_ = nullptr;
};

}  // namespace droves::render
