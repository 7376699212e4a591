// The user interface of one session: it owns the session, and lays out the panels that show it.
#pragma once

#include "render/panels/notices.h"
#include "render/panels/panels.h"

namespace droves::render {

class SessionUi : NonCopyable {
 public:
  /// Throws as `Session` does.
  SessionUi(InitialState initial, SessionOptions options, Painter& painter, Notices& notices);

  /// Takes the session's latest view, and passes on its notices.
  void refresh();
  /// Within a frame of the `Gui`.
  void draw();

  UiContext& context() { return context_; }

 private:
  void prompt_at_end();
  void ask_for_next_view();
  void draw_top_bar();
  void draw_tools();
  void draw_middle(float top, float height);
  void draw_dialog();

  SessionOptions options_;
  Session session_;
  UiContext context_;
  Watch asked_;
  uint64_t last_notice_ = 0;
  bool told_of_copying_ = false;
  /// The tick and seed of the end that has had its prompt.
  std::optional<std::array<uint64_t, 2>> prompted_;
  size_t left_tab_ = 0;

  std::unique_ptr<Panel> viewport_ = make_viewport();
  std::unique_ptr<Panel> playback_bar_ = make_playback_bar();
  std::array<std::unique_ptr<Panel>, 2> left_ = {make_editor(), make_generations()};
  std::array<std::unique_ptr<Panel>, 2> right_ = {make_charts(), make_inspector()};
  std::unique_ptr<Panel> agent_editor_ = make_agent_editor();
  std::unique_ptr<Panel> saved_generations_ = make_saved_generations();
  std::unique_ptr<Panel> comparison_ = make_comparison();
};

}  // namespace droves::render
