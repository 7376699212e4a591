// Collision avoidance over columns: the second launch of a kind that has a radius. The CPU and a
// GPU both run this code, which finds each walker's neighbours for model/pathfinding/avoidance.h.
#pragma once

#include "kernels/device/walking.h"
#include "model/pathfinding/avoidance.h"

namespace droves::kernels {

/// The CPU takes neighbours in batches, which it vectorises. Those would cost a GPU too much stack.
template <bool kOnGpu>
class CrowdWalker {
 public:
  DROVES_INLINE CrowdWalker(const WalkJob& job, uint32_t* const* columns, uint32_t row)
      : job_(job), columns_(columns), row_(row) {}

  DROVES_HD void run() const {
    const pathfinding::Body self = body(job_.own, row_);
    if (!pathfinding::avoids_others(self)) return;
    const auto mode = static_cast<pathfinding::MoveRequest::Mode>(columns_[job_.mode][row_]);
    const pathfinding::Goal goal{mode == pathfinding::MoveRequest::Mode::To,
                                 pair(job_.goal_x, job_.goal_y, row_), number(job_.reach, row_)};
    const pathfinding::NavGrid ground = nav_grid_of(job_, columns_, world(), row_);
    pathfinding::Contacts contacts;
    pathfinding::Avoidance avoidance(ground, self, goal, contacts);
    if (is_in_heap(ground, self.position, avoidance)) avoidance.assume_crush();
    for (uint32_t i = 0; i < job_.body_kinds && !avoidance.is_in_crush(); ++i)
      add_neighbours(job_.bodies[i], ground, self.position, avoidance);

    pathfinding::StepResult step = {pair(job_.to_x, job_.to_y, row_),
                                    0,
                                    number(job_.moved, row_),
                                    {},
                                    pair(job_.to_low_x, job_.to_low_y, row_)};
    const pathfinding::Steering steering =
        avoidance.steer(step, pair(job_.low_x, job_.low_y, row_),
                        pair(job_.headway_x, job_.headway_y, row_), columns_[job_.drawn][row_]);
    put(job_.to_x, job_.to_y, step.position);
    put(job_.to_low_x, job_.to_low_y, step.low);
    put(job_.moved, to_bits(step.moved));
    put(job_.steering.velocity_x, job_.steering.velocity_y, steering.velocity);
    put(job_.steering.gait, static_cast<uint32_t>(steering.gait));
    put(job_.steering.lag, steering.lag);
    put(job_.steering.detour, steering.detour);
    put(job_.headway_x, job_.headway_y, steering.headway);
  }

 private:
  static constexpr uint32_t kBatch = 32;
  static constexpr uint32_t kFullCell = 64;

  /// A missing column reads as 0, and a write to one is dropped.
  DROVES_INLINE uint32_t word(ColumnId column, uint32_t row) const {
    return column != kNoColumn ? columns_[column][row] : 0;
  }
  DROVES_INLINE float number(ColumnId column, uint32_t row) const {
    return from_bits(word(column, row));
  }
  DROVES_INLINE pathfinding::Vec pair(ColumnId x, ColumnId y, uint32_t row) const {
    if (x == kNoColumn) return {};
    return {from_bits(columns_[x][row]), from_bits(columns_[y][row])};
  }
  DROVES_INLINE void put(ColumnId column, uint32_t value) const {
    if (column != kNoColumn) columns_[column][row_] = value;
  }
  DROVES_INLINE void put(ColumnId x, ColumnId y, pathfinding::Vec value) const {
    put(x, to_bits(value.x));
    put(y, to_bits(value.y));
  }

  DROVES_INLINE uint32_t world() const {
    return job_.worlds != kNoColumn ? columns_[job_.worlds][row_] - 1 : 0;
  }
  DROVES_INLINE pathfinding::Body body(const BodyColumns& kind, uint32_t row) const {
    return {pair(kind.x, kind.y, row),
            pair(kind.intent_x, kind.intent_y, row),
            number(kind.radius, row),
            pair(kind.last.velocity_x, kind.last.velocity_y, row),
            static_cast<pathfinding::Gait>(word(kind.last.gait, row)),
            word(kind.last.lag, row),
            word(kind.last.detour, row)};
  }
  DROVES_INLINE bool shares_layer(const BodyColumns& kind, uint32_t row) const {
    return word(kind.layer, row) == word(job_.own.layer, row_);
  }

  DROVES_INLINE bool crushes(const BodyColumns& kind, uint32_t row,
                             const pathfinding::NavGrid& ground, pathfinding::Vec at,
                             const pathfinding::Avoidance& avoidance) const {
    return avoidance.is_crushed_by(ground.offset(at, pair(kind.x, kind.y, row)),
                                   number(kind.radius, row)) &&
           shares_layer(kind, row);
  }

  /// Whether the rows before its own already prove that it is in a crush. A search begins at the
  /// edge of its range, so in a heap it might pass over thousands before it could tell.
  DROVES_INLINE bool is_in_heap(const pathfinding::NavGrid& ground, pathfinding::Vec at,
                                const pathfinding::Avoidance& avoidance) const {
    const uint32_t first = columns_[job_.own.starts][size_t{world()} * job_.own.grid.cells()];
    if (row_ <= first + pathfinding::kCrush) return false;
    for (uint32_t other = row_ - pathfinding::kCrush - 1; other < row_; ++other) {
      if (!crushes(job_.own, other, ground, at, avoidance)) return false;
    }
    return true;
  }

