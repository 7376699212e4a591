// A navigation table with no engine, and walks on it that plain Dijkstra judges.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "model/pathfinding/nav_editor.h"
#include "model/pathfinding/whole_path.h"
#include "tests/pathfinding/maps.h"

namespace droves::pathfinding {

class Course {
 public:
  /// Every wall is opaque.
  explicit Course(Map of, float tile = 1)
      : map(std::move(of)),
        editor(NavShape{static_cast<uint32_t>(map.columns), static_cast<uint32_t>(map.rows),
                        tile * static_cast<float>(map.columns), tile * static_cast<float>(map.rows),
                        map.wraps, !map.pace.empty()}),
        pool_(make_search_pool(map.columns, map.rows)),
        tile_(tile) {
    editor.set({{0, 0}, {map.columns, map.rows}}, {map.blocked, map.blocked, map.pace});
    editor.finish();
  }

  const Table& words() const { return editor.table().words(); }
  NavGrid nav() const { return NavGrid(words().data()); }
  Maps maps() { return {words().data(), words().data(), pool_.data()}; }

  Vec middle(Tile tile) const {
    return Vec{static_cast<float>(tile.x) + 0.5F, static_cast<float>(tile.y) + 0.5F} * tile_;
  }
  bool is_free(Vec place) const { return map.blocked[map.number(nav().tile_at(place))] == 0; }

  Tile any_tile() {
    return {static_cast<int>(random() % map.columns), static_cast<int>(random() % map.rows)};
  }
  Tile any_free_tile() {
    for (;;) {
      if (const Tile tile = any_tile(); map.is_free(tile.x, tile.y)) return tile;
    }
  }

  /// Copies a tile of `map` into the table, which then needs a `finish`.
  void copy(Tile tile) {
    const auto blocked = std::span(map.blocked).subspan(map.number(tile), 1);
    const auto pace =
        map.pace.empty() ? std::span<float>() : std::span(map.pace).subspan(map.number(tile), 1);
    editor.set({tile, tile + Tile{1, 1}}, {blocked, blocked, pace});
  }

  /// The time taken, in tiles at a pace of 1. Every tick must end on a free tile, and the last on
  /// the goal.
  double time_to_walk(Vec place, Vec goal, float tiles_a_tick, double least) {
    double sum = 0;
    Route route;
    for (int tick = 0; place.x != goal.x || place.y != goal.y; ++tick) {
      const StepResult step =
          walk(nav(), maps(), place, {MoveRequest::Mode::To, tiles_a_tick * tile_, 0, goal}, route);
      const float apart = length(nav().offset(place, step.position));
      if (!is_free(step.position) || apart > step.moved + 1e-3F * tile_ || tick > 5 * least + 9) {
        ADD_FAILURE() << "at " << place.x << ", " << place.y << " on tick " << tick;
        break;
      }
      place = step.position;
      sum += step.spent / tile_;
    }
    return sum;
  }

  /// No walk may take more than `worst` times the least. Returns how many had a way to go.
  int check_walks(int goals, int starts, double worst) {
    int walks = 0;
    for (int i = 0; i < goals; ++i) {
      const Tile goal = any_free_tile();
      const std::vector<double> times = map.distances_to(goal);
      for (int j = 0; j < starts; ++j) {
        const Tile start = any_free_tile();
        const double least = times[map.number(start)];
        EXPECT_EQ(nav().region(start) == nav().region(goal), std::isfinite(least));
        if (!std::isfinite(least) || least == 0) continue;
        ++walks;
        const float speed = std::array{0.3F, 1.0F, 7.0F, 1e30F}[j % 4];
        EXPECT_LE(time_to_walk(middle(start), middle(goal), speed, least), worst * least);
      }
    }
    return walks;
  }

  Map map;
  NavEditor editor;
  std::mt19937 random{1};

 private:
  std::vector<uint32_t> pool_;
  float tile_;
};

}  // namespace droves::pathfinding
