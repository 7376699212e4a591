// The scan for candidates so few, and ranges so short, that most observers see nobody. It turns the
// search round: each candidate offers itself to the observers near it, who keep their best in
// columns.
#if defined(DROVES_OMP_SPARSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_OMP_SPARSE_INL_H
#undef DROVES_OMP_SPARSE_INL_H
#else
#define DROVES_OMP_SPARSE_INL_H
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

/// Some whole lines of one world's observers.
struct Audience {
  const Territory& home;  ///< Their cells.
  Rows lines;
  Rows rows;
};

/// Takes one sense.
class Canvass {
 public:
  /// No observer's reach is longer than `reach`. `queue` is null unless there is a pair program.
  Canvass(const ScanJob& job, const ScanSense& sense, const Audience& audience, float reach,
          PairQueue* queue)
      : job_(job), sense_(sense), audience_(audience), reach_(reach), queue_(queue) {}

  HWY_NOINLINE void run(const Territory& land) {
    find_nobody(land.span);
    if (reach_ < 0) return;
    if (queue_ != nullptr) queue_->begin(sense_);
    const uint32_t* shortlist = job_.candidates.shortlist;
    const Axis& down = audience_.home.down;
    const Stretch lines =
        land.down.cover(down.edge(audience_.lines.begin) * (1 - 0x1p-20F) - reach_,
                        down.edge(audience_.lines.end) * (1 + 0x1p-20F) + reach_);
    for (Runs runs(land, {0, land.across.cells}, lines); runs.next();) {
      for (uint32_t place = runs.begin; place < runs.end; ++place)
        plan_visits(shortlist != nullptr ? shortlist[place] : place);
    }
    pay_visits();
    if (queue_ != nullptr) queue_->finish();
    if (pairs_ > uint64_t{kManyCandidates} * audience_.rows.size())
      Atomics::add(sense_.cost, pairs_);
  }

 private:
  HWY_INLINE void find_nobody(float span) const {
    const Rows rows = audience_.rows;
    if (sense_.count != nullptr) std::fill_n(sense_.count + rows.begin, rows.size(), 0);
    if (sense_.standing.finder != nullptr) return;
    std::fill_n(sense_.find + rows.begin, rows.size(), 0);
    if (sense_.distance == nullptr) return;
    for (uint32_t row = rows.begin; row < rows.end; row += kLanes) {
      store_rows(bits_of(unfound(hn::LoadU(FloatTag(), sense_.within + row), span)),
                 sense_.distance, {row, std::min(row + kLanes, rows.end)});
    }
  }

  HWY_INLINE void plan_visits(uint32_t candidate) {
    const Territory& home = audience_.home;
    const float x = job_.candidates.x[candidate];
    const float y = job_.candidates.y[candidate];
    const Stretch lines = home.down.cover(y - reach_, y + reach_);
    const Stretch columns = home.across.cover(x - reach_, x + reach_);
    const uint32_t width = home.across.cells;
    for (uint32_t nth = lines.begin; nth < lines.end; ++nth) {
      const uint32_t line = nth < home.down.cells ? nth : nth - home.down.cells;
      if (line - audience_.lines.begin >= audience_.lines.size()) continue;
      const uint32_t first = line * width;
      visits_[planned_++] = {candidate,
                             {first + columns.begin, first + std::min(columns.end, width)}};
      if (columns.end > width)
        visits_[planned_++] = {candidate, {first, first + columns.end - width}};
      if (planned_ + 2 > visits_.size()) pay_visits();
    }
  }

  /// Many at a time, so that they wait for memory together.
  HWY_NOINLINE void pay_visits() {
    const std::span visits = std::span(visits_).first(std::exchange(planned_, 0));
    for (auto& [candidate, run] : visits) {
      run = {audience_.home.starts[run.begin], audience_.home.starts[run.end]};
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
    const float width = job_.wraps ? audience_.home.across.side : maths::infinity();
    const float height = job_.wraps ? audience_.home.down.side : maths::infinity();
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
    if (job_.candidates.regions != nullptr) {
      sees = hn::And(sees, hn::Eq(hn::LoadU(WordTag(), job_.observers.regions + rows.begin),
                                  all(job_.candidates.regions[candidate])));
    }
    if (queue_ != nullptr) return queue_->push(sees, refs, its_ref, squared);

    // Whole vectors are quicker to store, but the rows past the audience may be another thread's.
    const Rows whole{rows.begin, std::min(rows.begin + kLanes, audience_.rows.end)};
    if (sense_.count != nullptr) {
      const Words count = hn::LoadU(WordTag(), sense_.count + rows.begin);
      store_rows(hn::Add(count, hn::IfThenElseZero(sees, all(1U))), sense_.count, whole);
    }
    keep_if_nearer(job_, sense_, whole, hn::IfThenElseZero(sees, its_ref), squared);
  }

  const ScanJob& job_;
  const ScanSense& sense_;
  const Audience& audience_;
  float reach_;
  PairQueue* queue_;
  std::array<std::pair<uint32_t, Rows>, 128> visits_;  ///< A candidate, and a run of cells.
  size_t planned_ = 0;
  uint64_t pairs_ = 0;
};

/// False, with nothing done, if the observers are too few or see too far.
HWY_INLINE bool scan_sparsely(const ScanJob& job, const Territory& land, const Audience& audience,
                              PairQueue* queue) {
  constexpr float kShortRange = 0.3F;  // Of one that holds some twenty.
  if (audience.rows.size() < kLanes) return false;
  std::array<float, kSensesPerScan> reaches = {};
  for (uint32_t i = 0; i < job.sense_count; ++i) {
    reaches[i] = longest_reach(job.senses[i], audience.rows);
    if (reaches[i] > kShortRange * land.near_radius(0, 0)) return false;
  }
  for (uint32_t i = 0; i < job.sense_count; ++i)
    Canvass(job, job.senses[i], audience, reaches[i], queue).run(land);
  return true;
}

/// Takes the senses of the observers in some lines of one world's cells.
HWY_INLINE void scan_world(const ScanJob& job, uint32_t world, Rows lines, PairQueue* queue) {
  constexpr uint32_t kAudience = 16384;
  const Grid grid = job.observers.grid;
  const Territory land(job, world);
  const Territory home(land.across.side, land.down.side, job.wraps, grid, job.observers.edges,
                       job.observers.starts + size_t{world} * grid.cells());
  const auto first_row = [&](uint32_t line) { return home.starts[size_t{line} * grid.columns]; };
  // In a crowd of candidates, the usual search stops at the nearest few.
  const bool are_sparse =
      job.candidates.grid.even && land.population <= (first_row(grid.lines) - first_row(0)) / 4;
  while (lines.size() != 0) {
    Rows some{lines.begin, lines.begin + 1};
    while (some.end < lines.end && first_row(some.end) - first_row(some.begin) < kAudience)
      ++some.end;
    lines.begin = some.end;
    const Audience audience{home, some, {first_row(some.begin), first_row(some.end)}};
    if (are_sparse && scan_sparsely(job, land, audience, queue)) continue;
    for (uint32_t line = some.begin; line < some.end; ++line)
      scan_line(job, land, {first_row(line), first_row(line + 1)}, queue);
  }
}

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
