// The GPU's neighbour query, with one thread for each observer. Rows are in cell order, so a warp
// reads much the same candidates.
//
// It is written against an `Observer`, which stands for a `ScanCode` and one row:
//   has<field>(), own<field>(), set<field>(word), column<field>(), flag<n>(), argument<n>(),
//   parts(), row(), and run_pair_program(candidate's row, squared distance).
// The interpreter answers from memory. In a snippet each answer is a placeholder, so that generated
// code knows the scenario's constants and keeps the row's values in registers.
#pragma once

#include "kernels/cuda/column_ops.h"
#include "kernels/fusion/scan_code.h"

namespace droves::kernels::gpu {

struct PairResult {
  bool passes = true;
  DoubleFloat score = {};
};

template <uint32_t kCount, class Visit>
DROVES_DEVICE void unrolled(Visit visit) {
  if constexpr (kCount != 0) {
    unrolled<kCount - 1>(visit);
    visit.template operator()<kCount - 1>();
  }
}

/// With `kGeneral` there is one sense, which may have a pair program or need every candidate.
/// Without, each sense wants just the nearest that passes its floor.
template <uint32_t kSenses, bool kGeneral, class Observer>
class NeighbourSearch {
 public:
  DROVES_DEVICE explicit NeighbourSearch(Observer& observer)
      : observer_(observer),
        space_(spatial_grid()),
        x_(own_float<kOwnX>()),
        y_(own_float<kOwnY>()) {
    if (has<kOwnRegion>()) region_ = observer.template own<kOwnRegion>();
    unrolled<kSenses>([&]<uint32_t kSense>() {
      Search& search = searches_[kSense];
      search.reach = own_float<kOfSense<kReach, kSense>>();
      if (has<kOfSense<kFloor, kSense>>()) search.floor = own_float<kOfSense<kFloor, kSense>>();
      search.keys = floats<kOfSense<kKeys, kSense>>();
      if (!kGeneral && search.reach >= 0)
        search.nearest = join_words(0xffffffffU, to_bits(search.reach * search.reach));
    });
  }

  DROVES_DEVICE void run() {
    float radius = is_exhaustive() ? space_.span : space_.near_radius(x_, y_);
    while (space_.population != 0 && look(radius)) radius *= 2;
    unrolled<kSenses>([&]<uint32_t kSense>() { report<kSense>(); });
  }

 private:
  static constexpr uint32_t kUnroll = 4;

  struct Search {
    float reach = 0;  ///< Negative once it has looked far enough.
    float floor = 0;
    const float* keys = nullptr;
    /// Without `kGeneral`: the squared distance's bits over the rank, which one comparison orders.
    /// It begins as the furthest that is in reach.
    uint64_t nearest = 0;
    BestHit best_hit;
  };

  template <uint32_t kField>
  DROVES_DEVICE bool has() const {
    return observer_.template has<kField>();
  }
  template <uint32_t kField>
  DROVES_DEVICE uint32_t own_or_zero() const {
    return has<kField>() ? observer_.template own<kField>() : 0;
  }
  template <uint32_t kField>
  DROVES_DEVICE float own_float() const {
    return from_bits(observer_.template own<kField>());
  }
  template <uint32_t kField>
  DROVES_DEVICE uint32_t* column() const {
    return observer_.template column<kField>();
  }
  template <uint32_t kField>
  DROVES_DEVICE const float* floats() const {
    return reinterpret_cast<const float*>(column<kField>());
  }
  DROVES_DEVICE bool is_exhaustive() const {
    return kGeneral && observer_.template flag<kIsExhaustive>();
  }

  DROVES_DEVICE SpatialGrid spatial_grid() const {
    const uint32_t world = has<kOwnWorld>() ? observer_.template own<kOwnWorld>() - 1 : 0;
    const Grid grid = {observer_.template argument<kStrips>(),
                       observer_.template argument<kColumns>()};
    const bool is_even = !has<kEdgesAcross>() || observer_.template argument<kIsEven>() != 0;
    SpatialGrid space(floats<kWidths>()[world], floats<kHeights>()[world],
                      observer_.template flag<kWraps>(), grid,
                      is_even ? Edges{} : Edges{column<kEdgesAcross>(), column<kEdgesDown>()},
                      column<kCellStarts>() + size_t{world} * grid.cells());
    space.count_population();
    return space;
  }

  /// One round. True if some sense must look further.
  DROVES_DEVICE bool look(float radius) {
    const float most = space_.finished_by(radius);
    float far = -1;
    for (const Search& search : searches_)
      far = maths::max(far, search.reach <= most ? maths::min(search.reach, space_.span) : radius);
    if (far < 0) return false;

    uint32_t seen = 0;
    for (RowRuns runs(space_, space_.across.cover(x_ - far, x_ + far),
                      space_.down.cover(y_ - far, y_ + far));
         runs.next();) {
      seen += runs.end - runs.begin;
      visit_run(runs.begin, runs.end);
    }

    bool more = false;
    unrolled<kSenses>([&]<uint32_t kSense>() {
      Search& search = searches_[kSense];
      if (seen > kManyCandidates && search.reach >= 0)
        add_to_counter(longs(column<kOfSense<kCost, kSense>>()), seen);
      const BestHit found = best_hit_of(search);
      if (search.reach <= most || (found.ref != 0 && found.squared <= radius * radius))
        search.reach = -1;
      more = more || search.reach >= 0;
    });
    return more && !is_exhaustive();
  }

