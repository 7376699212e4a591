// The viewport, which shows the world and handles the mouse there: pan, zoom, select, drop, remove,
// and paint walls.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "host/inspect/map_queries.h"
#include "render/draw/picking.h"
#include "render/panels/panels.h"
#include "render/ui/captions.h"

namespace droves::render {
namespace {

Point pointer_in(const Box& viewport) {
  const ImVec2 at = ImGui::GetIO().MousePos - viewport.low;
  return {at.x, at.y};
}

float slack_of(const UiContext& context) { return px(6) / context.camera.scale; }

void steer_camera(UiContext& context, const Box& viewport) {
  const ImGuiIO& io = ImGui::GetIO();
  const Setup& world = context.scene().setup;
  Camera& camera = context.camera;
  camera.size = {viewport.size().x, viewport.size().y};
  if (context.fitted) camera = Camera::whole(world, camera.size);
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    camera.zoom(std::pow(1.25F, io.MouseWheel), pointer_in(viewport), world);
    context.fitted = false;
  }
  if (context.tool != Tool::Wall && ImGui::IsItemActive() &&
      ImGui::IsMouseDragging(ImGuiMouseButton_Left, px(4))) {
    camera.pan({io.MouseDelta.x, io.MouseDelta.y}, world);
    context.fitted = context.following = false;
  }
  if (const Explanation* agent = context.selected(); agent != nullptr && context.following) {
    camera.track({agent->info.x, agent->info.y}, world);
  }
}

void draw_detail(const std::string& name, const std::string& value) {
  const Box line = reserve({px(170), font_size(Font::Small)});
  const float width = text_size(value, Font::Small).x;
  draw_text_at(line.low, name, kMuted, Font::Small, line.size().x - width - px(8));
  draw_text_at({line.high.x - width, line.low.y}, value, kText, Font::Small);
  name_widget("tooltip/" + name, value);
}

void draw_details(const Explanation& agent) {
  constexpr size_t kMostValues = 12;
  const std::vector<NamedValue>& values = agent.info.values;
  if (!agent.actions.empty()) draw_detail("action", agent.choice.value_or("none"));
  draw_detail("age", short_number(agent.info.age));
  for (size_t i = 0; i < std::min(values.size(), kMostValues); ++i) {
    draw_detail(values[i].name, values[i].label.value_or(short_number(values[i].value)));
  }
  if (values.size() > kMostValues) text("Click for the rest.", kMuted, Font::Small);
}

void draw_tooltip(const View& view, const Hit& hit) {
  const RenderState& scene = *view.scene;
  const AgentColumns& group = scene.kinds[hit.kind];
  const std::string name = fmt::format("{} {}", hit.agent.kind, hit.agent.id);
  ImGui::BeginTooltip();
  text(name, kText, Font::Strong);
  name_widget("tooltip", name);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
  draw_detail("x", short_number(group.x[hit.row]));
  draw_detail("y", short_number(group.y[hit.row]));
  if (view.pointed && view.pointed->info.agent == hit.agent) {
    draw_details(*view.pointed);
  } else if (!group.tint.empty() && scene.tint.by == Tint::By::Value) {
    draw_detail(scene.tint.value, short_number(group.tint[hit.row]));
  }
  ImGui::PopStyleVar();
  ImGui::EndTooltip();
}

void use_tool(UiContext& context, const std::optional<Hit>& hit) {
  if (context.tool == Tool::Remove) {
    if (hit)
      context.session.post(&SessionController::edit, RemoveAgent{hit->agent.kind, hit->agent.id});
  } else if (hit) {
    context.select(hit->agent);
  } else {
    context.watch.selected.reset();
  }
}

/// A stroke builds walls or, if it begins on one, takes them down.
class WallBrush {
 public:
  void paint(UiContext& context, Point position, bool begins) {
    const RenderState& scene = context.scene();
    const Model& model = context.model();
    const auto columns = static_cast<float>(model.tile_columns);
    if (begins) {
      const float row =
          tile_along(position.y, scene.setup.height, static_cast<float>(model.tile_rows));
      builds_ = !maths::holds(table_value(
          *scene.walls, row * columns + tile_along(position.x, scene.setup.width, columns)));
      last_ = position;
      painted_.reset();
    }
    // The pointer may have passed many tiles since the last frame.
    const float tiles =
        std::hypot(position.x - last_.x, position.y - last_.y) * columns / scene.setup.width;
    const uint32_t steps = maths::to_count(std::min(4 * tiles, 4 * columns)) + 1;
    for (uint32_t i = 1; i <= steps; ++i) {
      const float share = static_cast<float>(i) / static_cast<float>(steps);
      const pathfinding::Vec at{std::lerp(last_.x, position.x, share),
                                std::lerp(last_.y, position.y, share)};
      if (at.x < 0 || at.y < 0 || at.x >= scene.setup.width || at.y >= scene.setup.height) continue;
      const SetValue input = wall_input(model, scene.setup, at, builds_);
      if (std::exchange(painted_, input.id) != input.id)
        context.session.post(&SessionController::edit, input);
    }
    last_ = position;
  }

