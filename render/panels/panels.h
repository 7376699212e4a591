// The parts of the window, each in a file of its name. workbench.cpp lays them out.
#pragma once

#include "render/panels/ui_context.h"
#include "render/ui/widgets.h"

namespace droves::render {

/// A part that remembers something from frame to frame.
class Panel : Pinned {
 public:
  virtual ~Panel() = default;
  virtual void draw(UiContext& context) = 0;
};

std::unique_ptr<Panel> make_stage();
std::unique_ptr<Panel> make_transport();
std::unique_ptr<Panel> make_editor();
std::unique_ptr<Panel> make_curve_editor();
std::unique_ptr<Panel> make_charts();
std::unique_ptr<Panel> make_inspector();
std::unique_ptr<Panel> make_generations();
// Dialogs.
std::unique_ptr<Panel> make_agent_editor();
std::unique_ptr<Panel> make_saved_generations();
std::unique_ptr<Panel> make_comparison();

// overlays.cpp: what is drawn over the board.
void draw_ring(const UiContext& context, const Box& stage, Point place, float size, ImU32 color);
void draw_selection(const UiContext& context, const Box& stage);
void draw_legend(const UiContext& context, const Box& stage, bool is_density_map);

// bands.cpp: what the directors hold.
void draw_gauges(const UiContext& context, const Box& stage);
void draw_courses(UiContext& context);

// reasons.cpp: the inspector's account of a choice.
void draw_reasons(UiContext& context, const Explanation& agent);

// belongings.cpp: more of the inspector.
void draw_bags(const AgentInfo& agent);
void draw_links(UiContext& context, const Explanation& agent);

// orders.cpp.
void draw_orders(UiContext& context, const Explanation& agent);
void steer_to(UiContext& context, Point place);
void steer_by_keys(UiContext& context);

// generations.cpp.
void draw_prompt(UiContext& context);

// keys.cpp.
void obey_keys(UiContext& context);
void draw_key_strip(const UiContext& context);
void draw_key_list(UiContext& context);

// transport.cpp.
void toggle_pause(UiContext& context);
/// Up or down a ladder of speeds, whose top rung is flat out.
void change_speed(UiContext& context, int rungs);
void toggle_flat_out(UiContext& context);

}  // namespace droves::render
