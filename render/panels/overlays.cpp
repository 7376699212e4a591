// The overlays on the viewport: the selected agent's senses, target and path, and the legend.
#include <cmath>
#include <map>

#include "model/geometry.h"
#include "render/draw/tints.h"
#include "render/panels/panels.h"

namespace droves::render {
namespace {

constexpr ImU32 kShade = rgb(kBackdrop, 205);

ImVec2 on_screen(const UiContext& context, const Box& viewport, Point position) {
  const Point pixel = context.camera.to_pixel(position);
  return viewport.low + ImVec2(pixel.x, pixel.y);
}

void draw_tag(ImVec2 middle, const std::string& words, ImU32 color) {
  const ImVec2 half = text_size(words, Font::Small) * 0.5F;
  const ImVec2 margin = {px(6), px(2)};
  ImGui::GetWindowDrawList()->AddRectFilled(middle - half - margin, middle + half + margin, kShade,
                                            px(8));
  draw_text_at(middle - half, words, color, Font::Small);
}

void draw_cone(const SenseReport& sense, float heading, ImVec2 middle, float radius) {
  constexpr int kSlices = 48;
  const float angle = std::min(sense.cone.value(), 2 * maths::kPi);
  const auto rim = [&](float share) {
    const float way = heading + angle * (share - 0.5F);
    return middle + ImVec2(std::cos(way), std::sin(way)) * radius;
  };
  std::vector<ImVec2> outline = {middle};
  for (int i = 0; i <= kSlices; ++i) outline.push_back(rim(static_cast<float>(i) / kSlices));
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  // A fan from the first point fills it even where it is not convex.
  canvas.AddConvexPolyFilled(outline.data(), static_cast<int>(outline.size()), faded(kText, 40));
  canvas.AddPolyline(outline.data(), static_cast<int>(outline.size()), faded(kText, 150),
                     ImDrawFlags_Closed, px(1));
  if (radius > px(24)) draw_tag(rim(0.5F), sense.name, kText);
}

void draw_senses(const Explanation& agent, ImVec2 middle, float scale) {
  std::map<float, std::string> names_by_range;
  for (const SenseReport& sense : agent.senses) {
    if (!sense.active || !std::isfinite(sense.range)) continue;
    if (sense.cone) {
      draw_cone(sense, agent.info.heading, middle, sense.range * scale);
      continue;
    }
    std::string& names = names_by_range[sense.range];
    names += (names.empty() ? "" : ", ") + sense.name;
  }
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  for (const auto& [range, names] : names_by_range) {
    const float radius = range * scale;
    canvas.AddCircleFilled(middle, radius, faded(kText, 22), 96);
    canvas.AddCircle(middle, radius, faded(kText, 150), 96, px(1));
    if (radius > px(24)) draw_tag(middle - ImVec2(0, radius + px(10)), names, kText);
  }
}

/// On a torus, the image of the position that is nearest to the agent.
Point as_seen_by(const UiContext& context, const AgentInfo& agent, Point position) {
  if (!context.model().world.wraps) return position;
  const Setup& world = context.scene().setup;
  return {agent.x + geometry::shortest(position.x - agent.x, world.width),
          agent.y + geometry::shortest(position.y - agent.y, world.height)};
}

void draw_aim(ImVec2 from, float body_radius, ImVec2 to) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const ImVec2 way = to - from;
  const float length = std::hypot(way.x, way.y);
  const float ring = px(9);
  canvas.AddCircle(to, ring, kChanged, 0, px(2));
  if (length <= body_radius + ring) return;
  canvas.AddLine(from + way * (body_radius / length), to - way * (ring / length), kChanged, px(2));
}

void draw_route(const UiContext& context, const Box& viewport, const Explanation& agent) {
  std::vector<ImVec2> bends;
  for (const auto& [x, y] : agent.route) bends.push_back(on_screen(context, viewport, {x, y}));
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  for (const auto& [color, width] : {std::pair{kShade, px(4)}, {kChanged, px(2)}}) {
    for (size_t i = 1; i < bends.size(); ++i) canvas.AddLine(bends[i - 1], bends[i], color, width);
  }
  canvas.AddCircle(bends.back(), px(9), kChanged, 0, px(2));
}

float ring_radius(const UiContext& context, float size) {
  return std::max(0.55F * size * context.camera.scale, px(3)) + px(3);
}

/// Chips that run from left to right, and on to a new line at the edge.
class Chips {
 public:
  explicit Chips(const Box& viewport)
      : viewport_(viewport), at_(viewport.low + ImVec2(px(10), px(10))) {}

  void add(const std::string& words, std::optional<ImU32> dot = {}, ImU32 color = kText) {
    const float indent = dot ? px(14) : 0;
    const Box box = place(text_size(words, Font::Small).x + indent);
    if (dot) canvas_.AddCircleFilled(box.at(0, 0.5F) + ImVec2(px(4), 0), px(4), *dot);
    draw_text_at(box.low + ImVec2(indent, 0), words, color, Font::Small);
    add_named_widget({"legend/" + words, {}, box.low, box.high});
  }

