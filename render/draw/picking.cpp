#include "render/draw/picking.h"

#include <cmath>
#include <numeric>

namespace droves::render {

std::vector<KindId> drawing_order(const Model& model) {
  std::vector<KindId> order(model.kinds.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order,
                                [&](KindId kind) { return model.kinds[kind].actions.empty(); });
  return order;
}

std::optional<Hit> agent_at(const Board& board, Point place, float slack) {
  std::optional<Hit> hit;
  float nearest = slack;
  for (const KindId kind : drawing_order(*board.model)) {
    const Flock& flock = board.flocks[kind];
    for (size_t row = 0; row < flock.ids.size(); ++row) {
      const float dx = flock.x[row] - place.x;
      const float dy = flock.y[row] - place.y;
      const float radius = flock.size[row] / 2;
      if (std::abs(dx) > radius + slack) continue;
      const float gap = std::max(0.0F, std::sqrt(dx * dx + dy * dy) - radius);
      if (gap > nearest) continue;
      nearest = gap;
      hit = Hit{{board.model->kinds[kind].name, flock.ids[row]}, kind, row};
    }
  }
  return hit;
}

}  // namespace droves::render
