// Mouse picking: finds the agent at a position, in the order in which kinds are drawn.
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
  size_t row = 0;  ///< In its kind's columns.
};

/// The topmost agent that covers the position, or else the nearest whose edge is within `slack`, or
/// else the cell that is drawn there.
std::optional<Hit> agent_at(const RenderState& scene, Point position, float slack);

}  // namespace droves::render