 private:
  bool builds_ = true;
  Point last_;
  std::optional<uint64_t> painted_;  ///< The last cell.
};

class Viewport : public Panel {
 public:
  void draw(UiContext& context) override {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const Box viewport = mouse_area("board", ImGui::GetContentRegionAvail());
    const bool pointed = ImGui::IsItemHovered() && !ImGui::IsMouseDragging(0, px(4));
    const bool clicked = ImGui::IsItemDeactivated() && pointed &&
                         ImGui::GetIO().MouseDragMaxDistanceSqr[0] < px(4) * px(4);
    if (ImGui::IsItemActivated()) press(context, viewport);
    if (!context.can_paint_walls() && context.tool == Tool::Wall) context.tool = Tool::Select;
    if (context.tool == Tool::Wall && ImGui::IsItemActive())
      brush_.paint(context, context.camera.to_world(pointer_in(viewport)),
                   ImGui::IsItemActivated());
    if (clicked && context.tool != Tool::Wall) click(context, viewport);
    finish_click(context);
    if (pointed && ImGui::IsMouseClicked(ImGuiMouseButton_Right)) {
      steer_to(context, context.camera.to_world(pointer_in(viewport)));
    }
    steer_camera(context, viewport);

    ImGui::SetCursorScreenPos(corner);
    show(picture_.of(context.painter, context.view->scene, context.camera));
    draw_captions(context, viewport);
    draw_gauges(context, viewport);
    draw_selection(context, viewport);
    if (pointed && context.tool != Tool::Drop && context.tool != Tool::Wall)
      point(context, viewport);
    SpriteCache& sprites = context.painter.sprites();
    draw_legend(context.scene(), context.view->now.counts, sprites, viewport,
                picture_.is_density_map());
    if (const auto note = sprites.take_note()) context.notify(Notice::Level::Info, {{}, *note});
  }

 private:
  void draw_captions(UiContext& context, const Box& viewport) const {
    context.watch.labels.reset();
    if (context.captions_hidden) return;
    draw_tracers(context.scene(), context.view->tracers, context.camera, viewport);
    context.watch.labels = label_query(context.camera, picture_.widest_actor());
    if (!context.watch.labels) return;
    draw_action_labels(context.model(), context.view->labels, context.camera, viewport,
                       context.watch.selected);
  }

  // Who is meant is settled by the press, because agents walk on before the release.
  void press(const UiContext& context, const Box& viewport) {
    pressed_ =
        agent_at(context.scene(), context.camera.to_world(pointer_in(viewport)), slack_of(context));
  }

  void click(UiContext& context, const Box& viewport) {
    const Point position = context.camera.to_world(pointer_in(viewport));
    const Setup& world = context.scene().setup;
    if (context.tool == Tool::Drop) {
      const bool inside = position.x >= 0 && position.y >= 0 && position.x < world.width &&
                          position.y < world.height;
      if (inside)
        context.session.post(&SessionController::edit,
                             DropAgent{context.brush, position.x, position.y});
    } else if (context.view->watch.agents) {
      use_tool(context, pressed_);
    } else {
      unanswered_ = position;
    }
  }

  // While the agents stay on the GPU, a click has to ask for one scene through the host.
  void finish_click(UiContext& context) {
    if (!unanswered_) return;
    context.watch.agents = true;
    if (!context.view->watch.agents) return;
    use_tool(context, agent_at(context.scene(), *unanswered_, slack_of(context)));
    unanswered_.reset();
  }

  static void point(UiContext& context, const Box& viewport) {
    const RenderState& scene = context.scene();
    const auto hit =
        agent_at(scene, context.camera.to_world(pointer_in(viewport)), slack_of(context));
    if (!hit) return;
    const AgentColumns& group = scene.kinds[hit->kind];
    draw_ring(context, viewport, {group.x[hit->row], group.y[hit->row]}, group.size[hit->row],
              context.tool == Tool::Remove ? kBad : faded(kText, 150));
    if (context.can_afford_details()) context.watch.pointed = hit->agent;
    draw_tooltip(*context.view, *hit);
  }

  CachedPicture picture_;
  WallBrush brush_;
  std::optional<Hit> pressed_;
  std::optional<Point> unanswered_;
};

}  // namespace

std::unique_ptr<Panel> make_viewport() { return std::make_unique<Viewport>(); }

}  // namespace droves::render
