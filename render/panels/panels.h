// The parts of the window, each in a file of its name. workbench.cpp lays them out.
#pragma once

#include "render/panels/ui_context.h"
#include "render/ui/widgets.h"

namespace droves::render {

/// A part that remembers something from frame to frame.
class Panel : Pinned {
 public:
  virtual ~Panel() = default;
  virtual void draw(Desk& desk) = 0;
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
void draw_ring(const Desk& desk, const Box& stage, Point place, float size, ImU32 color);
void draw_selection(const Desk& desk, const Box& stage);
void draw_legend(const Desk& desk, const Box& stage, bool is_density_map);

// bands.cpp: what the directors hold.
void draw_gauges(const Desk& desk, const Box& stage);
void draw_courses(Desk& desk);

// reasons.cpp: the inspector's account of a choice.
void draw_reasons(Desk& desk, const Explanation& agent);

// belongings.cpp: more of the inspector.
void draw_bags(const Portrait& agent);
void draw_links(Desk& desk, const Explanation& agent);

// orders.cpp.
void draw_orders(Desk& desk, const Explanation& agent);
void steer_to(Desk& desk, Point place);
void steer_by_keys(Desk& desk);

// generations.cpp.
void draw_prompt(Desk& desk);

// keys.cpp.
void obey_keys(Desk& desk);
void draw_key_strip(const Desk& desk);
void draw_key_list(Desk& desk);

// transport.cpp.
void toggle_pause(Desk& desk);
/// Up or down a ladder of speeds, whose top rung is flat out.
void change_speed(Desk& desk, int rungs);
void toggle_flat_out(Desk& desk);

}  // namespace droves::render
