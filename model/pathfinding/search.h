// Hierarchical A*: the quickest path between two tiles of one region. It goes tile by tile through
// the sectors round both ends, and from portal to portal through the rest.
#pragma once

#include "model/pathfinding/nearest.h"
#include "model/pathfinding/search_pool.h"

namespace droves::pathfinding {

/// The length of the shortest path on open ground that moves in eight directions.
DROVES_INLINE float octile(Tile by) {
  const int32_t least = smaller(magnitude(by.x), magnitude(by.y));
  return static_cast<float>(chebyshev(by)) + (kDiagonal - 1) * static_cast<float>(least);
}

/// The least slowness of the sectors round two tiles, within which a quick path is likely to stay.
DROVES_CALLED float least_slowness_round(const uint32_t* words, Tile from, Tile to) {
  const NavGrid nav(words);
  const Tile by = nav.offset(from, to);
  const int32_t margin = chebyshev(by) / 2 + 2;
  if (!nav.has_paces() || margin > 4 * table::kSectorSide) return nav.least_slowness();
  const Tile last{from.x + larger(by.x, 0) + margin, from.y + larger(by.y, 0) + margin};
  float least = maths::infinity();
  for (int32_t y = from.y + smaller(by.y, 0) - margin; y < last.y + 16; y += 16) {
    for (int32_t x = from.x + smaller(by.x, 0) - margin; x < last.x + 16; x += 16) {
      const Tile tile = nav.folded({smaller(x, last.x), smaller(y, last.y)});
      const Tile inside{larger(smaller(tile.x, nav.columns - 1), 0),
                        larger(smaller(tile.y, nav.rows - 1), 0)};
      least = maths::min(least, nav.sector(nav.sector_of(inside)).least_slowness());
    }
  }
  return least;
}

/// A path that a search has found, which lasts as long as its workspace is held. Its first tile is
/// the start.
class Path {
 public:
  static constexpr uint32_t kCoarse = 1U << 31U;

  /// `steps` holds a packed tile and a cost for each, from the last back.
  DROVES_INLINE Path(const uint32_t* steps, uint32_t size) : steps_(steps), size_(size) {}

  /// 0 if there is no path.
  DROVES_INLINE uint32_t size() const { return size_; }
  DROVES_INLINE Tile tile(uint32_t nth) const { return unpack(step(nth)[0]); }
  /// Whether it is a portal, with tiles left out between it and the next.
  DROVES_INLINE bool is_coarse(uint32_t nth) const { return (step(nth)[0] & kCoarse) != 0; }
  /// From the start, in tiles at a pace of 1.
  DROVES_INLINE float cost(uint32_t nth) const { return from_bits(step(nth)[1]); }

 private:
  DROVES_INLINE const uint32_t* step(uint32_t nth) const {
    return steps_ + size_t{2} * (size_ - 1 - nth);
  }

  const uint32_t* steps_;
  uint32_t size_;
};

namespace detail {

/// A node is a tile of a fine sector, or a portal by which another sector is entered. Each sector
/// that the search meets is given a page of nodes.
class AStar {
 public:
  static constexpr uint32_t kOutOfRoom = 0xffffffffU;

  DROVES_INLINE AStar(const uint32_t* words, Workspace space, Tile goal, FarGoal across)
      : nav_(words), space_(space), goal_(goal), across_(across) {}

  /// Returns the size of the path, which it leaves at the start of the workspace, or `kOutOfRoom`.
  DROVES_INLINE uint32_t run(Tile from) {
    for (uint32_t i = 0; i < space_.buckets(); ++i) bucket(i)[0] = 0;
    refine_round(from);
    const bool is_close = chebyshev(nav_.offset(from, goal_)) < 3 * table::kSectorSide;
    is_close || across_.reach != 0 ? refine_round(goal_) : refine(goal_);
    fine_nodes_ = nodes_;
    rate_ = kGreed * least_slowness_round(nav_.words(), from, goal_);
    const uint32_t last = page_of(goal_) + place_in_sector(goal_);
    const uint32_t first = page_of(from) + place_in_sector(from);
    for (relax(first, from, 0, first); waiting_ != 0 && nodes_ != kOutOfRoom;) {
      const uint32_t node = pop();
      if (node == last || across_.is_in_reach_from(nav_, unpack(links(node)[kTile])))
        return trace_back(node);
      node < fine_nodes_ ? expand_tile(node) : expand_portal(node);
    }
    return nodes_ == kOutOfRoom ? kOutOfRoom : 0;
  }

 private:
  /// The estimate is a little too high. Among paths that are nearly as good, the search then
  /// follows one to its end, and leaves the rest alone.
  static constexpr float kGreed = 1.02F;
  enum Link : uint8_t { kParent, kTile, kHeapPlace };

