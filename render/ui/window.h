// The GLFW window, and its queue of input events.
#pragma once

#include <deque>
#include <optional>
#include <set>

#include "host/cli/program.h"
#include "render/draw/gl.h"

struct GLFWwindow;

namespace droves::render {

/// Its OpenGL context is current on this thread while it lives.
class Window : NonCopyable {
 public:
  /// Throws a MachineError that says what is missing.
  Window(std::optional<cli::PictureSize> size, std::optional<float> scale);
  ~Window();

  /// Ends a `wait` early. Any thread may call it.
  static void wake();
  /// Collects input, after sleeping until there is some, for this long at most.
  void wait(double seconds);
  /// Whether there is input to pass on, a key is held, or the picture was lost.
  bool wants_frame() const;
  /// Gives ImGui as much of the input as one frame can tell apart. The rest stays queued, so that
  /// no click or key is lost, however slow the frames are.
  void pass_input();
  void show_frame();

  void set_title(const std::string& title);
  bool closed() const;
  Point pixels() const;
  float scale() const;
  /// How many releases of a key or button, and turns of the wheel, have been passed on.
  uint64_t strokes() const { return strokes_; }

 private:
  struct Event {
    enum class Type : uint8_t { Move, Button, Wheel, Key, Character, Exposure };

    Type type = Type::Exposure;
    Point at = {};  ///< For a wheel, how far it turned.
    int code = 0;
    bool down = false;
    int modifiers = 0;
  };

  static void push(GLFWwindow* window, const Event& event);
  void open(std::optional<cli::PictureSize> size);
  void listen();
  /// True if ImGui must see a frame before the next event.
  bool apply(const Event& event);

  GLFWwindow* window_ = nullptr;
  std::optional<float> scale_;
  std::deque<Event> events_ = {Event{}};
  std::set<int> keys_down_;
  uint64_t strokes_ = 0;
};

}  // namespace droves::render
