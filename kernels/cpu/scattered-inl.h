// The neighbour query for observers that are too far apart to share candidates, as are those who
// have a turn in an indexed kind. Each lists the few candidates in its own cells, and a lane takes
// a pair.
#if defined(DROVES_CPU_SCATTERED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_SCATTERED_INL_H
#undef DROVES_CPU_SCATTERED_INL_H
#else
#define DROVES_CPU_SCATTERED_INL_H
#endif

#include "kernels/cpu/sparse-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

template <class Tag, class Lane>
HWY_INLINE hn::Vec<Tag> gather(Tag tag, const Lane* column, Words rows) {
  return hn::GatherIndex(tag, column, hn::BitCast(hn::Rebind<int32_t, WordTag>(), rows));
}

/// Runs one sense's query. Each step is taken for many observers, which then wait for memory
/// together.
class ScatteredQuery {
 public:
  /// `queue` is null unless there is a pair program.
  ScatteredQuery(const ScanJob& job, const ScanSense& sense, const SpatialGrid& space,
                 PairQueue* queue)
      : job_(job), sense_(sense), space_(space), queue_(queue) {
    if (queue_ != nullptr) queue_->begin(sense_);
  }

  HWY_INLINE void add(Rows observers) {
    find_nobody(sense_, observers, space_.span);
    for (uint32_t row = observers.begin; row < observers.end; ++row) {
      const float reach = sense_.reach[row];
      if (!(reach >= 0) || space_.population == 0) continue;
      const float x = job_.observers.x[row];
      const float y = job_.observers.y[row];
      const CellRange columns = space_.across.cover(x - reach, x + reach);
      const CellRange strips = space_.down.cover(y - reach, y + reach);
      for (RowRuns runs(space_, columns, strips); runs.next();) {
        visits_[queued_++] = {row, {runs.begin, runs.end}};
        if (queued_ == visits_.size()) list_pairs();
      }
    }
  }

  HWY_INLINE void finish() {
    list_pairs();
    test_pairs();
    if (queue_ != nullptr) queue_->finish();
  }

 private:
  static constexpr uint32_t kPairs = kBlock + 2 * kLanes;

  HWY_NOINLINE void list_pairs() {
    for (const auto& [observer, run] : std::span(visits_).first(std::exchange(queued_, 0))) {
      if (HWY_UNLIKELY(run.size() > kManyCandidates))
        Atomics::add(sense_.cost, uint64_t{run.size()});
      uint32_t first = run.begin;
      do {
        hn::StoreU(all(observer), WordTag(), observers_ + size_);
        hn::StoreU(all(job_.observers.x[observer]), FloatTag(), xs_ + size_);
        hn::StoreU(all(job_.observers.y[observer]), FloatTag(), ys_ + size_);
        hn::StoreU(all(sense_.reach[observer]), FloatTag(), reaches_ + size_);
        hn::StoreU(hn::Add(hn::Iota(WordTag(), 0), all(first)), WordTag(), places_ + size_);
        size_ += std::min(run.end - first, kLanes);
        if (size_ > kBlock) test_pairs();
        first += kLanes;
      } while (first < run.end);
    }
  }

