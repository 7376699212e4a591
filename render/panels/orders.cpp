// Telling an agent what to do, and steering the player.
#include <cctype>

#include "render/panels/panels.h"
#include "render/session/steering.h"

namespace droves::render {
namespace {

struct Player {
  AgentId agent;
  Point place;
  float size = 0;
};

/// The selected agent if it can be steered, or else one that can and is alone of its kind.
std::optional<Player> player_of(const Desk& desk) {
  const Model& model = desk.model();
  if (const Explanation* selected = desk.selected()) {
    const Portrait& body = selected->portrait;
    if (steering_action(model, model.kinds[kind_named(model, body.agent.kind)]) != nullptr) {
      return Player{body.agent, {body.x, body.y}, body.size};
    }
  }
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    const Flock& flock = desk.board().flocks[kind];
    if (flock.ids.size() != 1 || steering_action(model, model.kinds[kind]) == nullptr) continue;
    return Player{{model.kinds[kind].name, flock.ids[0]}, {flock.x[0], flock.y[0]}, flock.size[0]};
  }
  return std::nullopt;
}

void send(Desk& desk, const std::function<Point(const Player&)>& place_for) {
  const std::optional<Player> player = player_of(desk);
  if (!player) {
    return desk.tell(Notice::Level::Info,
                     {{},
                      "there is nobody to steer: select an agent that has an action whose 'to' is "
                      "two of its own vars"});
  }
  const Point place = place_for(*player);
  desk.session.order(
      steering_order(desk.model(), desk.board().setup, player->agent, place.x, place.y).value());
}

}  // namespace

void steer_to(Desk& desk, Point place) {
  send(desk, [&](const Player&) { return place; });
}

void steer_by_keys(Desk& desk) {
  Point way;
  for (const ImWchar typed : ImGui::GetIO().InputQueueCharacters) {
    const int key = typed < 0x80 ? std::tolower(typed) : 0;
    if (key == 'j' || key == 'l') way.x += key == 'l' ? 1 : -1;
    if (key == 'i' || key == 'k') way.y += key == 'k' ? 1 : -1;
  }
  if (way == Point{}) return;
  send(desk, [&](const Player& player) {
    const float stride = std::max(3 * player.size, px(32) / desk.camera.scale);
    return Point{player.place.x + way.x * stride, player.place.y + way.y * stride};
  });
}

void draw_orders(Desk& desk, const Explanation& agent) {
  if (agent.actions.empty()) return;
  const AgentId& who = agent.portrait.agent;
  std::vector<std::string> names(agent.actions.size());
  std::ranges::transform(agent.actions, names.begin(), &ActionReport::name);
  const std::string shown =
      agent.obeying ? "Under orders: " + agent.choice.value() : "Give an order";
  if (const auto chosen = choose("order", shown, names, room())) {
    desk.session.order({who.kind, who.id, names[*chosen]});
  }
  const Model& model = desk.model();
  if (steering_action(model, model.kinds[kind_named(model, who.kind)]) == nullptr) return;
  paragraph("Steer it with a right-click, or with I, J, K and L.", kMuted, Font::Small);
}

}  // namespace droves::render
