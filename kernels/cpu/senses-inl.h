// How each type of neighbour query keeps its best hit in each SIMD lane, as a sweep offers it
// candidates.
#if defined(DROVES_CPU_SENSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_SENSES_INL_H
#undef DROVES_CPU_SENSES_INL_H
#else
#define DROVES_CPU_SENSES_INL_H
#endif

#include "kernels/cpu/pairs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

/// The distance of a sense that finds nobody.
HWY_INLINE Floats unfound(Floats within, float span) {
  return hn::IfThenElse(hn::Lt(hn::Abs(within), all(maths::infinity())), within, all(span));
}

HWY_NOINLINE inline void keep_if_better(const ScanJob& job, const ScanSense& sense,
                                        uint32_t first_row, Words refs, Floats squared) {
  uint32_t each_ref[kLanes];
  float each_squared[kLanes];
  hn::StoreU(refs, WordTag(), each_ref);
  hn::StoreU(squared, FloatTag(), each_squared);
  for (uint32_t i = 0; i < kLanes; ++i) {
    if (each_ref[i] == 0) continue;
    const BestHit best_hit{each_ref[i], job.candidates.rank[each_ref[i] - 1], 0, each_squared[i]};
    best_hit.keep_if_better(job, sense, first_row + i);
  }
}

/// `BestHit::keep_if_better` in each lane, for a sense with no pair program. `refs` is 0 past the
/// rows.
HWY_INLINE void keep_if_nearer(const ScanJob& job, const ScanSense& sense, Rows rows, Words refs,
                               Floats squared) {
  const BestHitColumns& best = sense.best;
  const auto held = [&](const void* column) HWY_ATTR { return load_rows(column, rows); };
  const Floats to_beat = choose(hn::Eq(held(sense.hit), all(0U)), all(maths::infinity()),
                                hn::BitCast(FloatTag(), held(best.squared)));
  const Mask better = hn::And(hn::Ne(refs, all(0U)), at_most(squared, to_beat));
  if (HWY_UNLIKELY(any(hn::And(better, at_most(to_beat, squared)))))
    return keep_if_better(job, sense, rows.begin, refs, squared);
  const auto keep = [&](Words values, void* column) HWY_ATTR {
    store_rows(hn::IfThenElse(better, values, held(column)), column, rows);
  };
  keep(refs, sense.hit);
  keep(bits_of(squared), best.squared);
  if (best.hit_part != nullptr) keep(all(best.part), best.hit_part);
  if (sense.distance != nullptr) keep(bits_of(hn::Sqrt(squared)), sense.distance);
}

HWY_NOINLINE inline void report_part(const ScanJob& job, const ScanSense& sense, Rows rows,
                                     Words refs, Floats squared) {
  keep_if_nearer(job, sense, rows, refs, squared);
}

/// What one sense asks of a candidate, in each lane.
struct Filter {
  HWY_INLINE Filter(const ScanSense& of_sense, const ObserverLanes& group)
      : reach(choose(group.live, group.load(of_sense.reach), all(-1.0F))),
        bound(choose(looks(), hn::Min(square(reach), all(0x1p127F)), all(-1.0F))),
        floor(of_sense.floor != nullptr ? group.load(of_sense.floor) : all(-maths::infinity())),
        key(of_sense.key),
        sense(of_sense) {}

  HWY_INLINE Mask looks() const { return at_most(all(0.0F), reach); }
  HWY_INLINE Mask passes(size_t row) const { return at_most(floor, all(key[row])); }
  /// The nearness that is just too far. A lane that is not looking gets one that nothing beats.
  HWY_INLINE Words too_far() const {
    return hn::IfThenElse(looks(), hn::Sub(nearness_of(bound), all(1U)), all(0xffffffffU));
  }

  HWY_INLINE void report(const ScanJob& job, const ObserverLanes& group, Words ref, Words nearness,
                         float span) const {
    if (sense.best.hit_part != nullptr)
      return report_part(job, sense, group.rows, ref, squared_of(nearness));
    group.store(ref, sense.hit);
    if (sense.distance == nullptr) return;
    const Floats distance = choose(hn::Eq(ref, all(0U)), unfound(group.load(sense.within), span),
                                   hn::Sqrt(squared_of(nearness)));
    group.store(bits_of(distance), sense.distance);
  }

