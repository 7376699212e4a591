// Pathfinding and collision avoidance over columns, for the kinds that avoid walls or other agents.
// The CPU and a GPU both run this code, which calls model/pathfinding/.
#pragma once

#include "kernels/bytecode/memory_ops.h"
#include "kernels/device/scan.h"
#include "model/limits.h"
#include "model/pathfinding/avoidance.h"

namespace droves::kernels {

/// A kind that has a radius.
struct BodyColumns {
  ColumnId x = kNoColumn;
  ColumnId y = kNoColumn;
  ColumnId radius = kNoColumn;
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
  ColumnId radius = kNoColumn;  ///< May be missing, as may the next.
  ColumnId reviews = kNoColumn;
  ColumnId drawn = kNoColumn;
  ColumnId low_x =
      kNoColumn;  ///< Of its position. Missing unless that is extended, as are those below.
  ColumnId low_y = kNoColumn;

  // The results.
  ColumnId to_x = kNoColumn;
  ColumnId to_y = kNoColumn;
  ColumnId to_low_x = kNoColumn;
  ColumnId to_low_y = kNoColumn;
  ColumnId heading = kNoColumn;  ///< May be missing, as may the rest.
  ColumnId moved = kNoColumn;
  ColumnId spent = kNoColumn;
  ColumnId lag = kNoColumn;
  ColumnId route = kNoColumn;  ///< The first of `route_words`.
  uint32_t route_words = 0;

  BodyColumns own;
  uint32_t body_kinds = 0;
  BodyColumns bodies[limits::kKindsWithRadius];
};

class Walker {
 public:
  DROVES_INLINE Walker(const WalkJob& job, uint32_t* const* columns, uint32_t row)
      : job_(job), columns_(columns), row_(row) {}

  DROVES_INLINE void run() const {
    const auto mode = static_cast<pathfinding::MoveRequest::Mode>(columns_[job_.mode][row_]);
    if (mode != pathfinding::MoveRequest::Mode::Stay)
      return job_.bends ? bend(mode) : follow_path(mode);
    if (job_.bends || job_.own.radius == kNoColumn) return;
    put(job_.to_x, job_.to_y, pair(job_.own.x, job_.own.y, row_));
    put(job_.to_low_x, job_.to_low_y, pair(job_.low_x, job_.low_y, row_));
    put(job_.own.intent_x, job_.own.intent_y, {});
  }

 private:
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
  DROVES_INLINE pathfinding::Body body(const BodyColumns& kind, uint32_t row) const {
    return {pair(kind.x, kind.y, row), pair(kind.intent_x, kind.intent_y, row),
            number(kind.radius, row)};
  }

  DROVES_INLINE uint32_t world() const {
    return job_.worlds != kNoColumn ? columns_[job_.worlds][row_] - 1 : 0;
  }
  DROVES_INLINE const uint32_t* table(TableRef ref) const {
    if (ref.column == kNoColumn) return nullptr;
    return columns_[job_.tables] +
           (columns_[ref.column][ref.is_by_agent != 0 ? row_ : world()] - 1);
  }
  DROVES_INLINE pathfinding::NavGrid nav() const {
    return {table(job_.ground), number(job_.widths, world()), number(job_.heights, world()),
            job_.wraps != 0};
  }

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
        job_.reviews != kNoColumn && columns_[job_.reviews][row_] != 0};
    const pathfinding::NavGrid ground = nav();
    const pathfinding::Maps maps{ground.words(), table(job_.paths),
                                 ground.is_open() ? nullptr : columns_[job_.tables]};
    const uint32_t words = mode != pathfinding::MoveRequest::Mode::Wander ? job_.route_words : 0;
    Route route;
    DROVES_UNROLL_ON_CPU
    for (uint32_t i = 0; i < Route::kWords; ++i) {
      if (i < words) word_of(route, i) = columns_[job_.route + i][row_];
    }
    const pathfinding::StepResult step =
        walk(ground, maps, pair(job_.own.x, job_.own.y, row_), request, route);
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

  DROVES_HD void bend(pathfinding::MoveRequest::Mode mode) const {
    const pathfinding::Body self = body(job_.own, row_);
    if (!pathfinding::avoids_others(self)) return;
    const pathfinding::NavGrid ground = nav();
    pathfinding::Avoidance avoidance(ground, self, mode == pathfinding::MoveRequest::Mode::To,
                                     pair(job_.goal_x, job_.goal_y, row_));
    for (uint32_t i = 0; i < job_.body_kinds; ++i)
      add_neighbours(job_.bodies[i], ground, self, avoidance);

    pathfinding::StepResult step = {pair(job_.to_x, job_.to_y, row_),
                                    0,
                                    job_.moved != kNoColumn ? number(job_.moved, row_) : 0,
                                    {},
                                    pair(job_.to_low_x, job_.to_low_y, row_)};
    uint32_t lag = job_.lag != kNoColumn ? columns_[job_.lag][row_] : 0;
    avoidance.bend(step, pair(job_.low_x, job_.low_y, row_), lag, columns_[job_.drawn][row_]);
    put(job_.to_x, job_.to_y, step.position);
    put(job_.to_low_x, job_.to_low_y, step.low);
    put(job_.moved, step.moved);
    if (job_.lag != kNoColumn) columns_[job_.lag][row_] = lag;
  }

  DROVES_INLINE void add_neighbours(const BodyColumns& kind, const pathfinding::NavGrid& ground,
                                    const pathfinding::Body& self,
                                    pathfinding::Avoidance& avoidance) const {
    const float widest = from_bits(~low_word(longs(columns_[kind.widest])[world()]));
    const float far = maths::min(pathfinding::kAvoidanceRange * (self.radius + widest),
                                 ground.width + ground.height);
    const Edges edges =
        kind.grid.even ? Edges{} : Edges{columns_[kind.edges], columns_[kind.edges + 1]};
    const SpatialGrid space(ground.width, ground.height, job_.wraps, kind.grid, edges,
                            columns_[kind.starts] + size_t{world()} * kind.grid.cells());
    const uint32_t* xs = columns_[kind.x];
    const uint32_t* ys = columns_[kind.y];
    const uint32_t own_row = kind.x == job_.own.x ? row_ : 0xffffffffU;
    for (RowRuns runs(space, space.across.cover(self.position.x - far, self.position.x + far),
                      space.down.cover(self.position.y - far, self.position.y + far));
         runs.next();) {
      for (uint32_t first = runs.begin; first < runs.end; first += kBatch) {
        // Few are near, so they are picked out with no branch.
        const uint32_t end = runs.end - first < kBatch ? runs.end : first + kBatch;
        uint32_t near[kBatch];
        uint32_t count = 0;
        for (uint32_t other = first; other < end; ++other) {
          const float dx = space.across.apart(self.position.x, from_bits(xs[other]));
          const float dy = space.down.apart(self.position.y, from_bits(ys[other]));
          near[count] = other;
          count += static_cast<uint32_t>(dx * dx + dy * dy <= far * far) &
                   static_cast<uint32_t>(other != own_row);
        }
        for (uint32_t i = 0; i < count; ++i) avoidance.add_neighbour(body(kind, near[i]));
      }
    }
  }

  static constexpr uint32_t kBatch = 16;

  const WalkJob& job_;
  uint32_t* const* columns_;
  uint32_t row_;
};

}  // namespace droves::kernels
