// The neighbour scan. simd.cpp includes this once for each instruction set.
//
// Neighbours in a line of cells sense together, one to a lane. They see much the same candidates,
// which are read from consecutive rows and offered to all lanes at once.
#if defined(DROVES_OMP_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_OMP_SCAN_INL_H
#undef DROVES_OMP_SCAN_INL_H
#else
#define DROVES_OMP_SCAN_INL_H
#endif

#include "kernels/omp/interpreter-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::omp::HWY_NAMESPACE {

using FloatTag = hn::Rebind<float, WordTag>;
using Floats = hn::Vec<FloatTag>;
using Words = hn::Vec<WordTag>;
using Mask = hn::Mask<WordTag>;

HWY_INLINE Floats all(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Words all(uint32_t value) { return hn::Set(WordTag(), value); }
HWY_INLINE Mask at_most(Floats a, Floats b) { return hn::RebindMask(WordTag(), hn::Le(a, b)); }
HWY_INLINE Floats choose(Mask mask, Floats yes, Floats no) {
  return hn::IfThenElse(hn::RebindMask(FloatTag(), mask), yes, no);
}
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(WordTag(), mask); }

HWY_INLINE Floats square(Floats v) { return hn::Mul(v, v); }

/// Nearness is the inverted bits of a squared distance: whole numbers compare sooner than floats,
/// and 0 stands for no offer.
HWY_INLINE Words nearness_of(Floats squared) { return hn::Not(hn::BitCast(WordTag(), squared)); }
HWY_INLINE Floats squared_of(Words nearness) { return hn::BitCast(FloatTag(), hn::Not(nearness)); }

/// The size of `geometry::shortest`, to the bit: the way round is exact whenever it is the shorter.
HWY_INLINE Floats nearer_way(Floats offset, float side) {
  return hn::Min(hn::Abs(offset), hn::Sub(all(side), hn::Abs(offset)));
}

HWY_INLINE bool are_all(const uint32_t* column, Rows rows, uint32_t word) {
  auto others = hn::FirstN(WordTag(), 0);
  for (uint32_t row = rows.begin; row < rows.end; row += kLanes) {
    const auto differ = hn::Ne(hn::LoadU(WordTag(), column + row), hn::Set(WordTag(), word));
    others =
        hn::Or(others, hn::And(differ, hn::FirstN(WordTag(), std::min(rows.end - row, kLanes))));
  }
  return hn::AllFalse(WordTag(), others);
}

/// The observers in the lanes.
struct Group {
  HWY_INLINE Group(const ScanJob& job, Rows own)
      : x(hn::LoadU(FloatTag(), job.observers.x + own.begin)),
        y(hn::LoadU(FloatTag(), job.observers.y + own.begin)),
        refs(hn::Add(hn::Iota(WordTag(), 1), all(own.begin))),
        live(hn::FirstN(WordTag(), own.size())),
        rows(own) {
    if (job.observers.regions == nullptr) return;
    regions = hn::LoadU(WordTag(), job.observers.regions + own.begin);
    const uint32_t region = job.observers.regions[own.begin];
    one_region = are_all(job.observers.regions, own, region) ? region : 0;
  }

  HWY_INLINE Floats load(const float* column) const {
    return hn::LoadU(FloatTag(), column + rows.begin);
  }

  HWY_INLINE void store(Words values, void* column) const {
    uint32_t* to = static_cast<uint32_t*>(column) + rows.begin;
    if (rows.size() == kLanes) {
      hn::StoreU(values, WordTag(), to);
    } else {
      hn::BlendedStore(values, live, WordTag(), to);
    }
  }

  Floats x;
  Floats y;
  Words refs;
  Words regions = hn::Zero(WordTag());
  Mask live;
  Rows rows;
  uint32_t one_region = 0;  ///< 0 if they are in several.
};

/// What one sense asks of a candidate, in each lane.
struct Filter {
  HWY_INLINE Filter(const ScanSense& of_sense, const Group& group)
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

