// Runs bytecode over blocks of rows. simd.cpp includes this once for each instruction set.
#if defined(DROVES_OMP_INTERPRETER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_OMP_INTERPRETER_INL_H
#undef DROVES_OMP_INTERPRETER_INL_H
#else
#define DROVES_OMP_INTERPRETER_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/omp/atomics.h"
#include "kernels/omp/simd.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::omp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Registers are worked on in chunks of this many words, whatever the vectors hold.
inline constexpr uint32_t kChunk = 16;
using WordTag = hn::CappedTag<uint32_t, kChunk>;
inline constexpr uint32_t kLanes = hn::MaxLanes(WordTag());

/// The columns of a pair program's inputs and outputs.
struct PairColumns {
  const uint32_t* inputs[kPairInputs] = {};
  uint32_t* outputs[kPairOutputs] = {};
};

class Interpreter {
 public:
  /// Runs the program's head, for blocks of up to `widest` rows.
  Interpreter(const Program& program, const Bindings& bindings, uint32_t* registers,
              uint32_t widest)
      : program_(program), bindings_(bindings), registers_(registers) {
    rows_ = std::min(widest, kBlock);
    for (uint32_t i = 0; i < program.constants.size(); ++i) spread(at(i), program.constants[i]);
    const uint32_t width = std::exchange(rows_, 1);
    execute(0, program.head);
    rows_ = width;
    for (const uint16_t shared : program.shared) spread(at(shared), *at(shared));
  }

  void run(uint32_t first_row, uint32_t rows, const PairColumns* pairs = nullptr) {
    first_row_ = first_row;
    rows_ = rows;
    pairs_ = pairs;
    execute(program_.head, program_.instructions.size());
  }

 private:
  uint32_t* at(uint32_t number) const { return registers_ + size_t{number} * kBlock; }

  /// This block of a column. A program touches its columns in turn, too briefly for the processor
  /// to learn that it will want the next block of each, so that is asked for here.
  HWY_INLINE uint32_t* own_rows(const Instruction& now) const {
    uint32_t* rows = bindings_.columns[now.immediate] + first_row_;
    if (rows_ == kBlock) {
      for (uint32_t i = 0; i < kBlock; i += kChunk) hwy::Prefetch(rows + kBlock + i);
    }
    return rows;
  }

  // These work in whole vectors, so lanes past the last row hold anything.

  HWY_INLINE void spread(uint32_t* out, uint32_t word) const {
    const uint32_t rows = rows_;
    for (uint32_t i = 0; i < rows; i += kLanes)
      hn::Store(hn::Set(WordTag(), word), WordTag(), out + i);
  }

  HWY_INLINE void load(const uint32_t* HWY_RESTRICT from, uint32_t* HWY_RESTRICT out) const {
    const uint32_t rows = rows_;
    for (uint32_t i = 0; i < rows; i += kLanes)
      hn::Store(hn::LoadU(WordTag(), from + i), WordTag(), out + i);
  }

  template <class Operation>
  HWY_INLINE void map(const uint32_t* HWY_RESTRICT a, const uint32_t* HWY_RESTRICT b,
                      const uint32_t* HWY_RESTRICT c, const uint32_t* HWY_RESTRICT d, uint32_t part,
                      uint32_t* HWY_RESTRICT out) const {
    const size_t rows = rows_;
    for (size_t first = 0; first < rows; first += kChunk) {
#pragma omp simd simdlen(kChunk)
      for (size_t lane = 0; lane < kChunk; ++lane) {
        const size_t i = first + lane;
        out[i] = Operation::of(a[i], b[i], c[i], d[i], part);
      }
    }
  }

  /// The next rows may be another thread's, or another world's.
  HWY_INLINE void store(const uint32_t* HWY_RESTRICT from, uint32_t* HWY_RESTRICT to) const {
    const uint32_t rows = rows_;
    uint32_t i = 0;
    for (; i + kLanes <= rows; i += kLanes)
      hn::StoreU(hn::Load(WordTag(), from + i), WordTag(), to + i);
    if (i < rows) hn::SafeCopyN(rows - i, WordTag(), from + i, to + i);
  }

  /// Calls `visit` with each lane in which `refs` is not 0. Listing them first spares a
  /// mispredicted branch for each.
  template <class Visit>
  HWY_INLINE void each_live(const uint32_t* refs, Visit visit) const {
    const WordTag tag;
    const uint32_t rows = rows_;
    uint32_t lanes[kBlock + kChunk];
    size_t live = 0;
    for (uint32_t i = 0; i < rows; i += kLanes) {
      const auto wanted = hn::And(hn::Ne(hn::Load(tag, refs + i), hn::Zero(tag)),
                                  hn::FirstN(tag, std::min(rows - i, kLanes)));
      const auto numbers = hn::Add(hn::Iota(tag, 0), hn::Set(tag, i));
      hn::StoreU(hn::Compress(numbers, wanted), tag, lanes + live);
      live += hn::CountTrue(tag, wanted);
    }
    for (size_t i = 0; i < live; ++i) visit(lanes[i]);
  }

  template <class Read>
  HWY_INLINE void follow(const uint32_t* refs, uint32_t* out, Read read) const {
    spread(out, 0);
    each_live(refs, [&](uint32_t i) { out[i] = read(refs[i]); });
  }

