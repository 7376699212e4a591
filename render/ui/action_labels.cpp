// Writes agents' actions above them, and declutters the labels.
#include <algorithm>
#include <cmath>
#include <map>

#include "render/ui/captions.h"

namespace droves::render {
namespace {

/// In pixels, as for `px`.
constexpr float kSmallestLabelled = 14;
constexpr float kLegendHeight = 42;  ///< Of its first line.
constexpr float kRepeatSpacing = 240;
/// An action that more agents in the picture share is not repeated within `kRepeatSpacing`.
constexpr size_t kFewLabels = 10;
constexpr size_t kMostLabels = 150;

struct PlacedLabel {
  ImVec2 middle;
  ImVec2 half;
  const std::string* words = nullptr;
};

ImVec2 half_of_tag(const std::string& words) {
  return text_size(words, Font::Small) * 0.5F + ImVec2(px(6), px(2));
}

bool crowds_out(const PlacedLabel& first, const PlacedLabel& second, float repeat_spacing) {
  const ImVec2 apart = first.middle - second.middle;
  const ImVec2 needed = first.half + second.half;
  if (std::abs(apart.x) < needed.x && std::abs(apart.y) < needed.y) return true;
  return first.words == second.words && std::hypot(apart.x, apart.y) < repeat_spacing;
}

struct CountedLabel {
  ActionLabel label;
  size_t sharers = 0;
};

/// What few are doing tells most, so it comes first.
std::vector<CountedLabel> rarest_first(std::span<const ActionLabel> labels) {
  std::map<std::pair<KindId, uint32_t>, size_t> counts;
  for (const ActionLabel& label : labels) ++counts[{label.kind, label.action}];
  std::vector<CountedLabel> sorted;
  for (const ActionLabel& label : labels)
    sorted.push_back({label, counts[{label.kind, label.action}]});
  std::ranges::stable_sort(sorted, {}, &CountedLabel::sharers);
  return sorted;
}

}  // namespace

void draw_tag(ImVec2 middle, const std::string& words, ImU32 color) {
  const ImVec2 half = half_of_tag(words);
  ImGui::GetWindowDrawList()->AddRectFilled(middle - half, middle + half, kShade, px(8));
  draw_text_at(middle - text_size(words, Font::Small) * 0.5F, words, color, Font::Small);
}

std::optional<LabelQuery> label_query(const Camera& camera, float widest_actor) {
  if (widest_actor < px(kSmallestLabelled)) return std::nullopt;
  const Point low = camera.to_world({0, 0});
  const Point high = camera.to_world(camera.size);
  return LabelQuery{low.x, low.y, high.x, high.y, px(kSmallestLabelled) / camera.scale};
}

void draw_action_labels(const Model& model, std::span<const ActionLabel> labels,
                        const Camera& camera, const Box& viewport,
                        const std::optional<AgentId>& skipped) {
  std::vector<PlacedLabel> placed;
  for (const auto& [label, sharers] : rarest_first(labels)) {
    const float repeat_spacing = sharers > kFewLabels ? px(kRepeatSpacing) : 0;
    const Kind& kind = model.kinds[label.kind];
    if (skipped && skipped->id == label.id && skipped->kind == kind.name) continue;
    const std::string& words = kind.actions[label.action].name;
    const ImVec2 half = half_of_tag(words);
    const Point top = camera.to_pixel({label.x, label.y - label.size / 2});
    const PlacedLabel next = {viewport.low + ImVec2(top.x, top.y - half.y - px(2)), half, &words};
    const auto is_in_the_way = [&](const PlacedLabel& other) {
      return crowds_out(other, next, repeat_spacing);
    };
    if (next.middle.y < viewport.low.y + px(kLegendHeight)) continue;
    if (std::ranges::any_of(placed, is_in_the_way)) continue;
    draw_tag(next.middle, words, kText);
    add_named_widget({"label/" + kind.name + " " + std::to_string(label.id), words,
                      next.middle - half, next.middle + half});
    placed.push_back(next);
    if (placed.size() == kMostLabels) break;
  }
}

}  // namespace droves::render
