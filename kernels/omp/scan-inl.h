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
using IntTag = hn::Rebind<int32_t, WordTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Mask = hn::Mask<FloatTag>;

HWY_INLINE Floats all(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Ints all(uint32_t value) { return hn::Set(IntTag(), static_cast<int32_t>(value)); }
HWY_INLINE Ints choose(Mask mask, Ints yes, Ints no) {
  return hn::IfThenElse(hn::RebindMask(IntTag(), mask), yes, no);
}

HWY_INLINE Floats square(Floats v) { return hn::Mul(v, v); }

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
  HWY_INLINE Group(const ScanJob& job, uint32_t first, uint32_t size)
      : x(hn::LoadU(FloatTag(), job.observers.x + first)),
        y(hn::LoadU(FloatTag(), job.observers.y + first)),
        refs(hn::Add(hn::Iota(IntTag(), 1), all(first))),
        live(hn::FirstN(FloatTag(), size)),
        first_row(first),
        rows(size) {
    if (job.observers.regions == nullptr) return;
    regions = hn::LoadU(WordTag(), job.observers.regions + first);
    const uint32_t region = job.observers.regions[first];
    one_region = are_all(job.observers.regions, {first, first + size}, region) ? region : 0;
  }

  HWY_INLINE void store(Ints values, void* column) const {
    int32_t* to = static_cast<int32_t*>(column) + first_row;
    if (rows == kLanes) {
      hn::StoreU(values, IntTag(), to);
    } else {
      hn::BlendedStore(values, hn::RebindMask(IntTag(), live), IntTag(), to);
    }
  }

  Floats x;
  Floats y;
  Ints refs;
  Mask live;
  uint32_t first_row;
  uint32_t rows;
  hn::Vec<WordTag> regions = hn::Zero(WordTag());
  uint32_t one_region = 0;  ///< 0 if they are in several.
};

/// What one sense asks of a candidate, in each lane.
struct Filter {
  HWY_INLINE Filter(const ScanSense& sense, const Group& group)
      : reach(hn::IfThenElse(group.live, hn::LoadU(FloatTag(), sense.reach + group.first_row),
                             all(-1.0F))),
        bound(hn::IfThenElse(hn::Lt(reach, all(0.0F)), all(-1.0F),
                             hn::Min(hn::Mul(reach, reach), all(0x1p127F)))),
        floor(sense.floor != nullptr ? hn::LoadU(FloatTag(), sense.floor + group.first_row)
                                     : all(-maths::infinity())),
        key(sense.key) {}

  HWY_INLINE Mask passes(size_t row) const { return hn::Le(floor, all(key[row])); }

  Floats reach;  ///< Negative in a lane that is not looking, or has looked far enough.
  Floats bound;  ///< On squared distances. Finite, so that infinity can stand for no offer.
  Floats floor;
  const float* key;
};

/// Stands for a mask of all lanes, at no cost.
struct Everyone {};
HWY_INLINE Mask both(Mask mask, Everyone /*unused*/) { return mask; }
HWY_INLINE Mask both(Mask mask, Mask other) { return hn::And(mask, other); }

/// A sense that needs no pair program.
template <bool kCounts>
struct Nearest {
  HWY_INLINE Nearest(const ScanSense& sense, const Group& group)
      : filter(sense, group), best(filter.bound) {}

  /// The running minima do not wait for any comparison with themselves, whose latency would
  /// otherwise set the pace of the whole scan.
  template <class Lanes>
  HWY_INLINE void offer(size_t row, Ints its_ref, Ints its_rank, Floats squared, Lanes to) {
    const Mask passes = both(filter.passes(row), to);
    const Floats offered = hn::IfThenElse(passes, squared, all(maths::infinity()));
    if constexpr (kCounts)
      count =
          choose(hn::And(passes, hn::Le(squared, filter.bound)), hn::Add(count, all(1U)), count);
    const Ints tied = choose(hn::Eq(offered, best), hn::Min(rank, its_rank), rank);
    rank = choose(hn::Lt(offered, best), its_rank, tied);
    best = hn::Min(best, offered);
    ref = hn::IfThenElse(hn::Eq(rank, its_rank), its_ref, ref);
  }

  HWY_INLINE Floats closest() const { return best; }

