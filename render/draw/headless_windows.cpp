// An OpenGL context that shows nothing. Windows has no EGL, so it belongs to a hidden window.
#include "render/draw/gl.h"

#include <GLFW/glfw3.h>

namespace droves::render {

HeadlessContext::HeadlessContext() {
  glfwInit();
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(1, 1, "Droves", nullptr, nullptr);
  if (window == nullptr) {
    glfwTerminate();
    throw MachineError("the graphics driver here does not offer OpenGL 3.3");
  }
  glfwMakeContextCurrent(window);
  load_gl(glfwGetProcAddress);
}

HeadlessContext::~HeadlessContext() { glfwTerminate(); }

}  // namespace droves::render
