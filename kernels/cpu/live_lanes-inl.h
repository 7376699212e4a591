// The lanes of a block in which an instruction's ref is not 0, and the updates that it makes there.
// simd.cpp includes this once for each instruction set.
#if defined(DROVES_CPU_LIVE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_LIVE_LANES_INL_H
#undef DROVES_CPU_LIVE_LANES_INL_H
#else
#define DROVES_CPU_LIVE_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Registers are worked on in chunks of this many words, whatever the vectors hold.
inline constexpr uint32_t kChunk = 16;
using WordTag = hn::CappedTag<uint32_t, kChunk>;
inline constexpr uint32_t kLanes = hn::MaxLanes(WordTag());

/// Moves the lanes of the mask to the front. Short of AVX-512, Highway's own `Compress` copies a
/// table of a kilobyte to the stack at every call when GCC builds it.
template <class Tag>
HWY_INLINE hn::Vec<Tag> compress(Tag tag, hn::Vec<Tag> values, hn::Mask<Tag> mask) {
#if HWY_TARGET == HWY_AVX3
  static_cast<void>(tag);
  return hn::Compress(values, mask);
#else
  static_assert(kLanes <= 8);
  uint8_t bits[8];
  hn::StoreMaskBits(tag, mask, bits);
  const auto lanes =
      hn::PromoteTo(WordTag(), hn::LoadU(hn::Rebind<uint8_t, WordTag>(), kSetBits[bits[0]].data()));
  return hn::TableLookupLanes(values, hn::IndicesFromVec(tag, lanes));
#endif
}

/// A list of them, which spares a mispredicted branch for each.
class LiveLanes {
 public:
  HWY_INLINE void list(const uint32_t* refs, uint32_t rows) {
    const WordTag tag;
    size_t live = 0;
    auto numbers = hn::Iota(tag, 0);
    for (uint32_t i = 0; i < rows; i += kLanes, numbers = hn::Add(numbers, hn::Set(tag, kLanes))) {
      const auto wanted = hn::Ne(hn::LoadU(tag, refs + i), hn::Zero(tag));
      hn::StoreU(compress(tag, numbers, wanted), tag, lanes_ + live);
      live += hn::CountTrue(tag, wanted);
    }
    while (rows % kLanes != 0 && live != 0 && lanes_[live - 1] >= rows) --live;
    count_ = live;
  }

  template <class Visit>
  HWY_INLINE void each(Visit visit) const {
    const size_t count = count_;
    for (size_t i = 0; i < count; ++i) visit(size_t{lanes_[i]});
  }

  /// Reserves the rows for each run of equal refs with one update.
  template <class Updates>
  HWY_INLINE void reserve(uint32_t* column, const uint32_t* refs, uint32_t* out) const {
    const uint32_t* lane = lanes_;
    each_run(
        refs, uint32_t{0}, [](uint32_t& places, size_t /*i*/) { ++places; },
        [&](uint32_t ref, uint32_t places) {
          const uint32_t taken = Updates::add(column + ref - 1, places);
          for (uint32_t nth = 1; nth <= places; ++nth) out[*lane++] = taken + nth;
        });
  }

  /// Folds each run of equal refs into one term, so that agents do not contend for a counter.
  template <class Term, class Fold, class Flush>
  HWY_INLINE void each_run(const uint32_t* refs, Term nothing, Fold fold, Flush flush) const {
    uint32_t ref = 0;
    Term term = nothing;
    each([&](size_t i) {
      if (refs[i] != ref && ref != 0) flush(ref, std::exchange(term, nothing));
      ref = refs[i];
      fold(term, i);
    });
    if (ref != 0) flush(ref, term);
  }

 private:
  uint32_t lanes_[kBlock + kChunk];
  size_t count_ = 0;
};

/// Most terms are added to the counters of one world, or of a few. A pass over the whole block for
/// each of those is then quicker than a list of lanes.
class FewCounters {
 public:
  HWY_INLINE FewCounters(const uint32_t* refs, const uint32_t* terms, uint32_t rows)
      : refs_(refs), terms_(terms), rows_(rows) {
    const WordTag tag;
    auto below = hn::Set(tag, ~0U);
    auto last = hn::Zero(tag);
    auto size = hn::Zero(tag);
    for (uint32_t i = 0; i < rows; i += kLanes) {
      auto some = hn::LoadU(tag, refs + i);
      if (rows - i < kLanes) some = hn::IfThenElseZero(hn::FirstN(tag, rows - i), some);
      const auto is_live = hn::Ne(some, hn::Zero(tag));
      below = hn::Min(below, hn::Sub(some, hn::Set(tag, 1)));
      last = hn::Max(last, some);
      size =
          hn::Max(size, hn::IfThenElseZero(is_live, hn::ShiftLeft<1>(hn::LoadU(tag, terms + i))));
      live_ += hn::CountTrue(tag, is_live);
    }
    span_ = {hn::GetLane(hn::MinOfLanes(tag, below)) + 1,
             hn::GetLane(hn::MaxOfLanes(tag, last)) + 1};
    are_moderate_ = hn::GetLane(hn::MaxOfLanes(tag, size)) >> 1U < to_bits(0x1p30F);
  }

  /// Does a `Count` or a `Sum`, unless the list would do better.
  template <class Updates>
  HWY_INLINE bool add_to(uint32_t* column, Opcode code) const {
    if (uint64_t{span_.size()} * rows_ >= 6 * live_ || (code == Opcode::Sum && !are_moderate_))
      return false;
    for (uint32_t ref = span_.begin; ref != span_.end; ++ref) {
      if (code == Opcode::Sum) {
        add_sum<Updates>(column, ref, sum_at(ref));
      } else {
        Updates::add(longs(column) + ref - 1, count_at(ref));
      }
    }
    return true;
  }

 private:
  HWY_INLINE uint32_t term_at(uint32_t ref, size_t i) const {
    return terms_[i] & (refs_[i] == ref ? ~0U : 0U);
  }

  HWY_INLINE uint64_t count_at(uint32_t ref) const {
    uint64_t total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < rows_; ++i) total += term_at(ref, i);
    return total;
  }

  /// Each shift rounds a float64 and leaves it as an integer in its low bits: first the whole part
  /// of a term, and then the rest, as `ExactSum` rounds it.
  HWY_INLINE ExactSum sum_at(uint32_t ref) const {
    constexpr double kWholeShift = 0x1.8p52;
    const size_t rows = rows_;
    uint64_t wholes = 0;
    uint64_t units = 0;
#pragma omp simd reduction(+ : wholes, units)
    for (size_t i = 0; i < rows; ++i) {
      const double term = from_bits(term_at(ref, i));
      const double whole = term + kWholeShift;
      wholes += bit_cast<uint64_t>(whole);
      units += bit_cast<uint64_t>(term - (whole - kWholeShift) + kUnitsShift);
    }
    ExactSum sum =
        ExactSum::of_units(static_cast<int64_t>(units - rows * bit_cast<uint64_t>(kUnitsShift)));
    sum.middle += static_cast<int64_t>(wholes - rows * bit_cast<uint64_t>(kWholeShift));
    return sum;
  }

  const uint32_t* refs_;
  const uint32_t* terms_;
  size_t rows_;
  Rows span_;  ///< Of the refs that are not 0.
  size_t live_ = 0;
  bool are_moderate_;  ///< As floats.
};

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
