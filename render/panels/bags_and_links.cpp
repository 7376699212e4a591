// The inspector's sections for what the selected agent carries, and whom it is linked with.
#include <fmt/format.h>

#include <cmath>

#include "render/draw/tints.h"
#include "render/panels/panels.h"

namespace droves::render {
namespace {

constexpr size_t kMostSlots = 24;
constexpr size_t kMostLinkedAgents = 12;

void draw_bag(const BagReport& bag) {
  heading(bag.name);
  const std::string filled =
      fmt::format("{} of {} slots", short_number(bag.used), short_number(bag.slots));
  text_on_right(filled, kMuted);
  name_widget("bag/" + bag.name, filled);
  Grid grid(3);
  size_t shown = 0;
  // A bag too large to draw has one box for each good.
  const bool by_stack = std::max(bag.slots, bag.used) <= kMostSlots;
  for (size_t i = 0; i < bag.goods.size(); ++i) {
    const BagReport::Item& good = bag.goods[i];
    const size_t boxes = maths::to_count(by_stack ? good.slots : std::min(good.slots, 1.0F));
    for (size_t box = 0; box < boxes; ++box) {
      const float left = good.amount - static_cast<float>(box) * good.stack;
      const float amount = by_stack ? std::min(left, good.stack) : left;
      meter(good.name, short_number(amount), amount / good.stack, rgb(swatch(i)), grid.next(),
            Font::Small);
      name_widget(fmt::format("bag/{}/{}", bag.name, shown++),
                  good.name + " " + short_number(amount));
      tooltip(fmt::format("{} {} in all, in stacks of {}.", short_number(good.amount), good.name,
                          short_number(good.stack)));
    }
  }
  for (; by_stack && shown < maths::to_count(bag.slots); ++shown) {
    meter("", "", 0, kMuted, grid.next(), Font::Small);
  }
}

/// A line that begins with a name, and goes on with a button for each agent.
void draw_linked_agents(UiContext& context, const std::string& name,
                        std::span<const AgentId> agents, uint64_t count) {
  const float indent = px(92);
  const Box label = reserve({indent, ImGui::GetFrameHeight()});
  tooltip(name);
  draw_text_at(label.low + ImVec2(px(6), px(2)), name, count == 0 ? kMuted : kText, Font::Small,
               indent - px(6));
  const auto make_way = [&](const std::string& words) {
    ImGui::SameLine();
    if (available_width() >= text_size(words, Font::Small).x + px(12)) return;
    ImGui::NewLine();
    reserve({indent, 1});
    ImGui::SameLine();
  };
  agents = agents.first(std::min(agents.size(), kMostLinkedAgents));
  ImGui::PushID(name.c_str());
  for (const AgentId& agent : agents) {
    const std::string words = fmt::format("{} {}", agent.kind, agent.id);
    make_way(words);
    if (ImGui::Button(words.c_str())) context.select(agent);
    name_widget("link/" + name + "/" + words);
  }
  ImGui::PopID();
  if (count != 0 && count == agents.size()) return;
  const std::string rest =
      count == 0 ? "nobody" : fmt::format("and {} more", count - agents.size());
  make_way(rest);
  ImGui::AlignTextToFramePadding();
  text(rest, kMuted, Font::Small);
}

}  // namespace

void draw_bags(const AgentInfo& agent) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(4)});
  for (const BagReport& bag : agent.bags) draw_bag(bag);
  ImGui::PopStyleVar();
}

void draw_links(UiContext& context, const Explanation& agent) {
  if (agent.links.empty() && agent.linked_from.empty() && !agent.info.conceived) return;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(3)});
  heading("Links");
  if (agent.info.conceived) text_on_right("has conceived", kChanged);
  ImGui::PushFont(font(Font::Small));
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(6), px(2)});
  for (const LinkReport& link : agent.links) {
    std::vector<AgentId> held;
    if (link.holds) held.push_back(link.holds->agent);
    draw_linked_agents(context, link.name, held, held.size());
  }
  for (const IncomingLinks& holders : agent.linked_from) {
    if (holders.count != 0)
      draw_linked_agents(context, holders.link + " of", holders.first, holders.count);
  }
  ImGui::PopStyleVar(2);
  ImGui::PopFont();
}

}  // namespace droves::render
