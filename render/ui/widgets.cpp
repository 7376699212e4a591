#include "render/ui/widgets.h"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <GLFW/glfw3.h>
#include <bit>
#include <charconv>
#include <cmath>
#include "render/ui/gui.h"

namespace droves::render {
namespace {

/// Where the knob stands for a value, from 0 to 1, and the other way round.
class SliderScale {
 public:
  // A wide range is logarithmic, so that each power of ten has the same share.
  explicit SliderScale(const SliderRange& range)
      : range_(range),
        is_logarithmic_(range.low >= 0 && range.high > 300 * std::max(range.low, 1.0F)) {}

  float of(float value) const {
    const float length = to_linear(range_.high) - to_linear(range_.low);
    const float inside = std::max(range_.low, std::min(value, range_.high));
    return length > 0 ? (to_linear(inside) - to_linear(range_.low)) / length : 0;
  }

  float value_at(float fraction) const {
    if (fraction <= 0) return range_.low;
    if (fraction >= 1) return range_.high;
    const float along = std::lerp(to_linear(range_.low), to_linear(range_.high), fraction);
    const float exact = is_logarithmic_ ? std::expm1(along) : along;
    const float round = std::strtof(fmt::format("{:.3g}", exact).c_str(), nullptr);
    return std::clamp(range_.whole ? std::round(round) : round, range_.low, range_.high);
  }

 private:
  float to_linear(float value) const { return is_logarithmic_ ? std::log1p(value) : value; }

  SliderRange range_;
  bool is_logarithmic_;
};

bool number_field(const std::string& name, float& value) {
  const float width = px(76);
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + available_width() - width);
  ImGui::SetNextItemWidth(width);
  ImGui::PushStyleColor(ImGuiCol_FrameBg, kCard);
  // In later versions of ImGui, only a field of text can wait for Enter.
  const std::string shown = fmt::format("{:.7g}", value);
  std::string typed = shown;
  const bool entered =
      ImGui::InputText(("##field" + name).c_str(), &typed,
                       ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CharsScientific |
                           ImGuiInputTextFlags_AutoSelectAll);
  ImGui::PopStyleColor();
  name_widget(name + "/field", short_number(value));
  if (!entered || typed == shown) return false;
  const char* digits = typed.data() + (typed.starts_with('+') ? 1 : 0);
  return std::from_chars(digits, typed.data() + typed.size(), value).ec == std::errc();
}

}  // namespace

std::string short_number(double value) {
  const double size = std::abs(value);
  if (size >= 1e6 && size < 1e9) return fmt::format("{:.3g}M", value / 1e6);
  if (std::isnan(size) || size < 100 || size >= 1e6) return fmt::format("{:.3g}", value);
  std::string digits = fmt::format("{:.0f}", value);
  if (std::round(size) >= 1000) digits.insert(digits.size() - 3, ",");
  return digits;
}

ImU32 color_of(const std::array<float, 3>& channels) {
  return ImGui::ColorConvertFloat4ToU32(
      {channels[0] / 255, channels[1] / 255, channels[2] / 255, 1});
}

float available_width() { return std::max(ImGui::GetContentRegionAvail().x, 1.0F); }

ImVec2 text_size(const std::string& words, Font face) {
  return font(face)->CalcTextSizeA(font_size(face), FLT_MAX, 0, words.c_str());
}

void text(const std::string& words, ImU32 color, Font face) {
  ImGui::PushFont(font(face));
  ImGui::PushStyleColor(ImGuiCol_Text, color);
  ImGui::TextUnformatted(words.c_str());
  ImGui::PopStyleColor();
  ImGui::PopFont();
}

void paragraph(const std::string& words, ImU32 color, Font face) {
  ImGui::PushTextWrapPos();
  text(words, color, face);
  ImGui::PopTextWrapPos();
}

void text_on_right(const std::string& words, ImU32 color, Font face) {
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                       std::max(0.0F, available_width() - text_size(words, face).x));
  text(words, color, face);
}

