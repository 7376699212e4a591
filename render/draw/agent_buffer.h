// The vertex buffer that holds one kind's agents, as columns of floats, one after another.
#pragma once

#include <memory>

#include "host/inspect/render_state.h"
#include "kernels/interop.h"
#include "render/draw/gl.h"

namespace droves::render {

class AgentBuffer : NonCopyable {
 public:
  AgentBuffer();
  ~AgentBuffer();

  void copy(const AgentColumns& group);
  /// Only those in the picture. A software renderer pays for each instance, seen or not.
  void copy_visible(const AgentColumns& group, const Camera& camera);
  /// Has a kernel fill it. Throws a MachineError that says why if interop fails.
  void share(const kernels::DeviceFrame& frame);

  void draw_quads() const;
  void draw_points() const;

 private:
  void make_room(size_t rows);
  void bind(unsigned divisor) const;

  unsigned layout_ = 0;
  unsigned buffer_ = 0;
  size_t stride_ = 0;  ///< Floats from one column to the next.
  size_t rows_ = 0;
  std::unique_ptr<kernels::GlBuffer> shared_;
};

}  // namespace droves::render
