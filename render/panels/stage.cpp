// The board, and what the mouse does on it.
#include <fmt/format.h>

#include <cmath>

#include "render/draw/picking.h"
#include "render/panels/panels.h"

namespace droves::render {
namespace {

Point pointer_in(const Box& stage) {
  const ImVec2 at = ImGui::GetIO().MousePos - stage.low;
  return {at.x, at.y};
}

float slack_of(const Desk& desk) { return px(6) / desk.camera.scale; }

void steer_camera(Desk& desk, const Box& stage) {
  const ImGuiIO& io = ImGui::GetIO();
  const Setup& world = desk.board().setup;
  Camera& camera = desk.camera;
  camera.size = {stage.size().x, stage.size().y};
  if (desk.fitted) camera = Camera::whole(world, camera.size);
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    camera.zoom(std::pow(1.25F, io.MouseWheel), pointer_in(stage), world);
    desk.fitted = false;
  }
  if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, px(4))) {
    camera.pan({io.MouseDelta.x, io.MouseDelta.y}, world);
    desk.fitted = desk.following = false;
  }
  if (const Explanation* agent = desk.selected(); agent != nullptr && desk.following) {
    camera.track({agent->portrait.x, agent->portrait.y}, world);
  }
}

void draw_detail(const std::string& name, const std::string& value) {
  const Box line = reserve({px(170), font_size(Font::Small)});
  const float width = size_of(value, Font::Small).x;
  write_at(line.low, name, kMuted, Font::Small, line.size().x - width - px(8));
  write_at({line.high.x - width, line.low.y}, value, kText, Font::Small);
  mark("tooltip/" + name, value);
}

void draw_details(const Explanation& agent) {
  constexpr size_t kMostValues = 12;
  const std::vector<NamedValue>& values = agent.portrait.values;
  if (!agent.actions.empty()) draw_detail("action", agent.choice.value_or("none"));
  draw_detail("age", short_number(agent.portrait.age));
  for (size_t i = 0; i < std::min(values.size(), kMostValues); ++i) {
    draw_detail(values[i].name, values[i].label.value_or(short_number(values[i].value)));
  }
  if (values.size() > kMostValues) text("Click for the rest.", kMuted, Font::Small);
}

void draw_tooltip(const View& view, const Hit& hit) {
  const Board& board = *view.board;
  const Flock& flock = board.flocks[hit.kind];
  const std::string name = fmt::format("{} {}", hit.agent.kind, hit.agent.id);
  ImGui::BeginTooltip();
  text(name, kText, Font::Strong);
  mark("tooltip", name);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
  draw_detail("x", short_number(flock.x[hit.row]));
  draw_detail("y", short_number(flock.y[hit.row]));
  if (view.pointed && view.pointed->portrait.agent == hit.agent) {
    draw_details(*view.pointed);
  } else if (!flock.tint.empty() && board.tint.by == Tint::By::Value) {
    draw_detail(board.tint.value, short_number(flock.tint[hit.row]));
  }
  ImGui::PopStyleVar();
  ImGui::EndTooltip();
}

void use_tool(Desk& desk, const std::optional<Hit>& hit) {
  if (desk.tool == Tool::Remove) {
    if (hit) desk.session.remove(hit->agent);
  } else if (hit) {
    desk.select(hit->agent);
  } else {
    desk.watch.selected.reset();
  }
}

class Stage : public Panel {
 public:
  void draw(Desk& desk) override {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const Box stage = touch_area("board", ImGui::GetContentRegionAvail());
    const bool pointed = ImGui::IsItemHovered() && !ImGui::IsMouseDragging(0, px(4));
    const bool clicked = ImGui::IsItemDeactivated() && pointed &&
                         ImGui::GetIO().MouseDragMaxDistanceSqr[0] < px(4) * px(4);
    if (ImGui::IsItemActivated()) press(desk, stage);
    if (clicked) click(desk, stage);
    finish_click(desk);
    if (pointed && ImGui::IsMouseClicked(ImGuiMouseButton_Right)) {
      steer_to(desk, desk.camera.to_world(pointer_in(stage)));
    }
    steer_camera(desk, stage);

    ImGui::SetCursorScreenPos(corner);
    show(picture_.of(desk.painter, desk.view->board, desk.camera));
    draw_gauges(desk, stage);
    draw_selection(desk, stage);
    if (pointed && desk.tool != Tool::Drop) point(desk, stage);
    draw_legend(desk, stage, picture_.is_density_map());
  }

 private:
  // Who is meant is settled by the press, because agents walk on before the release.
  void press(const Desk& desk, const Box& stage) {
    pressed_ = agent_at(desk.board(), desk.camera.to_world(pointer_in(stage)), slack_of(desk));
  }

  void click(Desk& desk, const Box& stage) {
    const Point place = desk.camera.to_world(pointer_in(stage));
    const Setup& world = desk.board().setup;
    if (desk.tool == Tool::Drop) {
      const bool inside =
          place.x >= 0 && place.y >= 0 && place.x < world.width && place.y < world.height;
      if (inside) desk.session.drop(desk.brush, place.x, place.y);
    } else if (desk.view->watch.agents) {
      use_tool(desk, pressed_);
    } else {
      unanswered_ = place;
    }
  }

  // While the agents stay on the card, a click has to ask for one board through the host.
  void finish_click(Desk& desk) {
    if (!unanswered_) return;
    desk.watch.agents = true;
    if (!desk.view->watch.agents) return;
    use_tool(desk, agent_at(desk.board(), *unanswered_, slack_of(desk)));
    unanswered_.reset();
  }

  static void point(Desk& desk, const Box& stage) {
    const Board& board = desk.board();
    const auto hit = agent_at(board, desk.camera.to_world(pointer_in(stage)), slack_of(desk));
    if (!hit) return;
    const Flock& flock = board.flocks[hit->kind];
    draw_ring(desk, stage, {flock.x[hit->row], flock.y[hit->row]}, flock.size[hit->row],
              desk.tool == Tool::Remove ? kBad : faded(kText, 150));
    if (desk.can_afford_details()) desk.watch.pointed = hit->agent;
    draw_tooltip(*desk.view, *hit);
  }

  Picture picture_;
  std::optional<Hit> pressed_;
  std::optional<Point> unanswered_;
};

}  // namespace

std::unique_ptr<Panel> make_stage() { return std::make_unique<Stage>(); }

}  // namespace droves::render