  Floats reach;  ///< Negative in a lane that is not looking, or has looked far enough.
  Floats bound;  ///< On squared distances.
  Floats floor;
  const float* key;
  const ScanSense& sense;
};

/// A sense that needs no pair program. It breaks ties as it goes, and can count.
template <bool kCounts>
struct Ranked {
  HWY_INLINE Ranked(const ScanJob& job, const ScanSense& sense, const ObserverLanes& group,
                    PairLoop* /*pairs*/)
      : filter(sense, group), ranks(job.candidates.rank), limit(filter.too_far()), best(limit) {}

  HWY_INLINE void offer(size_t row, Words its_ref, Words nearness) {
    const Words offered = hn::IfThenElseZero(filter.passes(row), nearness);
    const Words its_rank = all(ranks[row]);
    if constexpr (kCounts)
      count = hn::Add(count, hn::IfThenElseZero(hn::Gt(offered, limit), all(1U)));
    const Words next = hn::Max(best, offered);
    const Words tied = hn::IfThenElse(hn::Eq(offered, best), hn::Min(rank, its_rank), rank);
    rank = hn::IfThenElse(hn::Eq(next, best), tied, its_rank);
    best = next;
    ref = hn::IfThenElse(hn::Eq(rank, its_rank), its_ref, ref);
  }

  HWY_INLINE void end_round(const ScanJob& /*job*/, const SpatialGrid& /*space*/,
                            const Box& /*box*/, const ObserverLanes& /*group*/) {}
  HWY_INLINE Floats closest() const { return squared_of(best); }

  HWY_INLINE void report(const ScanJob& job, const ObserverLanes& group, float span) const {
    filter.report(job, group, hn::IfThenZeroElse(hn::Eq(best, limit), ref), best, span);
    if (filter.sense.count != nullptr) group.store(count, filter.sense.count);
  }

  Filter filter;
  const uint32_t* ranks;
  Words limit;
  Words best;
  Words rank = all(0xffffffffU);
  Words ref = all(0U);
  Words count = all(0U);
};

/// The lowest in rank of each lane's nearest, among some rows or, if there are none, in the box.
HWY_NOINLINE inline void break_ties(const ScanJob& job, const SpatialGrid& space, const Box& box,
                                    Rows observers, const ScanSense& sense, Rows rows,
                                    uint32_t* refs) {
  const ObserverLanes group(job, observers);
  Ranked<false> ranked(job, sense, group, nullptr);
  if (rows.size() != 0) {
    sweep<SweepChecks::All>(job, space, group, rows, nullptr, ranked);
  } else {
    sweep(job, space, group, box, ranked);
  }
  hn::StoreU(ranked.ref, WordTag(), refs);
}

/// A sense that wants just the nearest. It keeps the first and the last of those who are as near,
/// and reads no rank unless they differ. Each round begins afresh.
template <bool kFilters>
struct Nearest {
  static constexpr uint32_t kTiedRows = 8;

  HWY_INLINE Nearest(const ScanJob& /*job*/, const ScanSense& sense, const ObserverLanes& group,
                     PairLoop* /*pairs*/)
      : filter(sense, group), best(filter.too_far()), found_nearness(best) {}

  HWY_INLINE void offer(size_t row, Words its_ref, Words nearness) {
    const Words offered = kFilters ? hn::IfThenElseZero(filter.passes(row), nearness) : nearness;
    const Words next = hn::Max(best, offered);
    first = hn::IfThenElse(hn::Eq(next, best), first, its_ref);
    last = hn::IfThenElse(hn::Eq(next, offered), its_ref, last);
    best = next;
  }

