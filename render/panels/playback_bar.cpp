// The playback bar: play, pause, speed and the timeline.
#include <fmt/format.h>

#include <cmath>

#include "render/panels/panels.h"
#include "render/ui/plots.h"

namespace droves::render {
namespace {

constexpr std::array<double, 11> kSpeeds = {1, 2, 5, 15, 30, 60, 120, 250, 500, 1000, 2000};

void set_speed(UiContext& context, std::optional<double> speed) {
  context.speed = speed;
  context.session.set_speed(speed);
}

void draw_play_button(UiContext& context) {
  const Box box = mouse_area("play", {px(40), px(40)});
  if (ImGui::IsItemActivated()) toggle_pause(context);
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddCircleFilled(box.at(0.5F, 0.5F), box.size().x / 2,
                         ImGui::IsItemHovered() ? kText : kAccent);
  if (context.view->paused) {
    canvas.AddTriangleFilled(box.at(0.38F, 0.71F), box.at(0.73F, 0.5F), box.at(0.38F, 0.29F),
                             kPanel);
  } else {
    canvas.AddRectFilled(box.at(0.325F, 0.7F), box.at(0.45F, 0.3F), kPanel);
    canvas.AddRectFilled(box.at(0.55F, 0.7F), box.at(0.675F, 0.3F), kPanel);
  }
}

std::string pace_text(const UiContext& context) {
  const View& view = *context.view;
  const std::string reached = short_number(std::round(view.ticks_per_second));
  if (!context.speed) return view.paused ? "flat out" : reached + " ticks/s";
  const bool lags =
      !view.paused && view.ticks_per_second > 0 && view.ticks_per_second < 0.8 * *context.speed;
  return (lags ? reached + " of " : "") + short_number(*context.speed) + " ticks/s";
}

void draw_speed_buttons(UiContext& context) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), 0});
  if (button("Step")) context.session.post(&SessionController::step, 1);
  ImGui::SameLine();
  if (button("Slower")) change_speed(context, -1);
  ImGui::SameLine();
  if (button("Faster")) change_speed(context, 1);
  ImGui::SameLine();
  if (button("Flat out", context.speed ? Accent::None : Accent::Lit)) toggle_flat_out(context);
  ImGui::PopStyleVar();
}

void draw_clock(const UiContext& context) {
  const Clock& clock = context.scene().clock;
  const Box box = reserve({px(190), px(40)});
  draw_text_at(box.low, "Day " + short_number(clock.day), kText, Font::Title);
  draw_text_at(box.low + ImVec2(0, px(25)),
               fmt::format("tick {}  ·  {}", clock.tick, pace_text(context)), kMuted, Font::Small);
}

/// The number of agents that have actions, over time. It is the backdrop of the timeline.
Trace population(const UiContext& context) {
  const History& history = *context.view->history;
  Trace trace = {history.ticks, std::vector<float>(history.ticks.size()), true};
  const std::vector<Kind>& kinds = context.model().kinds;
  for (size_t kind = 0; kind < std::min(kinds.size(), history.series.size()); ++kind) {
    if (kinds[kind].actions.empty()) continue;
    for (size_t row = 0; row < trace.values.size(); ++row) {
      trace.values[row] += history.series[kind].values[row];
    }
  }
  if (!trace.ticks.empty()) {
    trace.ticks.insert(trace.ticks.begin(), context.view->timeline.first_tick);
    trace.values.insert(trace.values.begin(), trace.values.front());
    trace.ticks.push_back(context.view->timeline.last_tick);
    trace.values.push_back(trace.values.back());
  }
  return trace;
}

class PlaybackBar : public Panel {
 public:
  void draw(UiContext& context) override {
    const float top = ImGui::GetCursorPosY();
    draw_play_button(context);
    ImGui::SameLine(0, px(12));
    ImGui::SetCursorPosY(top + px(8));
    ImGui::BeginGroup();
    draw_speed_buttons(context);
    ImGui::EndGroup();
    ImGui::SameLine(0, px(18));
    ImGui::SetCursorPosY(top);
    draw_clock(context);
    ImGui::SameLine();
    ImGui::SetCursorPosY(top);
    draw_timeline(context);
  }

 private:
  void draw_timeline(UiContext& context) {
    const TimelineView& timeline = context.view->timeline;
    const Box card = mouse_area("timeline", {available_width(), px(40)});
    const Box plot = {card.low + ImVec2(px(8), px(8)), card.high - ImVec2(px(8), 0)};
    const double length = std::max(timeline.last_tick - timeline.first_tick, 1U);
    const auto across = [&](uint32_t tick) {
      return static_cast<float>((tick - timeline.first_tick) / length);
    };
    const double pointer = (ImGui::GetIO().MousePos.x - plot.low.x) / plot.size().x;
    const uint32_t pointed =
        timeline.first_tick + std::llround(std::clamp(pointer, 0.0, 1.0) * length);
    if (ImGui::IsItemActive()) sought_.change(std::min(pointed, timeline.last_tick));
    if (const auto tick = sought_.due(ImGui::IsItemActive(), context.view->serial)) {
      context.session.seek(*tick);
    }
    tooltip(
        fmt::format("Go to tick {}. Playing on from there repeats the run, with your edits, which "
                    "are marked in yellow.",
                    pointed));

    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(card.low, card.high, kCard, px(5));
    if (timeline.last_tick > timeline.first_tick) {
      draw_trace(plot, population(context), timeline.first_tick, timeline.last_tick, kAccent);
    }
    const std::string caption = "Timeline: drag to go back";
    const float indent = std::max(0.0F, (plot.size().x - text_size(caption, Font::Small).x) / 2);
    draw_text_at(plot.at(0, 0) + ImVec2(indent, -px(16)), caption, kMuted, Font::Small,
                 plot.size().x);
    float last_edit = -1;
    for (const uint32_t tick : timeline.edits) {
      const ImVec2 foot = plot.at(across(tick), 0);
      if (tick < timeline.first_tick || foot.x < last_edit + 1) continue;
      canvas.AddRectFilled(foot - ImVec2(px(1), px(9)), foot + ImVec2(px(1), 0), kChanged);
      last_edit = foot.x;
    }
    const float now = plot.at(across(sought_.shown(context.scene().clock.tick)), 0).x;
    canvas.AddRectFilled({now, card.low.y}, card.high, faded(kPanel, 140));
    canvas.AddRectFilled({now - px(2), card.low.y}, {now + px(2), card.high.y}, kText, px(2));
  }

  DraggedValue<uint32_t> sought_;
};

}  // namespace

void toggle_pause(UiContext& context) {
  if (context.view->paused) return context.session.post(&SessionController::resume);
  context.session.pause();
}

void change_speed(UiContext& context, int steps) {
  const auto top = std::ssize(kSpeeds);
  const auto now =
      context.speed ? std::ranges::lower_bound(kSpeeds, *context.speed) - kSpeeds.begin() : top;
  const auto next = std::clamp<ptrdiff_t>(now + steps, 0, top);
  set_speed(context, next < top ? std::optional(kSpeeds[next]) : std::nullopt);
}

void toggle_flat_out(UiContext& context) {
  set_speed(context, context.speed ? std::nullopt : context.options.speed);
  if (!context.speed) context.session.post(&SessionController::resume);
}

std::unique_ptr<Panel> make_playback_bar() { return std::make_unique<PlaybackBar>(); }

}  // namespace droves::render