  HWY_INLINE void report(const ScanSense& sense, const Group& group, float span) const {
    const Floats within = hn::LoadU(FloatTag(), sense.within + group.first_row);
    const Floats unfound =
        hn::IfThenElse(hn::Lt(hn::Abs(within), all(maths::infinity())), within, all(span));
    const Mask none = hn::RebindMask(FloatTag(), hn::Eq(ref, all(0U)));
    group.store(ref, sense.find);
    group.store(hn::BitCast(IntTag(), hn::IfThenElse(none, unfound, hn::Sqrt(best))),
                sense.distance);
    if (kCounts && sense.count != nullptr) group.store(count, sense.count);
  }

  Filter filter;
  Floats best;
  Ints rank = all(0x7fffffffU);
  Ints ref = all(0U);
  Ints count = all(0U);
};

/// The pairs that have passed a sense's columns, and wait for its pair program.
class PairQueue {
 public:
  PairQueue(const ScanJob& job, const Program& program, const Bindings& bindings,
            uint32_t* registers)
      : ranks_(job.candidates.rank), interpreter_(program, bindings, registers, kBlock) {}

  void begin(uint32_t first_row) {
    first_ref_ = first_row + 1;
    std::fill(std::begin(findings_), std::end(findings_), Finding{});
  }

