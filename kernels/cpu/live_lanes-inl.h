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
    rows_ = rows;
  }

  bool is_empty() const { return count_ == 0; }

  template <class Visit>
  HWY_INLINE void each(Visit visit) const {
    const size_t count = count_;
    for (size_t i = 0; i < count; ++i) visit(size_t{lanes_[i]});
  }

  /// Reserves the rows for each run of equal refs with one update.
  template <class Updates>
  HWY_INLINE void reserve(uint32_t* column, const uint32_t* refs, uint32_t* out) const {
    const uint32_t* lane = lanes_;
    const auto take = [&](uint32_t ref, uint32_t places) {
      const uint32_t taken = Updates::add(column + ref - 1, places);
      for (uint32_t nth = 1; nth <= places; ++nth) out[*lane++] = taken + nth;
    };
    if (const Rows span = span_of(refs); span.size() == 1)
      return take(span.begin, static_cast<uint32_t>(count_));
    each_run(refs, uint32_t{0}, [](uint32_t& places, size_t /*i*/) { ++places; }, take);
  }

  template <class Updates>
  HWY_INLINE void count(uint32_t* column, const uint32_t* refs, const uint32_t* amounts) const {
    const auto add = [&](uint32_t ref, uint64_t total) {
      Updates::add(longs(column) + ref - 1, total);
    };
    const Rows span = span_of(refs);
    if (!is_worth_sweeping(span))
      return each_run(
          refs, uint64_t{0}, [&](uint64_t& total, size_t i) { total += amounts[i]; }, add);
    const size_t rows = rows_;
    for (uint32_t ref = span.begin; ref != span.end; ++ref) {
      uint64_t total = 0;
#pragma omp simd reduction(+ : total)
      for (size_t i = 0; i < rows; ++i) total += amounts[i] & (refs[i] == ref ? ~0U : 0U);
      add(ref, total);
    }
  }

  template <class Updates>
  HWY_INLINE void sum(uint32_t* column, const uint32_t* refs, const uint32_t* terms) const {
    const auto add = [&](uint32_t ref, const ExactSum& sum) { add_sum<Updates>(column, ref, sum); };
    const Rows span = span_of(refs);
    if (!is_worth_sweeping(span) || !are_moderate(refs, terms))
      return each_run(
          refs, ExactSum{},
          [&](ExactSum& sum, size_t i) { sum += ExactSum::of(from_bits(terms[i])); }, add);
    for (uint32_t ref = span.begin; ref != span.end; ++ref) add(ref, sum_at(ref, refs, terms));
  }

 private:
  /// The largest of `value(first_lane)`, over the lanes that have a ref.
  template <class Value>
  HWY_INLINE uint32_t largest(const uint32_t* refs, Value value) const {
    const WordTag tag;
    auto most = hn::Zero(tag);
    for (uint32_t i = 0; i < rows_; i += kLanes) {
      auto is_live = hn::Ne(hn::LoadU(tag, refs + i), hn::Zero(tag));
      if (rows_ - i < kLanes) is_live = hn::And(is_live, hn::FirstN(tag, rows_ - i));
      most = hn::Max(most, hn::IfThenElseZero(is_live, value(i)));
    }
    return hn::GetLane(hn::MaxOfLanes(tag, most));
  }

  /// From the lowest ref to just past the highest. There must be some.
  HWY_INLINE Rows span_of(const uint32_t* refs) const {
    const auto load = [&](uint32_t i) HWY_ATTR { return hn::LoadU(WordTag(), refs + i); };
    return {~largest(refs, [&](uint32_t i) HWY_ATTR { return hn::Not(load(i)); }),
            largest(refs, load) + 1};
  }

  /// Most updates are to the counters of one world, or of a few. A pass over the whole block for
  /// each is then quicker than the list.
  HWY_INLINE bool is_worth_sweeping(Rows span) const {
    return uint64_t{span.size()} * rows_ < 6 * count_;
  }

  HWY_INLINE bool are_moderate(const uint32_t* refs, const uint32_t* terms) const {
    const auto size = [&](uint32_t i) HWY_ATTR {
      return hn::And(hn::LoadU(WordTag(), terms + i), hn::Set(WordTag(), 0x7fffffffU));
    };
    return largest(refs, size) < to_bits(0x1p30F);
  }

  /// Each shift rounds a float64 and leaves it as an integer in its low bits: first the whole part
  /// of a term, and then the rest, as `ExactSum` rounds it.
  HWY_INLINE ExactSum sum_at(uint32_t ref, const uint32_t* refs, const uint32_t* terms) const {
    constexpr double kWholeShift = 0x1.8p52;
    const size_t rows = rows_;
    uint64_t wholes = 0;
    uint64_t units = 0;
#pragma omp simd reduction(+ : wholes, units)
    for (size_t i = 0; i < rows; ++i) {
      const double term = from_bits(terms[i] & (refs[i] == ref ? ~0U : 0U));
      const double whole = term + kWholeShift;
      wholes += bit_cast<uint64_t>(whole);
      units += bit_cast<uint64_t>(term - (whole - kWholeShift) + kUnitsShift);
    }
    ExactSum sum =
        ExactSum::of_units(static_cast<int64_t>(units - rows * bit_cast<uint64_t>(kUnitsShift)));
    sum.middle += static_cast<int64_t>(wholes - rows * bit_cast<uint64_t>(kWholeShift));
    return sum;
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

  uint32_t lanes_[kBlock + kChunk];
  size_t count_ = 0;
  uint32_t rows_ = 0;
};

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
