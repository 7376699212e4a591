// Dear ImGui with the viewer's fonts, colours and input. It needs an OpenGL context, but no window.
#pragma once

#include <imgui.h>

#include <string>
#include <vector>

#include "render/draw/gl.h"

namespace droves::render {

constexpr ImU32 rgb(uint32_t color, uint32_t alpha = 255) {
  return IM_COL32(color >> 16U & 0xffU, color >> 8U & 0xffU, color & 0xffU, alpha);
}

constexpr ImU32 faded(ImU32 color, uint32_t alpha) {
  return (color & ~IM_COL32_A_MASK) | alpha << IM_COL32_A_SHIFT;
}

inline constexpr ImU32 kPanel = rgb(0x151a23);
inline constexpr ImU32 kCard = rgb(0x1e2531);
inline constexpr ImU32 kControl = rgb(0x2b3545);
inline constexpr ImU32 kText = rgb(0xe8ecf2);
inline constexpr ImU32 kMuted = rgb(0x97a3b6);
inline constexpr ImU32 kAccent = rgb(0x62aefc);
inline constexpr ImU32 kGood = rgb(0x5fd0a0);
inline constexpr ImU32 kChanged = rgb(0xffc94d);
inline constexpr ImU32 kBad = rgb(0xff7b7b);

/// In the order in which they are loaded.
enum class Font : uint8_t { Body, Small, Strong, Title };
ImFont* font(Font which);
/// In pixels.
float font_size(Font which);

/// A length as it would be on an ordinary display, in this display's pixels.
float px(float length);

/// Something on screen that a script can ask for by name: see `--status`.
struct NamedWidget {
  std::string name;
  std::string text;
  ImVec2 low, high;
};

/// Names the last item, if it can be seen.
void name_widget(std::string name, std::string text = {});
void add_named_widget(NamedWidget widget);

class Gui : NonCopyable {
 public:
  Gui();
  ~Gui();

  /// `scale` is 1 on an ordinary display.
  void begin_frame(Point pixels, float scale, float seconds_since_last);
  /// Draws into this framebuffer or, if there is none, into the window.
  static void end_frame(Framebuffer* target = nullptr);
  /// Draws over the picture that is there.
  static void end_frame_over(Framebuffer& picture);

  const std::vector<NamedWidget>& widgets() const { return widgets_; }

 private:
  float scale_ = 0;
  std::vector<NamedWidget> widgets_;
};

// The keyboard and the mouse. A key goes by its GLFW code.

/// Before any input is given to the current context.
void connect_input();
void give_pointer(Point at);
void give_wheel(float turns);
void give_button(int button, bool down);
void give_modifiers(bool control, bool shift);
/// Keys that neither a text box nor a shortcut uses are ignored.
void give_key(int key, bool down);

/// Whether it went down on this frame or, if `repeats`, has been held long enough to count again.
bool is_key_pressed(int key, bool repeats = false);

}  // namespace droves::render

// ImGui's own are in its internal header, which is slow to compile.
inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(ImVec2 a, float factor) { return {a.x * factor, a.y * factor}; }