  // The parts of the workspace. An entry of the heap is an estimate and a node.
  DROVES_INLINE uint32_t* heap(uint32_t place) const { return space_.words + size_t{2} * place; }
  DROVES_INLINE uint32_t& cost(uint32_t node) const {
    return space_.words[2 * space_.nodes() + node];
  }
  DROVES_INLINE uint32_t* links(uint32_t node) const {
    return space_.words + size_t{3} * (space_.nodes() + node);
  }
  DROVES_INLINE uint32_t* bucket(uint32_t nth) const {
    return space_.words + size_t{2} * (3 * space_.nodes() + nth);
  }

  static DROVES_INLINE uint32_t place_in_sector(Tile tile) {
    return static_cast<uint32_t>(tile.y) % 16 * 16 + static_cast<uint32_t>(tile.x) % 16;
  }

  /// The first node of the tile's sector, which gets `size` nodes if it has none.
  DROVES_INLINE uint32_t page_of(Tile tile, uint32_t size = table::kMostPortals) {
    const uint32_t key = nav_.sector_of(tile) + 1;
    uint32_t nth = high_word(uint64_t{key * 0x9e3779b9U} * space_.buckets());
    while (bucket(nth)[0] != key && bucket(nth)[0] != 0)
      nth = nth + 1 < space_.buckets() ? nth + 1 : 0;
    uint32_t* entry = bucket(nth);
    if (entry[0] == key) return entry[1];
    if (nodes_ == kOutOfRoom || nodes_ + size > fine_nodes_ + space_.sectors * table::kMostPortals)
      return nodes_ = kOutOfRoom;
    uint32_t* costs = &cost(nodes_);
    for (uint32_t i = 0; i < size; ++i) costs[i] = to_bits(maths::infinity());
    entry[0] = key;
    entry[1] = nodes_;
    nodes_ += size;
    return entry[1];
  }

  DROVES_INLINE void refine(Tile tile) {
    if (nav_.holds(tile)) page_of(tile, table::kSectorTiles);
  }

  /// Its own sector, and the three beside the nearest corner of that which is not on the map's
  /// edge.
  DROVES_INLINE void refine_round(Tile tile) {
    const auto beyond = [&](uint32_t side) {
      const Tile next = nav_.folded(nav_.on_side(tile, side, 0) + straight(side));
      return nav_.holds(next) ? next : nav_.on_side(tile, side ^ 2U, 0) + straight(side ^ 2U);
    };
    const Tile other{beyond((tile.x & 8) != 0 ? 0 : 2).x, beyond((tile.y & 8) != 0 ? 1 : 3).y};
    for (uint32_t i = 0; i < 4; ++i)
      refine({i % 2 != 0 ? other.x : tile.x, i >= 2 ? other.y : tile.y});
  }

  DROVES_INLINE void put(uint32_t place, uint32_t estimate, uint32_t node) const {
    heap(place)[0] = estimate;
    heap(place)[1] = node;
    links(node)[kHeapPlace] = place;
  }

  /// A node that has been expanded has a negative cost, so it is never opened again.
  DROVES_INLINE void relax(uint32_t node, Tile tile, float total, uint32_t parent) {
    const float known = from_bits(cost(node));
    if (!(total < known)) return;
    uint32_t place = maths::is_finite(known) ? links(node)[kHeapPlace] : waiting_++;
    cost(node) = to_bits(total);
    links(node)[kParent] = parent;
    links(node)[kTile] = pack(tile);
    // Positive floats have the order of their bits.
    const uint32_t estimate = to_bits(total + rate_ * octile(nav_.offset(tile, goal_)));
    for (; place != 0 && heap((place - 1) / 2)[0] >= estimate; place = (place - 1) / 2)
      put(place, heap((place - 1) / 2)[0], heap((place - 1) / 2)[1]);
    put(place, estimate, node);
  }

  DROVES_INLINE uint32_t pop() {
    const uint32_t best = heap(0)[1];
    const uint32_t estimate = heap(--waiting_)[0];
    const uint32_t node = heap(waiting_)[1];
    uint32_t place = 0;
    for (uint32_t child = 1; child < waiting_; child = 2 * place + 1) {
      child += heap(child + 1)[0] < heap(child)[0] ? 1 : 0;
      if (heap(child)[0] >= estimate) break;
      put(place, heap(child)[0], heap(child)[1]);
      place = child;
    }
    put(place, estimate, node);
    cost(best) |= 1U << 31U;
    return best;
  }

  /// A diagonal move needs both tiles beside it to be free.
  DROVES_INLINE void expand_tile(uint32_t node) {
    const Tile tile = unpack(links(node)[kTile]);
    const float so_far = -from_bits(cost(node));
    const float here = nav_.slowness(tile);
    const bool is_inside = (static_cast<uint32_t>(tile.x + 1) % 16 > 1) &&
                           (static_cast<uint32_t>(tile.y + 1) % 16 > 1) &&
                           nav_.holds(tile + Tile{1, 1});
    uint32_t open = 0;
    DROVES_UNROLL_ON_CPU
    for (uint32_t move = 0; move < 8; ++move) {
      const uint32_t way = move % 4;
      const bool is_diagonal = move >= 4;
      if (is_diagonal && ((open * 0x11U >> way) & 3U) != 3) continue;
      const Tile by = is_diagonal ? diagonal(way) : straight(way);
      const Tile next = is_inside ? tile + by : nav_.folded(tile + by);
      if (!(is_inside || nav_.holds(next)) ||
          (nav_.word_at(nav_.index_of(next)) & table::kBlocked) != 0)
        continue;
      open |= is_diagonal ? 0 : 1U << way;
      const uint32_t there =
          is_inside ? node + static_cast<uint32_t>(by.y * 16 + by.x) : node_for(next, move);
      if (there == kOutOfRoom) continue;
      relax(there, next,
            so_far + (is_diagonal ? 0.5F * kDiagonal : 0.5F) * (here + nav_.slowness(next)), node);
    }
  }

