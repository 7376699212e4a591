// The keyboard shortcuts, in one table that both handles them and lists them.
#include <GLFW/glfw3.h>

#include "render/draw/tints.h"
#include "render/panels/panels.h"
#include "render/ui/gui.h"

namespace droves::render {
namespace {

struct Key {
  const char* label;
  const char* purpose;
  std::string_view characters = {};   ///< Any of these sets it off, whatever the keyboard's layout.
  int code = 0;                       ///< Or this key of GLFW's.
  void (*act)(UiContext&) = nullptr;  ///< Null for what is handled elsewhere.
};

void step_back(UiContext& context) {
  context.session.seek(std::max(context.scene().clock.tick, 1U) - 1);
}

void next_tint(UiContext& context) {
  const std::vector<Tint> tints = tints_of(context.model());
  const size_t now = std::ranges::find(tints, context.watch.tint) - tints.begin();
  context.watch.tint = tints[(now + 1) % tints.size()];
}

void remove_selected(UiContext& context) {
  if (context.selected() != nullptr)
    context.session.post(&SessionController::edit,
                         RemoveAgent{context.watch.selected->kind, context.watch.selected->id});
}

void let_go(UiContext& context) {
  context.watch.selected.reset();
  context.tool = Tool::Select;
}

/// The first few are always on screen.
constexpr size_t kKeysInStrip = 10;
constexpr std::array<Key, 28> kKeys = {{
    {"?", "all keys", "?", GLFW_KEY_F1, [](UiContext& context) { context.dialog = Dialog::Keys; }},
    {"Space", "play or pause", " ", 0, toggle_pause},
    {"Right", "step", ".", GLFW_KEY_RIGHT,
     [](UiContext& context) { context.session.post(&SessionController::step, 1); }},
    {"Left", "step back", ",", GLFW_KEY_LEFT, step_back},
    {"-", "slower", "-_", 0, [](UiContext& context) { change_speed(context, -1); }},
    {"+", "faster", "+=", 0, [](UiContext& context) { change_speed(context, 1); }},
    {"Wheel", "zoom"},
    {"Drag", "pan"},
    {"W", "whole world", "wW", 0, [](UiContext& context) { context.fitted = true; }},
    {"C", "next colouring", "cC", 0, next_tint},
    {"0", "flat out", "0", 0, toggle_flat_out},
    {"Home", "start of the timeline", "", GLFW_KEY_HOME,
     [](UiContext& context) { context.session.seek(0); }},
    {"End", "end of the timeline", "", GLFW_KEY_END,
     [](UiContext& context) { context.session.seek(context.view->timeline.last_tick); }},
    {"1", "a click selects", "1", 0, [](UiContext& context) { context.tool = Tool::Select; }},
    {"2", "a click drops an agent", "2", 0, [](UiContext& context) { context.tool = Tool::Drop; }},
    {"3", "a click removes one", "3", 0, [](UiContext& context) { context.tool = Tool::Remove; }},
    {"4", "a drag paints walls", "4", 0, [](UiContext& context) { context.tool = Tool::Wall; }},
    {"F", "follow the selected agent", "fF", 0,
     [](UiContext& context) { context.following ^= true; }},
    {"Delete", "remove the selected agent", "", GLFW_KEY_DELETE, remove_selected},
    {"I J K L", "steer the player"},
    {"R-click", "send the player there"},
    {"Esc", "select nobody, or close", "", GLFW_KEY_ESCAPE, let_go},
    {"A", "agent editor", "aA", 0,
     [](UiContext& context) { context.dialog = Dialog::AgentEditor; }},
    {"G", "saved generations", "gG", 0,
     [](UiContext& context) { context.dialog = Dialog::Generations; }},
    {"H", "hide or show the panels", "hH", 0,
     [](UiContext& context) { context.panels_hidden ^= true; }},
    {"T", "hide or show labels and tracers", "tT", 0,
     [](UiContext& context) { context.captions_hidden ^= true; }},
    {"Ctrl S", "save a snapshot"},
    {"Ctrl Q", "quit"},
}};

bool is_pressed(const Key& key) {
  if (key.code != 0 && is_key_pressed(key.code, true)) return true;
  return std::ranges::any_of(ImGui::GetIO().InputQueueCharacters, [&](ImWchar typed) {
    return typed < 0x80 && key.characters.find(static_cast<char>(typed)) != std::string_view::npos;
  });
}

void draw_key(const Key& key, Font face, float cap_width, float width) {
  const Box box = reserve({width, font_size(face) + px(4)});
  const Box cap = {box.low, {box.low.x + cap_width, box.high.y}};
  ImGui::GetWindowDrawList()->AddRectFilled(cap.low, cap.high, kControl, px(4));
  draw_text_at(cap.at(0.5F, 0.5F) - text_size(key.label, face) * 0.5F, key.label, kText, face);
  draw_text_at({cap.high.x + px(7), box.low.y + px(2)}, key.purpose, kMuted, face);
}

}  // namespace

void handle_keys(UiContext& context) {
  if (ImGui::GetIO().WantTextInput || context.dialog != Dialog::None) return;
  for (const Key& key : kKeys) {
    if (key.act != nullptr && is_pressed(key)) key.act(context);
  }
  steer_by_keys(context);
}

void draw_key_strip(const UiContext& context) {
  const std::string facts = "seed " + std::to_string(context.scene().setup.seed) + "  ·  " +
                            std::string(name_of(context.view->backend));
  const float kept = text_size(facts, Font::Small).x;
  draw_text_at(ImGui::GetCursorScreenPos() + ImVec2(available_width() - kept, px(2)), facts, kMuted,
               Font::Small);
  for (const Key& key : std::span(kKeys).first(kKeysInStrip)) {
    const float cap_width = text_size(key.label, Font::Small).x + px(12);
    const float width = cap_width + text_size(key.purpose, Font::Small).x + px(18);
    if (width > available_width() - kept) break;
    draw_key(key, Font::Small, cap_width, width);
    ImGui::SameLine();
  }
  ImGui::NewLine();
}

void draw_key_list(UiContext& context) {
  const DialogBox box("Keys", "Watching changes nothing. Every edit is recorded, and replays.",
                      {600, 424});
  if (box.closed()) context.close_dialog();
  Grid grid(2);
  const size_t rows = kKeys.size() / 2;
  for (size_t i = 0; i < kKeys.size(); ++i) {
    draw_key(kKeys[i / 2 + i % 2 * rows], Font::Body, px(62), grid.next());
  }
}

}  // namespace droves::render