  HWY_NOINLINE void test_pairs() {
    const uint32_t size = std::exchange(size_, 0);
    const float width = job_.wraps ? space_.across.side : maths::infinity();
    const float height = job_.wraps ? space_.down.side : maths::infinity();
    const uint32_t* const list = job_.candidates.shortlist;
    for (uint32_t i = 0; i < size; i += kLanes) {
      const Mask live = hn::FirstN(WordTag(), std::min(size - i, kLanes));
      const auto load = [&](const uint32_t* from) HWY_ATTR {
        return hn::IfThenElse(live, hn::LoadU(WordTag(), from + i), all(from[i]));
      };
      const Words own = load(observers_);
      const Words other = list != nullptr ? gather(WordTag(), list, load(places_)) : load(places_);
      const auto of = [](const float* column, Words rows)
                          HWY_ATTR { return gather(FloatTag(), column, rows); };
      Mask sees = job_.own_kind ? hn::And(live, hn::Ne(own, other)) : live;
      if (sense_.filters) {
        const Floats floor =
            sense_.floor != nullptr ? of(sense_.floor, own) : all(-maths::infinity());
        sees = hn::And(sees, at_most(floor, of(sense_.key, other)));
        if (!any(sees)) continue;
      }
      const Floats dx = hn::Sub(of(job_.candidates.x, other), hn::LoadU(FloatTag(), xs_ + i));
      const Floats dy = hn::Sub(of(job_.candidates.y, other), hn::LoadU(FloatTag(), ys_ + i));
      const Floats squared = hn::Add(square(nearer_way(dx, width)), square(nearer_way(dy, height)));
      sees = hn::And(sees, at_most(squared, square(hn::LoadU(FloatTag(), reaches_ + i))));
      if (any(sees)) offer(sees, hn::Add(own, all(1U)), hn::Add(other, all(1U)), squared);
    }
  }

  HWY_INLINE void offer(Mask sees, Words own_refs, Words other_refs, Floats squared) {
    const Words candidates = compress(WordTag(), other_refs, sees);
    if (queue_ != nullptr) return queue_->push(sees, own_refs, candidates, squared);
    uint32_t each[kPairInputs][kLanes];
    hn::StoreU(compress(WordTag(), own_refs, sees), WordTag(), each[kObserverRef]);
    hn::StoreU(candidates, WordTag(), each[kCandidateRef]);
    hn::StoreU(compress(WordTag(), bits_of(squared), sees), WordTag(), each[kSquaredDistance]);
    for (size_t i = 0; i < hn::CountTrue(WordTag(), sees); ++i) {
      const uint32_t ref = each[kCandidateRef][i];
      keep_in_columns(
          job_, sense_, each[kObserverRef][i] - 1,
          {ref, job_.candidates.rank[ref - 1], 1, from_bits(each[kSquaredDistance][i])});
    }
  }

  const ScanJob& job_;
  const ScanSense& sense_;
  const SpatialGrid& space_;
  PairQueue* queue_;
  std::array<std::pair<uint32_t, Rows>, 128> visits_;  ///< An observer, and a run of candidates.
  size_t queued_ = 0;
  // By pair.
  uint32_t observers_[kPairs] = {};
  float xs_[kPairs] = {};
  float ys_[kPairs] = {};
  float reaches_[kPairs] = {};
  uint32_t places_[kPairs] = {};  ///< Of the candidates, in cell order.
  uint32_t size_ = 0;
};

/// Whether a few candidates at most are to be expected within any reach of these observers.
HWY_INLINE bool see_few(const ScanJob& job, const SpatialGrid& space, Rows rows) {
  constexpr float kShortRange = 0.6F;  // Of one that holds some twenty.
  const float limit =
      kShortRange * space.near_radius(job.observers.x[rows.begin], job.observers.y[rows.begin]);
  return std::all_of(job.senses, job.senses + job.sense_count, [&](const ScanSense& sense) {
    return std::all_of(sense.reach + rows.begin, sense.reach + rows.end,
                       [&](float reach) { return reach <= limit; });
  });
}

/// Runs the queries of the observers in some runs of an indexed kind's rows.
HWY_INLINE void scan_scattered(const ScanJob& job, std::span<const Rows> runs, PairLoop* pairs) {
  const SpatialGrid space(job, 0);
  for (const Rows run : runs) {
    if (!see_few(job, space, run)) scan_strip(job, space, run, pairs);
  }
  for (uint32_t i = 0; i < job.sense_count; ++i) {
    ScatteredQuery query(job, job.senses[i], space, pairs != nullptr ? &pairs->queue : nullptr);
    for (const Rows run : runs) {
      if (see_few(job, space, run)) query.add(run);
    }
    query.finish();
  }
}

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
