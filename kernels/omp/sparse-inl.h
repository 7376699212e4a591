// The scan for candidates so few, and ranges so short, that most observers see nobody. It turns the
// search round: each candidate near a line of observers is handed to the groups that might see it.
#if defined(DROVES_OMP_SPARSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_OMP_SPARSE_INL_H
#undef DROVES_OMP_SPARSE_INL_H
#else
#define DROVES_OMP_SPARSE_INL_H
#endif

#include <bit>

#include "kernels/omp/scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::omp::HWY_NAMESPACE {

/// Of the numbers in a column that are not negative.
struct Extent {
  /// For at least a vector's worth of rows. Such floats are in the order of their bits.
  HWY_INLINE Extent(const float* column, Rows rows) {
    const hn::Rebind<int32_t, WordTag> tag;
    const auto at = [&](uint32_t row) HWY_ATTR {
      return hn::BitCast(tag, hn::LoadU(FloatTag(), column + row));
    };
    auto least = at(rows.end - kLanes);
    auto most = least;
    for (uint32_t row = rows.begin; row + kLanes < rows.end; row += kLanes) {
      least = hn::Min(least, at(row));
      most = hn::Max(most, at(row));
    }
    low = bit_cast<float>(hn::GetLane(hn::MinOfLanes(tag, least)));
    high = bit_cast<float>(hn::GetLane(hn::MaxOfLanes(tag, most)));
  }

  float low;
  float high;  ///< Negative if there are none.
};

/// Up to 64 groups of observers in one line of cells.
class Parade {
 public:
  static constexpr uint32_t kMostRows = 64 * kLanes;

  /// `home` has the observers' cells.
  Parade(const ScanJob& job, const Territory& land, const Territory& home, uint32_t line, Rows rows)
      : job_(job), land_(land), home_(home), line_{line, line + 1}, rows_(rows) {}

  /// False, with nothing done, if the observers are too few or see too far.
  HWY_INLINE bool scan(PairQueue* queue) {
    constexpr float kShortRange = 0.3F;  // Of one that holds some twenty.
    if (rows_.size() < kLanes) return false;
    for (uint32_t i = 0; i < job_.sense_count; ++i)
      reach_ = std::max(reach_, Extent(job_.senses[i].reach, rows_).high);
    if (reach_ > kShortRange * land_.near_radius(job_.observers.x[rows_.begin],
                                                 job_.observers.y[rows_.begin]))
      return false;

    hand_out_candidates();
    for (uint32_t i = 0; i < job_.sense_count; ++i) report_nobody(job_.senses[i]);
    if (queue != nullptr) {
      look<Paired>(queue);
    } else {
      look<Ranked<true>>(queue);
    }
    return true;
  }

 private:
  static constexpr uint32_t kMostHanded = 15;

  /// The rows of the candidates that one group might see. With more, it searches as usual.
  using Handed = std::array<uint32_t, kMostHanded + 1>;

  HWY_INLINE void hand_out_candidates() {
    const Extent xs(job_.observers.x, rows_);
    const Extent ys(job_.observers.y, rows_);
    const float middle = (ys.low + ys.high) / 2;
    const float half = (ys.high - ys.low) / 2 + reach_;
    const float near = half + (land_.down.side + half) * 0x1p-19F + 0x1p-60F;
    const float round = job_.wraps ? land_.down.side : maths::infinity();
    const uint32_t* shortlist = job_.candidates.shortlist;
    const auto row_at = [&](uint32_t place) {
      return shortlist != nullptr ? shortlist[place] : place;
    };
    for (Runs runs(land_, land_.across.cover(xs.low - reach_, xs.high + reach_),
                   land_.down.cover(ys.low - reach_, ys.high + reach_));
         runs.next();) {
      for (uint32_t first = runs.begin; first < runs.end; first += 64) {
        uint64_t in_band = 0;
        for (uint32_t place = std::min(first + 64, runs.end); place-- > first;) {
          const float apart = maths::abs(job_.candidates.y[row_at(place)] - middle);
          in_band = 2 * in_band + (std::min(apart, round - apart) <= near ? 1 : 0);
        }
        for (; in_band != 0; in_band &= in_band - 1)
          hand_out(row_at(first + std::countr_zero(in_band)));
      }
    }
  }

