// The CPU's neighbour query: groups observers into SIMD lanes, and searches outwards in rounds.
// simd.cpp includes this once for each instruction set.
#if defined(DROVES_CPU_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_SCAN_INL_H
#undef DROVES_CPU_SCAN_INL_H
#else
#define DROVES_CPU_SCAN_INL_H
#endif

#include "kernels/cpu/senses-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

/// The cells along one axis that any lane can see. A lane with a negative radius sees none.
HWY_INLINE CellRange cover(const Axis& axis, Floats centre, Floats radius) {
  const Mask looks = at_most(all(0.0F), radius);
  const Floats low = choose(looks, hn::Sub(centre, radius), all(maths::infinity()));
  const Floats high = choose(looks, hn::Add(centre, radius), all(-maths::infinity()));
  return axis.cover(hn::GetLane(hn::MinOfLanes(FloatTag(), low)),
                    hn::GetLane(hn::MaxOfLanes(FloatTag(), high)));
}

/// How far a round looks for a sense that reaches so far.
HWY_INLINE Floats search_radius(const SpatialGrid& space, float radius, Floats reach) {
  return choose(at_most(reach, all(space.finished_by(radius))), hn::Min(reach, all(space.span)),
                all(radius));
}

HWY_INLINE Box box_for(const SpatialGrid& space, Floats x, Floats y, Floats far) {
  if (space.population == 0 || !any(at_most(all(0.0F), far))) return {};
  return {cover(space.across, x, far), cover(space.down, y, far)};
}

/// Observers that search together, and the cells of their first round.
struct QueryGroup {
  Rows rows;
  float radius = 0;
  Box box;
};

/// As many of these rows of an indexed kind, from the first on, as gain by searching together.
HWY_INLINE Rows close_together(const ScanJob& job, Rows rows, float radius) {
  const float* xs = job.observers.x;
  const float* ys = job.observers.y;
  uint32_t end = rows.begin + 1;
  while (end < rows.end && maths::abs(xs[end] - xs[end - 1]) <= 4 * radius &&
         maths::abs(ys[end] - ys[rows.begin]) <= 2 * radius)
    ++end;
  return {rows.begin, end};
}

/// The group of the first of these rows, with as many more as can go with it.
HWY_INLINE QueryGroup query_group_for(const ScanJob& job, const SpatialGrid& space, Rows rows) {
  const float* xs = job.observers.x;
  const float* ys = job.observers.y;
  const float near = space.near_radius(xs[rows.begin], ys[rows.begin]);
  rows.end = std::min(rows.end, rows.begin + kLanes);
  if (job.observers.is_indexed)
    rows = close_together(job, rows,
                          job.exhaustive ? std::max(near, job.senses[0].reach[rows.begin]) : near);
  if (!job.candidates.grid.even) {
    // The box of a group that straddled a crowd would hold all of it.
    const float widest =
        8 * (job.exhaustive ? std::max(near, job.senses[0].reach[rows.begin]) : near);
    while (maths::abs(xs[rows.end - 1] - xs[rows.begin]) > widest) --rows.end;
  }
  const float radius = job.exhaustive ? space.span : near;
  const auto load = [&](const float* column)
                        HWY_ATTR { return hn::LoadU(FloatTag(), column + rows.begin); };
  Floats far = all(-1.0F);
  for (uint32_t i = 0; i < job.sense_count; ++i)
    far = hn::Max(far, search_radius(space, radius, load(job.senses[i].reach)));
  far = choose(hn::FirstN(WordTag(), rows.size()), far, all(-1.0F));
  return {rows, radius, box_for(space, load(xs), load(ys), far)};
}

/// Looks in rounds of doubling radius, until every lane has found what nothing further can beat.
template <class... Senses>
HWY_INLINE void search(const ScanJob& job, const SpatialGrid& space, const ObserverLanes& group,
                       const QueryGroup& query, Senses&&... senses) {
  Box box = query.box;
  for (float radius = query.radius; box.strips.begin != box.strips.end;) {
    const uint64_t seen = sweep(job, space, group, box, senses...);
    (senses.end_round(job, space, box, group), ...);
    if (seen > kManyCandidates)
      (Atomics::add(senses.filter.sense.cost,
                    seen * hn::CountTrue(WordTag(), senses.filter.looks())),
       ...);
    const Floats most = all(space.finished_by(radius));
    if (HWY_LIKELY((hn::AllTrue(WordTag(), at_most(senses.filter.reach, most)) && ...))) break;
    ((senses.filter.reach = choose(hn::Or(at_most(senses.filter.reach, most),
                                          at_most(senses.closest(), all(radius * radius))),
                                   all(-1.0F), senses.filter.reach)),
     ...);
    radius *= 2;
    Floats far = all(-1.0F);
    ((far = hn::Max(far, search_radius(space, radius, senses.filter.reach))), ...);
    box = box_for(space, group.x, group.y, far);
  }
  (senses.report(job, group, space.span), ...);
}

template <class Sense, size_t... kWhich>
HWY_NOINLINE void search_each(const ScanJob& job, const SpatialGrid& space,
                              std::span<const QueryGroup> queries, PairLoop* pairs) {
  for (const QueryGroup& query : queries) {
    const ObserverLanes group(job, query.rows);
    search(job, space, group, query, Sense(job, job.senses[kWhich], group, pairs)...);
  }
}

/// Runs the queries of the observers in one strip of cells, or one run of indexed rows. Finding a
/// box is one long chain of steps, so several are found at a time.
HWY_NOINLINE inline void scan_strip(const ScanJob& job, const SpatialGrid& space, Rows rows,
                                    PairLoop* pairs) {
  static_assert(kSensesPerScan == 3);
  std::array<QueryGroup, 16> batch;
  while (rows.size() != 0) {
    size_t size = 0;
    for (; size < batch.size() && rows.size() != 0; ++size) {
      batch[size] = query_group_for(job, space, rows);
      rows.begin = batch[size].rows.end;
    }
    const std::span queries(batch.data(), size);
    if (pairs != nullptr && job.senses[0].filters) {
      search_each<Paired<true>, 0>(job, space, queries, pairs);
    } else if (pairs != nullptr) {
      search_each<Paired<false>, 0>(job, space, queries, pairs);
    } else if (job.senses[0].hit == nullptr) {
      search_each<Counted, 0>(job, space, queries, pairs);
    } else if (job.exhaustive) {
      search_each<Ranked<true>, 0>(job, space, queries, pairs);
    } else if (job.sense_count == 1 && !job.senses[0].filters) {
      search_each<Nearest<false>, 0>(job, space, queries, pairs);
    } else if (job.sense_count == 1) {
      search_each<Nearest<true>, 0>(job, space, queries, pairs);
    } else if (job.sense_count == 2) {
      search_each<Nearest<true>, 0, 1>(job, space, queries, pairs);
    } else {
      search_each<Nearest<true>, 0, 1, 2>(job, space, queries, pairs);
    }
  }
}

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
