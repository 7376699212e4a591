// The inner loop of the CPU's neighbour query. Nearby observers take one SIMD lane each. They see
// much the same candidates, which are read from consecutive rows and offered to all lanes at once.
#if defined(DROVES_CPU_SWEEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_SWEEP_INL_H
#undef DROVES_CPU_SWEEP_INL_H
#else
#define DROVES_CPU_SWEEP_INL_H
#endif

#include "kernels/cpu/interpreter-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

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

HWY_INLINE Words bits_of(Floats values) { return hn::BitCast(WordTag(), values); }
HWY_INLINE Floats square(Floats v) { return hn::Mul(v, v); }

/// Nearness is the inverted bits of a squared distance: whole numbers compare sooner than floats,
/// and 0 stands for no offer.
HWY_INLINE Words nearness_of(Floats squared) { return hn::Not(bits_of(squared)); }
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

/// Reads a vector from a column that the scan also writes. The lanes past the rows hold no useful
/// value. Another thread may be writing them, so a build with ThreadSanitizer leaves them unread.
HWY_INLINE Words load_rows(const void* column, Rows rows) {
  const uint32_t* from = static_cast<const uint32_t*>(column) + rows.begin;
#ifdef __SANITIZE_THREAD__
  std::array<uint32_t, kLanes> own = {};
  std::copy_n(from, rows.size(), own.data());
  from = own.data();
#endif
  return hn::LoadU(WordTag(), from);
}

/// In as many rows as there are lanes, or fewer.
HWY_INLINE void store_rows(Words values, void* column, Rows rows) {
  uint32_t* to = static_cast<uint32_t*>(column) + rows.begin;
  if (rows.size() == kLanes) {
    hn::StoreU(values, WordTag(), to);
  } else {
    hn::BlendedStore(values, hn::FirstN(WordTag(), rows.size()), WordTag(), to);
  }
}

/// The observers in the lanes.
struct ObserverLanes {
  HWY_INLINE ObserverLanes(const ScanJob& job, Rows own)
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

  HWY_INLINE void store(Words values, void* column) const { store_rows(values, column, rows); }

  Floats x;
  Floats y;
  Words refs;
  Words regions = hn::Zero(WordTag());
  Mask live;
  Rows rows;
  uint32_t one_region = 0;  ///< 0 if they are in several.
};

/// The cells that a round looks through.
struct Box {
  CellRange columns;
  CellRange strips;

  bool crosses_seam() const { return columns.crosses_seam || strips.crosses_seam; }
};

/// What a sweep checks: nothing, self-pairs, or also seams, regions and shortlists.
enum class SweepChecks : uint8_t { None, Selves, All };

/// Offers the senses the candidates in a run of rows, or of entries in a shortlist.
template <SweepChecks kChecks, class... Senses>
HWY_INLINE void sweep(const ScanJob& job, const SpatialGrid& space, const ObserverLanes& group,
                      Rows run, const uint32_t* shortlist, Senses&... senses) {
  const float* HWY_RESTRICT xs = job.candidates.x;
  const float* HWY_RESTRICT ys = job.candidates.y;
  const uint32_t* HWY_RESTRICT regions = job.candidates.regions;
  const float width = job.wraps ? space.across.side : maths::infinity();
  const float height = job.wraps ? space.down.side : maths::infinity();
  const Words selves = job.own_kind ? group.refs : all(0U);
  Words ref = all(run.begin);
  for (size_t at = run.begin; at < run.end; ++at) {
    const size_t row = kChecks == SweepChecks::All && shortlist != nullptr ? shortlist[at] : at;
    ref = kChecks == SweepChecks::All ? all(static_cast<uint32_t>(row + 1)) : hn::Add(ref, all(1U));
    Floats dx = hn::Sub(all(xs[row]), group.x);
    Floats dy = hn::Sub(all(ys[row]), group.y);
    if constexpr (kChecks == SweepChecks::All) {
      dx = nearer_way(dx, width);
      dy = nearer_way(dy, height);
    }
    Words nearness = nearness_of(hn::Add(square(dx), square(dy)));
    if constexpr (kChecks != SweepChecks::None)
      nearness = hn::IfThenZeroElse(hn::Eq(ref, selves), nearness);
    if (kChecks == SweepChecks::All && regions != nullptr && regions[row] != 0)
      nearness = hn::IfThenElseZero(hn::Eq(group.regions, all(regions[row])), nearness);
    (senses.offer(row, ref, nearness), ...);
  }
}

/// Returns how many candidates there were.
template <class... Senses>
HWY_INLINE uint32_t sweep(const ScanJob& job, const SpatialGrid& space, const ObserverLanes& group,
                          const Box& box, Senses&... senses) {
  const uint32_t* shortlist = job.candidates.shortlist;
  const bool checks_all = box.crosses_seam() || shortlist != nullptr;
  uint32_t seen = 0;
  for (RowRuns runs(space, box.columns, box.strips); runs.next();) {
    const Rows run{runs.begin, runs.end};
    seen += run.size();
    if (checks_all || (job.candidates.regions != nullptr &&
                       !are_all(job.candidates.regions, run, group.one_region))) {
      sweep<SweepChecks::All>(job, space, group, run, shortlist, senses...);
    } else if (job.own_kind && run.begin < group.rows.end && group.rows.begin < run.end) {
      sweep<SweepChecks::Selves>(job, space, group, run, nullptr, senses...);
    } else {
      sweep<SweepChecks::None>(job, space, group, run, nullptr, senses...);
    }
  }
  return seen;
}

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