  /// Candidates that are taken together share the work on their addresses, and wait for memory
  /// together. A group may overshoot its run, since the nearest is the nearest whoever else is
  /// visited, and however often. It must only stay within its world.
  DROVES_DEVICE void visit_run(uint32_t begin, uint32_t end) {
    if constexpr (!kGeneral) {
      const uint32_t last_group = space_.starts[0] + space_.population - kUnroll;
      DROVES_DO_NOT_UNROLL
      for (; !has<kShortlist>() && space_.population >= kUnroll && begin < end; begin += kUnroll)
        unrolled<kUnroll>([&]<uint32_t kNth>() {
          visit_candidate(begin < last_group ? begin : last_group, kNth);
        });
    }
    DROVES_DO_NOT_UNROLL
    for (; begin < end; ++begin) visit_candidate(has<kShortlist>() ? shortlist_[begin] : begin, 0);
  }

  /// What the scan lacks reads as 0 on both sides, and so passes.
  DROVES_DEVICE void visit_candidate(uint32_t first, uint32_t nth) {
    const auto word_in = [&](const auto* column) { return column[size_t{first} + nth]; };
    const uint32_t other = first + nth + 1;
    const float dx = space_.across.apart(x_, word_in(their_x_));
    const float dy = space_.down.apart(y_, word_in(their_y_));
    const float squared = dx * dx + dy * dy;
    const uint32_t region = has<kTheirRegions>() ? word_in(their_regions_) : 0;
    const bool may_meet = (other != own_ref_) & ((region == region_) | (region == 0));
    unrolled<kSenses>([&]<uint32_t kSense>() {
      Search& search = searches_[kSense];
      const float key = has<kOfSense<kFloor, kSense>>() ? word_in(search.keys) : 0;
      const bool passes = may_meet & (search.floor <= key);
      if constexpr (kGeneral) {
        if (!(passes & (squared <= search.reach * search.reach))) return;
        const PairResult pair_result = observer_.run_pair_program(other - 1, squared);
        if (!pair_result.passes) return;
        if (has<kHit>() || has<kDistance>() || !is_exhaustive()) {
          search.best_hit.offer(other, word_in(ranks_), squared, pair_result.score);
        } else {
          ++search.best_hit.count;
        }
      } else {
        // With no branch, since some thread of the warp would take it nearly every time.
        const uint64_t order = join_words(word_in(ranks_), to_bits(squared));
        const bool is_nearer = passes & (order < search.nearest);
        search.nearest = is_nearer ? order : search.nearest;
        search.best_hit.ref = is_nearer ? other : search.best_hit.ref;
      }
    });
  }

  static DROVES_DEVICE BestHit best_hit_of(const Search& search) {
    if constexpr (kGeneral) return search.best_hit;
    return {search.best_hit.ref, low_word(search.nearest), 0, from_bits(high_word(search.nearest))};
  }

  /// `BestHit::report` works on columns, and here each of them is one word long.
  template <uint32_t kSense>
  DROVES_DEVICE void report() {
    const BestHit best_hit = best_hit_of(searches_[kSense]);
    ScanJob job;
    job.candidates.rank = ranks_;
    const float within = from_bits(own_or_zero<kOfSense<kWithin, kSense>>());
    uint32_t hit = 0;
    uint32_t count = 0;
    float distance = 0;
    ScanSense sense;
    sense.within = &within;
    sense.hit = &hit;
    sense.distance = &distance;
    sense.count = &count;
    if (has<kOfSense<kHitPart, kSense>>()) {
      hit = own_or_zero<kOfSense<kHit, kSense>>();
      distance = from_bits(own_or_zero<kOfSense<kDistance, kSense>>());
      uint32_t hit_part = own_or_zero<kOfSense<kHitPart, kSense>>();
      float squared = from_bits(own_or_zero<kOfSense<kBestSquared, kSense>>());
      float score = from_bits(own_or_zero<kOfSense<kBestScore, kSense>>());
      float low = from_bits(own_or_zero<kOfSense<kBestScoreLow, kSense>>());
      sense.best = {&hit_part, &squared, &score, observer_.parts() >> 8 * kSense & 0xffU, &low};
      best_hit.report(job, sense, 0, space_.span);
      observer_.template set<kOfSense<kHitPart, kSense>>(hit_part);
      observer_.template set<kOfSense<kBestSquared, kSense>>(to_bits(squared));
      observer_.template set<kOfSense<kBestScore, kSense>>(to_bits(score));
      observer_.template set<kOfSense<kBestScoreLow, kSense>>(to_bits(low));
    } else {
      best_hit.report(job, sense, 0, space_.span);
    }
    observer_.template set<kOfSense<kHit, kSense>>(hit);
    observer_.template set<kOfSense<kDistance, kSense>>(to_bits(distance));
    observer_.template set<kOfSense<kCount, kSense>>(count);
  }

  Observer& observer_;
  SpatialGrid space_;
  float x_;
  float y_;
  uint32_t region_ = 0;
  uint32_t own_ref_ = observer_.template flag<kIsOwnKind>() ? observer_.row() + 1 : 0;
  const float* their_x_ = floats<kTheirX>();
  const float* their_y_ = floats<kTheirY>();
  const uint32_t* ranks_ = column<kTheirRanks>();
  const uint32_t* their_regions_ = column<kTheirRegions>();
  const uint32_t* shortlist_ = column<kShortlist>();
  Search searches_[kSenses];
};

}  // namespace droves::kernels::gpu
