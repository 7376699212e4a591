// The colours that pictures and their legends share, and what a model's agents can be coloured by.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "host/inspect/render_state.h"

namespace droves::render {

/// All are 0xRRGGBB.
inline constexpr uint32_t kBackdrop = 0x0d1016;
/// While agents are coloured by a value or an action, the ground gives up its own colour.
inline constexpr uint32_t kNeutralGround = 0x1c222d;
/// From low to high. Lightness rises all the way, so it reads without colour vision too.
inline constexpr std::array<uint32_t, 5> kRamp = {0x4a55d0, 0x9a58d8, 0xe8659c, 0xff9e5e, 0xffec8a};
inline constexpr std::array<uint32_t, 10> kSwatches = {0x5fd0a0, 0xffc94d, 0xff6b6b, 0x62aefc,
                                                       0xc08cff, 0xff9d52, 0x55dbe6, 0xf58fd0,
                                                       0xb9dc5c, 0xe8e0d0};
inline constexpr uint32_t kIdle = 0x7c8698;

constexpr uint32_t swatch(size_t index) { return kSwatches[index % kSwatches.size()]; }

/// Red, green and blue, from 0 to 1.
constexpr std::array<float, 3> channels_of(uint32_t color) {
  const auto channel = [color](uint32_t shift) {
    return static_cast<float>(color >> shift & 0xffU) / 255;
  };
  return {channel(16), channel(8), channel(0)};
}

/// Their looks, their actions if any has one, then each value that any kind has.
std::vector<Tint> tints_of(const Model& model);

/// "look", "action", or the value's name.
std::string name_of(const Tint& tint);

/// For `--color`; empty gives the looks. Throws an InputError that lists the names if need be.
Tint tint_named(const Model& model, const std::string& name);

}  // namespace droves::render
