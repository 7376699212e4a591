#include "bindings/godot/native/looks.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace godot {
namespace {

/// Within 0.002, which no eye can tell, and several times as fast as the C library's.
float rough_sine(float angle) {
  constexpr float kTurnsPerRadian = std::numbers::inv_pi_v<float> / 2;
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves no fraction.
  float turns = angle * kTurnsPerRadian;
  turns -= (turns + kRounder) - kRounder;
  const float parabola = 8 * turns * (1 - 2 * std::abs(turns));
  return parabola * (0.775F + 0.225F * std::abs(parabola));
}

}  // namespace

Variant Looks::buffer(droves::Sim& sim, const char* kind, std::optional<float> blend, Space space,
                      bool turns) {
  using droves::Into;
  const auto read = [&](auto... into) {
    return blend ? sim.read_frame(kind, *blend, into...)
                 : sim.read(kind, DROVES_ANY_ORDER, into...);
  };
  const size_t rows =
      read(Into("x", x_), Into("y", y_), Into("heading", heading_), Into(kColumns[0], size_),
           Into(kColumns[1], red_), Into(kColumns[2], green_), Into(kColumns[3], blue_));
  std::span<float> values;
  Variant result = Variant::reals(rows * (space == Space::Plane ? 12 : 16), values);
  float* to = values.data();
  for (size_t i = 0; i < rows; ++i) {
    constexpr float kShare = 1.0F / 255;
    const float size = size_[i];
    const float along =
        turns ? size * rough_sine(heading_[i] + std::numbers::pi_v<float> / 2) : size;
    const float across = turns ? size * rough_sine(heading_[i]) : 0;
    const auto put = [&](auto... numbers) { ((*to++ = numbers), ...); };
    if (space == Space::Plane) {
      put(along, -across, 0.0F, x_[i], across, along, 0.0F, y_[i]);
    } else {
      put(along, 0.0F, -across, x_[i], 0.0F, size, 0.0F, 0.0F, across, 0.0F, along, y_[i]);
    }
    put(red_[i] * kShare, green_[i] * kShare, blue_[i] * kShare, 1.0F);
  }
  return result;
}

}  // namespace godot
