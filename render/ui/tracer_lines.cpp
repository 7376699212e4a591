// Draws emitted events: a line from the emitter to the other agent, or else a ring.
#include <cmath>

#include "model/geometry.h"
#include "render/ui/captions.h"

namespace droves::render {
namespace {

constexpr size_t kMostTracersDrawn = 3000;

bool touches(const Box& viewport, ImVec2 a, ImVec2 b, float margin) {
  return std::max(a.x, b.x) > viewport.low.x - margin &&
         std::max(a.y, b.y) > viewport.low.y - margin &&
         std::min(a.x, b.x) < viewport.high.x + margin &&
         std::min(a.y, b.y) < viewport.high.y + margin;
}

/// `age` runs from 0 to 1. A dark edge makes it show on any ground.
void draw_tracer(ImVec2 from, std::optional<ImVec2> to, ImU32 color, float age, float ring) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const auto alpha = static_cast<uint32_t>(255 * (1 - age * age));
  for (const auto& [paint, width] :
       {std::pair{faded(kShade, alpha / 2), px(4)}, {faded(color, alpha), px(2)}}) {
    if (to) {
      canvas.AddLine(from, *to, paint, width);
      canvas.AddCircleFilled(*to, std::min(ring / 2, px(2)) + width / 2, paint, 10);
    } else {
      canvas.AddCircle(from, ring * (1 + 2 * age), paint, 24, width);
    }
  }
}

}  // namespace

ImU32 tracer_color(size_t name) {
  // Warm colours come first, because most ground is green or blue.
  constexpr std::array<size_t, kSwatches.size()> kOrder = {2, 1, 7, 6, 5, 4, 9, 3, 8, 0};
  return rgb(swatch(kOrder[name % kOrder.size()]));
}

void draw_tracers(const RenderState& scene, std::span<const Tracer> tracers, const Camera& camera,
                  const Box& viewport) {
  const auto to_screen = [&](float x, float y) {
    const Point pixel = camera.to_pixel({x, y});
    return viewport.low + ImVec2(pixel.x, pixel.y);
  };
  const auto way = [&](float from, float to, float side) {
    return scene.model->world.wraps ? geometry::shortest(to - from, side) : to - from;
  };
  const float ring = std::clamp(camera.scale, px(2), px(10));
  size_t drawn = 0;
  // The newest go first, as they are the ones to keep if there are too many.
  for (size_t i = tracers.size(); i-- > 0 && drawn < kMostTracersDrawn;) {
    const Tracer& tracer = tracers[i];
    const float x = tracer.from[0];
    const float y = tracer.from[1];
    const ImVec2 from = to_screen(x, y);
    std::optional<ImVec2> to;
    if (const auto& other = tracer.to) {
      to = to_screen(x + way(x, (*other)[0], scene.setup.width),
                     y + way(y, (*other)[1], scene.setup.height));
    }
    if (!touches(viewport, from, to.value_or(from), 3 * ring)) continue;
    const float age = static_cast<float>(scene.clock.tick - tracer.tick) / kTracerTicks;
    draw_tracer(from, to, tracer_color(tracer.name), age, ring);
    ++drawn;
  }
}

}  // namespace droves::render
