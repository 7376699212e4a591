#include "render/ui/window.h"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <cfloat>

#include "render/ui/gui.h"

namespace droves::render {
namespace {

[[noreturn]] void fail(const std::string& what, const std::string& advice) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  throw MachineError(what + " (" + (cause != nullptr ? cause : "no cause is known") + "). " +
                     advice);
}

cli::PictureSize usual_size(std::optional<float> scale) {
  constexpr Point kSize = {1360, 820};
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  int width = 0;
  int height = 0;
  float own_scale = 1;
  if (monitor != nullptr) {
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
    glfwGetMonitorContentScale(monitor, &own_scale, nullptr);
  }
  const auto side = [&](float wanted, int available_width) {
    const int scaled = static_cast<int>(wanted * scale.value_or(own_scale));
    return available_width > 0 ? std::min(scaled, available_width * 19 / 20) : scaled;
  };
  return {side(kSize.x, width), side(kSize.y, height)};
}

/// GLFW's codes are places on a US keyboard. A shortcut goes by the letter on the key, where the
/// layout has Latin ones.
int key_in_layout(int key, int scancode) {
  const char* name = key < GLFW_KEY_ESCAPE ? glfwGetKeyName(key, scancode) : nullptr;
  if (name == nullptr || name[0] <= ' ' || name[0] > '~') return key;
  return name[0] >= 'a' && name[0] <= 'z' ? GLFW_KEY_A + (name[0] - 'a') : name[0];
}

}  // namespace

Window::Window(std::optional<cli::PictureSize> size, std::optional<float> scale) : scale_(scale) {
  if (glfwInit() == GLFW_FALSE) {
    fail("there is no display to open a window on", "`droves render` draws pictures without one");
  }
  try {
    open(size);
  } catch (const MachineError&) {
    glfwTerminate();
    throw;
  }
  listen();
}

Window::~Window() { glfwTerminate(); }

void Window::open(std::optional<cli::PictureSize> size) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  for (const int unused : {GLFW_DEPTH_BITS, GLFW_STENCIL_BITS}) glfwWindowHint(unused, 0);
  const auto [width, height] = size.value_or(usual_size(scale_));
  window_ = glfwCreateWindow(width, height, "Droves", nullptr, nullptr);
  if (window_ == nullptr) {
    fail("this display has no OpenGL 3.3",
         "On Debian, libglx-mesa0 and libgl1-mesa-dri give one that needs no GPU");
  }
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  load_gl(glfwGetProcAddress);
}

void Window::push(GLFWwindow* window, const Event& event) {
  static_cast<Window*>(glfwGetWindowUserPointer(window))->events_.push_back(event);
}

void Window::listen() {
  using Type = Event::Type;
  static constexpr auto kPoint = [](double x, double y) {
    return Point{static_cast<float>(x), static_cast<float>(y)};
  };
  glfwSetWindowUserPointer(window_, this);
  glfwSetCursorPosCallback(
      window_, [](GLFWwindow* to, double x, double y) { push(to, {Type::Move, kPoint(x, y)}); });
  glfwSetCursorEnterCallback(window_, [](GLFWwindow* to, int entered) {
    const bool drags = glfwGetMouseButton(to, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS;
    if (entered == GLFW_FALSE && !drags) push(to, {Type::Move, {-FLT_MAX, -FLT_MAX}});
  });
  glfwSetScrollCallback(
      window_, [](GLFWwindow* to, double x, double y) { push(to, {Type::Wheel, kPoint(x, y)}); });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* to, int button, int action, int modifiers) {
    if (button >= ImGuiMouseButton_COUNT) return;
    push(to, {Type::Button, {}, button, action == GLFW_PRESS, modifiers});
  });
  glfwSetKeyCallback(window_, [](GLFWwindow* to, int key, int scancode, int action, int modifiers) {
    if (key == GLFW_KEY_UNKNOWN || action == GLFW_REPEAT) return;
    push(to, {Type::Key, {}, key_in_layout(key, scancode), action == GLFW_PRESS, modifiers});
  });
  glfwSetCharCallback(window_, [](GLFWwindow* to, unsigned character) {
    push(to, {Type::Character, {}, static_cast<int>(character)});
  });
  glfwSetWindowRefreshCallback(window_, [](GLFWwindow* to) { push(to, {}); });
  glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* to, int, int) { push(to, {}); });
  glfwSetWindowContentScaleCallback(window_, [](GLFWwindow* to, float, float) { push(to, {}); });
}

void Window::wake() { glfwPostEmptyEvent(); }

// NOLINTNEXTLINE(readability-make-member-function-const): the callbacks change it.
void Window::wait(double seconds) {
  if (seconds <= 0 || wants_frame()) return glfwPollEvents();
  glfwWaitEventsTimeout(seconds);
}

bool Window::wants_frame() const { return !events_.empty() || !keys_down_.empty(); }

bool Window::apply(const Event& event) {
  switch (event.type) {
    case Event::Type::Move: {
      int width = 0;
      glfwGetWindowSize(window_, &width, nullptr);
      const float density = event.at.x == -FLT_MAX ? 1 : pixels().x / static_cast<float>(width);
      give_pointer({event.at.x * density, event.at.y * density});
      return false;
    }
    case Event::Type::Wheel:
      ++strokes_;
      give_wheel(event.at.y);
      return events_.empty() || events_.front().type != Event::Type::Wheel;
    case Event::Type::Character: ImGui::GetIO().AddInputCharacter(event.code); return true;
    case Event::Type::Exposure: return false;
    case Event::Type::Button:
    case Event::Type::Key: break;
  }
  strokes_ += event.down ? 0 : 1;
  const bool control = (event.modifiers & GLFW_MOD_CONTROL) != 0;
  give_modifiers(control, (event.modifiers & GLFW_MOD_SHIFT) != 0);
  if (event.type == Event::Type::Button) {
    give_button(event.code, event.down);
    return true;
  }
  // A key that types comes again as a character, and a modifier comes with the key it modifies.
  const bool counts = event.code < GLFW_KEY_ESCAPE ? control : event.code < GLFW_KEY_LEFT_SHIFT;
  const bool down = event.down && counts;
  give_key(event.code, down);
  return down ? keys_down_.insert(event.code).second : keys_down_.erase(event.code) != 0;
}

void Window::pass_input() {
  connect_input();
  bool moved = false;
  while (!events_.empty()) {
    const Event event = events_.front();
    // A drag must be seen to arrive before it is seen to end.
    if (moved && event.type == Event::Type::Button) return;
    events_.pop_front();
    moved = moved || event.type == Event::Type::Move;
    if (apply(event)) return;
  }
}

void Window::show_frame() { glfwSwapBuffers(window_); }

void Window::set_title(const std::string& title) { glfwSetWindowTitle(window_, title.c_str()); }

bool Window::closed() const { return glfwWindowShouldClose(window_) != GLFW_FALSE; }

Point Window::pixels() const {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  return {static_cast<float>(width), static_cast<float>(height)};
}

float Window::scale() const {
  float own = 1;
  glfwGetWindowContentScale(window_, &own, nullptr);
  return scale_.value_or(std::clamp(own, 0.5F, 4.0F));
}

}  // namespace droves::render
