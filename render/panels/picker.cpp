#include "render/panels/picker.h"

#include "host/cli/built_in.h"
#include "render/draw/picking.h"

namespace droves::render {
namespace {

uint64_t actors_in(Simulation& simulation) {
  const MetricRow row = simulation.row();
  uint64_t actors = 0;
  for (KindId kind = 0; kind < row.counts.size(); ++kind) {
    if (!simulation.model().kinds[kind].actions.empty()) actors += row.counts[kind];
  }
  return actors;
}

/// The most crowded of the first mornings. A large world stops sooner.
std::shared_ptr<const RenderState> preview_scene(const std::string& name, uint64_t seed,
                                                 const std::atomic<bool>& closing) {
  constexpr uint64_t kMostAgentTicks = 400'000;
  Simulation simulation(cli::built_in_initial_state(name, seed), preview_options({}));
  std::shared_ptr<const RenderState> best;
  uint64_t most = 0;
  while (!closing && simulation.agent_ticks() < kMostAgentTicks && simulation.clock().tick < 5000) {
    simulation.step();
    if (simulation.clock().since_dawn != 5 || actors_in(simulation) < most) continue;
    most = actors_in(simulation);
    best = shared_render_state(simulation);
  }
  return best ? best : shared_render_state(simulation);
}

/// Of a few agents on top, the position of the one that has most others in the picture around it.
Point busiest_position(const RenderState& scene, const Camera& camera) {
  constexpr size_t kMostTried = 100;
  const AgentColumns& group = scene.kinds[drawing_order(scene).back()];
  Camera moved = camera;
  Point best = camera.centre;
  size_t most = 0;
  for (size_t tried = 0; tried < std::min(group.x.size(), kMostTried); ++tried) {
    moved.track({group.x[tried], group.y[tried]}, scene.setup, 0.5F);
    size_t seen = 0;
    for (size_t row = 0; row < std::min(group.x.size(), 10 * kMostTried); ++row) {
      const Point at = moved.to_pixel({group.x[row], group.y[row]});
      if (at.x > 0 && at.y > 0 && at.x < camera.size.x && at.y < camera.size.y) ++seen;
    }
    if (seen > most) best = moved.centre;
    most = std::max(most, seen);
  }
  return best;
}

/// Near enough to make out the agents, with no edge of the world in sight.
Camera close_up(const RenderState& scene, Point size) {
  float largest = 0;
  for (const AgentColumns& group : scene.kinds) {
    if (!group.size.empty()) largest = std::max(largest, group.size.front());
  }
  Camera camera = Camera::whole(scene.setup, size);
  camera.scale = std::max({size.x / scene.setup.width, size.y / scene.setup.height,
                           largest > 0 ? px(16) / largest : 0});
  camera.centre = busiest_position(scene, camera);
  return camera;
}

}  // namespace

Picker::Picker(const std::function<void()>& wake) {
  std::vector<std::string> names;
  for (const BuiltIn& scenario : built_in_scenarios()) names.emplace_back(scenario.name);
  std::ranges::stable_partition(names,
                                [](const auto& name) { return name != cli::kBenchScenario; });
  for (const std::string& name : names) {
    Card& card = cards_.emplace_back();
    card.name = name;
    // Variations of one scenario would begin alike from one seed.
    card.scene.start(
        [this, name, seed = cards_.size()] { return preview_scene(name, seed, closing_); }, wake);
  }
}

bool Picker::draw_card(Card& card, Painter& painter, float width) {
  const ImVec2 inset = {px(10), px(10)};
  const Point picture = {std::max(width - 2 * inset.x, 1.0F), px(160)};
  ImGui::BeginGroup();
  const Box box = mouse_area("scenario/" + card.name, {width, px(262)});
  const bool clicked = ImGui::IsItemDeactivated() && ImGui::IsItemHovered();
  ImGui::GetWindowDrawList()->AddRectFilled(box.low, box.high,
                                            ImGui::IsItemHovered() ? kControl : kCard, px(8));
  if (const auto* scene = card.scene.result()) {
    const Model& model = *(*scene)->model;
    ImGui::SetCursorScreenPos(box.low + inset);
    ImGui::BeginGroup();
    if (card.camera.size != picture) card.camera = close_up(**scene, picture);
    show(card.picture.of(painter, *scene, card.camera), px(5));
    name_widget("picture/" + card.name);
    text(model.name, kText, Font::Strong);
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + picture.x);
    text(model.about, kMuted, Font::Small);
    ImGui::PopTextWrapPos();
    ImGui::EndGroup();
  }
  draw_text_at(box.at(0, 0) + ImVec2(inset.x, -px(21)), "droves view " + card.name, kAccent,
               Font::Small);
  ImGui::EndGroup();
  return clicked;
}

std::optional<std::string> Picker::draw(Painter& painter, bool closable) {
  const DialogBox box("Choose a scenario",
                      "Click one to watch it. To make one your own: droves new NAME mine.toml",
                      {980, 668}, closable);
  std::optional<std::string> chosen;
  if (box.closed()) chosen = "";
  ImGui::BeginChild("cards", {0, -px(34)});
  Grid grid(static_cast<int>(available_width() / px(280)));
  for (Card& card : cards_) {
    if (draw_card(card, painter, grid.next())) chosen = card.name;
  }
  ImGui::EndChild();
  const bool entered = text_field("path", "Or the path of a scenario or a snapshot", path_,
                                  available_width() - px(88));
  ImGui::SameLine();
  if ((button("Open", Accent::None, available_width()) || entered) && !path_.empty())
    chosen = path_;
  return chosen;
}

}  // namespace droves::render
