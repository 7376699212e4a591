// The Generations tab, and the prompt at the end of each generation.
#include <fmt/format.h>

#include <GLFW/glfw3.h>
#include "host/format/text.h"
#include "render/panels/panels.h"
#include "render/ui/gui.h"

namespace droves::render {
namespace {

bool offer(const std::string& label, const std::string& meaning, Accent accent = Accent::None) {
  const bool taken = button(label, accent, available_width());
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(2));
  paragraph(meaning, kMuted, Font::Small);
  ImGui::Dummy({0, px(1)});
  return taken;
}

void draw_offers(UiContext& context) {
  if (offer("Start over", "This generation again, from its first day, with new luck.")) {
    context.session.post(&SessionController::start_over, std::nullopt);
    context.session.post(&SessionController::resume);
    context.dialog = Dialog::None;
  }
  if (offer("Agent editor", "Design an agent, and start a generation from copies of it.")) {
    context.dialog = Dialog::AgentEditor;
  }
  if (offer("Saved generations", "Save this one, or replay, continue or compare others.")) {
    context.dialog = Dialog::Generations;
  }
}

class Generations : public Panel {
 public:
  void draw(UiContext& context) override {
    const GenerationView& generation = context.view->generation;
    heading(fmt::format("Generation {}", generation.number));
    paragraph("A stretch of days that you can play again, save and compare.", kMuted, Font::Small);
    bool stops = generation.stops;
    if (ImGui::Checkbox("Stop at the end of each", &stops)) {
      context.session.post(&SessionController::set_generations, generation.days, stops);
    }
    name_widget("stop");
    float days = days_.shown(static_cast<float>(generation.days));
    if (slider("days in each", days, {1, 100, true})) days_.change(std::clamp(days, 1.0F, 1e6F));
    if (const auto due = days_.due(ImGui::IsItemActive(), context.view->serial)) {
      context.session.post(&SessionController::set_generations, static_cast<uint32_t>(*due), stops);
    }
    ImGui::Dummy({0, px(6)});
    if (context.dialog == Dialog::None) draw_offers(context);
  }

 private:
  DraggedValue<float> days_;
};

}  // namespace

void draw_prompt(UiContext& context) {
  const View& view = *context.view;
  std::string survivors;
  for (KindId kind = 0; kind < context.model().kinds.size(); ++kind) {
    const Kind& described = context.model().kinds[kind];
    if (described.actions.empty()) continue;
    survivors += fmt::format("  ·  {} {}", short_number(static_cast<double>(view.now.counts[kind])),
                             described.name);
  }
  const DialogBox box(fmt::format("Generation {} has ended", view.generation.number),
                      "After " + counted(view.now.clock.day, "day") + survivors, {420, 320});
  if (box.closed()) context.close_dialog();
  const std::string days = counted(view.generation.days, "day");
  if (offer("Continue", "The survivors go on for another " + days + ".", Accent::Lit) ||
      is_key_pressed(GLFW_KEY_ENTER)) {
    context.session.post(&SessionController::resume);
    context.dialog = Dialog::None;
  }
  draw_offers(context);
}

std::unique_ptr<Panel> make_generations() { return std::make_unique<Generations>(); }

}  // namespace droves::render