  /// Folds each run of equal refs into one term, so that a world's agents do not queue at its cell.
  template <class Term, class Fold, class Flush>
  HWY_INLINE void each_run(const uint32_t* refs, Term nothing, Fold fold, Flush flush) const {
    uint32_t ref = 0;
    Term term = nothing;
    each_live(refs, [&](uint32_t i) {
      if (refs[i] != ref && ref != 0) flush(ref, std::exchange(term, nothing));
      ref = refs[i];
      fold(term, i);
    });
    if (ref != 0) flush(ref, term);
  }

  HWY_NOINLINE void touch_memory(const Instruction& now) const {
    const uint32_t* a = at(now.in[0]);
    const uint32_t* b = at(now.in[1]);
    const uint32_t* c = at(now.in[2]);
    const uint32_t* d = at(now.in[3]);
    uint32_t* out = at(now.out);
    uint32_t* column = bindings_.columns[now.immediate];
    const Code code = now.code;
    if (code == Code::Follow) {
      follow(a, out, [&](uint32_t ref) { return column[ref - 1]; });
    } else if (code == Code::FollowLong) {
      follow(a, out, [&](uint32_t ref) { return follow_long(column, ref, now.part); });
    } else if (code == Code::FollowSum) {
      follow(a, out, [&](uint32_t ref) { return follow_sum(column, ref, now.part); });
    } else if (code == Code::Search) {
      for (uint32_t i = 0; i < rows_; ++i) out[i] = count_up_to(column, a[i], b[i]);
    } else if (code == Code::StoreLong) {
      for (uint32_t i = 0; i < rows_; ++i) longs(column)[first_row_ + i] = join_words(a[i], b[i]);
    } else if (code == Code::Scatter) {
      each_live(a, [&](uint32_t i) { Atomics::store(column + a[i] - 1, b[i]); });
    } else if (code == Code::Lower) {
      each_live(
          a, [&](uint32_t i) { Atomics::lower(longs(column) + a[i] - 1, join_words(b[i], c[i])); });
    } else if (code == Code::Count) {
      each_run(
          a, uint64_t{0}, [&](uint64_t& total, uint32_t i) { total += b[i]; },
          [&](uint32_t ref, uint64_t total) { Atomics::add(longs(column) + ref - 1, total); });
    } else if (code == Code::Sum) {
      each_run(
          a, ExactSum{}, [&](ExactSum& sum, uint32_t i) { sum += ExactSum::of(from_bits(b[i])); },
          [&](uint32_t ref, const ExactSum& sum) { add_sum<Atomics>(column, ref, sum); });
    } else if (code == Code::Warn) {
      each_live(a, [&](uint32_t i) { warn<Atomics>(column, a[i], b[i], join_words(c[i], d[i])); });
    } else {
      each_live(a, [&](uint32_t i) {
        request<Atomics>(bindings_.columns, now.immediate, d[i], join_words(b[i], c[i]),
                         first_row_ + i + 1, a[i]);
      });
    }
  }

  /// Most effects are rare, so it pays to ask first whether any lane wants one.
  HWY_INLINE bool any_live(const uint32_t* refs) const {
    const WordTag tag;
    const uint32_t rows = rows_;
    auto any = hn::Zero(tag);
    for (uint32_t i = 0; i < rows; i += kLanes) any = hn::Or(any, hn::Load(tag, refs + i));
    return !hn::AllTrue(tag, hn::Eq(any, hn::Zero(tag)));
  }

  HWY_NOINLINE void execute(size_t begin, size_t end) const {
    const Instruction* const last = program_.instructions.data() + end;
    for (const Instruction* now = program_.instructions.data() + begin; now != last; ++now) {
      const uint32_t* a = at(now->in[0]);
      uint32_t* out = at(now->out);
      switch (now->code) {
#define DROVES_X(name, ...)                                                             \
  case Code::name:                                                                      \
    map<pure::name>(a, at(now->in[1]), at(now->in[2]), at(now->in[3]), now->part, out); \
    break;
        DROVES_PURE_OPS(DROVES_X)
#undef DROVES_X
        case Code::OwnRef:
          for (uint32_t i = 0; i < rows_; i += kLanes) {
            hn::Store(hn::Add(hn::Iota(WordTag(), 1), hn::Set(WordTag(), first_row_ + i)),
                      WordTag(), out + i);
          }
          break;
        case Code::Argument: spread(out, bindings_.arguments[now->immediate]); break;
        case Code::Input: load(pairs_->inputs[now->immediate], out); break;
        case Code::Load: load(own_rows(*now), out); break;
        case Code::Output: store(a, pairs_->outputs[now->immediate]); break;
        case Code::Store: store(a, own_rows(*now)); break;
        case Code::Follow:
        case Code::FollowLong:
        case Code::FollowSum:
        case Code::Search:
        case Code::StoreLong: touch_memory(*now); break;
        case Code::Scatter:
        case Code::Lower:
        case Code::Count:
        case Code::Sum:
        case Code::Warn:
        case Code::Request:
          if (any_live(a)) touch_memory(*now);
          break;
      }
    }
  }

  const Program& program_;
  const Bindings& bindings_;
  uint32_t* registers_;
  uint32_t first_row_ = 0;
  uint32_t rows_ = 0;
  const PairColumns* pairs_ = nullptr;
};

}  // namespace droves::kernels::omp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
