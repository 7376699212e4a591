// The Inspector tab: who the selected agent is, why it acts as it does, and its values.
#include <fmt/format.h>

#include "render/panels/agent_preview.h"

namespace droves::render {
namespace {

void draw_buttons(UiContext& context, const AgentInfo& agent) {
  ImGui::PushFont(font(Font::Small));
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(8), px(4)});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(4)});
  if (button("Follow", context.following ? Accent::Lit : Accent::None)) context.following ^= true;
  tooltip("Keep it in the middle while you are zoomed in (F)");
  if (!context.model().kinds[kind_named(context.model(), agent.agent.kind)].grid) {
    ImGui::SameLine();
    if (button("Edit a copy")) {
      context.brush = agent.genome;
      context.dialog = Dialog::AgentEditor;
    }
    ImGui::SameLine();
    if (button("Remove it"))
      context.session.post(&SessionController::edit, RemoveAgent{agent.agent.kind, agent.agent.id});
  }
  ImGui::PopStyleVar(2);
  ImGui::PopFont();
}

void draw_absence(const UiContext& context) {
  const std::optional<AgentId>& wanted = context.watch.selected;
  if (!wanted) {
    heading("Nobody is selected");
    paragraph("Click an agent to follow it, and to see what it senses and why it acts as it does.");
  } else if (context.view->watch.selected == wanted) {
    heading(fmt::format("{} {} is not alive now", wanted->kind, wanted->id));
    name_widget("absent");
    paragraph("Drag the timeline to a moment of its life, or click another agent.");
  }
}

class Inspector : public Panel {
 public:
  void draw(UiContext& context) override {
    const Explanation* agent = context.selected();
    if (agent == nullptr) return draw_absence(context);
    const AgentInfo& info = agent->info;
    draw_identity(context, info);
    std::vector<NamedValue> needs;
    std::vector<NamedValue> others;
    for (const NamedValue& value : info.values) {
      if (value.need || !value.in_bag) (value.need ? needs : others).push_back(value);
    }
    values_.update_scales(context, info);
    draw_orders(context, *agent);
    draw_values("Needs", info.agent.kind, needs);
    draw_bags(info);
    draw_links(context, *agent);
    draw_decision(context, *agent);
    draw_values("Values", info.agent.kind, others);
    draw_values("World", "world", agent->world);
    if (!info.genome.dna.empty()) {
      heading("DNA");
      text_on_right("hash " + info.dna_hash, kMuted);
      name_widget("dna hash", info.dna_hash);
      draw_dna(info.genome.dna, 0, {px(21), px(20)}, Font::Small);
    }
  }

 private:
  void draw_values(const char* title, const std::string& kind, std::span<const NamedValue> values) {
    if (values.empty()) return;
    heading(title);
    values_.draw(kind, values);
  }

  void draw_identity(UiContext& context, const AgentInfo& agent) {
    preview_.draw(context, agent, {px(68), px(68)});
    ImGui::SameLine(0, px(12));
    ImGui::BeginGroup();
    const std::string name = fmt::format("{} {}", agent.agent.kind, agent.agent.id);
    text(name, kText, Font::Title);
    name_widget("inspected", name);
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(3));
    text(fmt::format("age {}  ·  generation {}", short_number(agent.age), agent.generation), kMuted,
         Font::Small);
    draw_buttons(context, agent);
    ImGui::EndGroup();
  }

  AgentPreview preview_;
  ValueBars values_;
};

}  // namespace

std::unique_ptr<Panel> make_inspector() { return std::make_unique<Inspector>(); }

}  // namespace droves::render
