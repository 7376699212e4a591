// The 2D camera: which part of the world a picture shows. x runs to the right and y down.
#pragma once

#include <algorithm>

#include "model/state.h"

namespace droves::render {

struct Point {
  float x = 0;
  float y = 0;
  bool operator==(const Point&) const = default;
};

/// Pixels count from the picture's top left corner.
struct Camera {
  Point size = {1, 1};  ///< Of the picture, in pixels.
  Point centre = {};    ///< In the world.
  float scale = 1;      ///< Pixels for one unit of the world.
  bool operator==(const Camera&) const = default;

  /// All of the world, with a margin for agents that stand on its edge.
  static Camera whole(const Setup& world, Point size) {
    constexpr float kFilled = 0.94F;
    return {size,
            {world.width / 2, world.height / 2},
            kFilled * std::min(size.x / world.width, size.y / world.height)};
  }

  Point to_pixel(Point position) const {
    return {size.x / 2 + (position.x - centre.x) * scale,
            size.y / 2 + (position.y - centre.y) * scale};
  }
  Point to_world(Point pixel) const {
    return {centre.x + (pixel.x - size.x / 2) / scale, centre.y + (pixel.y - size.y / 2) / scale};
  }

  /// Leaves what is under `pixel` where it is.
  void zoom(float factor, Point pixel, const Setup& world) {
    constexpr float kClosest = 400;
    const float fitting = whole(world, size).scale;
    const Point before = to_world(pixel);
    scale = std::clamp(scale * factor, fitting / 2, std::max(kClosest, 8 * fitting));
    const Point after = to_world(pixel);
    centre = {centre.x + before.x - after.x, centre.y + before.y - after.y};
  }

  /// Moves the picture by this many pixels, but never loses sight of the world.
  void pan(Point by, const Setup& world) {
    centre = {std::clamp(centre.x - by.x / scale, 0.0F, world.width),
              std::clamp(centre.y - by.y / scale, 0.0F, world.height)};
  }

  /// Centres on the position, as far as that keeps this share of the picture, on each side of its
  /// middle, inside the world.
  void track(Point position, const Setup& world, float inside = 0.47F) {
    const auto along = [&](float wanted, float side, float pixels) {
      const float reach = std::min(inside * pixels / scale, side / 2);
      return std::clamp(wanted, reach, side - reach);
    };
    centre = {along(position.x, world.width, size.x), along(position.y, world.height, size.y)};
  }
};

}  // namespace droves::render
