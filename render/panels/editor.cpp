// The Editor tab: a slider for each param, the curves, and saving both to the scenario's file.
#include <cmath>
#include <map>

#include "host/format/text.h"
#include "render/panels/panels.h"

namespace droves::render {
namespace {

/// Whether it looks like a count, which a slider should move in whole steps.
bool is_count(const ParamKnob& knob) {
  return knob.slider_max - knob.slider_min >= 20 && knob.in_file == std::round(knob.in_file);
}

class Editor : public Panel {
 public:
  void draw(UiContext& context) override {
    const Knobs& knobs = *context.view->knobs;
    ImGui::BeginChild("knobs", {0, -px(96)});
    heading("Params");
    if (std::ranges::any_of(knobs.params, &ParamKnob::changed)) {
      text_on_right("yellow: not as in the file", kMuted, Font::Small);
    }
    if (knobs.params.empty())
      paragraph("Each entry of the scenario's [params] gets a slider here.");
    for (const ParamKnob& knob : knobs.params) draw_param(context, knob);
    curves_->draw(context);
    ImGui::EndChild();
    draw_footer(context);
  }

 private:
  void draw_param(UiContext& context, const ParamKnob& knob) {
    DraggedValue<float>& dragged = dragged_[knob.name];
    float value = dragged.shown(static_cast<float>(knob.value));
    if (slider(knob.name, value,
               {knob.slider_min, knob.slider_max, knob.is_switch || is_count(knob)},
               knob.changed ? kChanged : kAccent)) {
      dragged.change(value);
    }
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) dragged.change(knob.in_file);
    if (const auto due = dragged.due(ImGui::IsItemActive(), context.view->serial)) {
      context.session.set_param(knob.name, as_written(*due));
    }
    if (knob.changed)
      tooltip("Right-click for the file's value, " + short_number(knob.in_file) + ".");
    if (knob.help.empty()) return;
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(6));
    paragraph(knob.help, kMuted, Font::Small);
    ImGui::Dummy({0, 0});
  }

  void draw_footer(UiContext& context) {
    const View& view = *context.view;
    if (view.file != session_file_) file_ = session_file_ = view.file;
    separator();
    text("Changes apply at once. To keep them:", kMuted, Font::Small);
    text_field("file", "A file to write", file_, available_width());
    Grid row(2);
    const bool changed = std::ranges::any_of(view.knobs->params, &ParamKnob::changed) ||
                         std::ranges::any_of(view.knobs->curves, &CurveKnob::changed);
    if (button("Write to file", changed ? Accent::Lit : Accent::None, row.next())) {
      context.session.post(&SessionController::write_back, file_ == view.file ? "" : file_);
    }
    tooltip(
        "Only the changed values are written, and comments stay. Saving the file in your own "
        "editor reloads it here.");
    if (button("Restart", Accent::None, row.next()))
      context.session.post(&SessionController::restart, std::nullopt);
    tooltip(
        "Begin again at tick 0, with the params as they are now. One that only sets up the world, "
        "such as a number of founders, needs this.");
  }

  std::map<std::string, DraggedValue<float>> dragged_;
  std::unique_ptr<Panel> curves_ = make_curve_editor();
  std::string session_file_;
  std::string file_;  ///< As typed.
};

}  // namespace

std::unique_ptr<Panel> make_editor() { return std::make_unique<Editor>(); }

}  // namespace droves::render