  HWY_INLINE void report(const Group& group, Words ref, Words nearness, float span) const {
    const Floats within = group.load(sense.within);
    const Floats unfound =
        hn::IfThenElse(hn::Lt(hn::Abs(within), all(maths::infinity())), within, all(span));
    const Floats distance = choose(hn::Eq(ref, all(0U)), unfound, hn::Sqrt(squared_of(nearness)));
    group.store(ref, sense.find);
    group.store(hn::BitCast(WordTag(), distance), sense.distance);
  }

  Floats reach;  ///< Negative in a lane that is not looking, or has looked far enough.
  Floats bound;  ///< On squared distances.
  Floats floor;
  const float* key;
  const ScanSense& sense;
};

/// The cells that a round looks through.
struct Box {
  Stretch columns;
  Stretch lines;

  bool crosses_seam() const { return columns.crosses_seam || lines.crosses_seam; }
};

class PairQueue;

/// What a sweep must look out for.
enum class Care : uint8_t { None, Selves, All };

/// Offers the senses the candidates in a run of rows, or of places in a shortlist.
template <Care kCare, class... Senses>
HWY_INLINE void sweep(const ScanJob& job, const Territory& land, const Group& group, Rows run,
                      const uint32_t* shortlist, Senses&... senses) {
  const float* HWY_RESTRICT xs = job.candidates.x;
  const float* HWY_RESTRICT ys = job.candidates.y;
  const uint32_t* HWY_RESTRICT regions = job.candidates.regions;
  const float width = job.wraps ? land.across.side : maths::infinity();
  const float height = job.wraps ? land.down.side : maths::infinity();
  const Words selves = job.own_kind ? group.refs : all(0U);
  Words ref = all(run.begin);
  for (size_t place = run.begin; place < run.end; ++place) {
    const size_t row = kCare == Care::All && shortlist != nullptr ? shortlist[place] : place;
    ref = kCare == Care::All ? all(static_cast<uint32_t>(row + 1)) : hn::Add(ref, all(1U));
    Floats dx = hn::Sub(all(xs[row]), group.x);
    Floats dy = hn::Sub(all(ys[row]), group.y);
    if constexpr (kCare == Care::All) {
      dx = nearer_way(dx, width);
      dy = nearer_way(dy, height);
    }
    Words nearness = nearness_of(hn::Add(square(dx), square(dy)));
    if constexpr (kCare != Care::None) nearness = hn::IfThenZeroElse(hn::Eq(ref, selves), nearness);
    if (kCare == Care::All && regions != nullptr)
      nearness = hn::IfThenElseZero(hn::Eq(group.regions, all(regions[row])), nearness);
    (senses.offer(row, ref, nearness), ...);
  }
}

/// Returns how many candidates there were.
template <class... Senses>
HWY_INLINE uint32_t sweep(const ScanJob& job, const Territory& land, const Group& group,
                          const Box& box, Senses&... senses) {
  const uint32_t* shortlist = job.candidates.shortlist;
  const bool careful = box.crosses_seam() || shortlist != nullptr;
  uint32_t seen = 0;
  for (Runs runs(land, box.columns, box.lines); runs.next();) {
    const Rows run{runs.begin, runs.end};
    seen += run.size();
    if (careful || (job.candidates.regions != nullptr &&
                    !are_all(job.candidates.regions, run, group.one_region))) {
      sweep<Care::All>(job, land, group, run, shortlist, senses...);
    } else if (job.own_kind && run.begin < group.rows.end && group.rows.begin < run.end) {
      sweep<Care::Selves>(job, land, group, run, nullptr, senses...);
    } else {
      sweep<Care::None>(job, land, group, run, nullptr, senses...);
    }
  }
  return seen;
}

