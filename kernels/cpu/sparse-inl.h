// The reverse neighbour query, for candidates so few and ranges so short that most observers see
// nobody. Each candidate visits the observers near it, which keep their best hits in columns.
#if defined(DROVES_CPU_SPARSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_SPARSE_INL_H
#undef DROVES_CPU_SPARSE_INL_H
#else
#define DROVES_CPU_SPARSE_INL_H
#endif

#include "kernels/cpu/scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

/// Among at least a vector's worth of observers. Negative if none of them looks.
HWY_INLINE float longest_reach(const ScanSense& sense, Rows rows) {
  if (sense.has_one_reach) return sense.reach[rows.begin];
  // Floats that are not negative are in the order of their bits, which compare sooner.
  const hn::Rebind<int32_t, WordTag> tag;
  const auto at = [&](uint32_t row) HWY_ATTR {
    return hn::BitCast(tag, hn::LoadU(FloatTag(), sense.reach + row));
  };
  auto most = at(rows.end - kLanes);
  for (uint32_t row = rows.begin; row + kLanes < rows.end; row += kLanes)
    most = hn::Max(most, at(row));
  return bit_cast<float>(hn::GetLane(hn::MaxOfLanes(tag, most)));
}

/// Readies the columns of a query that keeps its best hits there.
HWY_INLINE void find_nobody(const ScanSense& sense, Rows rows, float span) {
  if (sense.count != nullptr) std::fill_n(sense.count + rows.begin, rows.size(), 0);
  if (sense.hit == nullptr || sense.best.hit_part != nullptr) return;
  std::fill_n(sense.hit + rows.begin, rows.size(), 0);
  if (sense.distance == nullptr) return;
  for (uint32_t row = rows.begin; row < rows.end; row += kLanes) {
    store_rows(bits_of(unfound(hn::LoadU(FloatTag(), sense.within + row), span)), sense.distance,
               {row, std::min(row + kLanes, rows.end)});
  }
}

/// One world's observers in a range of strips.
struct ObserverRange {
  const SpatialGrid& own_space;  ///< Their cells.
  Rows strips;
  Rows rows;
};

/// Runs one sense's query for a range of observers.
class ReverseQuery {
 public:
  /// No observer's reach is longer than `reach`. `queue` is null unless there is a pair program.
  ReverseQuery(const ScanJob& job, const ScanSense& sense, const ObserverRange& observers,
               float reach, PairQueue* queue)
      : job_(job), sense_(sense), observers_(observers), reach_(reach), queue_(queue) {}

  HWY_NOINLINE void run(const SpatialGrid& space) {
    find_nobody(sense_, observers_.rows, space.span);
    if (reach_ < 0) return;
    if (queue_ != nullptr) queue_->begin(sense_);
    const uint32_t* shortlist = job_.candidates.shortlist;
    const Axis& down = observers_.own_space.down;
    const CellRange strips =
        space.down.cover(down.edge(observers_.strips.begin) * (1 - 0x1p-20F) - reach_,
                         down.edge(observers_.strips.end) * (1 + 0x1p-20F) + reach_);
    for (RowRuns runs(space, {0, space.across.cells}, strips); runs.next();) {
      for (uint32_t at = runs.begin; at < runs.end; ++at)
        queue_visits(shortlist != nullptr ? shortlist[at] : at);
    }
    flush_visits();
    if (queue_ != nullptr) queue_->finish();
    if (pairs_ > uint64_t{kManyCandidates} * observers_.rows.size())
      Atomics::add(sense_.cost, pairs_);
  }

 private:
  HWY_INLINE void queue_visits(uint32_t candidate) {
    const SpatialGrid& own_space = observers_.own_space;
    const float x = job_.candidates.x[candidate];
    const float y = job_.candidates.y[candidate];
    const CellRange strips = own_space.down.cover(y - reach_, y + reach_);
    const CellRange columns = own_space.across.cover(x - reach_, x + reach_);
    const uint32_t width = own_space.across.cells;
    for (uint32_t nth = strips.begin; nth < strips.end; ++nth) {
      const uint32_t strip = nth < own_space.down.cells ? nth : nth - own_space.down.cells;
      if (strip - observers_.strips.begin >= observers_.strips.size()) continue;
      const uint32_t first = strip * width;
      visits_[queued_++] = {candidate,
                            {first + columns.begin, first + std::min(columns.end, width)}};
      if (columns.end > width)
        visits_[queued_++] = {candidate, {first, first + columns.end - width}};
      if (queued_ + 2 > visits_.size()) flush_visits();
    }
  }

  /// Many at a time, so that they wait for memory together.
  HWY_NOINLINE void flush_visits() {
    const std::span visits = std::span(visits_).first(std::exchange(queued_, 0));
    for (auto& [candidate, run] : visits) {
      run = {observers_.own_space.starts[run.begin], observers_.own_space.starts[run.end]};
      pairs_ += run.size();
    }
    for (const auto& [candidate, rows] : visits) {
      for (uint32_t row = rows.begin; row < rows.end; row += kLanes)
        visit(candidate, {row, std::min(row + kLanes, rows.end)});
    }
  }