  void add_ramp(const std::string& before, const std::string& after) {
    const float left = text_size(before, Font::Small).x + px(6);
    const float stop = px(22);
    const float length = stop * (kRamp.size() - 1);
    const Box box = place(left + length + px(6) + text_size(after, Font::Small).x);
    draw_text_at(box.low, before, kText, Font::Small);
    draw_text_at(box.low + ImVec2(left + length + px(6), 0), after, kText, Font::Small);
    ImVec2 corner = box.low + ImVec2(left, px(3));
    for (size_t i = 1; i < kRamp.size(); ++i, corner.x += stop) {
      const ImU32 from = rgb(kRamp[i - 1]);
      const ImU32 to = rgb(kRamp[i]);
      canvas_.AddRectFilledMultiColor(corner, corner + ImVec2(stop, px(8)), from, to, to, from);
    }
  }

 private:
  Box place(float width) {
    const ImVec2 margin = {px(9), px(5)};
    const ImVec2 size = ImVec2(width, font_size(Font::Small)) + margin * 2;
    if (at_.x + size.x > viewport_.high.x) at_ = {viewport_.low.x + px(10), at_.y + size.y + px(5)};
    const Box box = {at_ + margin, at_ + size - margin};
    canvas_.AddRectFilled(at_, at_ + size, faded(kCard, 240), size.y);
    canvas_.AddRect(at_, at_ + size, kControl, size.y, 0, px(1));
    at_.x += size.x + px(5);
    return box;
  }

  Box viewport_;
  ImVec2 at_;
  ImDrawList& canvas_ = *ImGui::GetWindowDrawList();
};

/// The mean of some agents that are spread over the kind.
std::optional<ImU32> usual_color(const AgentColumns& group) {
  constexpr size_t kMostSamples = 200;
  const size_t samples = std::min(group.ids.size(), kMostSamples);
  if (samples == 0) return std::nullopt;
  std::array<float, 3> mean = {};
  for (size_t i = 0; i < samples; ++i) {
    for (size_t channel = 0; channel < mean.size(); ++channel) {
      const float value = group.color[channel][i * group.ids.size() / samples];
      mean[channel] += std::clamp(value, 0.0F, 255.0F) / static_cast<float>(samples);
    }
  }
  return color_of(mean);
}

void add_kind(Chips& chips, const View& view, KindId id) {
  const RenderState& scene = *view.scene;
  const Kind& kind = scene.model->kinds[id];
  const uint64_t count = view.now.counts[id];
  const bool as_it_looks = scene.tint.by == Tint::By::Look;
  chips.add(short_number(static_cast<double>(count)) + " " + kind.name,
            as_it_looks ? usual_color(scene.kinds[id]) : std::nullopt,
            count == 0 && !kind.actions.empty() ? kBad : kText);
  if (scene.tint.by != Tint::By::Action || kind.actions.empty()) return;
  for (size_t i = 0; i < kind.actions.size(); ++i) chips.add(kind.actions[i].name, rgb(swatch(i)));
  chips.add("no action", rgb(kIdle));
}

}  // namespace

void draw_ring(const UiContext& context, const Box& viewport, Point position, float size,
               ImU32 color) {
  ImGui::GetWindowDrawList()->AddCircle(on_screen(context, viewport, position),
                                        ring_radius(context, size), color, 48, px(2));
}

void draw_selection(const UiContext& context, const Box& viewport) {
  const Explanation* agent = context.selected();
  if (agent == nullptr) return;
  const AgentInfo& body = agent->info;
  const ImVec2 middle = on_screen(context, viewport, {body.x, body.y});
  const float radius = ring_radius(context, body.size);
  draw_senses(*agent, middle, context.camera.scale);
  draw_ring(context, viewport, {body.x, body.y}, body.size, kText);
  for (const SenseReport& sense : agent->senses) {
    if (const auto& last = sense.remembered)
      draw_tag(on_screen(context, viewport, as_seen_by(context, body, {(*last)[0], (*last)[1]})) -
                   ImVec2(0, px(22)),
               sense.name + " last seen", kMuted);
  }

  std::optional<Point> aim;
  if (agent->target) aim = {agent->target->x, agent->target->y};
  if (agent->point) aim = {(*agent->point)[0], (*agent->point)[1]};
  const ImVec2 there = aim ? on_screen(context, viewport, as_seen_by(context, body, *aim)) : middle;
  if (!agent->route.empty()) {
    draw_route(context, viewport, *agent);
  } else if (aim) {
    draw_aim(middle, radius, there);
  }
  // On the side away from the target, so as to hide neither.
  const float offset = (there.y > middle.y ? -1.0F : 1.0F) * (radius + px(13));
  if (agent->choice) draw_tag(middle + ImVec2(0, offset), *agent->choice, kChanged);
}

void draw_legend(const UiContext& context, const Box& viewport, bool is_density_map) {
  const RenderState& scene = context.scene();
  Chips chips(viewport);
  for (KindId kind = 0; kind < scene.kinds.size(); ++kind) add_kind(chips, *context.view, kind);
  if (scene.tint.by == Tint::By::Value) {
    chips.add_ramp(scene.tint.value + "   " + short_number(scene.lowest_tint),
                   short_number(scene.highest_tint));
  }
  if (scene.light < 0.5F) chips.add("night", {}, kMuted);
  if (scene.rain > 0) chips.add("rain", {}, kMuted);
  if (is_density_map) chips.add("density map: zoom in for agents", {}, kMuted);
}

}  // namespace droves::render
