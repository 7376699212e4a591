// The neighbour scan: which observers go together, and how far each round of their search looks.
// simd.cpp includes this once for each instruction set.
#if defined(DROVES_OMP_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_OMP_SCAN_INL_H
#undef DROVES_OMP_SCAN_INL_H
#else
#define DROVES_OMP_SCAN_INL_H
#endif

#include "kernels/cpu/senses-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

/// The cells along one axis that any lane can see. A lane with a negative radius sees none.
HWY_INLINE Stretch cover(const Axis& axis, Floats centre, Floats radius) {
  const Mask looks = at_most(all(0.0F), radius);
  const Floats low = choose(looks, hn::Sub(centre, radius), all(maths::infinity()));
  const Floats high = choose(looks, hn::Add(centre, radius), all(-maths::infinity()));
  return axis.cover(hn::GetLane(hn::MinOfLanes(FloatTag(), low)),
                    hn::GetLane(hn::MaxOfLanes(FloatTag(), high)));
}

/// How far a round looks for a sense that reaches so far.
HWY_INLINE Floats sight(const Territory& land, float radius, Floats reach) {
  return choose(at_most(reach, all(land.finished_by(radius))), hn::Min(reach, all(land.span)),
                all(radius));
}

HWY_INLINE Box box_for(const Territory& land, Floats x, Floats y, Floats far) {
  if (land.population == 0 || !any(at_most(all(0.0F), far))) return {};
  return {cover(land.across, x, far), cover(land.down, y, far)};
}

/// A group, and its first round.
struct Outing {
  Rows rows;
  float radius = 0;
  Box box;
};

/// For the first of these rows, and as many more as can go with it.
HWY_INLINE Outing outing_for(const ScanJob& job, const Territory& land, Rows rows) {
  const float* xs = job.observers.x;
  const float* ys = job.observers.y;
  const float near = land.near_radius(xs[rows.begin], ys[rows.begin]);
  rows.end = std::min(rows.end, rows.begin + kLanes);
  if (!job.candidates.grid.even) {
    // The box of a group that straddled a crowd would hold all of it.
    const float widest =
        8 * (job.exhaustive ? std::max(near, job.senses[0].reach[rows.begin]) : near);
    while (maths::abs(xs[rows.end - 1] - xs[rows.begin]) > widest) --rows.end;
  }
  const float radius = job.exhaustive ? land.span : near;
  const auto load = [&](const float* column)
                        HWY_ATTR { return hn::LoadU(FloatTag(), column + rows.begin); };
  Floats far = all(-1.0F);
  for (uint32_t i = 0; i < job.sense_count; ++i)
    far = hn::Max(far, sight(land, radius, load(job.senses[i].reach)));
  far = choose(hn::FirstN(WordTag(), rows.size()), far, all(-1.0F));
  return {rows, radius, box_for(land, load(xs), load(ys), far)};
}

/// Looks in rounds of doubling radius, until every lane has found what nothing further can beat.
template <class... Senses>
HWY_INLINE void search(const ScanJob& job, const Territory& land, const Group& group,
                       const Outing& outing, Senses&&... senses) {
  Box box = outing.box;
  for (float radius = outing.radius; box.lines.begin != box.lines.end;) {
    const uint64_t seen = sweep(job, land, group, box, senses...);
    (senses.end_round(job, land, box, group), ...);
    if (seen > kManyCandidates)
      (Atomics::add(senses.filter.sense.cost,
                    seen * hn::CountTrue(WordTag(), senses.filter.looks())),
       ...);
    const Floats most = all(land.finished_by(radius));
    if (HWY_LIKELY((hn::AllTrue(WordTag(), at_most(senses.filter.reach, most)) && ...))) break;
    ((senses.filter.reach = choose(hn::Or(at_most(senses.filter.reach, most),
                                          at_most(senses.closest(), all(radius * radius))),
                                   all(-1.0F), senses.filter.reach)),
     ...);
    radius *= 2;
    Floats far = all(-1.0F);
    ((far = hn::Max(far, sight(land, radius, senses.filter.reach))), ...);
    box = box_for(land, group.x, group.y, far);
  }
  (senses.report(job, group, land.span), ...);
}

template <class Sense, size_t... kWhich>
HWY_NOINLINE void search_each(const ScanJob& job, const Territory& land,
                              std::span<const Outing> outings, PairQueue* queue) {
  for (const Outing& outing : outings) {
    const Group group(job, outing.rows);
    search(job, land, group, outing, Sense(job, job.senses[kWhich], group, queue)...);
  }
}

/// Takes the senses of the observers in one line of cells. Finding a box is one long chain of
/// steps, so several are found at a time.
HWY_NOINLINE inline void scan_line(const ScanJob& job, const Territory& land, Rows rows,
                                   PairQueue* queue) {
  static_assert(kSensesPerScan == 3);
  std::array<Outing, 16> batch;
  while (rows.size() != 0) {
    size_t size = 0;
    for (; size < batch.size() && rows.size() != 0; ++size) {
      batch[size] = outing_for(job, land, rows);
      rows.begin = batch[size].rows.end;
    }
    const std::span outings(batch.data(), size);
    if (queue != nullptr) {
      search_each<Paired, 0>(job, land, outings, queue);
    } else if (job.exhaustive) {
      search_each<Ranked<true>, 0>(job, land, outings, queue);
    } else if (job.sense_count == 1 && !job.senses[0].filters) {
      search_each<Nearest<false>, 0>(job, land, outings, queue);
    } else if (job.sense_count == 1) {
      search_each<Nearest<true>, 0>(job, land, outings, queue);
    } else if (job.sense_count == 2) {
      search_each<Nearest<true>, 0, 1>(job, land, outings, queue);
    } else {
      search_each<Nearest<true>, 0, 1, 2>(job, land, outings, queue);
    }
  }
}

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
