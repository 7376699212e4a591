// Runs a scan's pair program: a sense's filter, score and sums. simd.cpp includes this once for
// each instruction set.
#if defined(DROVES_CPU_PAIRS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_PAIRS_INL_H
#undef DROVES_CPU_PAIRS_INL_H
#else
#define DROVES_CPU_PAIRS_INL_H
#endif

#include "kernels/cpu/sweep-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

/// Counts a candidate that has passed, and keeps it if it is the observer's best so far.
HWY_INLINE void keep_in_columns(const ScanJob& job, const ScanSense& sense, uint32_t row,
                                const BestHit& candidate) {
  if (sense.count != nullptr) ++sense.count[row];
  if (sense.hit != nullptr) candidate.keep_if_better(job, sense, row);
}

/// Any pairs that have passed a sense's columns, and wait for its pair program.
class PairQueue {
 public:
  PairQueue(const ScanJob& job, const Routine& routine, const Bindings& bindings,
            Registers registers)
      : job_(job), routine_(routine), bindings_(bindings), registers_(registers) {}

  /// For one group of observers, whose best hits it keeps here, by lane.
  void begin(uint32_t first_row, BestHit* hits) {
    in_columns_ = nullptr;
    first_ref_ = first_row + 1;
    hits_ = hits;
  }

  /// For any observers, whose hits are in the sense's columns once it is finished.
  void begin(const ScanSense& sense) { in_columns_ = &sense; }
  void finish() {
    if (size_ != 0) settle();
  }

  /// The candidates are already in the first lanes.
  HWY_INLINE void push(Mask lanes, Words observers, Words candidate, Floats squared) {
    const auto append = [&](PairInput input, Words values) {
      hn::StoreU(values, WordTag(), inputs_[input] + size_);
    };
    append(kObserverRef, compress(WordTag(), observers, lanes));
    append(kCandidateRef, candidate);
    append(kSquaredDistance, compress(WordTag(), bits_of(squared), lanes));
    size_ += static_cast<uint32_t>(hn::CountTrue(WordTag(), lanes));
    if (size_ + kLanes > kBlock) settle();
  }

 private:
  HWY_NOINLINE void settle() {
    if (!interpreter_) interpreter_.emplace(routine_, bindings_, registers_, kBlock);
    interpreter_->run_pairs(
        size_, {{inputs_[0], inputs_[1], inputs_[2]}, {outputs_[0], outputs_[1], outputs_[2]}});
    for (uint32_t i = 0; i < size_; ++i) {
      if (outputs_[kPasses][i] == 0) continue;
      const uint32_t candidate = inputs_[kCandidateRef][i];
      const uint32_t observer = inputs_[kObserverRef][i];
      const BestHit pair{candidate, job_.candidates.rank[candidate - 1], 1,
                         from_bits(inputs_[kSquaredDistance][i]),
                         words::pair(outputs_[kScore][i], outputs_[kScoreLow][i])};
      if (in_columns_ == nullptr) {
        hits_[observer - first_ref_].offer(pair.ref, pair.rank, pair.squared, pair.score);
      } else {
        keep_in_columns(job_, *in_columns_, observer - 1, pair);
      }
    }
    size_ = 0;
  }

  const ScanJob& job_;
  const Routine& routine_;
  const Bindings& bindings_;
  Registers registers_;
  std::optional<Interpreter> interpreter_;
  const ScanSense* in_columns_ = nullptr;
  BestHit* hits_ = nullptr;
  uint32_t inputs_[kPairInputs][kBlock];
  uint32_t outputs_[kPairOutputs][kBlock];
  uint32_t size_ = 0;
  uint32_t first_ref_ = 0;
};

/// The pairs of one group of observers. Each candidate that any of them sees takes a vector, with a
/// lane for each observer. Compiled code then needs no gather to read either side, and keeps each
/// observer's count and exact sums in registers. The queue takes over if there is no such code, and
/// for any batch with a term that is huge or not finite.
class PairLoop {
 public:
  static constexpr uint32_t kCapacity = 128 * kLanes;

  PairLoop(const ScanJob& job, const PairRoutines& routines, const Bindings& bindings,
           Registers registers)
      : queue(job, routines.queued, bindings, registers),
        job_(job),
        routines_(routines),
        bindings_(bindings),
        registers_(registers.after(routines.queued.registers())) {}

  void begin(Rows rows) {
    rows_ = rows;
    size = 0;
    counts_ = all(0U);
    if (keeps_hits()) std::ranges::fill(hits_, BestHit{});
  }

  /// Runs the program on the pairs so far.
  HWY_NOINLINE void settle() {
    if (size != 0 && (routines_.grouped.jit == nullptr || !run_compiled())) run_queued();
    size = 0;
  }

  /// By lane, as of the last `settle`. Their counts are in `counts`.
  const BestHit* hits() const { return hits_; }
  Words counts() const { return counts_; }
  bool keeps_hits() const { return job_.senses[0].hit != nullptr || !job_.exhaustive; }

  PairQueue queue;
  // A vector of each for each candidate.
  alignas(64) uint32_t candidates[kCapacity];  ///< Only the first lane is filled.
  alignas(64) uint32_t squares[kCapacity];     ///< Of distances, or `kNoPair`.
  uint32_t size = 0;

