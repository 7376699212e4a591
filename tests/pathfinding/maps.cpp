#include "tests/pathfinding/maps.h"

#include <cmath>
#include <limits>
#include <queue>
#include <random>

namespace droves::pathfinding {

Map::Map(int width, int height, bool wrapping, const std::function<bool(int, int)>& is_blocked)
    : columns(width), rows(height), wraps(wrapping) {
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) blocked.push_back(is_blocked(x, y) ? 1 : 0);
  }
}

bool Map::is_free(int x, int y) const {
  if (wraps) return blocked[number({(x + columns) % columns, (y + rows) % rows})] == 0;
  return x >= 0 && y >= 0 && x < columns && y < rows && blocked[number({x, y})] == 0;
}

std::vector<double> Map::distances_to(Tile goal) const {
  std::vector<double> distances(blocked.size(), std::numeric_limits<double>::infinity());
  std::priority_queue<std::tuple<double, int, int>> open;
  distances[number(goal)] = 0;
  for (open.emplace(0, goal.x, goal.y); !open.empty();) {
    const auto [negated, x, y] = open.top();
    open.pop();
    if (-negated > distances[number({x, y})]) continue;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        if (!is_free(x + dx, y + dy) || !is_free(x + dx, y) || !is_free(x, y + dy)) continue;
        const Tile next{(x + dx + columns) % columns, (y + dy + rows) % rows};
        const double slowness =
            pace.empty() ? 1 : 0.5 / pace[number({x, y})] + 0.5 / pace[number(next)];
        const double distance = std::hypot(dx, dy) * slowness - negated;
        if (distance >= distances[number(next)]) continue;
        distances[number(next)] = distance;
        open.emplace(-distance, next.x, next.y);
      }
    }
  }
  return distances;
}

Map maze(int side, uint32_t seed) {
  Map map(side, side, false, [](int x, int y) { return x != 1 || y != 1; });
  std::mt19937 random(seed);
  for (std::vector<Tile> trail = {{1, 1}}; !trail.empty();) {
    const Tile here = trail.back();
    std::vector<Tile> nav;
    for (uint32_t way = 0; way < 4; ++way) {
      const Tile room = here + straight(way) * 2;
      if (std::min(room.x, room.y) > 0 && std::max(room.x, room.y) < side &&
          !map.is_free(room.x, room.y)) {
        nav.push_back(straight(way));
      }
    }
    if (nav.empty()) {
      trail.pop_back();
      continue;
    }
    const Tile way = nav[random() % nav.size()];
    map.blocked[map.number(here + way)] = map.blocked[map.number(here + way * 2)] = 0;
    trail.push_back(here + way * 2);
  }
  return map;
}

}  // namespace droves::pathfinding
