#include "render/draw/picking.h"

#include <cmath>
#include <numeric>

namespace droves::render {

std::vector<KindId> drawing_order(const RenderState& scene) {
  const Model& model = *scene.model;
  // A size that differs from agent to agent counts as small, so that the order holds still.
  const auto height = [&](KindId id) {
    const Kind& kind = model.kinds[id];
    if (kind.grid || !kind.actions.empty()) return std::pair(kind.grid ? 0 : 2, 0.0F);
    const bool is_fixed = (model.exprs.uses(kind.look.size) & ~uses::kParam) == 0;
    const float size =
        is_fixed ? static_cast<float>(model.exprs.evaluate(kind.look.size, scene.setup.params)) : 0;
    return std::pair(1, -maths::storable(size));
  };
  std::vector<KindId> order(model.kinds.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, height);
  return order;
}

std::optional<Hit> agent_at(const RenderState& scene, Point position, float slack) {
  std::optional<Hit> hit;
  float nearest = slack;
  for (const KindId kind : drawing_order(scene)) {
    const AgentColumns& group = scene.kinds[kind];
    const bool is_grid = scene.model->kinds[kind].grid.has_value();
    for (size_t row = 0; row < group.ids.size(); ++row) {
      const float dx = group.x[row] - position.x;
      const float dy = group.y[row] - position.y;
      const float radius = group.size[row] / 2;
      if (std::abs(dx) > radius + slack) continue;
      if (is_grid && std::max(std::abs(dx), std::abs(dy)) >= radius) continue;
      // A cell counts as only just within reach, so that any other agent in reach beats it.
      const float gap = is_grid ? slack : std::max(0.0F, std::sqrt(dx * dx + dy * dy) - radius);
      if (gap > nearest) continue;
      nearest = gap;
      hit = Hit{{scene.model->kinds[kind].name, group.ids[row]}, kind, row};
    }
  }
  return hit;
}

}  // namespace droves::render