  /// For a tile that a move leads to. `kOutOfRoom` if it is in a coarse sector, and no portal.
  DROVES_INLINE uint32_t node_for(Tile tile, uint32_t move) {
    const uint32_t page = page_of(tile);
    if (page < fine_nodes_) return page + place_in_sector(tile);
    if (move >= 4 || page == kOutOfRoom) return kOutOfRoom;
    const uint32_t side = move ^ 2U;
    const Sector sector = nav_.sector(nav_.sector_of(tile));
    for (uint32_t nth = sector.portals(side); nth-- > 0;) {
      if (sector.place(side, nth) == (side % 2 == 0 ? tile.y : tile.x) % 16)
        return page + side * table::kPortalsPerSide + nth;
    }
    return kOutOfRoom;
  }

  /// Crosses the sector, and steps out of it.
  DROVES_INLINE void expand_portal(uint32_t node) {
    const Tile tile = unpack(links(node)[kTile]);
    const float so_far = -from_bits(cost(node));
    const Sector sector = nav_.sector(nav_.sector_of(tile));
    const uint32_t* costs = nav_.costs_of(nav_.sector_of(tile));
    const uint32_t own = sector.portals_before(node / 8 % 4) + node % 8;
    for (uint32_t side = 0, exit = 0; side < 4; ++side) {
      const uint32_t portals = sector.portals(side);
      if (portals == 0) continue;
      const Tile corner = nav_.folded(nav_.on_side(tile, side, 0) + straight(side));
      const uint32_t page = page_of(corner);
      if (page == kOutOfRoom) return;
      for (uint32_t nth = 0; nth < portals; ++nth, ++exit) {
        if (exit == own) continue;
        const Tile next = corner + straight(side % 2 ^ 1U) * sector.place(side, nth);
        const float step = from_bits(costs[table::cost_index(own, exit)]) +
                           from_bits(costs[table::cost_index(exit, exit)]);
        relax(page + (page < fine_nodes_ ? place_in_sector(next) : (side ^ 2U) * 8 + nth), next,
              so_far + step, node);
      }
    }
  }

  /// It overwrites the heap.
  DROVES_INLINE uint32_t trace_back(uint32_t node) const {
    for (uint32_t size = 0;; node = links(node)[kParent]) {
      heap(size)[0] = links(node)[kTile] | (node < fine_nodes_ ? 0 : Path::kCoarse);
      heap(size++)[1] = to_bits(-from_bits(cost(node)));
      if (links(node)[kParent] == node) return size;
    }
  }

  static_assert(table::kSectorSide == 16 && table::kPortalsPerSide == 8);

  const NavGrid nav_;
  const Workspace space_;
  const Tile goal_;
  const FarGoal across_;
  float rate_ = 0;  ///< Of the estimate, for each tile that is left.
  uint32_t nodes_ = 0;
  uint32_t fine_nodes_ = kMostFineSectors * table::kSectorTiles;
  uint32_t waiting_ = 0;
};

DROVES_CALLED uint32_t run_search(const uint32_t* words, Workspace space, Tile from, Tile to,
                                  FarGoal across) {
  return AStar(words, space, to, across).run(from);
}

}  // namespace detail

/// Finds a path between two free tiles, which ends early on a tile from which `across` is in reach.
/// It holds a workspace for as long as it lives.
class PathSearch {
 public:
  DROVES_INLINE PathSearch(const NavGrid& nav, SearchPool pool, Tile from, Tile to, FarGoal across)
      : pool_(pool) {
    for (bool is_large = chebyshev(nav.offset(from, to)) > 12 * table::kSectorSide;;
         is_large = true) {
      held_ = pool.acquire(is_large);
      size_ = detail::run_search(nav.words(), pool.workspace(held_), from, to, across);
      if (size_ != detail::AStar::kOutOfRoom) return;
      pool.release(held_);
    }
  }
  PathSearch(const PathSearch&) = delete;
  PathSearch& operator=(const PathSearch&) = delete;
  DROVES_INLINE ~PathSearch() { pool_.release(held_); }

  DROVES_INLINE Path path() const { return {pool_.workspace(held_).words, size_}; }

 private:
  SearchPool pool_;
  uint32_t held_ = 0;
  uint32_t size_ = 0;
};

}  // namespace droves::pathfinding
