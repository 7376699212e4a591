// Which agent is where in a picture.
#pragma once

#include <optional>
#include <vector>

#include "host/inspect/render_state.h"
#include "render/draw/camera.h"

namespace droves::render {

/// From the bottom up: grids, things that only lie there with the larger first, then kinds that
/// act.
std::vector<KindId> drawing_order(const RenderState& scene);

struct Hit {
  AgentId agent;
  KindId kind = 0;
  size_t row = 0;  ///< In its flock.
};

/// The topmost agent that covers the place, or else the nearest whose edge is within `slack`, or
/// else the cell that is drawn there.
std::optional<Hit> agent_at(const RenderState& scene, Point place, float slack);

}  // namespace droves::render