  HWY_INLINE void hand_out(uint32_t candidate) {
    const float x = job_.candidates.x[candidate];
    uint64_t groups = 0;
    for (Runs runs(home_, home_.across.cover(x - reach_, x + reach_), line_); runs.next();) {
      const Rows seers{std::max(runs.begin, rows_.begin), std::min(runs.end, rows_.end)};
      if (seers.begin >= seers.end) continue;
      groups |= (uint64_t{2} << (seers.end - 1 - rows_.begin) / kLanes) -
                (uint64_t{1} << (seers.begin - rows_.begin) / kLanes);
    }
    busy_ |= groups;
    for (; groups != 0; groups &= groups - 1) {
      const int group = std::countr_zero(groups);
      handed_[group][std::min(counts_[group]++, kMostHanded)] = candidate;
    }
  }

  HWY_INLINE void report_nobody(const ScanSense& sense) const {
    if (sense.count != nullptr) std::fill_n(sense.count + rows_.begin, rows_.size(), 0);
    if (sense.rivalry.finder != nullptr) return;
    std::fill_n(sense.find + rows_.begin, rows_.size(), 0);
    if (sense.distance == nullptr) return;
    for (uint32_t row = rows_.begin; row < rows_.end; row += kLanes) {
      store_rows(bits_of(unfound(hn::LoadU(FloatTag(), sense.within + row), land_.span)),
                 sense.distance, {row, std::min(row + kLanes, rows_.end)});
    }
  }

  template <class Sense>
  HWY_NOINLINE void look(PairQueue* queue) const {
    for (uint64_t busy = busy_; busy != 0; busy &= busy - 1) {
      const int number = std::countr_zero(busy);
      const uint32_t first = rows_.begin + number * kLanes;
      const Rows rows{first, std::min(first + kLanes, rows_.end)};
      if (counts_[number] > kMostHanded) {
        scan_line(job_, land_, rows, queue);
        continue;
      }
      const Group group(job_, rows);
      for (uint32_t i = 0; i < job_.sense_count; ++i) {
        Sense sense(job_, job_.senses[i], group, queue);
        sweep<Care::All>(job_, land_, group, {0, counts_[number]}, handed_[number].data(), sense);
        sense.report(group, land_.span);
      }
    }
  }

  const ScanJob& job_;
  const Territory& land_;
  const Territory& home_;
  Stretch line_;
  Rows rows_;
  float reach_ = 0;
  uint64_t busy_ = 0;  ///< A bit for each group that was handed any.
  std::array<uint32_t, 64> counts_ = {};
  std::array<Handed, 64> handed_;
};

/// Takes the senses of the observers in some lines of one world's cells.
HWY_INLINE void scan_world(const ScanJob& job, uint32_t world, Rows lines, PairQueue* queue) {
  const Grid grid = job.observers.grid;
  const Territory land(job, world);
  const Territory home(land.across.side, land.down.side, job.wraps, grid, job.observers.edges,
                       job.observers.starts + size_t{world} * grid.cells());
  const bool are_few = land.population <= (home.starts[grid.cells()] - home.starts[0]) / 4;
  for (uint32_t line = lines.begin; line < lines.end; ++line) {
    const uint32_t* cells = home.starts + size_t{line} * grid.columns;
    Rows rows{cells[0], cells[grid.columns]};
    while (are_few && rows.size() != 0) {
      const Rows some{rows.begin, std::min(rows.begin + Parade::kMostRows, rows.end)};
      if (!Parade(job, land, home, line, some).scan(queue)) break;
      rows.begin = some.end;
    }
    scan_line(job, land, rows, queue);
  }
}

}  // namespace droves::kernels::omp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