  /// The rows of a kind that might be neighbours.
  struct Search {
    const BodyColumns& kind;
    const pathfinding::NavGrid& ground;
    pathfinding::Vec at;
    float range;
    const uint32_t* xs;
    const uint32_t* ys;
    uint32_t own_row;

    /// Returns how many of these rows are in range. Few are, so they are listed with no branch.
    template <bool kMayWrap>
    DROVES_INLINE uint32_t list(uint32_t begin, uint32_t end, uint32_t* found) const {
      uint32_t count = 0;
      for (uint32_t row = begin; row < end; ++row) {
        const pathfinding::Vec to{from_bits(xs[row]), from_bits(ys[row])};
        const pathfinding::Vec offset =
            kMayWrap ? ground.offset(at, to) : pathfinding::Vec{to.x - at.x, to.y - at.y};
        found[count] = row;
        count += static_cast<uint32_t>(dot(offset, offset) <= range * range) &
                 static_cast<uint32_t>(row != own_row);
      }
      return count;
    }
  };

  DROVES_INLINE void add_neighbours(const BodyColumns& kind, const pathfinding::NavGrid& ground,
                                    pathfinding::Vec at, pathfinding::Avoidance& avoidance) const {
    const float widest = from_bits(~low_word(longs(columns_[kind.widest])[world()]));
    const float range = maths::min(avoidance.range(widest), ground.width + ground.height);
    const Edges edges =
        kind.grid.even ? Edges{} : Edges{columns_[kind.edges], columns_[kind.edges + 1]};
    const SpatialGrid space(ground.width, ground.height, job_.wraps, kind.grid, edges,
                            columns_[kind.starts] + size_t{world()} * kind.grid.cells());
    const uint32_t own_row = kind.x == job_.own.x ? row_ : 0xffffffffU;
    const Search search{kind, ground, at, range, columns_[kind.x], columns_[kind.y], own_row};
    if (is_in_full_cell(search, space, avoidance)) return avoidance.assume_crush();
    RowRuns runs(space, space.across.cover(at.x - range, at.x + range),
                 space.down.cover(at.y - range, at.y + range));
    if constexpr (kOnGpu) {
      add_singly(search, runs, avoidance);
    } else {
      add_in_batches(search, runs, avoidance);
    }
  }

  /// Does for a heap that lies in a few cells what `is_in_heap` does for one that lies in many.
  DROVES_INLINE bool is_in_full_cell(const Search& search, const SpatialGrid& space,
                                     const pathfinding::Avoidance& avoidance) const {
    const uint32_t* cell = space.starts +
                           size_t{space.down.cell(search.at.y)} * space.across.cells +
                           space.across.cell(search.at.x);
    if (cell[1] - cell[0] < kFullCell) return false;
    uint32_t crushing = 0;
    for (uint32_t other = cell[0]; other < cell[1] && crushing <= pathfinding::kCrush; ++other) {
      if (other != search.own_row &&
          crushes(search.kind, other, search.ground, search.at, avoidance))
        ++crushing;
    }
    return crushing > pathfinding::kCrush;
  }

  DROVES_INLINE void add_singly(const Search& search, RowRuns& runs,
                                pathfinding::Avoidance& avoidance) const {
    while (runs.next()) {
      for (uint32_t other = runs.begin; other < runs.end; ++other) {
        uint32_t found = 0;
        if (search.template list<true>(other, other + 1, &found) == 0) continue;
        if (!shares_layer(search.kind, other)) continue;
        avoidance.add_neighbour(body(search.kind, other));
        if (avoidance.is_in_crush()) return;
      }
    }
  }

  /// Unlike a lambda, this can be forced inline. One of another layer has no radius.
  struct FoundBodies {
    const CrowdWalker& walker;
    const BodyColumns& kind;
    const uint32_t* rows;

    DROVES_INLINE pathfinding::Body operator()(uint32_t index) const {
      pathfinding::Body other = walker.body(kind, rows[index]);
      if (!walker.shares_layer(kind, rows[index])) other.radius = 0;
      return other;
    }
  };

  DROVES_INLINE void add_in_batches(const Search& search, RowRuns& runs,
                                    pathfinding::Avoidance& avoidance) const {
    for (bool has_more = true; has_more && !avoidance.is_in_crush();) {
      uint32_t found[kBatch];
      uint32_t count = 0;
      while (count < kBatch && has_more) {
        const uint32_t room = kBatch - count;
        const uint32_t end = runs.end - runs.begin < room ? runs.end : runs.begin + room;
        count += search.ground.wraps ? search.template list<true>(runs.begin, end, found + count)
                                     : search.template list<false>(runs.begin, end, found + count);
        runs.begin = end;
        has_more = end < runs.end || runs.next();
      }
      avoidance.add_neighbours<kBatch>(count, FoundBodies{*this, search.kind, found});
    }
  }

  const WalkJob& job_;
  uint32_t* const* columns_;
  uint32_t row_;
};

}  // namespace droves::kernels
