#include "render/panels/agent_preview.h"

#include <cmath>

#include "render/draw/tints.h"

namespace droves::render {
namespace {

/// The next of 1, 2, 3, 5, 10, 20 and so on, or of their tenths.
float round_number_above(float value) {
  if (value <= 0) return 1;
  const float decade = std::pow(10.0F, std::floor(std::log10(value)));
  for (const float step : {2.0F, 3.0F, 5.0F}) {
    if (value < step * decade) return step * decade;
  }
  return 10 * decade;
}

RenderState scene_with_only(const RenderState& world, const AgentInfo& agent) {
  RenderState scene = {world.model, world.setup, {}, world.ground, {}, {}};
  scene.setup.width = scene.setup.height = 1e6F;
  scene.kinds.resize(world.kinds.size());
  AgentColumns& group = scene.kinds[kind_named(*world.model, agent.agent.kind)];
  group.ids = {0};
  group.x = group.y = {1000};
  group.heading = {0.6F};
  group.size = {agent.size};
  group.frame = {agent.frame};
  for (size_t i = 0; i < group.color.size(); ++i) group.color[i] = {agent.color[i]};
  return scene;
}

bool look_alike(const RenderState& a, const RenderState& b) {
  return a.model == b.model && a.ground == b.ground &&
         std::ranges::equal(a.kinds, b.kinds,
                            [](const AgentColumns& one, const AgentColumns& other) {
                              return one.size == other.size && one.color == other.color &&
                                     one.frame == other.frame;
                            });
}

bool is_bounded(const NamedValue& value) {
  return std::isfinite(value.min) && std::isfinite(value.max);
}

/// On the last item.
void draw_notch(float fraction) {
  const Box bar = {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
  for (const float up : {0.0F, 0.8F}) {
    const float across = std::clamp(fraction, 0.0F, 1.0F);
    ImGui::GetWindowDrawList()->AddLine(bar.at(across, up), bar.at(across, up + 0.2F), kText,
                                        px(2));
  }
}

}  // namespace

void AgentPreview::draw(UiContext& context, const AgentInfo& agent, ImVec2 size) {
  RenderState scene = scene_with_only(context.scene(), agent);
  if (!scene_ || !look_alike(scene, *scene_)) {
    scene_ = std::make_shared<const RenderState>(std::move(scene));
    const float newborn =
        preview_agent(context.model(), context.scene().setup, {agent.agent.kind}).size;
    span_ = std::max({1.9F * newborn, 1.25F * agent.size, 1e-3F});
  }
  const Camera camera = {{size.x, size.y}, {1000, 1000}, std::min(size.x, size.y) / span_};
  show(picture_.of(context.painter, scene_, camera), px(8));
  name_widget("likeness");
}

void ValueBars::update_scales(UiContext& context, const AgentInfo& agent) {
  for (const Histogram& kin : context.view->histograms) {
    float& largest = largest_[kin.value.kind + "." + kin.value.name];
    largest =
        std::max(largest, static_cast<float>(std::max(std::abs(kin.low), std::abs(kin.high))));
  }
  if (!context.can_afford_details()) return;
  for (const NamedValue& value : agent.values) {
    if (!is_bounded(value)) context.watch.histograms.push_back({agent.agent.kind, value.name});
  }
}

void ValueBars::draw(const std::string& kind, std::span<const NamedValue> values) {
  constexpr std::array kColors = {rgb(kSwatches[4]), kGood, kAccent};
  constexpr std::array kRoles = {"A gene", "A var", "A derived value"};
  constexpr ImU32 kUnmet = rgb(0xff2020);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(6), px(4)});
  Grid grid(2);
  for (const NamedValue& value : values) {
    const std::optional<NeedReport>& need = value.need;
    float& largest = largest_[kind + "." + value.name];
    largest =
        std::max({largest, static_cast<float>(std::abs(value.value)), need ? need->threshold : 0});
    const float low = is_bounded(value) ? value.min : 0;
    const float high = is_bounded(value) ? value.max : round_number_above(largest);
    const auto fraction = [&](float of) {
      return high > low ? std::abs(of - low) / (high - low) : 1;
    };
    const auto role = static_cast<size_t>(value.role);
    const bool unmet = need && need->unmet;
    const std::string shown = value.label.value_or(short_number(value.value));
    meter(value.name, shown, value.label ? 0 : fraction(static_cast<float>(value.value)),
          unmet ? kUnmet : kColors[role], grid.next(), Font::Small);
    name_widget("value/" + value.name, shown);
    std::string meaning = value.name + ". " + kRoles[role] + ".";
    if (!value.label)
      meaning += " The bar runs from " + short_number(low) + " to " + short_number(high) + ".";
    if (need) {
      name_widget("need/" + value.name, unmet ? "unmet" : "met");
      draw_notch(fraction(std::max(need->threshold, low)));
      meaning += std::string(" It is unmet ") + (need->unmet_above ? "above " : "below ") +
                 short_number(need->threshold) + ".";
    }
    // An empty bar has no colour of its own.
    if (unmet)
      ImGui::GetWindowDrawList()->AddRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), kBad,
                                          px(3), 0, px(1));
    tooltip(meaning);
  }
  ImGui::PopStyleVar();
}

std::optional<size_t> draw_dna(const std::string& dna, size_t first, ImVec2 cell, Font face) {
  constexpr std::array kColors = {kControl, rgb(0x2f6fb8), rgb(0x23906a), rgb(0xc9702b)};
  const std::vector<uint8_t> letters = dna_letters(dna);
  const size_t most = std::max<size_t>(1, static_cast<size_t>(available_width() / cell.x));
  const size_t rows = (letters.size() + most - 1) / most;
  const size_t columns = (letters.size() + rows - 1) / rows;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  std::optional<size_t> pointed;
  for (size_t index = 0; index < letters.size(); ++index) {
    const size_t row = index / columns;
    ImGui::SetCursorScreenPos(corner + ImVec2(cell.x * static_cast<float>(index % columns),
                                              cell.y * static_cast<float>(row)));
    const Box box = reserve(cell - ImVec2(px(2), px(2)));
    const std::string letter(1, dna[index]);
    name_widget("letter/" + std::to_string(first + index), letter);
    if (ImGui::IsItemHovered()) pointed = first + index;
    tooltip("dna(" + std::to_string(first + index) + ") = " + std::to_string(letters[index]));
    ImGui::GetWindowDrawList()->AddRectFilled(box.low, box.high, kColors[letters[index]], px(3));
    draw_text_at(box.at(0.5F, 0.5F) - text_size(letter, face) * 0.5F, letter, kText, face);
  }
  return pointed;
}

}  // namespace droves::render
