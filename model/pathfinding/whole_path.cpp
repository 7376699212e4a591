#include "model/pathfinding/whole_path.h"

#include "model/pathfinding/queries.h"

namespace droves::pathfinding {

SearchPool::Shape search_pool_shape(uint32_t columns, uint32_t rows, uint32_t small,
                                    uint32_t large) {
  return {small, large, (columns / table::kSectorSide + 1) * (rows / table::kSectorSide + 1)};
}

std::vector<uint32_t> make_search_pool(uint32_t columns, uint32_t rows) {
  const SearchPool::Shape shape = search_pool_shape(columns, rows, 1, 1);
  std::vector<uint32_t> words = {shape.small, shape.large, shape.sectors};
  words.resize(shape.words());
  return words;
}

std::vector<Vec> whole_path(const Maps& maps, Vec from, Vec goal, float reach, float radius,
                            Route route) {
  constexpr size_t kMostBends = 100'000;
  const NavGrid nav(maps.ground);
  from = nearest_free(nav, from);
  const Vec end = detail::end_for(nav, from, goal, reach);
  if (end.x < 0 || !fits_through(NavGrid(maps.paths), from, goal, reach)) return {};
  const MoveRequest request{.goal = goal, .reach = reach, .radius = radius};
  const detail::Follower follower(nav, maps, request, route, end);
  follower.resume(from);
  std::vector<Vec> bends = {from};
  while (bends.size() < kMostBends) {
    const Vec aim = follower.aim_from(from);
    Vec leg = detail::leg_between(nav, from, aim);
    const float spare = (Route::kRoughTiles - 1) * nav.tile_size().x;
    const bool is_cut = (route.bends[0] & Route::kIsRough) != 0 && length(leg) > spare;
    const SweepResult swept =
        sweep(nav, from, leg * (1 / length(leg)), is_cut ? length(leg) - spare : 0, AtWall::Stop);
    if (is_cut) leg = leg * (swept.length / length(leg));
    from = is_cut ? swept.position : aim;
    bends.push_back(bends.size() == 1 && !nav.wraps ? from : bends.back() + leg);
    if (route.bends[0] == 0 || far_goal(nav, goal, reach).is_in_reach_from(nav, nav.tile_at(from)))
      break;
    pop_front(route.bends);
  }
  return bends;
}

}  // namespace droves::pathfinding