/// A sense that needs no pair program. It breaks ties as it goes, and can count.
template <bool kCounts>
struct Ranked {
  HWY_INLINE Ranked(const ScanJob& job, const ScanSense& sense, const Group& group,
                    PairQueue* /*queue*/)
      : filter(sense, group), ranks(job.candidates.rank), limit(filter.too_far()), best(limit) {}

  HWY_INLINE void offer(size_t row, Words its_ref, Words nearness) {
    const Words offered = hn::IfThenElseZero(filter.passes(row), nearness);
    const Words its_rank = all(ranks[row]);
    if constexpr (kCounts)
      count = hn::Add(count, hn::IfThenZeroElse(hn::Eq(hn::Max(offered, limit), limit), all(1U)));
    const Words next = hn::Max(best, offered);
    const Words tied = hn::IfThenElse(hn::Eq(offered, best), hn::Min(rank, its_rank), rank);
    rank = hn::IfThenElse(hn::Eq(next, best), tied, its_rank);
    best = next;
    ref = hn::IfThenElse(hn::Eq(rank, its_rank), its_ref, ref);
  }

  HWY_INLINE void end_round(const ScanJob& /*job*/, const Territory& /*land*/, const Box& /*box*/,
                            const Group& /*group*/) {}
  HWY_INLINE Floats closest() const { return squared_of(best); }

