// The panels of the window, each in a file of its name. session_ui.cpp lays them out.
#pragma once

#include <algorithm>
#include <memory>

#include "render/panels/ui_context.h"
#include "render/ui/widgets.h"

namespace droves::render {

/// A part that remembers something from frame to frame.
class Panel : NonCopyable {
 public:
  virtual ~Panel() = default;
  virtual void draw(UiContext& context) = 0;
};

std::unique_ptr<Panel> make_viewport();
std::unique_ptr<Panel> make_playback_bar();
std::unique_ptr<Panel> make_editor();
std::unique_ptr<Panel> make_curve_editor();
std::unique_ptr<Panel> make_charts();
std::unique_ptr<Panel> make_inspector();
std::unique_ptr<Panel> make_generations();
// Dialogs.
std::unique_ptr<Panel> make_agent_editor();
std::unique_ptr<Panel> make_saved_generations();
std::unique_ptr<Panel> make_comparison();

// overlays.cpp: what is drawn over the viewport.
void draw_ring(const UiContext& context, const Box& viewport, Point position, float size,
               ImU32 color);
void draw_selection(const UiContext& context, const Box& viewport);

// directors.cpp: the bands that the directors keep their subjects in.
void draw_gauges(const UiContext& context, const Box& viewport);
void draw_director_charts(UiContext& context);

// decision.cpp: the inspector's account of a choice.
void draw_decision(UiContext& context, const Explanation& agent);

// bags_and_links.cpp: more of the inspector.
void draw_bags(const AgentInfo& agent);
void draw_links(UiContext& context, const Explanation& agent);

// orders.cpp.
void draw_orders(UiContext& context, const Explanation& agent);
void steer_to(UiContext& context, Point position);
void steer_by_keys(UiContext& context);

// generations.cpp.
void draw_prompt(UiContext& context);

// keys.cpp.
void handle_keys(UiContext& context);
void draw_key_strip(const UiContext& context);
void draw_key_list(UiContext& context);

// playback_bar.cpp.
void toggle_pause(UiContext& context);
/// Moves so many steps along the list of speeds, the last of which is flat out.
void change_speed(UiContext& context, int steps);
void toggle_flat_out(UiContext& context);

// For a picture of a world other than the one that is running.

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
