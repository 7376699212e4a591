// The inspector's section for what the selected agent senses, and how its brain scores its goals
// and actions.
#include <fmt/format.h>

#include <cmath>

#include "render/panels/panels.h"

namespace droves::render {
namespace {

/// A name, and a remark at the other end of its line. The remark is also the tooltip, because it
/// may have to be cut short.
void draw_remark(const std::string& group, const std::string& name, const std::string& remark,
                 ImU32 color) {
  const Box box = reserve({available_width(), px(18)});
  name_widget(group + "/" + name, remark);
  tooltip(remark);
  const float inset = px(6);
  const float width =
      std::min(text_size(remark, Font::Small).x + 1, box.size().x - text_size(name).x - 4 * inset);
  draw_text_at(box.low + ImVec2(inset, px(1)), name, color);
  draw_text_at({box.high.x - inset - width, box.low.y + px(3)}, remark, kMuted, Font::Small, width);
}

void draw_action(const ActionReport& action, bool chosen, float best_score) {
  if (action.unavailable) return draw_remark("action", action.name, *action.unavailable, kMuted);
  std::string label = action.name;
  if (action.bucket != 0) label += "  ·  bucket " + short_number(action.bucket);
  if (action.running) label += "  ·  under way";
  const std::string score = fmt::format("{:.2f}", action.score);
  meter(label, score, action.score / best_score, chosen ? kGood : kMuted, available_width(),
        chosen ? Font::Strong : Font::Body);
  name_widget("action/" + action.name, score);
  tooltip("Its score, from a weight of " + short_number(action.weight) +
          (action.considerations.empty() ? "." : " and the considerations below."));
  ImGui::Indent(px(14));
  for (const Consideration& reason : action.considerations) {
    meter(reason.text, fmt::format("{:.2f}", reason.value), reason.value, rgb(0x4a6a90),
          available_width(), Font::Small);
    tooltip(reason.text);
  }
  ImGui::Unindent(px(14));
}

/// For a brain that gives no scores.
void draw_option(const ActionReport& action, bool chosen) {
  const std::string state = action.running ? "under way" : chosen ? "chosen" : "available";
  draw_remark("action", action.name, action.unavailable.value_or(state),
              chosen               ? kGood
              : action.unavailable ? kMuted
                                   : kText);
}

void draw_goals(const Explanation& agent) {
  if (!agent.goals.empty()) heading("Goals");
  for (const GoalReport& goal : agent.goals) {
    const std::string priority = goal.met ? "" : "  ·  " + short_number(goal.priority);
    draw_remark("goal", goal.name + priority, plan_text(goal),
                goal.name == agent.goal ? kGood
                : goal.plan.empty()     ? kMuted
                                        : kText);
  }
}

void draw_sense(UiContext& context, const SenseReport& sense) {
  const std::string range =
      std::isfinite(sense.range) ? " within " + short_number(sense.range) : "";
  const std::string wanted = (sense.filtered ? "matching " : "") + sense.of;
  std::string remark = sense.active ? "no " + wanted + range : "not in use now";
  if (sense.find) {
    remark = fmt::format("{} {}, {} away", sense.find->agent.kind, sense.find->agent.id,
                         short_number(sense.find->distance));
    if (sense.count > 1) remark += fmt::format(", and {} more", sense.count - 1);
  }
  if (const std::string hidden = hidden_text(sense); !hidden.empty()) remark += "; " + hidden;
  draw_remark("sense", sense.name, remark, sense.find ? kText : kMuted);
  if (sense.find && ImGui::IsItemClicked()) context.select(sense.find->agent);
}

}  // namespace

void draw_decision(UiContext& context, const Explanation& agent) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), px(4)});
  if (!agent.actions.empty()) {
    heading(agent.choice ? "Why " + *agent.choice + "?" : "Why nothing?");
    name_widget("choice", agent.choice.value_or(""));
    paragraph(agent.reason, kMuted, Font::Small);
    float best_score = 1;
    for (const ActionReport& action : agent.actions)
      best_score = std::max(best_score, action.score);
    for (const ActionReport& action : agent.actions) {
      if (agent.brain == Brain::Type::Utility) {
        draw_action(action, action.name == agent.choice, best_score);
      } else {
        draw_option(action, action.name == agent.choice);
      }
    }
  }
  draw_goals(agent);
  if (!agent.senses.empty()) heading("Senses");
  for (const SenseReport& sense : agent.senses) draw_sense(context, sense);
  ImGui::PopStyleVar();
}

}  // namespace droves::render
