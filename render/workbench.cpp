#include "render/workbench.h"

#include <cmath>
#include <utility>

#include "render/draw/picking.h"
#include "render/draw/tints.h"

namespace droves::render {
namespace {

/// A part of the window, for as long as this lives.
class Region : Pinned {
 public:
  Region(const char* name, ImVec2 corner, ImVec2 size, bool padded = true) {
    ImGui::SetCursorScreenPos(corner);
    ImGui::BeginChild(name, {std::max(size.x, 1.0F), std::max(size.y, 1.0F)}, false,
                      ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
                          (padded ? ImGuiWindowFlags_AlwaysUseWindowPadding : 0));
  }
  ~Region() { ImGui::EndChild(); }
};

void draw_scrolling(Panel& panel, Desk& desk) {
  ImGui::BeginChild(ImGui::GetID(&panel));
  panel.draw(desk);
  ImGui::EndChild();
}

bool has_kind(const Model& model, const std::string& name) {
  return std::ranges::find(model.kinds, name, &Kind::name) != model.kinds.end();
}

void choose_tint(Desk& desk) {
  const std::vector<Tint> tints = tints_of(desk.model());
  std::vector<std::string> names(tints.size());
  std::ranges::transform(tints, names.begin(), [](const Tint& tint) { return name_of(tint); });
  if (const auto chosen = choose("colour", "Colour: " + name_of(desk.watch.tint), names, px(170))) {
    desk.watch.tint = tints[*chosen];
  }
}

}  // namespace

Workbench::Workbench(Origin origin, SessionOptions options, Painter& painter, Notices& notices)
    : options_(std::move(options)),
      session_(std::move(origin), options_),
      desk_{session_, painter, options_,
            [&notices](Notice::Level level, const Diagnostic& what) { notices.add(level, what); }},
      asked_(desk_.watch) {}

void Workbench::refresh() {
  desk_.view = session_.view();
  for (const Notice& notice : desk_.view->notices) {
    if (notice.serial <= notices_told_) continue;
    desk_.tell(notice.level, notice.diagnostic);
    notices_told_ = notice.serial;
  }
  prompt_at_end();
  const Model& model = desk_.model();
  // The agent editor says so itself when a saved agent is of no kind here.
  if (desk_.dialog != Dialog::AgentEditor && !has_kind(model, desk_.brush.kind) &&
      !model.kinds.empty()) {
    desk_.brush = {model.kinds[drawing_order(desk_.board()).back()].name};
  }
}

void Workbench::prompt_at_end() {
  std::optional<std::array<uint64_t, 2>> end;
  if (desk_.view->generation.ended) end = {desk_.board().clock.tick, desk_.board().setup.seed};
  if (end && end != prompted_ && desk_.dialog == Dialog::None) desk_.dialog = Dialog::Prompt;
  if (!end && desk_.dialog == Dialog::Prompt) desk_.dialog = Dialog::None;
  prompted_ = end;
}

void Workbench::draw() {
  const bool had_dialog = desk_.dialog != Dialog::None;
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float top = px(48);
  const float bottom = px(86);
  // Panels ask again in each frame for what they need, so that hidden ones cost nothing.
  desk_.watch.histograms.clear();
  desk_.watch.agents = false;
  desk_.watch.pointed.reset();
  obey_keys(desk_);

  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(screen);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::Begin("workbench", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar();
  {
    const Region region("top", {0, 0}, {screen.x, top});
    draw_top_bar();
  }
  draw_middle(top, screen.y - top - bottom);
  {
    const Region region("bottom", {0, screen.y - bottom}, {screen.x, bottom});
    transport_->draw(desk_);
    ImGui::SetCursorPosY(px(60));
    draw_key_strip(desk_);
  }
  ImGui::End();
  // One that has just been opened waits a frame, so as not to take the key that opened it.
  if (had_dialog) draw_dialog();
  ask_for_next_view();
}

// Agents stay on the card while that is all that the picture needs. A paused board is copied once,
// which gives tooltips their data.
void Workbench::ask_for_next_view() {
  const View& view = *desk_.view;
  const std::optional<std::string>& failure = desk_.painter.interop_failure();
  if (failure && !std::exchange(told_of_copying_, true)) {
    desk_.tell(Notice::Level::Info, {{}, copying_note(*failure)});
  }
  desk_.watch.agents |= view.paused || !desk_.painter.can_share(view.backend, desk_.watch.tint);
  if (desk_.watch != std::exchange(asked_, desk_.watch)) session_.watch(desk_.watch);
}

void Workbench::draw_top_bar() {
  const Model& model = desk_.model();
  const Box title = reserve({std::max(px(40), room() - px(560)), ImGui::GetFrameHeight()});
  hint(model.about);
  write_at(title.low + ImVec2(0, px(2)), model.name, kText, Font::Title, title.size().x);
  const float taken = size_of(model.name, Font::Title).x + px(14);
  if (title.size().x - taken > px(120)) {
    write_at(title.low + ImVec2(taken, px(7)), model.about, kMuted, Font::Body,
             title.size().x - taken);
  }
  ImGui::SameLine(0, px(16));
  draw_tools();
  ImGui::SameLine(0, px(16));
  choose_tint(desk_);
  ImGui::SameLine(0, px(16));
  if (button("Scenarios", Accent::None, room() - px(58))) desk_.dialog = Dialog::Picker;
  ImGui::SameLine(0, px(4));
  if (button("Keys", Accent::None, room())) desk_.dialog = Dialog::Keys;
}

void Workbench::draw_tools() {
  const auto offer = [this](Tool tool, const char* label, const std::string& meaning) {
    if (button(label, desk_.tool == tool ? Accent::Lit : Accent::None)) desk_.tool = tool;
    hint(meaning);
  };
  offer(Tool::Select, "Select", "A click selects an agent and follows it.");
  ImGui::SameLine(0, px(4));
  offer(Tool::Drop, "Drop",
        "A click drops a new " + desk_.brush.kind +
            ". The agent editor (A) decides what is dropped.");
  ImGui::SameLine(0, px(4));
  offer(Tool::Remove, "Remove", "A click removes an agent.");
}

void Workbench::draw_middle(float top, float height) {
  const float width = ImGui::GetIO().DisplaySize.x;
  const float left = desk_.panels_hidden ? 0 : std::min(px(284), std::floor(0.27F * width));
  const float right = desk_.panels_hidden ? 0 : std::min(px(336), std::floor(0.33F * width));
  {
    const Region region("stage", {left, top}, {width - left - right, height}, false);
    stage_->draw(desk_);
  }
  if (desk_.panels_hidden) return;
  {
    const Region region("left", {0, top - px(10)}, {left, height + px(20)});
    tabs({"Editor", "Generations"}, left_tab_);
    draw_scrolling(*left_[left_tab_], desk_);
  }
  const Region region("right", {width - right, top - px(10)}, {right, height + px(20)});
  tabs({"Charts", "Inspector"}, desk_.reading);
  draw_scrolling(*right_[desk_.reading], desk_);
}

void Workbench::draw_dialog() {
  switch (desk_.dialog) {
    case Dialog::Keys: return draw_key_list(desk_);
    case Dialog::Prompt: return draw_prompt(desk_);
    case Dialog::AgentEditor: return agent_editor_->draw(desk_);
    case Dialog::Generations: return saved_generations_->draw(desk_);
    case Dialog::Comparison: return comparison_->draw(desk_);
    case Dialog::Picker:  // It outlives sessions, so it is not one of their panels.
    case Dialog::None: break;
  }
}

}  // namespace droves::render