  HWY_INLINE void end_round(const ScanJob& job, const SpatialGrid& space, const Box& box,
                            const ObserverLanes& group) {
    for (Mask tied = hn::And(hn::Ne(first, all(0U)), hn::Ne(first, last)); any(tied);) {
      // Most ties are of a parent and its newborn, whose rows are close.
      const uint32_t lowest =
          hn::GetLane(hn::MinOfLanes(WordTag(), hn::IfThenElse(tied, first, all(0xffffffffU))));
      const Words end = all(lowest + kTiedRows);
      const Mask close = hn::And(tied, hn::Eq(hn::Max(last, end), end));
      const bool are_close = !box.crosses_seam() && !job.candidates.is_indexed && any(close);
      const Rows between{lowest - 1,
                         hn::GetLane(hn::MaxOfLanes(WordTag(), hn::IfThenElseZero(close, last)))};
      uint32_t refs[kLanes];
      break_ties(job, space, box, group.rows, filter.sense, are_close ? between : Rows{}, refs);
      const Mask broken = are_close ? close : tied;
      first = hn::IfThenElse(broken, hn::LoadU(WordTag(), refs), first);
      tied = hn::AndNot(broken, tied);
    }
    found = hn::IfThenElse(filter.looks(), first, found);
    found_nearness = hn::IfThenElse(filter.looks(), best, found_nearness);
    best = filter.too_far();
    first = all(0U);
  }

  HWY_INLINE Floats closest() const { return squared_of(found_nearness); }
  HWY_INLINE void report(const ScanJob& job, const ObserverLanes& group, float span) const {
    filter.report(job, group, found, found_nearness, span);
  }

  Filter filter;
  Words best;
  Words first = all(0U);
  Words last = all(0U);
  Words found = all(0U);
  Words found_nearness;
};

/// A sense that has a pair program.
template <bool kFilters>
struct Paired {
  HWY_INLINE Paired(const ScanJob& /*job*/, const ScanSense& sense, const ObserverLanes& group,
                    PairLoop* into)
      : filter(sense, group), limit(filter.too_far()), pairs(*into) {
    pairs.begin(group.rows);
  }

  HWY_INLINE void offer(size_t row, Words /*its_ref*/, Words nearness) {
    const Mask is_near = hn::Gt(nearness, limit);
    const Mask passes = kFilters ? hn::And(is_near, filter.passes(row)) : is_near;
    hn::Store(hn::IfThenElse(passes, hn::Not(nearness), all(kNoPair)), WordTag(),
              pairs.squares + size);
    pairs.candidates[size] = static_cast<uint32_t>(row + 1);
    size += any(passes) ? kLanes : 0;
    if (HWY_UNLIKELY(size == PairLoop::kCapacity)) settle();
  }

  HWY_INLINE void settle() {
    pairs.size = std::exchange(size, 0);
    pairs.settle();
  }

  HWY_INLINE void end_round(const ScanJob& /*job*/, const SpatialGrid& /*space*/,
                            const Box& /*box*/, const ObserverLanes& /*group*/) {
    settle();
  }

  HWY_INLINE Floats closest() const {
    const BestHit* hits = pairs.hits();
    float squared[kLanes];
    for (uint32_t i = 0; i < kLanes; ++i)
      squared[i] = hits[i].ref != 0 ? hits[i].squared : maths::infinity();
    return hn::LoadU(FloatTag(), squared);
  }

  HWY_INLINE void report(const ScanJob& job, const ObserverLanes& group, float span) const {
    for (uint32_t i = 0; filter.sense.hit != nullptr && i < group.rows.size(); ++i)
      pairs.hits()[i].report(job, filter.sense, group.rows.begin + i, span);
    if (filter.sense.count != nullptr) group.store(pairs.counts(), filter.sense.count);
  }

  Filter filter;
  Words limit;
  PairLoop& pairs;
  uint32_t size = 0;  ///< Of the pairs, kept in a register.
};

/// A sense that is only counted, and needs no pair program.
struct Counted {
  HWY_INLINE Counted(const ScanJob& /*job*/, const ScanSense& sense, const ObserverLanes& group,
                     PairLoop* /*pairs*/)
      : filter(sense, group), limit(filter.too_far()) {}

  HWY_INLINE void offer(size_t row, Words /*its_ref*/, Words nearness) {
    const Mask passes = hn::And(hn::Gt(nearness, limit), filter.passes(row));
    count = hn::IfThenElse(passes, hn::Add(count, all(1U)), count);
  }

  HWY_INLINE void end_round(const ScanJob& /*job*/, const SpatialGrid& /*space*/,
                            const Box& /*box*/, const ObserverLanes& /*group*/) {}
  HWY_INLINE Floats closest() const { return all(maths::infinity()); }
  HWY_INLINE void report(const ScanJob& /*job*/, const ObserverLanes& group, float /*span*/) const {
    group.store(count, filter.sense.count);
  }

  Filter filter;
  Words limit;
  Words count = all(0U);
};

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
