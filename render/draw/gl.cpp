#include "render/draw/gl.h"

#include <fmt/format.h>
#include <glad/gl.h>

#include <array>
#include <cmath>

namespace droves::render {
namespace {

using Log = std::array<char, 2048>;

void attach(GLuint program, GLenum stage, const std::string& shared, const char* source) {
  const GLuint shader = glCreateShader(stage);
  const std::array parts = {"#version 330 core\n", shared.c_str(), source};
  glShaderSource(shader, parts.size(), parts.data(), nullptr);
  glCompileShader(shader);
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  Log log = {};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);
  if (compiled == GL_FALSE)
    throw MachineError(fmt::format("OpenGL refused a shader: {}", log.data()));
}

}  // namespace

void load_gl(GlFunction (*find)(const char*)) {
  if (gladLoadGL(find) < GLAD_MAKE_VERSION(3, 3)) throw MachineError("there is no OpenGL 3.3 here");
}

std::string renderer_name() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

bool draws_in_software() {
  const std::string name = renderer_name();
  return name.starts_with("llvmpipe") || name.starts_with("softpipe");
}

void finish_drawing() { glFinish(); }

ShaderProgram::ShaderProgram(const std::string& shared, const char* vertex, const char* fragment)
    : name_(glCreateProgram()) {
  attach(name_, GL_VERTEX_SHADER, shared, vertex);
  attach(name_, GL_FRAGMENT_SHADER, shared, fragment);
  glLinkProgram(name_);
  GLint linked = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return;
  Log log = {};
  glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
  throw MachineError(fmt::format("OpenGL could not link a shader: {}", log.data()));
}

ShaderProgram::~ShaderProgram() { glDeleteProgram(name_); }

void ShaderProgram::use() const { glUseProgram(name_); }

void ShaderProgram::set(const char* name, int value) const {
  glUniform1i(glGetUniformLocation(name_, name), value);
}

void ShaderProgram::set(const char* name, float value) const {
  glUniform1f(glGetUniformLocation(name_, name), value);
}

void ShaderProgram::set(const char* name, Point value) const {
  glUniform2f(glGetUniformLocation(name_, name), value.x, value.y);
}

void ShaderProgram::set_colors(const char* name, std::span<const float> channels) const {
  glUniform3fv(glGetUniformLocation(name_, name), static_cast<GLsizei>(channels.size() / 3),
               channels.data());
}

Framebuffer::Framebuffer(Depth depth) : depth_(depth) {
  glGenFramebuffers(1, &framebuffer_);
  glGenTextures(1, &texture_);
  bind_texture();
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

Framebuffer::~Framebuffer() {
  glDeleteTextures(1, &texture_);
  glDeleteFramebuffers(1, &framebuffer_);
}

void Framebuffer::begin(Point size) {
  const int width = std::max(1, static_cast<int>(std::ceil(size.x)));
  const int height = std::max(1, static_cast<int>(std::ceil(size.y)));
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glViewport(0, 0, width, height);
  if (width == width_ && height == height_) return;

  bind_texture();
  glTexImage2D(GL_TEXTURE_2D, 0, depth_ == Depth::Bytes ? GL_RGBA8 : GL_RGBA32F, width, height, 0,
               GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_, 0);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw MachineError(fmt::format("OpenGL cannot draw a picture of {}x{}", width, height));
  }
  width_ = width;
  height_ = height;
}

void Framebuffer::fill(std::span<const float> channels) const {
  bind_texture();
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, GL_RGBA, GL_FLOAT, channels.data());
}

void Framebuffer::bind_texture() const { glBindTexture(GL_TEXTURE_2D, texture_); }

std::vector<uint8_t> Framebuffer::pixels() const {
  std::vector<uint8_t> bytes(size_t{3} * width_ * height_);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, width_, height_, GL_RGB, GL_UNSIGNED_BYTE, bytes.data());
  return bytes;
}

}  // namespace droves::render
