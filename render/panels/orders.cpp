// Gives orders to the selected agent, and steers the player's agent by mouse or keys.
#include <cctype>

#include "render/panels/panels.h"
#include "render/session/controller.h"

namespace droves::render {
namespace {

struct Player {
  AgentId agent;
  Point position;
  float size = 0;
};

/// The selected agent if it can be steered, or else one that can and is alone of its kind.
std::optional<Player> player_of(const UiContext& context) {
  const Model& model = context.model();
  if (const Explanation* selected = context.selected()) {
    const AgentInfo& body = selected->info;
    if (steering_action(model, model.kinds[kind_named(model, body.agent.kind)]) != nullptr) {
      return Player{body.agent, {body.x, body.y}, body.size};
    }
  }
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    const AgentColumns& group = context.scene().kinds[kind];
    if (group.ids.size() != 1 || steering_action(model, model.kinds[kind]) == nullptr) continue;
    return Player{{model.kinds[kind].name, group.ids[0]}, {group.x[0], group.y[0]}, group.size[0]};
  }
  return std::nullopt;
}

void send(UiContext& context, const std::function<Point(const Player&)>& position_for) {
  const std::optional<Player> player = player_of(context);
  if (!player) {
    return context.notify(
        Notice::Level::Info,
        {{},
         "there is nobody to steer: select an agent that has an action whose 'to' is "
         "two of its own vars"});
  }
  const Point position = position_for(*player);
  context.session.order(
      steering_order(context.model(), context.scene().setup, player->agent, position.x, position.y)
          .value());
}

}  // namespace

void steer_to(UiContext& context, Point position) {
  send(context, [&](const Player&) { return position; });
}

void steer_by_keys(UiContext& context) {
  Point way;
  for (const ImWchar typed : ImGui::GetIO().InputQueueCharacters) {
    const int key = typed < 0x80 ? std::tolower(typed) : 0;
    if (key == 'j' || key == 'l') way.x += key == 'l' ? 1 : -1;
    if (key == 'i' || key == 'k') way.y += key == 'k' ? 1 : -1;
  }
  if (way == Point{}) return;
  send(context, [&](const Player& player) {
    const float stride = std::max(3 * player.size, px(32) / context.camera.scale);
    return Point{player.position.x + way.x * stride, player.position.y + way.y * stride};
  });
}

void draw_orders(UiContext& context, const Explanation& agent) {
  if (agent.actions.empty()) return;
  const AgentId& who = agent.info.agent;
  std::vector<std::string> names(agent.actions.size());
  std::ranges::transform(agent.actions, names.begin(), &ActionReport::name);
  const std::string shown =
      agent.obeying ? "Under orders: " + agent.choice.value() : "Give an order";
  if (const auto chosen = dropdown("order", shown, names, available_width())) {
    context.session.order({who.kind, who.id, names[*chosen]});
  }
  const Model& model = context.model();
  if (steering_action(model, model.kinds[kind_named(model, who.kind)]) == nullptr) return;
  paragraph("Steer it with a right-click, or with I, J, K and L.", kMuted, Font::Small);
}

}  // namespace droves::render
