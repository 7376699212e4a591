// Sums agents into the cells of a density map on the processor. A software renderer takes over ten
// times as long to do the same with points.
#pragma once

#include <vector>

#include "host/inspect/render_state.h"
#include "render/draw/camera.h"

namespace droves::render {

/// Where a kind's colours come from, as the vertex shader numbers them.
enum class ColorSource : uint8_t { Look, Ramp, Swatches, Dimmed };
ColorSource color_source_of(const RenderState& scene, KindId kind);

/// Cells that cover a camera's picture, from the bottom row up.
struct DensityGrid {
  int width = 0;
  int height = 0;
  std::vector<float> sums;  ///< For each: red, green and blue weighted by area, then the area.

  void clear(int new_width, int new_height);
  /// As the shaders do with DENSITY defined.
  void add(const RenderState& scene, KindId kind, const Camera& camera);
};

}  // namespace droves::render
