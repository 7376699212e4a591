// The selected agent: who it is, why it acts as it does, and its values.
#include <fmt/format.h>

#include "render/panels/likeness.h"

namespace droves::render {
namespace {

void draw_buttons(Desk& desk, const Portrait& agent) {
  ImGui::PushFont(font(Font::Small));
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(8), px(4)});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(4)});
  if (button("Follow", desk.following ? Accent::Lit : Accent::None)) desk.following ^= true;
  hint("Keep it in the middle while you are zoomed in (F)");
  if (!desk.model().kinds[kind_named(desk.model(), agent.agent.kind)].grid) {
    ImGui::SameLine();
    if (button("Edit a copy")) {
      desk.brush = agent.genome;
      desk.dialog = Dialog::AgentEditor;
    }
    ImGui::SameLine();
    if (button("Remove it")) desk.session.remove(agent.agent);
  }
  ImGui::PopStyleVar(2);
  ImGui::PopFont();
}

void draw_absence(const Desk& desk) {
  const std::optional<AgentId>& wanted = desk.watch.selected;
  if (!wanted) {
    heading("Nobody is selected");
    paragraph("Click an agent to follow it, and to see what it senses and why it acts as it does.");
  } else if (desk.view->watch.selected == wanted) {
    heading(fmt::format("{} {} is not alive now", wanted->kind, wanted->id));
    mark("absent");
    paragraph("Drag the timeline to a moment of its life, or click another agent.");
  }
}

class Inspector : public Panel {
 public:
  void draw(Desk& desk) override {
    const Explanation* agent = desk.selected();
    if (agent == nullptr) return draw_absence(desk);
    const Portrait& portrait = agent->portrait;
    draw_identity(desk, portrait);
    std::vector<NamedValue> needs;
    std::vector<NamedValue> others;
    for (const NamedValue& value : portrait.values) {
      if (value.need || !value.in_bag) (value.need ? needs : others).push_back(value);
    }
    values_.survey(desk, portrait);
    draw_orders(desk, *agent);
    draw_values("Needs", portrait.agent.kind, needs);
    draw_bags(portrait);
    draw_links(desk, *agent);
    draw_reasons(desk, *agent);
    draw_values("Values", portrait.agent.kind, others);
    draw_values("World", "world", agent->world);
    if (!portrait.genome.dna.empty()) {
      heading("DNA");
      text_on_right("hash " + portrait.dna_hash, kMuted);
      mark("dna hash", portrait.dna_hash);
      draw_dna(portrait.genome.dna, 0, {px(21), px(20)}, Font::Small);
    }
  }

 private:
  void draw_values(const char* title, const std::string& kind, std::span<const NamedValue> values) {
    if (values.empty()) return;
    heading(title);
    values_.draw(kind, values);
  }

  void draw_identity(Desk& desk, const Portrait& agent) {
    likeness_.draw(desk, agent, {px(68), px(68)});
    ImGui::SameLine(0, px(12));
    ImGui::BeginGroup();
    const std::string name = fmt::format("{} {}", agent.agent.kind, agent.agent.id);
    text(name, kText, Font::Title);
    mark("inspected", name);
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(3));
    text(fmt::format("age {}  ·  generation {}", short_number(agent.age), agent.generation), kMuted,
         Font::Small);
    draw_buttons(desk, agent);
    ImGui::EndGroup();
  }

  Likeness likeness_;
  ValueBars values_;
};

}  // namespace

std::unique_ptr<Panel> make_inspector() { return std::make_unique<Inspector>(); }

}  // namespace droves::render
