#include "render/draw/density.h"

#include <algorithm>

#include "render/draw/palette.h"

namespace droves::render {
namespace {

using Color = std::array<float, 3>;

Color mix(Color from, const Color& to, float share) {
  for (size_t i = 0; i < from.size(); ++i) from[i] += (to[i] - from[i]) * share;
  return from;
}

Color on_ramp(const Board& board, float value) {
  const float width = board.highest_tint - board.lowest_tint;
  const float share = width > 0 ? (value - board.lowest_tint) / width : 0.5F;
  const float along = (kRamp.size() - 1) * (share > 0 ? std::min(share, 1.0F) : 0);
  const size_t stop = std::min(static_cast<size_t>(along), kRamp.size() - 2);
  return mix(channels_of(kRamp[stop]), channels_of(kRamp[stop + 1]),
             along - static_cast<float>(stop));
}

Color painted(const Board& board, const Flock& flock, size_t row, Paint paint) {
  if (paint == Paint::Ramp) return on_ramp(board, flock.tint[row]);
  if (paint == Paint::Swatches) {
    const auto action = static_cast<size_t>(flock.tint[row]);
    return channels_of(action == 0 ? kIdle : swatch(action - 1));
  }
  Color own = {};
  for (size_t i = 0; i < own.size(); ++i)
    own[i] = std::clamp(flock.color[i][row] / 255, 0.0F, 1.0F);
  return paint == Paint::Look ? own : mix({}, mix(own, channels_of(kIdle), 0.6F), 0.5F);
}

}  // namespace

Paint paint_of(const Board& board, KindId kind) {
  if (board.tint.by == Tint::By::Look) return Paint::Look;
  if (board.flocks[kind].tint.empty()) return Paint::Dimmed;
  return board.tint.by == Tint::By::Value ? Paint::Ramp : Paint::Swatches;
}

void Cells::clear(int new_width, int new_height) {
  width = new_width;
  height = new_height;
  sums.assign(size_t{4} * width * height, 0);
}

void Cells::add(const Board& board, KindId kind, const Camera& camera) {
  const Flock& flock = board.flocks[kind];
  const Paint paint = paint_of(board, kind);
  const Point count = {static_cast<float>(width), static_cast<float>(height)};
  const Point per_pixel = {count.x / camera.size.x, count.y / camera.size.y};
  for (size_t row = 0; row < flock.x.size(); ++row) {
    const Point pixel = camera.to_pixel({flock.x[row], flock.y[row]});
    const Point cell = {pixel.x * per_pixel.x, (camera.size.y - pixel.y) * per_pixel.y};
    const bool is_seen = cell.x >= 0 && cell.y >= 0 && cell.x < count.x && cell.y < count.y;
    if (!is_seen || flock.size[row] <= 0) continue;
    const float radius = flock.size[row] * camera.scale / 2;
    const Color color = painted(board, flock, row, paint);
    float* sum = &sums[4 * (static_cast<size_t>(cell.y) * width + static_cast<size_t>(cell.x))];
    for (size_t i = 0; i < color.size(); ++i) sum[i] += color[i] * radius * radius;
    sum[3] += radius * radius;
  }
}

}  // namespace droves::render
