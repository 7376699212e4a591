#include "render/panels/picker.h"

#include "host/cli/built_in.h"

namespace droves::render {
namespace {

/// A few days in, when there is more to see than founders. A large world stops sooner.
std::shared_ptr<const Board> glimpse(const std::string& name) {
  constexpr uint64_t kMostAgentTicks = 200'000;
  Simulation simulation(cli::built_in_origin(name), for_a_glance({}));
  while (simulation.agent_ticks() < kMostAgentTicks) {
    const Clock clock = simulation.clock();
    if ((clock.day >= 20 && clock.since_dawn == 5) || clock.tick >= 5000) break;
    simulation.step();
  }
  return still_of(simulation);
}

/// Near enough to make out the agents, with no edge of the world in sight.
Camera close_up(const Board& board, Point size) {
  float largest = 0;
  for (const Flock& flock : board.flocks) {
    if (!flock.size.empty()) largest = std::max(largest, flock.size.front());
  }
  Camera camera = Camera::whole(board.setup, size);
  camera.scale = std::max({size.x / board.setup.width, size.y / board.setup.height,
                           largest > 0 ? px(12) / largest : 0});
  return camera;
}

}  // namespace

Picker::Picker(const std::function<void()>& wake) {
  for (const BuiltIn& scenario : built_in_scenarios()) {
    Card& card = cards_.emplace_back();
    card.name = scenario.name;
    card.board.start([name = card.name] { return glimpse(name); }, wake);
  }
}

bool Picker::draw_card(Card& card, Painter& painter, float width) {
  const ImVec2 inset = {px(10), px(10)};
  const Point picture = {std::max(width - 2 * inset.x, 1.0F), px(160)};
  ImGui::BeginGroup();
  const Box box = touch_area("scenario/" + card.name, {width, px(262)});
  const bool clicked = ImGui::IsItemDeactivated() && ImGui::IsItemHovered();
  ImGui::GetWindowDrawList()->AddRectFilled(box.low, box.high,
                                            ImGui::IsItemHovered() ? kControl : kCard, px(8));
  if (const auto* board = card.board.result()) {
    const Model& model = *(*board)->model;
    ImGui::SetCursorScreenPos(box.low + inset);
    ImGui::BeginGroup();
    show(card.picture.of(painter, *board, close_up(**board, picture)), px(5));
    mark("picture/" + card.name);
    text(model.name, kText, Font::Strong);
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + picture.x);
    text(model.about, kMuted, Font::Small);
    ImGui::PopTextWrapPos();
    ImGui::EndGroup();
  }
  write_at(box.at(0, 0) + ImVec2(inset.x, -px(21)), "droves view " + card.name, kAccent,
           Font::Small);
  ImGui::EndGroup();
  return clicked;
}

std::optional<std::string> Picker::draw(Painter& painter, bool closable) {
  const DialogBox box(
      "Choose a scenario",
      "To make one your own:  droves new NAME mine.toml, then  droves view mine.toml", {980, 640},
      closable);
  std::optional<std::string> chosen;
  if (box.closed()) chosen = "";
  Grid grid(static_cast<int>(room() / px(280)));
  for (Card& card : cards_) {
    if (draw_card(card, painter, grid.next())) chosen = card.name;
  }
  return chosen;
}

}  // namespace droves::render
