// A picture of a world other than the one that is running.
#pragma once

#include "render/panels/panels.h"

namespace droves::render {

/// For a world that is only looked at. It leaves the GPU and the other cores to the session.
inline SimulationOptions preview_options(SimulationOptions options) {
  options.backend = Backend::Cpu;
  options.threads = 1;
  return options;
}

inline std::shared_ptr<const RenderState> shared_render_state(Simulation& simulation) {
  return std::make_shared<const RenderState>(take_render_state(simulation));
}

inline void show_whole(CachedPicture& picture, Painter& painter,
                       const std::shared_ptr<const RenderState>& scene, ImVec2 size) {
  const Point pixels = {std::max(size.x, 1.0F), std::max(size.y, 1.0F)};
  show(picture.of(painter, scene, Camera::whole(scene->setup, pixels)), px(8));
}

}  // namespace droves::render
