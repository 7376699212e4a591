// What is written over a picture of the world, in the window and by `render` alike: the legend,
// each agent's action, and tracers for emitted events.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "host/inspect/action_labels.h"
#include "host/inspect/render_state.h"
#include "host/inspect/tracers.h"
#include "render/draw/sprite_sheet.h"
#include "render/draw/tints.h"
#include "render/ui/widgets.h"

namespace droves::render {

inline constexpr ImU32 kShade = rgb(kBackdrop, 205);

/// A few words on a dark ground.
void draw_tag(ImVec2 middle, const std::string& words, ImU32 color);

/// Empty while the widest agent that has actions is too few pixels wide for a label.
std::optional<LabelQuery> label_query(const Camera& camera, float widest_actor);
/// Leaves out those that would overlap, and the agent that is `skipped`.
void draw_action_labels(const Model& model, std::span<const ActionLabel> labels,
                        const Camera& camera, const Box& viewport,
                        const std::optional<AgentId>& skipped = {});

/// For one of `Model::emits`.
ImU32 tracer_color(size_t name);
void draw_tracers(const RenderState& scene, std::span<const Tracer> tracers, const Camera& camera,
                  const Box& viewport);

/// `counts` is by kind.
void draw_legend(const RenderState& scene, std::span<const uint64_t> counts, SpriteCache& sprites,
                 const Box& viewport, bool is_density_map);

}  // namespace droves::render