  HWY_INLINE void visit(uint32_t candidate, Rows rows) const {
    const auto of_rows = [&](const float* column)
                             HWY_ATTR { return hn::LoadU(FloatTag(), column + rows.begin); };
    const float width = job_.wraps ? observers_.own_space.across.side : maths::infinity();
    const float height = job_.wraps ? observers_.own_space.down.side : maths::infinity();
    const Floats dx = hn::Sub(all(job_.candidates.x[candidate]), of_rows(job_.observers.x));
    const Floats dy = hn::Sub(all(job_.candidates.y[candidate]), of_rows(job_.observers.y));
    const Floats squared = hn::Add(square(nearer_way(dx, width)), square(nearer_way(dy, height)));
    const Floats reach = sense_.has_one_reach ? all(reach_) : of_rows(sense_.reach);
    const Words refs = hn::Add(hn::Iota(WordTag(), 1), all(rows.begin));
    const Words its_ref = all(candidate + 1);

    Mask sees = hn::And(hn::FirstN(WordTag(), rows.size()),
                        hn::And(at_most(all(0.0F), reach), at_most(squared, square(reach))));
    if (sense_.filters) {
      const Floats floor =
          sense_.floor != nullptr ? of_rows(sense_.floor) : all(-maths::infinity());
      sees = hn::And(sees, at_most(floor, all(sense_.key[candidate])));
    }
    if (job_.own_kind) sees = hn::And(sees, hn::Ne(refs, its_ref));
    if (job_.candidates.regions != nullptr && job_.candidates.regions[candidate] != 0) {
      sees = hn::And(sees, hn::Eq(hn::LoadU(WordTag(), job_.observers.regions + rows.begin),
                                  all(job_.candidates.regions[candidate])));
    }
    if (queue_ != nullptr) return queue_->push(sees, refs, its_ref, squared);

    // Whole vectors are quicker to store, but the rows past the range may be another thread's.
    const Rows whole{rows.begin, std::min(rows.begin + kLanes, observers_.rows.end)};
    if (sense_.count != nullptr) {
      const Words count = load_rows(sense_.count, whole);
      store_rows(hn::Add(count, hn::IfThenElseZero(sees, all(1U))), sense_.count, whole);
    }
    if (sense_.hit != nullptr)
      keep_if_nearer(job_, sense_, whole, hn::IfThenElseZero(sees, its_ref), squared);
  }

  const ScanJob& job_;
  const ScanSense& sense_;
  const ObserverRange& observers_;
  float reach_;
  PairQueue* queue_;
  std::array<std::pair<uint32_t, Rows>, 128> visits_;  ///< A candidate, and a run of cells.
  size_t queued_ = 0;
  uint64_t pairs_ = 0;
};

/// False, with nothing done, if the observers are too few or see too far.
HWY_INLINE bool scan_sparsely(const ScanJob& job, const SpatialGrid& space,
                              const ObserverRange& observers, PairQueue* queue) {
  constexpr float kShortRange = 0.3F;  // Of one that holds some twenty.
  if (observers.rows.size() < kLanes) return false;
  std::array<float, kSensesPerScan> reaches = {};
  for (uint32_t i = 0; i < job.sense_count; ++i) {
    reaches[i] = longest_reach(job.senses[i], observers.rows);
    if (reaches[i] > kShortRange * space.near_radius(0, 0)) return false;
  }
  for (uint32_t i = 0; i < job.sense_count; ++i)
    ReverseQuery(job, job.senses[i], observers, reaches[i], queue).run(space);
  return true;
}

/// Runs the queries of the observers in some strips of one world's cells.
HWY_INLINE void scan_world(const ScanJob& job, uint32_t world, Rows strips, PairLoop* pairs) {
  constexpr uint32_t kObserversPerRange = 16384;
  const Grid grid = job.observers.grid;
  const SpatialGrid space(job, world);
  const SpatialGrid own_space(space.across.side, space.down.side, job.wraps, grid,
                              job.observers.edges,
                              job.observers.starts + size_t{world} * grid.cells());
  const auto first_row = [&](uint32_t strip) {
    return own_space.starts[size_t{strip} * grid.columns];
  };
  // In a crowd of candidates, the usual search stops at the nearest few.
  const bool are_sparse =
      job.candidates.grid.even && space.population <= (first_row(grid.strips) - first_row(0)) / 4;
  while (strips.size() != 0) {
    Rows some{strips.begin, strips.begin + 1};
    while (some.end < strips.end &&
           first_row(some.end) - first_row(some.begin) < kObserversPerRange)
      ++some.end;
    strips.begin = some.end;
    const ObserverRange observers{own_space, some, {first_row(some.begin), first_row(some.end)}};
    if (are_sparse &&
        scan_sparsely(job, space, observers, pairs != nullptr ? &pairs->queue : nullptr))
      continue;
    for (uint32_t strip = some.begin; strip < some.end; ++strip)
      scan_strip(job, space, {first_row(strip), first_row(strip + 1)}, pairs);
  }
}

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