  HWY_INLINE void push(Mask lanes, Ints observers, Ints candidate, Floats squared) {
    const auto append = [&](PairInput input, auto values) {
      hn::StoreU(hn::BitCast(WordTag(), values), WordTag(), inputs_[input] + size_);
    };
    append(kObserverRef, compress(IntTag(), observers, hn::RebindMask(IntTag(), lanes)));
    append(kCandidateRef, candidate);
    append(kSquaredDistance, compress(FloatTag(), squared, lanes));
    size_ += static_cast<uint32_t>(hn::CountTrue(FloatTag(), lanes));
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
  HWY_INLINE Paired(const ScanSense& sense, const Group& group, PairQueue& into)
      : filter(sense, group), observers(group.refs), queue(into) {
    queue.begin(group.first_row);
  }

  template <class Lanes>
  HWY_INLINE void offer(size_t row, Ints its_ref, Ints /*rank*/, Floats squared, Lanes to) {
    const Mask passes = hn::And(both(filter.passes(row), to), hn::Le(squared, filter.bound));
    if (!hn::AllFalse(FloatTag(), passes)) queue.push(passes, observers, its_ref, squared);
  }

  HWY_INLINE Floats closest() const {
    const Finding* findings = queue.findings();
    float squared[kLanes];
    for (uint32_t i = 0; i < kLanes; ++i)
      squared[i] = findings[i].ref != 0 ? findings[i].squared : maths::infinity();
    return hn::LoadU(FloatTag(), squared);
  }

  HWY_INLINE void report(const ScanSense& sense, const Group& group, float span) const {
    const Finding* findings = queue.findings();
    for (uint32_t i = 0; i < group.rows; ++i) findings[i].report(sense, group.first_row + i, span);
  }

  Filter filter;
  Ints observers;
  PairQueue& queue;
};

/// Offers the senses the candidates in a run of rows. Only `kCareful` code minds seams and regions,
/// and keeps an agent from finding itself.
template <bool kCareful, class... Senses>
HWY_INLINE void sweep(const ScanJob& job, const Territory& land, const Group& group, Rows rows,
                      Senses&... senses) {
  const float* HWY_RESTRICT xs = job.candidates.x;
  const float* HWY_RESTRICT ys = job.candidates.y;
  const uint32_t* HWY_RESTRICT ranks = job.candidates.rank;
  const uint32_t* HWY_RESTRICT regions = job.candidates.regions;
  const float width = job.wraps ? land.across.side : maths::infinity();
  const float height = job.wraps ? land.down.side : maths::infinity();
  const Ints selves = job.own_kind ? group.refs : all(0U);
  Ints ref = all(rows.begin);
  for (size_t row = rows.begin; row < rows.end; ++row) {
    ref = hn::Add(ref, all(1U));
    const Floats dx = hn::Sub(all(xs[row]), group.x);
    const Floats dy = hn::Sub(all(ys[row]), group.y);
    if constexpr (kCareful) {
      const Floats squared = hn::Add(square(nearer_way(dx, width)), square(nearer_way(dy, height)));
      Mask others = hn::RebindMask(FloatTag(), hn::Ne(ref, selves));
      if (regions != nullptr)
        others = hn::And(
            others,
            hn::RebindMask(FloatTag(), hn::Eq(group.regions, hn::Set(WordTag(), regions[row]))));
      (senses.offer(row, ref, all(ranks[row]), squared, others), ...);
    } else {
      (senses.offer(row, ref, all(ranks[row]), hn::Add(square(dx), square(dy)), Everyone()), ...);
    }
  }
}

template <class... Senses>
HWY_INLINE void sweep(const ScanJob& job, const Territory& land, const Group& group,
                      const Stretch& columns, const Stretch& lines, Senses&... senses) {
  const bool seam = columns.crosses_seam || lines.crosses_seam;
  for (Runs runs(land, columns, lines); runs.next();) {
    Rows careful = {runs.end, runs.end};
    if (seam || (job.candidates.regions != nullptr &&
                 !are_all(job.candidates.regions, {runs.begin, runs.end}, group.one_region))) {
      careful.begin = runs.begin;
    } else if (job.own_kind) {
      careful = {std::clamp(group.first_row, runs.begin, runs.end),
                 std::clamp(group.first_row + group.rows, runs.begin, runs.end)};
    }
    sweep<false>(job, land, group, {runs.begin, careful.begin}, senses...);
    sweep<true>(job, land, group, careful, senses...);
    sweep<false>(job, land, group, {careful.end, runs.end}, senses...);
  }
}

/// The cells along one axis that any lane can see. A lane with a negative radius sees none.
HWY_INLINE Stretch cover(const Axis& axis, Floats centre, Floats radius) {
  const Mask idle = hn::Lt(radius, all(0.0F));
  const Floats low = hn::IfThenElse(idle, all(maths::infinity()), hn::Sub(centre, radius));
  const Floats high = hn::IfThenElse(idle, all(-maths::infinity()), hn::Add(centre, radius));
  return axis.cover(hn::GetLane(hn::MinOfLanes(FloatTag(), low)),
                    hn::GetLane(hn::MaxOfLanes(FloatTag(), high)));
}

/// Looks in rounds of doubling radius, until every lane has found what nothing further can beat.
template <class... Senses>
HWY_INLINE void search(const ScanJob& job, const Territory& land, const Group& group,
                       Senses&&... senses) {
  for (float radius = land.first_radius;; radius *= 2) {
    const Floats most = all(land.finished_by(radius));
    Floats far = all(-1.0F);
    ((far =
          hn::Max(far, hn::IfThenElse(hn::Le(senses.filter.reach, most),
                                      hn::Min(senses.filter.reach, all(land.span)), all(radius)))),
     ...);
    if (hn::AllFalse(FloatTag(), hn::Ge(far, all(0.0F)))) break;

    const Stretch columns = cover(land.across, group.x, far);
    const Stretch lines = cover(land.down, group.y, far);
    sweep(job, land, group, columns, lines, senses...);
    if ((hn::AllTrue(FloatTag(), hn::Le(senses.filter.reach, most)) && ...)) break;
    ((senses.filter.reach = hn::IfThenElse(
          hn::Or(hn::Le(senses.filter.reach, most), hn::Le(senses.closest(), all(radius * radius))),
          all(-1.0F), senses.filter.reach)),
     ...);
  }
  const ScanSense* sense = job.senses;
  (senses.report(*sense++, group, land.span), ...);
}

HWY_NOINLINE inline void scan_group(const ScanJob& job, const Territory& land, Rows rows,
                                    PairQueue* queue) {
  static_assert(kSensesPerScan == 3);
  using Plain = Nearest<false>;
  const Group group(job, rows.begin, rows.size());
  const ScanSense* senses = job.senses;
  if (queue != nullptr) {
    search(job, land, group, Paired(senses[0], group, *queue));
  } else if (job.exhaustive) {
    search(job, land, group, Nearest<true>(senses[0], group));
  } else if (job.sense_count == 1) {
    search(job, land, group, Plain(senses[0], group));
  } else if (job.sense_count == 2) {
    search(job, land, group, Plain(senses[0], group), Plain(senses[1], group));
  } else {
    search(job, land, group, Plain(senses[0], group), Plain(senses[1], group),
           Plain(senses[2], group));
  }
}

}  // namespace droves::kernels::omp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