void heading(const std::string& words) {
  ImGui::Dummy({0, px(2)});
  text(words, kText, Font::Strong);
}

void separator() {
  const Box line = reserve({available_width(), px(1)});
  ImGui::GetWindowDrawList()->AddRectFilled(line.low, line.high, kControl);
}

void tooltip(const std::string& words) {
  if (words.empty() || !ImGui::IsItemHovered() || ImGui::IsAnyItemActive()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(px(340));
  text(words);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void draw_text_at(ImVec2 at, const std::string& words, ImU32 color, Font face, float width) {
  ImFont& letters = *font(face);
  std::string shown = words;
  if (text_size(words, face).x > width) {
    const char* end = nullptr;
    letters.CalcTextSizeA(font_size(face), width - text_size("…", face).x, 0, words.c_str(),
                          nullptr, &end);
    shown = std::string(words.c_str(), end) + "…";
  }
  ImGui::GetWindowDrawList()->AddText(&letters, font_size(face), at, color, shown.c_str());
}

Box reserve(ImVec2 size) {
  ImGui::Dummy(size);
  return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
}

Box mouse_area(const std::string& name, ImVec2 size) {
  ImGui::InvisibleButton(name.c_str(), {std::max(size.x, 1.0F), std::max(size.y, 1.0F)});
  name_widget(name);
  return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
}

bool button(const std::string& label, Accent accent, float width) {
  const bool lit = accent == Accent::Lit;
  if (lit) {
    ImGui::PushStyleColor(ImGuiCol_Button, rgb(0x2f6fb8));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, rgb(0x3d83d4));
  }
  const bool pressed = ImGui::Button(label.c_str(), {width, 0});
  ImGui::PopStyleColor(lit ? 2 : 0);
  name_widget(label);
  return pressed;
}

void tabs(std::initializer_list<const char*> labels, size_t& chosen) {
  Grid row(static_cast<int>(labels.size()));
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  size_t index = 0;
  for (const char* label : labels) {
    const Box box = mouse_area(label, {row.next(), px(28)});
    if (ImGui::IsItemActivated()) chosen = index;
    const bool is_chosen = index++ == chosen;
    draw_text_at(box.at(0.5F, 0.55F) - text_size(label, Font::Strong) * 0.5F, label,
                 is_chosen || ImGui::IsItemHovered() ? kText : kMuted, Font::Strong);
    canvas.AddRectFilled({box.low.x, box.high.y - px(2)}, box.high, is_chosen ? kAccent : kControl);
  }
}

std::optional<size_t> dropdown(const std::string& name, const std::string& shown,
                               std::span<const std::string> options, float width) {
  ImGui::SetNextItemWidth(width);
  if (!ImGui::BeginCombo(("##" + name).c_str(), shown.c_str(), ImGuiComboFlags_HeightLargest)) {
    name_widget(name, shown);
    return std::nullopt;
  }
  std::optional<size_t> chosen;
  for (size_t i = 0; i < options.size(); ++i) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    if (ImGui::Selectable(fmt::format("##{}", i).c_str(), false)) chosen = i;
    name_widget(name + "/" + options[i]);
    ImGui::SetCursorScreenPos(at);
    text(options[i]);
  }
  ImGui::EndCombo();
  return chosen;
}

bool pager(size_t& page, size_t pages) {
  const bool back = button("Previous");
  ImGui::SameLine();
  const bool forth = button("Next");
  if (back) page = (page + pages - 1) % pages;
  if (forth) page = (page + 1) % pages;
  text_on_right(fmt::format("{} of {}", page + 1, pages), kMuted);
  return back || forth;
}

bool text_field(const std::string& name, const std::string& empty_text, std::string& value,
                float width) {
  ImGui::SetNextItemWidth(width);
  ImGui::InputTextWithHint(("##" + name).c_str(), empty_text.c_str(), &value,
                           ImGuiInputTextFlags_AutoSelectAll);
  name_widget(name, value);
  return ImGui::IsItemDeactivated() && is_key_pressed(GLFW_KEY_ENTER);
}

