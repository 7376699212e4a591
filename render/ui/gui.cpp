#include "render/ui/gui.h"

#include <backends/imgui_impl_opengl3.h>
#include <glad/gl.h>

#include <cmath>
#include <cstdio>

#include "render/draw/tints.h"

#include "host/platform/program_folder.h"
#include "host/platform/read_file.h"
#include "host/platform/utf8_path.h"

namespace droves::render {
namespace {

constexpr float kBodySize = 15;

/// Where Roboto is missing, ImGui's own font stands in.
void add_font(const std::string& weight, float size) {
  // Latin, Greek, Cyrillic and punctuation.
  static constexpr std::array<ImWchar, 7> kRanges = {0x20, 0x17f, 0x370, 0x4ff, 0x2010, 0x203a, 0};
  const std::filesystem::path path =
      program_folder() / DROVES_FONT_FOLDER / ("Roboto-" + weight + ".ttf");
  ImFontConfig config;
  config.SizePixels = std::round(size);
  config.OversampleH = 2;
  config.RasterizerMultiply = 1.15F;
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  if (is_file(path)) {
    atlas.AddFontFromFileTTF(utf8_of(path).c_str(), config.SizePixels, &config, kRanges.data());
  } else {
    atlas.AddFontDefault(&config);
  }
}

void load_fonts(float scale) {
  ImGui::GetIO().Fonts->Clear();
  add_font("Regular", kBodySize * scale);
  add_font("Regular", 13 * scale);
  add_font("Medium", kBodySize * scale);
  add_font("Medium", 21 * scale);
  ImGui_ImplOpenGL3_DestroyDeviceObjects();
  ImGui_ImplOpenGL3_CreateDeviceObjects();
}

void set_colors(ImGuiStyle& style) {
  const auto set = [&style](ImU32 color, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(color);
  };
  set(kText, {ImGuiCol_Text});
  set(kMuted, {ImGuiCol_TextDisabled});
  set(kCard, {ImGuiCol_PopupBg});
  set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg});
  set(kAccent, {ImGuiCol_CheckMark});
  set(kControl, {ImGuiCol_Button, ImGuiCol_FrameBg, ImGuiCol_Header, ImGuiCol_Border,
                 ImGuiCol_Separator, ImGuiCol_ScrollbarGrab});
  set(rgb(0x3a475c), {ImGuiCol_ButtonHovered, ImGuiCol_FrameBgHovered, ImGuiCol_HeaderHovered,
                      ImGuiCol_ScrollbarGrabHovered});
  set(rgb(0x475770), {ImGuiCol_ButtonActive, ImGuiCol_FrameBgActive, ImGuiCol_HeaderActive,
                      ImGuiCol_ScrollbarGrabActive});
}

void set_style(float scale) {
  ImGuiStyle style;
  style.WindowPadding = {14, 10};
  style.FramePadding = {10, 5};
  style.ItemSpacing = {8, 6};
  style.FrameRounding = style.PopupRounding = 5;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 10;
  style.DisabledAlpha = 0.4F;
  style.ScaleAllSizes(scale);
  set_colors(style);
  ImGui::GetStyle() = style;
}

}  // namespace

ImFont* font(Font which) { return ImGui::GetIO().Fonts->Fonts[static_cast<int>(which)]; }

float font_size(Font which) {
#if IMGUI_VERSION_NUM >= 19200
  return font(which)->LegacySize;
#else
  return font(which)->FontSize;
#endif
}

float px(float length) { return std::round(length * font_size(Font::Body) / kBodySize); }

void name_widget(std::string name, std::string text) {
  if (!ImGui::IsItemVisible()) return;
  add_named_widget(
      {std::move(name), std::move(text), ImGui::GetItemRectMin(), ImGui::GetItemRectMax()});
}

void add_named_widget(NamedWidget widget) {
  static_cast<std::vector<NamedWidget>*>(ImGui::GetIO().UserData)->push_back(std::move(widget));
}

Gui::Gui() {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // Blinking would need frames while nothing happens.
  io.UserData = &widgets_;
  if (ImGui_ImplOpenGL3_Init("#version 330 core")) return;
  ImGui::DestroyContext();
  throw MachineError("the panels cannot be drawn without libGL. On Debian it is in libgl1");
}

Gui::~Gui() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
}

void Gui::begin_frame(Point pixels, float scale, float seconds_since_last) {
  if (scale != scale_) {
    load_fonts(scale);
    set_style(scale);
    scale_ = scale;
  }
  widgets_.clear();
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {pixels.x, pixels.y};
  io.DeltaTime = std::max(seconds_since_last, 1e-4F);
  ImGui::NewFrame();
}

void Gui::end_frame(Framebuffer* target) {
  ImGui::Render();
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  if (target != nullptr) {
    target->begin({size.x, size.y});
  } else {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
  }
  // Clearing gives the panels their ground for far less than a software renderer takes to fill it.
  const ImVec4 ground = ImGui::ColorConvertU32ToFloat4(kPanel);
  glClearColor(ground.x, ground.y, ground.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Gui::end_frame_over(Framebuffer& picture) {
  ImGui::Render();
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  picture.begin({size.x, size.y});
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace droves::render
