#include "render/session_ui.h"

#include <cmath>
#include <utility>

#include "render/draw/picking.h"
#include "render/draw/tints.h"

namespace droves::render {
namespace {

/// A part of the window, for as long as this lives.
class Region : NonCopyable {
 public:
  Region(const char* name, ImVec2 corner, ImVec2 size, bool padded = true) {
    ImGui::SetCursorScreenPos(corner);
    ImGui::BeginChild(name, {std::max(size.x, 1.0F), std::max(size.y, 1.0F)}, false,
                      ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
                          (padded ? ImGuiWindowFlags_AlwaysUseWindowPadding : 0));
  }
  ~Region() { ImGui::EndChild(); }
};

void draw_scrolling(Panel& panel, UiContext& context) {
  ImGui::BeginChild(ImGui::GetID(&panel));
  panel.draw(context);
  ImGui::EndChild();
}

bool has_kind(const Model& model, const std::string& name) {
  return std::ranges::find(model.kinds, name, &Kind::name) != model.kinds.end();
}

void choose_tint(UiContext& context) {
  const std::vector<Tint> tints = tints_of(context.model());
  std::vector<std::string> names(tints.size());
  std::ranges::transform(tints, names.begin(), [](const Tint& tint) { return name_of(tint); });
  if (const auto chosen =
          dropdown("colour", "Colour: " + name_of(context.watch.tint), names, px(170))) {
    context.watch.tint = tints[*chosen];
  }
}

}  // namespace

SessionUi::SessionUi(InitialState initial, SessionOptions options, Painter& painter,
                     Notices& notices)
    : options_(std::move(options)),
      session_(std::move(initial), options_),
      context_{
          session_, painter, options_,
          [&notices](Notice::Level level, const Diagnostic& what) { notices.add(level, what); }},
      asked_(context_.watch) {}

void SessionUi::refresh() {
  context_.view = session_.view();
  for (const Notice& notice : context_.view->notices) {
    if (notice.serial <= last_notice_) continue;
    context_.notify(notice.level, notice.diagnostic);
    last_notice_ = notice.serial;
  }
  prompt_at_end();
  const Model& model = context_.model();
  // The agent editor says so itself when a saved agent is of no kind here.
  if (context_.dialog != Dialog::AgentEditor && !has_kind(model, context_.brush.kind) &&
      !model.kinds.empty()) {
    context_.brush = {model.kinds[drawing_order(context_.scene()).back()].name};
  }
}

void SessionUi::prompt_at_end() {
  std::optional<std::array<uint64_t, 2>> end;
  if (context_.view->generation.ended)
    end = {context_.scene().clock.tick, context_.scene().setup.seed};
  if (end && end != prompted_ && context_.dialog == Dialog::None) context_.dialog = Dialog::Prompt;
  if (!end && context_.dialog == Dialog::Prompt) context_.dialog = Dialog::None;
  prompted_ = end;
}

void SessionUi::draw() {
  const bool had_dialog = context_.dialog != Dialog::None;
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float top = px(48);
  const float bottom = px(86);
  // Panels ask again in each frame for what they need, so that hidden ones cost nothing.
  context_.watch.histograms.clear();
  context_.watch.agents = false;
  context_.watch.pointed.reset();
  handle_keys(context_);

  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(screen);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::Begin("session", nullptr,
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
    playback_bar_->draw(context_);
    ImGui::SetCursorPosY(px(60));
    draw_key_strip(context_);
  }
  ImGui::End();
  // One that has just been opened waits a frame, so as not to take the key that opened it.
  if (had_dialog) draw_dialog();
  ask_for_next_view();
}

// Agents stay on the GPU while that is all that the picture needs. A paused scene is copied once,
// which gives tooltips their data.
void SessionUi::ask_for_next_view() {
  const View& view = *context_.view;
  const std::optional<std::string>& failure = context_.painter.interop_failure();
  if (failure && !std::exchange(told_of_copying_, true)) {
    context_.notify(Notice::Level::Info, {{}, copying_note(*failure)});
  }
  context_.watch.agents |=
      view.paused || !context_.painter.can_share(view.backend, context_.watch.tint);
  if (context_.watch != std::exchange(asked_, context_.watch)) session_.watch(context_.watch);
}

void SessionUi::draw_top_bar() {
  const Model& model = context_.model();
  const Box title =
      reserve({std::max(px(40), available_width() - px(context_.can_paint_walls() ? 610 : 560)),
               ImGui::GetFrameHeight()});
  tooltip(model.about);
  draw_text_at(title.low + ImVec2(0, px(2)), model.name, kText, Font::Title, title.size().x);
  const float taken = text_size(model.name, Font::Title).x + px(14);
  if (title.size().x - taken > px(120)) {
    draw_text_at(title.low + ImVec2(taken, px(7)), model.about, kMuted, Font::Body,
                 title.size().x - taken);
  }
  ImGui::SameLine(0, px(16));
  draw_tools();
  ImGui::SameLine(0, px(16));
  choose_tint(context_);
  ImGui::SameLine(0, px(16));
  if (button("Scenarios", Accent::None, available_width() - px(58)))
    context_.dialog = Dialog::Picker;
  ImGui::SameLine(0, px(4));
  if (button("Keys", Accent::None, available_width())) context_.dialog = Dialog::Keys;
}

void SessionUi::draw_tools() {
  const auto offer = [this](Tool tool, const char* label, const std::string& meaning) {
    if (button(label, context_.tool == tool ? Accent::Lit : Accent::None)) context_.tool = tool;
    tooltip(meaning);
  };
  offer(Tool::Select, "Select", "A click selects an agent and follows it.");
  ImGui::SameLine(0, px(4));
  offer(Tool::Drop, "Drop",
        "A click drops a new " + context_.brush.kind +
            ". The agent editor (A) decides what is dropped.");
  ImGui::SameLine(0, px(4));
  offer(Tool::Remove, "Remove", "A click removes an agent.");
  if (!context_.can_paint_walls()) return;
  ImGui::SameLine(0, px(4));
  offer(Tool::Wall, "Wall", "A drag builds walls or, if it begins on one, takes them down.");
}

void SessionUi::draw_middle(float top, float height) {
  const float width = ImGui::GetIO().DisplaySize.x;
  const float left = context_.panels_hidden ? 0 : std::min(px(284), std::floor(0.27F * width));
  const float right = context_.panels_hidden ? 0 : std::min(px(336), std::floor(0.33F * width));
  {
    const Region region("viewport", {left, top}, {width - left - right, height}, false);
    viewport_->draw(context_);
  }
  if (context_.panels_hidden) return;
  {
    const Region region("left", {0, top - px(10)}, {left, height + px(20)});
    tabs({"Editor", "Generations"}, left_tab_);
    draw_scrolling(*left_[left_tab_], context_);
  }
  const Region region("right", {width - right, top - px(10)}, {right, height + px(20)});
  tabs({"Charts", "Inspector"}, context_.right_tab);
  draw_scrolling(*right_[context_.right_tab], context_);
}

void SessionUi::draw_dialog() {
  switch (context_.dialog) {
    case Dialog::Keys: return draw_key_list(context_);
    case Dialog::Prompt: return draw_prompt(context_);
    case Dialog::AgentEditor: return agent_editor_->draw(context_);
    case Dialog::Generations: return saved_generations_->draw(context_);
    case Dialog::Comparison: return comparison_->draw(context_);
    case Dialog::Picker:  // It outlives sessions, so it is not one of their panels.
    case Dialog::None: break;
  }
}

}  // namespace droves::render
