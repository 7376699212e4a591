// Path following over columns, for the kinds that avoid walls or other agents. The CPU and a GPU
// both run this code, which calls model/pathfinding/. Collision avoidance follows, in crowds.h.
#pragma once

#include "kernels/bytecode/memory_ops.h"
#include "kernels/device/scan.h"
#include "model/limits.h"
#include "model/pathfinding/walk.h"

namespace droves::kernels {

/// Of a `pathfinding::Steering`. A kind that never moves has none, and one that has no goals has
/// only the velocity.
struct SteeringColumns {
  ColumnId velocity_x = kNoColumn;
  ColumnId velocity_y = kNoColumn;
  ColumnId gait = kNoColumn;
  ColumnId lag = kNoColumn;
  ColumnId detour = kNoColumn;
};

/// A kind that has a radius.
struct BodyColumns {
  ColumnId x = kNoColumn;
  ColumnId y = kNoColumn;
  ColumnId radius = kNoColumn;
  ColumnId layer = kNoColumn;     ///< Missing if it is 0.
  SteeringColumns last = {};      ///< Copies, which stay as they were while the walkers steer.
  ColumnId intent_x = kNoColumn;  ///< Missing if the kind never moves.
  ColumnId intent_y = kNoColumn;
  ColumnId widest = kNoColumn;  ///< By world, 64 bits: the inverted bits of the largest radius.
  ColumnId starts = kNoColumn;
  ColumnId edges = kNoColumn;  ///< The first of two.
  Grid grid = {};
};

/// Where to find the ref, in `WalkJob::tables`, of a table's first word.
struct TableRef {
  ColumnId column = kNoColumn;
  uint32_t is_by_agent = 0;  ///< Else it is by world.
};

/// A kind with a radius takes two launches. The first finds every intended step, and the second
/// adjusts each step while all agents are still at their old positions.
struct WalkJob {
  uint32_t bends = 0;  ///< This is the second launch.
  uint32_t wraps = 0;
  ColumnId worlds = kNoColumn;  ///< Refs. Missing if there is one world.
  ColumnId widths = kNoColumn;  ///< By world, as is `heights`.
  ColumnId heights = kNoColumn;
  TableRef ground;  ///< Missing on open ground, as is `paths`.
  TableRef paths;
  ColumnId tables = kNoColumn;

  // The `MoveRequest`.
  ColumnId mode = kNoColumn;
  ColumnId speed = kNoColumn;
  ColumnId turned = kNoColumn;
  ColumnId goal_x = kNoColumn;
  ColumnId goal_y = kNoColumn;
  ColumnId reach = kNoColumn;
  ColumnId radius = kNoColumn;  ///< May be missing, as may the next two.
  ColumnId reviews = kNoColumn;
  ColumnId stop_short = kNoColumn;
  ColumnId drawn = kNoColumn;
  ColumnId low_x =
      kNoColumn;  ///< Of its position. Missing unless that is extended, as are those below.
  ColumnId low_y = kNoColumn;

  // The results.
  ColumnId to_x = kNoColumn;
  ColumnId to_y = kNoColumn;
  ColumnId to_low_x = kNoColumn;
  ColumnId to_low_y = kNoColumn;
  ColumnId heading = kNoColumn;  ///< May be missing, as may the next three.
  ColumnId moved = kNoColumn;
  ColumnId spent = kNoColumn;
  ColumnId route = kNoColumn;  ///< The first of `route_words`.
  uint32_t route_words = 0;

  SteeringColumns steering;
  ColumnId headway_x = kNoColumn;  ///< The rest of its steering, which others do not read.
  ColumnId headway_y = kNoColumn;
  BodyColumns own;
  uint32_t body_kinds = 0;
  BodyColumns bodies[limits::kKindsWithRadius];
};

DROVES_INLINE const uint32_t* table_of(const WalkJob& job, TableRef ref, uint32_t* const* columns,
                                       uint32_t world, uint32_t row) {
  if (ref.column == kNoColumn) return nullptr;
  return columns[job.tables] + (columns[ref.column][ref.is_by_agent != 0 ? row : world] - 1);
}

DROVES_INLINE pathfinding::NavGrid nav_grid_of(const WalkJob& job, uint32_t* const* columns,
                                               uint32_t world, uint32_t row) {
  return {table_of(job, job.ground, columns, world, row), from_bits(columns[job.widths][world]),
          from_bits(columns[job.heights][world]), job.wraps != 0};
}

class Walker {
 public:
  DROVES_INLINE Walker(const WalkJob& job, uint32_t* const* columns, uint32_t row)
      : job_(job), columns_(columns), row_(row) {}

