#include "render/draw/agent_buffer.h"

#include <glad/gl.h>

#include <cmath>

namespace droves::render {
namespace {

constexpr size_t kColumns = 9;

/// In the order of the vertex shader's inputs.
template <class AnyFlock>
auto columns_of(AnyFlock& group) {
  auto& [red, green, blue] = group.color;
  return std::array{&group.x, &group.y, &group.heading, &group.size, &red,
                    &green,   &blue,    &group.frame,   &group.tint};
}

GLsizeiptr bytes_of(size_t floats) { return static_cast<GLsizeiptr>(floats * sizeof(float)); }

}  // namespace

AgentBuffer::AgentBuffer() {
  glGenVertexArrays(1, &layout_);
  glGenBuffers(1, &buffer_);
}

AgentBuffer::~AgentBuffer() {
  shared_.reset();
  glDeleteBuffers(1, &buffer_);
  glDeleteVertexArrays(1, &layout_);
}

void AgentBuffer::make_room(size_t rows) {
  glBindBuffer(GL_ARRAY_BUFFER, buffer_);
  rows_ = rows;
  if (rows <= stride_) return;
  shared_.reset();  // CUDA must let go of a buffer before it is resized.
  stride_ = rows + rows / 4;
  glBufferData(GL_ARRAY_BUFFER, bytes_of(kColumns * stride_), nullptr, GL_DYNAMIC_DRAW);
  if (glGetError() != GL_OUT_OF_MEMORY) return;
  rows_ = stride_ = 0;
  throw MachineError("OpenGL has not enough memory for the agents");
}

void AgentBuffer::copy(const AgentColumns& group) {
  make_room(group.x.size());
  size_t first = 0;
  for (const std::vector<float>* column : columns_of(group)) {
    glBufferSubData(GL_ARRAY_BUFFER, bytes_of(first), bytes_of(column->size()), column->data());
    first += stride_;
  }
}

void AgentBuffer::copy_visible(const AgentColumns& group, const Camera& camera) {
  const Point reach = {camera.size.x / 2 / camera.scale, camera.size.y / 2 / camera.scale};
  AgentColumns visible;
  const auto from = columns_of(group);
  const auto to = columns_of(visible);
  for (size_t row = 0; row < group.x.size(); ++row) {
    if (std::abs(group.x[row] - camera.centre.x) > reach.x + group.size[row]) continue;
    if (std::abs(group.y[row] - camera.centre.y) > reach.y + group.size[row]) continue;
    for (size_t column = 0; column < kColumns; ++column) {
      if (!from[column]->empty()) to[column]->push_back((*from[column])[row]);
    }
  }
  copy(visible);
}

void AgentBuffer::share(const kernels::DeviceFrame& frame) {
  make_room(frame.rows);
  if (rows_ == 0) return;
  rows_ = 0;
  if (!shared_) shared_ = std::make_unique<kernels::GlBuffer>(buffer_, frame.card);
  shared_->write(frame, 0, stride_);
  rows_ = frame.rows;
}

void AgentBuffer::bind(unsigned divisor) const {
  glBindVertexArray(layout_);
  glBindBuffer(GL_ARRAY_BUFFER, buffer_);
  for (GLuint column = 0; column < kColumns; ++column) {
    glEnableVertexAttribArray(column);
    glVertexAttribPointer(column, 1, GL_FLOAT, GL_FALSE, 0,
                          reinterpret_cast<const void*>(bytes_of(column * stride_)));
    glVertexAttribDivisor(column, divisor);
  }
}

void AgentBuffer::draw_quads() const {
  if (rows_ == 0) return;
  bind(1);
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(rows_));
}

void AgentBuffer::draw_points() const {
  if (rows_ == 0) return;
  bind(0);
  glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(rows_));
}

}  // namespace droves::render
