// What the panels of one session share. Each keeps the rest of its state to itself.
#pragma once

#include <array>
#include <functional>
#include <numeric>

#include "host/terrain/ground.h"
#include "render/draw/painter.h"
#include "render/session/session.h"

namespace droves::render {

/// What a click in the viewport does.
enum class Tool : uint8_t { Select, Drop, Remove, Wall };

enum class Dialog : uint8_t { None, Picker, Keys, Prompt, AgentEditor, Generations, Comparison };

/// The tabs on the right.
enum RightTab : uint8_t { kCharts, kInspector };

struct UiContext {
  Session& session;
  Painter& painter;
  const SessionOptions& options;  ///< Its `on_view` asks for a frame, from any thread.
  std::function<void(Notice::Level, const Diagnostic&)> notify;

  std::shared_ptr<const View> view = session.view();
  Watch watch = view->watch;                  ///< Goes to the session after each frame.
  std::optional<double> speed = view->speed;  ///< Ahead of the view's while a tick is slow.
  Camera camera = {};
  bool fitted = true;  ///< The camera shows the whole world, whatever its size.
  bool following = false;
  Tool tool = Tool::Select;
  Genome brush = {};  ///< What `Tool::Drop` drops, and the agent editor edits.
  size_t right_tab = kCharts;
  bool panels_hidden = false;
  bool captions_hidden = false;  ///< Action labels and tracers.
  Dialog dialog = Dialog::None;
  std::array<std::string, 2> compared = {};  ///< Saved generations, by name.

  const RenderState& scene() const { return *view->scene; }
  const Model& model() const { return *scene().model; }

  bool can_paint_walls() const { return model().terrain && model().terrain->wall_var; }

  /// Null while the view is still that of an earlier selection, and if the agent is dead.
  const Explanation* selected() const {
    const bool current = view->selected && view->selected->info.agent == watch.selected;
    return current ? &*view->selected : nullptr;
  }

  /// Whether to ask for niceties that read the whole world, and would slow a large one as it runs.
  bool can_afford_details() const {
    constexpr uint64_t kMostAgents = 20'000;
    const std::vector<uint64_t>& counts = view->now.counts;
    return view->paused || std::reduce(counts.begin(), counts.end()) <= kMostAgents;
  }

  void select(const AgentId& agent) {
    watch.selected = agent;
    following = true;
    right_tab = kInspector;
  }

  void close_dialog() {
    const bool undecided = view->generation.ended && dialog != Dialog::Prompt;
    dialog = undecided ? Dialog::Prompt : Dialog::None;
  }
};

}  // namespace droves::render
