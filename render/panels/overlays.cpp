// The overlays on the viewport: the selected agent's senses, target and path.
#include <cmath>
#include <map>

#include "model/geometry.h"
#include "render/panels/panels.h"
#include "render/ui/captions.h"

namespace droves::render {
namespace {

ImVec2 on_screen(const UiContext& context, const Box& viewport, Point position) {
  const Point pixel = context.camera.to_pixel(position);
  return viewport.low + ImVec2(pixel.x, pixel.y);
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

}  // namespace droves::render
