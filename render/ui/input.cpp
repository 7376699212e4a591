// Passes the keyboard and the mouse to Dear ImGui. Its interface for these changed in 1.87, and
// only this file depends on that.
#include "render/ui/gui.h"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <algorithm>
#include <array>
#include <utility>

#define DROVES_IMGUI_HAS_EVENTS (IMGUI_VERSION_NUM >= 18700)

namespace droves::render {
namespace {

constexpr auto kImGuiKeys = std::to_array<std::pair<int, ImGuiKey>>({
    {GLFW_KEY_TAB, ImGuiKey_Tab},
    {GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
    {GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
    {GLFW_KEY_UP, ImGuiKey_UpArrow},
    {GLFW_KEY_DOWN, ImGuiKey_DownArrow},
    {GLFW_KEY_HOME, ImGuiKey_Home},
    {GLFW_KEY_END, ImGuiKey_End},
    {GLFW_KEY_DELETE, ImGuiKey_Delete},
    {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
    {GLFW_KEY_ENTER, ImGuiKey_Enter},
    {GLFW_KEY_ESCAPE, ImGuiKey_Escape},
    {GLFW_KEY_A, ImGuiKey_A},
    {GLFW_KEY_C, ImGuiKey_C},
    {GLFW_KEY_V, ImGuiKey_V},
    {GLFW_KEY_X, ImGuiKey_X},
    {GLFW_KEY_Z, ImGuiKey_Z},
#if DROVES_IMGUI_HAS_EVENTS
    {GLFW_KEY_KP_ENTER, ImGuiKey_KeypadEnter},
    {GLFW_KEY_F1, ImGuiKey_F1},
    {GLFW_KEY_Q, ImGuiKey_Q},
    {GLFW_KEY_S, ImGuiKey_S},
#else
    {GLFW_KEY_KP_ENTER, ImGuiKey_KeyPadEnter},
#endif
});

void connect_clipboard(ImGuiIO& io) {
  io.GetClipboardTextFn = [](void*) { return glfwGetClipboardString(nullptr); };
  io.SetClipboardTextFn = [](void*, const char* text) { glfwSetClipboardString(nullptr, text); };
}

}  // namespace

#if DROVES_IMGUI_HAS_EVENTS

namespace {

ImGuiKey imgui_key(int key) {
  const auto* found = std::ranges::find(kImGuiKeys, key, &std::pair<int, ImGuiKey>::first);
  return found != kImGuiKeys.end() ? found->second : ImGuiKey_None;
}

}  // namespace

void connect_input() {
  ImGui::GetIO().ConfigInputTrickleEventQueue = false;  // `Window` spreads input over frames.
  connect_clipboard(ImGui::GetIO());
}

void give_pointer(Point at) { ImGui::GetIO().AddMousePosEvent(at.x, at.y); }

void give_wheel(float turns) { ImGui::GetIO().AddMouseWheelEvent(0, turns); }

void give_button(int button, bool down) { ImGui::GetIO().AddMouseButtonEvent(button, down); }

void give_modifiers(bool control, bool shift) {
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, control);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, shift);
}

void give_key(int key, bool down) { ImGui::GetIO().AddKeyEvent(imgui_key(key), down); }

bool is_key_pressed(int key, bool repeats) { return ImGui::IsKeyPressed(imgui_key(key), repeats); }

#else

void connect_input() {
  for (const auto& [key, role] : kImGuiKeys) ImGui::GetIO().KeyMap[role] = key;
  connect_clipboard(ImGui::GetIO());
}

void give_pointer(Point at) { ImGui::GetIO().MousePos = {at.x, at.y}; }

void give_wheel(float turns) { ImGui::GetIO().MouseWheel += turns; }

void give_button(int button, bool down) { ImGui::GetIO().MouseDown[button] = down; }

void give_modifiers(bool control, bool shift) {
  ImGui::GetIO().KeyCtrl = control;
  ImGui::GetIO().KeyShift = shift;
}

void give_key(int key, bool down) { ImGui::GetIO().KeysDown[key] = down; }

bool is_key_pressed(int key, bool repeats) { return ImGui::IsKeyPressed(key, repeats); }

#endif

}  // namespace droves::render