  /// Unless it may plan, it leaves a step that needs a plan to `run_deferred`.
  template <bool kPlans = true>
  DROVES_INLINE void run() const {
    const auto mode = static_cast<pathfinding::MoveRequest::Mode>(columns_[job_.mode][row_]);
    if (mode != pathfinding::MoveRequest::Mode::Stay) return follow_path<kPlans>(mode);
    if (job_.own.radius == kNoColumn) return;
    put(job_.to_x, job_.to_y, pair(job_.own.x, job_.own.y, row_));
    put(job_.to_low_x, job_.to_low_y, pair(job_.low_x, job_.low_y, row_));
    put(job_.own.intent_x, job_.own.intent_y, {});
  }

  DROVES_INLINE void run_deferred() const {
    if (columns_[job_.mode][row_] != kDeferred) return;
    columns_[job_.mode][row_] = static_cast<uint32_t>(pathfinding::MoveRequest::Mode::To);
    follow_path<true>(pathfinding::MoveRequest::Mode::To);
  }

  /// The words of the map with which a step begins.
  struct FirstReads {
    const uint32_t* own;
    const uint32_t* pace;
    const uint32_t* goal;
  };
  DROVES_INLINE FirstReads first_reads() const {
    const pathfinding::NavGrid ground = nav();
    const uint32_t* tiles = ground.words() + pathfinding::table::kHeader;
    const uint32_t own = ground.index_of(ground.tile_at(pair(job_.own.x, job_.own.y, row_)));
    const uint32_t goal = ground.index_of(ground.tile_at(pair(job_.goal_x, job_.goal_y, row_)));
    return {tiles + own,
            ground.has_paces() ? ground.words() + ground.words()[pathfinding::table::kPaces] + own
                               : tiles,
            tiles + goal};
  }

 private:
  static constexpr uint32_t kDeferred = 0xffffffffU;  ///< In place of a mode, between the two.

  DROVES_INLINE float number(ColumnId column, uint32_t row) const {
    return from_bits(columns_[column][row]);
  }
  DROVES_INLINE pathfinding::Vec pair(ColumnId x, ColumnId y, uint32_t row) const {
    return x != kNoColumn ? pathfinding::Vec{number(x, row), number(y, row)} : pathfinding::Vec{};
  }
  DROVES_INLINE void put(ColumnId column, float value) const {
    if (column != kNoColumn) columns_[column][row_] = to_bits(value);
  }
  DROVES_INLINE void put(ColumnId x, ColumnId y, pathfinding::Vec value) const {
    put(x, value.x);
    put(y, value.y);
  }

  DROVES_INLINE uint32_t world() const {
    return job_.worlds != kNoColumn ? columns_[job_.worlds][row_] - 1 : 0;
  }
  DROVES_INLINE pathfinding::NavGrid nav() const {
    return nav_grid_of(job_, columns_, world(), row_);
  }

  template <bool kPlans>
  DROVES_HD void follow_path(pathfinding::MoveRequest::Mode mode) const {
    using pathfinding::Route;
    const pathfinding::MoveRequest request{
        mode,
        number(job_.speed, row_),
        number(job_.turned, row_),
        pair(job_.goal_x, job_.goal_y, row_),
        number(job_.reach, row_),
        pair(job_.low_x, job_.low_y, row_),
        job_.radius != kNoColumn ? number(job_.radius, row_) : 0,
        job_.reviews != kNoColumn,
        job_.reviews != kNoColumn && columns_[job_.reviews][row_] != 0,
        job_.stop_short != kNoColumn ? number(job_.stop_short, row_) : -1};
    const pathfinding::NavGrid ground = nav();
    const pathfinding::Maps maps{ground.words(),
                                 table_of(job_, job_.paths, columns_, world(), row_),
                                 ground.is_open() ? nullptr : columns_[job_.tables]};
    const uint32_t words = mode != pathfinding::MoveRequest::Mode::Wander ? job_.route_words : 0;
    Route route;
    DROVES_UNROLL_ON_CPU
    for (uint32_t i = 0; i < Route::kWords; ++i) {
      if (i < words) word_of(route, i) = columns_[job_.route + i][row_];
    }
    const pathfinding::StepResult step =
        pathfinding::walk<kPlans>(ground, maps, pair(job_.own.x, job_.own.y, row_), request, route);
    if (step.is_deferred) {
      columns_[job_.mode][row_] = kDeferred;
      return;
    }
    DROVES_UNROLL_ON_CPU
    for (uint32_t i = 0; i < Route::kWords; ++i) {
      if (i < words) columns_[job_.route + i][row_] = word_of(route, i);
    }
    put(job_.spent, step.spent);
    put(job_.to_x, job_.to_y, step.position);
    put(job_.to_low_x, job_.to_low_y, step.low);
    put(job_.heading, step.heading);
    put(job_.moved, step.moved);
    put(job_.own.intent_x, job_.own.intent_y, step.intent);
  }

  const WalkJob& job_;
  uint32_t* const* columns_;
  uint32_t row_;
};

}  // namespace droves::kernels
