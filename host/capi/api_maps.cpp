// The functions of droves.h that find paths, cast rays, and read and set walls.
#include "host/capi/handle.h"
#include "host/inspect/map_queries.h"

using namespace droves;
using namespace droves::capi;

namespace {

MapView view_for(Game& game, const char* kind, uint64_t id) {
  return kind != nullptr ? MapView(game.simulation(), kind_in(game, kind), id)
                         : MapView(game.simulation());
}

MapView::Vec finite_point(float x, float y, const std::string& prefix = "") {
  finite_number(x, (prefix + "x").c_str());
  finite_number(y, (prefix + "y").c_str());
  return {x, y};
}

}  // namespace

droves_status droves_find_path(droves_sim* sim, const char* kind, uint64_t id, float from_x,
                               float from_y, float to_x, float to_y, const droves_point** bends,
                               size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(bends, "bends", count);
    const MapView::Vec from = finite_point(from_x, from_y, "from_");
    const MapView::Vec to = finite_point(to_x, to_y, "to_");
    const std::vector<MapView::Vec> path =
        view_for(loaded.game, kind, id).find_path(from, to, loaded.search_pool);
    loaded.path.clear();
    for (const MapView::Vec bend : path) loaded.path.push_back({bend.x, bend.y});
    result.set(loaded.path);
  });
}

droves_status droves_cast_ray(droves_sim* sim, float from_x, float from_y, float to_x, float to_y,
                              int32_t* hit, droves_point* end) {
  return with_game(sim, [&](Loaded& loaded) {
    non_null(hit, "hit");
    const MapView::Vec from = finite_point(from_x, from_y, "from_");
    const MapView::Vec to = finite_point(to_x, to_y, "to_");
    const std::optional<MapView::Vec> stop = MapView(loaded.game.simulation()).cast_ray(from, to);
    *non_null(end, "end") = {stop.value_or(to).x, stop.value_or(to).y};
    *hit = stop ? 1 : 0;
  });
}

droves_status droves_is_blocked(droves_sim* sim, const char* kind, uint64_t id, float x, float y,
                                int32_t* blocked) {
  return with_game(sim, [&](Loaded& loaded) {
    *non_null(blocked, "blocked") =
        view_for(loaded.game, kind, id).is_blocked(finite_point(x, y)) ? 1 : 0;
  });
}

droves_status droves_get_blocked(droves_sim* sim, const char* kind, uint64_t id,
                                 const uint8_t** tiles, size_t* count) {
  return with_game(sim, [&](Loaded& loaded) {
    const Result result(tiles, "tiles", count);
    result.set(loaded.blocked = view_for(loaded.game, kind, id).blocked_tiles());
  });
}

droves_status droves_set_blocked(droves_sim* sim, float x, float y, int32_t blocked) {
  return with_input(sim, [&](const Game& /*game*/) {
    return [blocked, at = finite_point(x, y)](Loaded& loaded, Timing) {
      const Command input =
          wall_input(loaded.game.model(), loaded.game.simulation().setup(), at, blocked != 0);
      loaded.game.apply({&input, 1});
    };
  });
}

droves_status droves_slide(droves_sim* sim, const char* kind, uint64_t id, float by_x, float by_y,
                           droves_point* end) {
  const auto prepare = [&](const Game& game) {
    return [id, end, of = kind_in(game, kind), by = finite_point(by_x, by_y, "by_")](Loaded& loaded,
                                                                                     Timing) {
      const auto [x, y] = MapView(loaded.game.simulation(), of, id).slide(by);
      const Command input = MoveAgent{loaded.game.model().kinds[of].name, id, x, y};
      loaded.game.apply({&input, 1});
      if (end != nullptr) *end = {x, y};
    };
  };
  return with_input(sim, prepare, end != nullptr);
}
