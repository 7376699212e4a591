// The keys, in one table for obeying them and for listing them.
#include <GLFW/glfw3.h>

#include "render/draw/tints.h"
#include "render/panels/panels.h"
#include "render/ui/input.h"

namespace droves::render {
namespace {

struct Key {
  const char* label;
  const char* purpose;
  std::string_view characters = {};  ///< Any of these sets it off, whatever the keyboard's layout.
  int code = 0;                      ///< Or this key of GLFW's.
  void (*act)(Desk&) = nullptr;      ///< Null for what is obeyed elsewhere.
};

void step_back(Desk& desk) { desk.session.seek(std::max(desk.board().clock.tick, 1U) - 1); }

void next_tint(Desk& desk) {
  const std::vector<Tint> tints = tints_of(desk.model());
  const size_t now = std::ranges::find(tints, desk.watch.tint) - tints.begin();
  desk.watch.tint = tints[(now + 1) % tints.size()];
}

void remove_selected(Desk& desk) {
  if (desk.selected() != nullptr) desk.session.remove(*desk.watch.selected);
}

void let_go(Desk& desk) {
  desk.watch.selected.reset();
  desk.tool = Tool::Select;
}

/// The first few are always on screen.
constexpr size_t kKeysInStrip = 10;
constexpr std::array<Key, 26> kKeys = {{
    {"?", "all keys", "?", GLFW_KEY_F1, [](Desk& desk) { desk.dialog = Dialog::Keys; }},
    {"Space", "play or pause", " ", 0, toggle_pause},
    {"Right", "step", ".", GLFW_KEY_RIGHT, [](Desk& desk) { desk.session.step(); }},
    {"Left", "step back", ",", GLFW_KEY_LEFT, step_back},
    {"-", "slower", "-_", 0, [](Desk& desk) { change_speed(desk, -1); }},
    {"+", "faster", "+=", 0, [](Desk& desk) { change_speed(desk, 1); }},
    {"Wheel", "zoom"},
    {"Drag", "pan"},
    {"W", "whole world", "wW", 0, [](Desk& desk) { desk.fitted = true; }},
    {"C", "next colouring", "cC", 0, next_tint},
    {"0", "flat out", "0", 0, toggle_flat_out},
    {"Home", "start of the timeline", "", GLFW_KEY_HOME, [](Desk& desk) { desk.session.seek(0); }},
    {"End", "end of the timeline", "", GLFW_KEY_END,
     [](Desk& desk) { desk.session.seek(desk.view->timeline.last_tick); }},
    {"1", "a click selects", "1", 0, [](Desk& desk) { desk.tool = Tool::Select; }},
    {"2", "a click drops an agent", "2", 0, [](Desk& desk) { desk.tool = Tool::Drop; }},
    {"3", "a click removes one", "3", 0, [](Desk& desk) { desk.tool = Tool::Remove; }},
    {"F", "follow the selected agent", "fF", 0, [](Desk& desk) { desk.following ^= true; }},
    {"Delete", "remove the selected agent", "", GLFW_KEY_DELETE, remove_selected},
    {"I J K L", "steer the player"},
    {"R-click", "send the player there"},
    {"Esc", "select nobody, or close", "", GLFW_KEY_ESCAPE, let_go},
    {"A", "agent editor", "aA", 0, [](Desk& desk) { desk.dialog = Dialog::AgentEditor; }},
    {"G", "saved generations", "gG", 0, [](Desk& desk) { desk.dialog = Dialog::Generations; }},
    {"H", "hide or show the panels", "hH", 0, [](Desk& desk) { desk.panels_hidden ^= true; }},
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
  write_at(cap.at(0.5F, 0.5F) - size_of(key.label, face) * 0.5F, key.label, kText, face);
  write_at({cap.high.x + px(7), box.low.y + px(2)}, key.purpose, kMuted, face);
}

}  // namespace

void obey_keys(Desk& desk) {
  if (ImGui::GetIO().WantTextInput || desk.dialog != Dialog::None) return;
  for (const Key& key : kKeys) {
    if (key.act != nullptr && is_pressed(key)) key.act(desk);
  }
  steer_by_keys(desk);
}

void draw_key_strip(const Desk& desk) {
  const std::string facts = "seed " + std::to_string(desk.board().setup.seed) + "  ·  " +
                            std::string(name_of(desk.view->backend));
  const float kept = size_of(facts, Font::Small).x;
  write_at(ImGui::GetCursorScreenPos() + ImVec2(room() - kept, px(2)), facts, kMuted, Font::Small);
  for (const Key& key : std::span(kKeys).first(kKeysInStrip)) {
    const float cap_width = size_of(key.label, Font::Small).x + px(12);
    const float width = cap_width + size_of(key.purpose, Font::Small).x + px(18);
    if (width > room() - kept) break;
    draw_key(key, Font::Small, cap_width, width);
    ImGui::SameLine();
  }
  ImGui::NewLine();
}

void draw_key_list(Desk& desk) {
  const DialogBox box("Keys", "Watching changes nothing. Every edit is recorded, and replays.",
                      {600, 424});
  if (box.closed()) desk.close_dialog();
  Grid grid(2);
  const size_t rows = kKeys.size() / 2;
  for (size_t i = 0; i < kKeys.size(); ++i) {
    draw_key(kKeys[i / 2 + i % 2 * rows], Font::Body, px(62), grid.next());
  }
}

}  // namespace droves::render
