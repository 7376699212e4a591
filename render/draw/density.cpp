#include "render/draw/density.h"

#include <algorithm>

#include "render/draw/tints.h"

namespace droves::render {
namespace {

using Color = std::array<float, 3>;

Color mix(Color from, const Color& to, float share) {
  for (size_t i = 0; i < from.size(); ++i) from[i] += (to[i] - from[i]) * share;
  return from;
}

Color on_ramp(const RenderState& scene, float value) {
  const float width = scene.highest_tint - scene.lowest_tint;
  const float share = width > 0 ? (value - scene.lowest_tint) / width : 0.5F;
  const float along = (kRamp.size() - 1) * (share > 0 ? std::min(share, 1.0F) : 0);
  const size_t stop = std::min(static_cast<size_t>(along), kRamp.size() - 2);
  return mix(channels_of(kRamp[stop]), channels_of(kRamp[stop + 1]),
             along - static_cast<float>(stop));
}

Color painted(const RenderState& scene, const AgentColumns& group, size_t row, ColorSource paint) {
  if (paint == ColorSource::Ramp) return on_ramp(scene, group.tint[row]);
  if (paint == ColorSource::Swatches) {
    const auto action = static_cast<size_t>(group.tint[row]);
    return channels_of(action == 0 ? kIdle : swatch(action - 1));
  }
  Color own = {};
  for (size_t i = 0; i < own.size(); ++i)
    own[i] = std::clamp(group.color[i][row] / 255, 0.0F, 1.0F);
  return paint == ColorSource::Look ? own : mix({}, mix(own, channels_of(kIdle), 0.6F), 0.5F);
}

}  // namespace

ColorSource color_source_of(const RenderState& scene, KindId kind) {
  if (scene.tint.by == Tint::By::Look) return ColorSource::Look;
  if (scene.kinds[kind].tint.empty()) return ColorSource::Dimmed;
  return scene.tint.by == Tint::By::Value ? ColorSource::Ramp : ColorSource::Swatches;
}

void DensityGrid::clear(int new_width, int new_height) {
  width = new_width;
  height = new_height;
  sums.assign(size_t{4} * width * height, 0);
}

void DensityGrid::add(const RenderState& scene, KindId kind, const Camera& camera) {
  const AgentColumns& group = scene.kinds[kind];
  const ColorSource paint = color_source_of(scene, kind);
  const Point count = {static_cast<float>(width), static_cast<float>(height)};
  const Point per_pixel = {count.x / camera.size.x, count.y / camera.size.y};
  for (size_t row = 0; row < group.x.size(); ++row) {
    const Point pixel = camera.to_pixel({group.x[row], group.y[row]});
    const Point cell = {pixel.x * per_pixel.x, (camera.size.y - pixel.y) * per_pixel.y};
    const bool is_seen = cell.x >= 0 && cell.y >= 0 && cell.x < count.x && cell.y < count.y;
    if (!is_seen || group.size[row] <= 0) continue;
    const float radius = group.size[row] * camera.scale / 2;
    const Color color = painted(scene, group, row, paint);
    float* sum = &sums[4 * (static_cast<size_t>(cell.y) * width + static_cast<size_t>(cell.x))];
    for (size_t i = 0; i < color.size(); ++i) sum[i] += color[i] * radius * radius;
    sum[3] += radius * radius;
  }
}

}  // namespace droves::render
