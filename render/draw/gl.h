// RAII wrappers for OpenGL's shader programs, framebuffers and headless context. A context must be
// current for as long as any of the other objects lives.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "render/draw/camera.h"

namespace droves::render {

using GlFunction = void (*)();
/// Throws a MachineError unless the current context has OpenGL 3.3.
void load_gl(GlFunction (*find)(const char*));
/// The driver's name for what draws, such as "llvmpipe".
std::string renderer_name();
/// Whether drawing takes its time from the processor, and so from the simulation.
bool draws_in_software();
/// Waits for all drawing so far.
void finish_drawing();

class NonCopyable {
 public:
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

class ShaderProgram : NonCopyable {
 public:
  /// `shared` goes before both sources. Throws a MachineError if the driver refuses them.
  ShaderProgram(const std::string& shared, const char* vertex, const char* fragment);
  ~ShaderProgram();

  void use() const;
  // These set uniforms of the program in use.
  void set(const char* name, int value) const;
  void set(const char* name, float value) const;
  void set(const char* name, Point value) const;
  void set_colors(const char* name, std::span<const float> channels) const;

 private:
  unsigned name_;
};

/// An offscreen picture to draw into, which is also a texture.
class Framebuffer : NonCopyable {
 public:
  enum class Depth : uint8_t { Bytes, Floats };

  explicit Framebuffer(Depth depth = Depth::Bytes);
  ~Framebuffer();

  /// Drawing goes here from now on, at this size. Throws a MachineError if it is too large.
  void begin(Point size);
  /// Replaces every pixel with four floats, from the bottom row up.
  void fill(std::span<const float> channels) const;
  void bind_texture() const;
  /// Red, green and blue for each pixel, from the bottom row up.
  std::vector<uint8_t> pixels() const;

  unsigned texture() const { return texture_; }
  int width() const { return width_; }
  int height() const { return height_; }

 private:
  Depth depth_;
  unsigned framebuffer_ = 0;
  unsigned texture_ = 0;
  int width_ = 0;
  int height_ = 0;
};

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