 private:
  HWY_INLINE bool run_compiled() {
    const JitProgram& jit = *routines_.grouped.jit;
    if (!interpreter_) interpreter_.emplace(routines_.grouped, bindings_, registers_, kLanes);
    const JitFrame& frame = interpreter_->run_group(
        rows_, size, {{nullptr, candidates, squares}, {outputs_[0], outputs_[1], outputs_[2]}});
    const auto total = [&](size_t which)
                           HWY_ATTR { return hn::Load(WordTag(), frame.total(which).lanes); };
    const Words largest = all(to_bits(kLargestQuickTerm) - 1);
    if (any(hn::Ne(hn::Max(total(kLargestTerm), largest), largest))) return false;

    counts_ = hn::Add(counts_, total(kPassCount));
    for (size_t sum = 0; sum < jit.sums.size(); ++sum) {
      const uint64_t shifts =
          jit.sums[sum].has_shifts ? bit_cast<uint64_t>(kUnitsShift) * (size / kLanes) : 0;
      if (!jit.sums[sum].has_shifts &&
          !any(hn::Ne(hn::Or(total(kFirstSum + 2 * sum), total(kFirstSum + 2 * sum + 1)), all(0U))))
        continue;
      auto* const own =
          reinterpret_cast<ExactSum*>(bindings_.columns[jit.sums[sum].column]) + rows_.begin;
      for (uint32_t lane = 0; lane < rows_.size(); ++lane) {
        const uint32_t* words =
            frame.total(kFirstSum + 2 * sum + 2 * lane / kLanes).lanes + 2 * lane % kLanes;
        own[lane] +=
            ExactSum::of_units(static_cast<int64_t>(join_words(words[0], words[1]) - shifts));
      }
    }
    if (keeps_hits()) offer_best();
    return true;
  }

  /// Few candidates can beat an observer's best so far, so only those are looked at one by one.
  HWY_INLINE void offer_best() {
    const auto floats = [](const uint32_t* at)
                            HWY_ATTR { return hn::BitCast(FloatTag(), hn::Load(WordTag(), at)); };
    Floats score = all(-maths::infinity());
    for (uint32_t at = 0; at < size; at += kLanes) {
      const Mask passes = hn::Ne(hn::Load(WordTag(), outputs_[kPasses] + at), all(0U));
      score = choose(passes, hn::Max(score, floats(outputs_[kScore] + at)), score);
    }
    const auto leads = [&](uint32_t at) HWY_ATTR {
      return hn::And(hn::Ne(hn::Load(WordTag(), outputs_[kPasses] + at), all(0U)),
                     at_most(score, floats(outputs_[kScore] + at)));
    };
    // The low part of a score counts before the distance does.
    Floats squared = all(maths::infinity());
    Words lows = all(0U);
    for (uint32_t at = 0; at < size; at += kLanes) {
      squared = choose(leads(at), hn::Min(squared, floats(squares + at)), squared);
      lows = hn::Or(lows,
                    hn::IfThenElseZero(leads(at), hn::Load(WordTag(), outputs_[kScoreLow] + at)));
    }
    squared = choose(hn::Eq(lows, all(0U)), squared, all(maths::infinity()));
    uint32_t finalists[kCapacity + kLanes];
    size_t count = 0;
    for (uint32_t at = 0; at < size; at += kLanes) {
      const Mask is_final = hn::And(leads(at), at_most(floats(squares + at), squared));
      hn::StoreU(compress(WordTag(), hn::Add(hn::Iota(WordTag(), 0), all(at)), is_final), WordTag(),
                 finalists + count);
      count += hn::CountTrue(WordTag(), is_final);
    }
    for (const uint32_t at : std::span(finalists, count)) {
      const uint32_t candidate = candidates[at - at % kLanes];
      hits_[at % kLanes].offer(candidate, job_.candidates.rank[candidate - 1],
                               from_bits(squares[at]),
                               words::pair(outputs_[kScore][at], outputs_[kScoreLow][at]));
    }
  }

  HWY_NOINLINE void run_queued() {
    for (BestHit& hit : hits_) hit.count = 0;
    queue.begin(rows_.begin, hits_);
    const Words observers = hn::Add(hn::Iota(WordTag(), 1), all(rows_.begin));
    for (uint32_t at = 0; at < size; at += kLanes) {
      const Words squared = hn::Load(WordTag(), squares + at);
      queue.push(hn::Ne(squared, all(kNoPair)), observers, all(candidates[at]),
                 hn::BitCast(FloatTag(), squared));
    }
    queue.finish();
    uint32_t counts[kLanes];
    for (uint32_t lane = 0; lane < kLanes; ++lane) counts[lane] = hits_[lane].count;
    counts_ = hn::Add(counts_, hn::LoadU(WordTag(), counts));
  }

  const ScanJob& job_;
  const PairRoutines& routines_;
  const Bindings& bindings_;
  Registers registers_;
  std::optional<Interpreter> interpreter_;
  Rows rows_;
  Words counts_;
  BestHit hits_[kLanes];
  alignas(64) uint32_t outputs_[kPairOutputs][kCapacity];
};

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