bool slider(const std::string& name, float& value, const SliderRange& range, ImU32 color) {
  const float before = value;
  const float knob = px(6);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(6), px(2)});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), px(1)});
  draw_text_at(reserve({1, 1}).low + ImVec2(0, px(2)), name, kText, Font::Body,
               available_width() - px(80));
  if (float typed = value; number_field(name, typed)) value = typed;
  ImGui::PopStyleVar(2);

  const Box box = mouse_area(name, {available_width(), px(16)});
  const Box track = {box.at(0, 0.5F) + ImVec2(knob, -px(2)),
                     box.at(1, 0.5F) - ImVec2(knob, -px(2))};
  const SliderScale scale(range);
  if (ImGui::IsItemActive()) {
    value = scale.value_at((ImGui::GetIO().MousePos.x - track.low.x) / track.size().x);
  }
  const float fraction = scale.of(value);
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddRectFilled(track.low, track.high, kControl, knob);
  canvas.AddRectFilled(track.low, track.at(fraction, 0), color, knob);
  canvas.AddCircleFilled(track.at(fraction, 0.5F), knob, ImGui::IsItemHovered() ? kText : color);
  return value != before;
}

void meter(const std::string& label, const std::string& value, float fraction, ImU32 color,
           float width, Font face) {
  const Box box = reserve({width, font_size(face) + px(5)});
  const float value_width = text_size(value, face).x;
  const ImVec2 inset = {px(6), px(2)};
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddRectFilled(box.low, box.high, kCard, px(3));
  if (fraction > 0) {
    canvas.AddRectFilled(box.low, box.at(std::min(fraction, 1.0F), 0), faded(color, 96), px(3));
  }
  draw_text_at(box.low + inset, label, kText, face, width - value_width - 3 * inset.x);
  draw_text_at({box.high.x - inset.x - value_width, box.low.y + inset.y}, value, kText, face);
}

// It is a pointer in some versions of ImGui, and an integer in others.
ImTextureID texture_id(unsigned texture) { return std::bit_cast<ImTextureID>(uintptr_t{texture}); }

void show(const Framebuffer& picture, float rounding) {
  const Box box =
      reserve({static_cast<float>(picture.width()), static_cast<float>(picture.height())});
  const ImTextureID texture = texture_id(picture.texture());
  ImGui::GetWindowDrawList()->AddImageRounded(texture, box.low, box.high, {0, 1}, {1, 0},
                                              IM_COL32_WHITE, rounding);
}

Grid::Grid(int columns) : columns_(std::max(columns, 1)) {
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  width_ =
      std::max(1.0F, std::floor((available_width() + gap) / static_cast<float>(columns_) - gap));
}

float Grid::next() {
  if (placed_++ % columns_ != 0) ImGui::SameLine();
  return width_;
}

DialogBox::DialogBox(const std::string& title, const std::string& subtitle, ImVec2 size,
                     bool closable) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const bool typing = ImGui::GetIO().WantTextInput;
  size = {std::min(px(size.x), screen.x - px(16)), std::min(px(size.y), screen.y - px(16))};
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(screen);
  ImGui::PushStyleColor(ImGuiCol_WindowBg, rgb(0x05070a, 170));
  ImGui::Begin("dialog", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::SetCursorPos((screen - size) * 0.5F);
  ImGui::PushStyleColor(ImGuiCol_ChildBg, kPanel);
  ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, px(10));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(22), px(18)});
  ImGui::BeginChild(ImGui::GetID(title.c_str()), size, true);
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor(2);

  text(title, kText, Font::Title);
  if (closable) {
    ImGui::SameLine(ImGui::GetContentRegionMax().x - px(60));
    closed_ = button("Close", Accent::None, px(60)) || (!typing && is_key_pressed(GLFW_KEY_ESCAPE));
  }
  paragraph(subtitle);
  ImGui::Dummy({0, px(4)});
}

DialogBox::~DialogBox() {
  ImGui::EndChild();
  ImGui::End();
}

}  // namespace droves::render