  HWY_INLINE void report(const Group& group, float span) const {
    filter.report(group, hn::IfThenZeroElse(hn::Eq(best, limit), ref), best, span);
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
HWY_NOINLINE inline void break_ties(const ScanJob& job, const Territory& land, const Box& box,
                                    Rows observers, const ScanSense& sense, Rows rows,
                                    uint32_t* refs) {
  const Group group(job, observers);
  Ranked<false> ranked(job, sense, group, nullptr);
  if (rows.size() != 0) {
    sweep<Care::All>(job, land, group, rows, nullptr, ranked);
  } else {
    sweep(job, land, group, box, ranked);
  }
  hn::StoreU(ranked.ref, WordTag(), refs);
}

/// A sense that wants just the nearest. It keeps the first and the last of those who are as near,
/// and reads no rank unless they differ. Each round begins afresh.
template <bool kFilters>
struct Nearest {
  static constexpr uint32_t kTiedRows = 8;

  HWY_INLINE Nearest(const ScanJob& /*job*/, const ScanSense& sense, const Group& group,
                     PairQueue* /*queue*/)
      : filter(sense, group), best(filter.too_far()), found_nearness(best) {}

  HWY_INLINE void offer(size_t row, Words its_ref, Words nearness) {
    const Words offered = kFilters ? hn::IfThenElseZero(filter.passes(row), nearness) : nearness;
    const Words next = hn::Max(best, offered);
    first = hn::IfThenElse(hn::Eq(next, best), first, its_ref);
    last = hn::IfThenElse(hn::Eq(next, offered), its_ref, last);
    best = next;
  }

  HWY_INLINE void end_round(const ScanJob& job, const Territory& land, const Box& box,
                            const Group& group) {
    for (Mask tied = hn::And(hn::Ne(first, all(0U)), hn::Ne(first, last)); any(tied);) {
      // Most ties are of a parent and its newborn, whose rows are close.
      const uint32_t lowest =
          hn::GetLane(hn::MinOfLanes(WordTag(), hn::IfThenElse(tied, first, all(0xffffffffU))));
      const Words end = all(lowest + kTiedRows);
      const Mask close = hn::And(tied, hn::Eq(hn::Max(last, end), end));
      const bool are_close = !box.crosses_seam() && any(close);
      const Rows between{lowest - 1,
                         hn::GetLane(hn::MaxOfLanes(WordTag(), hn::IfThenElseZero(close, last)))};
      uint32_t refs[kLanes];
      break_ties(job, land, box, group.rows, filter.sense, are_close ? between : Rows{}, refs);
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
  HWY_INLINE void report(const Group& group, float span) const {
    filter.report(group, found, found_nearness, span);
  }

  Filter filter;
  Words best;
  Words first = all(0U);
  Words last = all(0U);
  Words found = all(0U);
  Words found_nearness;
};

/// The pairs that have passed a sense's columns, and wait for its pair program.
class PairQueue {
 public:
  PairQueue(const ScanJob& job, const Routine& routine, const Bindings& bindings,
            Registers registers)
      : ranks_(job.candidates.rank), interpreter_(routine, bindings, registers, kBlock) {}

  void begin(uint32_t first_row) {
    first_ref_ = first_row + 1;
    std::fill(std::begin(findings_), std::end(findings_), Finding{});
  }

  HWY_INLINE void push(Mask lanes, Words observers, Words candidate, Floats squared) {
    const auto append = [&](PairInput input, Words values) {
      hn::StoreU(values, WordTag(), inputs_[input] + size_);
    };
    append(kObserverRef, compress(WordTag(), observers, lanes));
    append(kCandidateRef, candidate);
    append(kSquaredDistance, compress(WordTag(), hn::BitCast(WordTag(), squared), lanes));
    size_ += static_cast<uint32_t>(hn::CountTrue(WordTag(), lanes));
    if (size_ + kLanes > kBlock) settle();
  }

  /// By lane.
  const Finding* findings() {
    if (size_ != 0) settle();
    return findings_;
  }

 private:
  HWY_NOINLINE void settle() {
    const PairColumns columns{{inputs_[0], inputs_[1], inputs_[2]}, {outputs_[0], outputs_[1]}};
    interpreter_.run(0, size_, &columns);
    for (uint32_t i = 0; i < size_; ++i) {
      if (outputs_[kPasses][i] == 0) continue;
      const uint32_t candidate = inputs_[kCandidateRef][i];
      findings_[inputs_[kObserverRef][i] - first_ref_].offer(
          candidate, ranks_[candidate - 1], from_bits(inputs_[kSquaredDistance][i]),
          from_bits(outputs_[kScore][i]));
    }
    size_ = 0;
  }

  const uint32_t* ranks_;
  Interpreter interpreter_;
  uint32_t inputs_[kPairInputs][kBlock] = {};
  uint32_t outputs_[kPairOutputs][kBlock] = {};
  uint32_t size_ = 0;
  uint32_t first_ref_ = 0;
  Finding findings_[kLanes];
};

/// A sense that has a pair program.
struct Paired {
  HWY_INLINE Paired(const ScanJob& /*job*/, const ScanSense& sense, const Group& group,
                    PairQueue* into)
      : filter(sense, group), observers(group.refs), queue(*into) {
    queue.begin(group.rows.begin);
  }

  /// No offer is a NaN, which is within no bound.
  HWY_INLINE void offer(size_t row, Words its_ref, Words nearness) {
    const Mask passes = hn::And(filter.passes(row), at_most(squared_of(nearness), filter.bound));
    if (any(passes)) queue.push(passes, observers, its_ref, squared_of(nearness));
  }

  HWY_INLINE void end_round(const ScanJob& /*job*/, const Territory& /*land*/, const Box& /*box*/,
                            const Group& /*group*/) {}

  HWY_INLINE Floats closest() const {
    const Finding* findings = queue.findings();
    float squared[kLanes];
    for (uint32_t i = 0; i < kLanes; ++i)
      squared[i] = findings[i].ref != 0 ? findings[i].squared : maths::infinity();
    return hn::LoadU(FloatTag(), squared);
  }

  HWY_INLINE void report(const Group& group, float span) const {
    const Finding* findings = queue.findings();
    for (uint32_t i = 0; i < group.rows.size(); ++i)
      findings[i].report(filter.sense, group.rows.begin + i, span);
  }

  Filter filter;
  Words observers;
  PairQueue& queue;
};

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
      (Atomics::add(senses.filter.sense.toil,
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
  (senses.report(group, land.span), ...);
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

}  // namespace droves::kernels::omp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
