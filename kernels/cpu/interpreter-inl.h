// The CPU's SIMD bytecode interpreter, which runs each instruction over a block of rows. simd.cpp
// includes this once for each instruction set.
#if defined(DROVES_CPU_INTERPRETER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_INTERPRETER_INL_H
#undef DROVES_CPU_INTERPRETER_INL_H
#else
#define DROVES_CPU_INTERPRETER_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <utility>

#include "kernels/cpu/live_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

class Interpreter {
 public:
  /// Runs the program's prologue, for blocks of up to `widest` rows.
  Interpreter(const Routine& routine, const Bindings& bindings, Registers registers,
              uint32_t widest)
      : jit_(routine.jit),
        program_(jit_ != nullptr ? jit_->rest : routine.program),
        bindings_(bindings),
        registers_(registers) {
    if (jit_ != nullptr) {
      start_compiled();
      return;
    }
    rows_ = std::min(widest, kBlock);
    const auto hold = [&](uint32_t number, uint32_t word) {
      spread(to(number), word);
      registers_.sources[number].step = 0;
    };
    for (uint32_t i = 0; i < program_.constants.size(); ++i) hold(i, program_.constants[i]);
    const uint32_t width = std::exchange(rows_, 1);
    execute(std::span(program_.instructions).first(program_.prologue));
    rows_ = width;
    for (const uint16_t shared : program_.shared) hold(shared, *at(shared));
  }

  void run(Rows rows) {
    if (program_.mask != kNoColumn) return run_marked(bindings_.columns[program_.mask], rows);
    const uint32_t block = program_.instructions.empty() ? rows.size() : kBlock;
    for (uint32_t first = rows.begin; first < rows.end; first += block)
      run_block(first, std::min(block, rows.end - first));
  }

  void run_pairs(uint32_t count, const PairColumns& pairs) {
    pairs_ = pairs;
    if (jit_ != nullptr) frame_->pairs = pairs;
    run_block(0, count);
  }

  /// For the compiled code of a `PairLoop`.
  const JitFrame& run_group(Rows observers, uint32_t count, const PairColumns& pairs) {
    frame_->first_observer = observers.begin;
    frame_->observers = observers.size();
    run_pairs(count, pairs);
    return *frame_;
  }

 private:
  void start_compiled() {
    for (uint32_t i = 0; i < program_.registers; ++i) to(i);
    frame_ = new (registers_.own + program_.registers) JitFrame;
    frame_->columns = bindings_.columns;
    frame_->registers = registers_.own;
    frame_->arguments = bindings_.arguments;
    frame_->interpreter = this;
    frame_->call = &answer_call;
    jit_->prologue(frame_);
  }

  static void answer_call(void* interpreter, uint32_t number) {
    Interpreter& self = *static_cast<Interpreter*>(interpreter);
    self.rows_ = self.jit_->lanes;
    self.execute({&self.jit_->calls[number], 1});
  }

  HWY_INLINE void run_block(uint32_t first_row, uint32_t rows) {
    if (jit_ != nullptr) {
      frame_->begin = first_row;
      frame_->end = first_row + rows;
      jit_->body(frame_);
    }
    first_row_ = first_row;
    rows_ = rows;
    if (!program_.instructions.empty())
      execute(std::span(program_.instructions).subspan(program_.prologue));
  }

  /// Runs on the rows whose `marks` are not 0. Where they are few, it gathers a block of them.
  /// Compiled code that has a mask is made for gathered rows alone.
  void run_marked(const uint32_t* marks, Rows rows) {
    const WordTag tag;
    uint32_t picked[2 * kBlock + kChunk];
    uint32_t count = 0;
    const auto flush = [&](uint32_t some) {
      picked_ = picked;
      run_pairs(some, {{picked}});
      picked_ = nullptr;
      std::copy(picked + some, picked + count, picked);
      count -= some;
    };
    for (uint32_t first = rows.begin; first < rows.end; first += kBlock) {
      const uint32_t size = std::min(kBlock, rows.end - first);
      const uint32_t earlier = count;
      auto refs = hn::Add(hn::Iota(tag, 1), hn::Set(tag, first));
      for (uint32_t i = 0; i < size; i += kLanes, refs = hn::Add(refs, hn::Set(tag, kLanes))) {
        const auto marked = hn::Ne(hn::LoadU(tag, marks + first + i), hn::Zero(tag));
        hn::StoreU(compress(tag, refs, marked), tag, picked + count);
        count += static_cast<uint32_t>(hn::CountTrue(tag, marked));
      }
      while (count != earlier && picked[count - 1] > rows.end) --count;
      if (jit_ == nullptr && count - earlier > size * 2 / 5) {
        count = earlier;
        run_block(first, size);
      } else if (count >= kBlock) {
        flush(kBlock);
      }
    }
    if (count != 0) flush(count);
  }

  HWY_INLINE const uint32_t* at(uint32_t number) const { return registers_.sources[number].lanes; }

  /// For writing.
  HWY_INLINE uint32_t* to(uint32_t number) const {
    registers_.sources[number] = {registers_.own[number].lanes, kChunk};
    return registers_.own[number].lanes;
  }

  HWY_INLINE uint32_t row_of(size_t lane) const {
    return picked_ != nullptr ? picked_[lane] - 1 : first_row_ + static_cast<uint32_t>(lane);
  }

  /// What `OwnRef`, `Load` and `Store` do when the rows were picked out.
  HWY_NOINLINE void touch_picked(const Instruction& now) const {
    const uint32_t* HWY_RESTRICT picked = picked_;
    uint32_t* HWY_RESTRICT column = bindings_.columns[now.immediate];
    const uint32_t rows = rows_;
    if (now.code == Opcode::OwnRef) {
      uint32_t* HWY_RESTRICT lanes = to(now.out);
      for (uint32_t i = 0; i < rows; ++i) lanes[i] = picked[i];
    } else if (now.code == Opcode::Load) {
      uint32_t* HWY_RESTRICT lanes = to(now.out);
#pragma GCC unroll 4
      for (uint32_t i = 0; i < rows; ++i) lanes[i] = column[size_t{picked[i]} - 1];
    } else {
      const uint32_t* HWY_RESTRICT lanes = at(now.in[0]);
#pragma GCC unroll 4
      for (uint32_t i = 0; i < rows; ++i) column[size_t{picked[i]} - 1] = lanes[i];
    }
  }

  /// This block of a column. A program visits each column too briefly for the hardware to predict
  /// the next block, so that is prefetched here.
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

  HWY_INLINE void number_rows(uint32_t* out) const {
    for (uint32_t i = 0; i < rows_; i += kLanes) {
      hn::Store(hn::Add(hn::Iota(WordTag(), 1), hn::Set(WordTag(), first_row_ + i)), WordTag(),
                out + i);
    }
  }

  /// Operations read whole chunks, so rows that end inside one are copied out of their column.
  HWY_INLINE void load_own_rows(const Instruction& now) const {
    if (now.part == 0 || rows_ % kChunk != 0) return copy_rows(own_rows(now), to(now.out));
    registers_.sources[now.out] = {own_rows(now), kChunk};
  }

  template <class Operation>
  HWY_INLINE void map(const Instruction& now) const {
    const Source* sources = registers_.sources;
    Source a = sources[now.in[0]];
    Source b = sources[now.in[1]];
    Source c = sources[now.in[2]];
    Source d = sources[now.in[3]];
    const uint32_t part = now.part;
    uint32_t* out = to(now.out);
    for (const uint32_t* const end = out + rows_; out < end; out += kChunk) {
      map_chunk<Operation>(a.lanes, b.lanes, c.lanes, d.lanes, part, out);
      a.lanes += a.step;
      b.lanes += b.step;
      c.lanes += c.step;
      d.lanes += d.step;
    }
  }

  template <class Operation>
  static HWY_INLINE void map_chunk(const uint32_t* HWY_RESTRICT a, const uint32_t* HWY_RESTRICT b,
                                   const uint32_t* HWY_RESTRICT c, const uint32_t* HWY_RESTRICT d,
                                   uint32_t part, uint32_t* HWY_RESTRICT out) {
#pragma omp simd simdlen(kChunk)
    for (size_t i = 0; i < kChunk; ++i) out[i] = Operation::of(a[i], b[i], c[i], d[i], part);
  }

  /// The next rows may be another thread's, or another world's.
  HWY_INLINE void copy_rows(const uint32_t* HWY_RESTRICT from, uint32_t* HWY_RESTRICT to) const {
    const uint32_t rows = rows_;
    uint32_t i = 0;
    for (; i + kLanes <= rows; i += kLanes)
      hn::StoreU(hn::LoadU(WordTag(), from + i), WordTag(), to + i);
    if (i < rows) hn::SafeCopyN(rows - i, WordTag(), from + i, to + i);
  }

  /// Instructions that come in a row, with the same refs, share the list.
  HWY_INLINE bool shares_list(const Instruction& now) const {
    return listed_for_ != nullptr && &now == listed_for_ + 1 && now.in[0] == listed_for_->in[0];
  }

  HWY_INLINE void list_live_for(const Instruction& now) {
    if (!shares_list(now)) live_.list(at(now.in[0]), rows_);
    listed_for_ = &now;
  }

  /// Two reads of one agent, such as its x and y, which then wait for memory together. Or else the
  /// two parts of a sum, which is then worked out once.
  static HWY_INLINE bool are_twins(const Instruction& first, const Instruction& second) {
    return second.code == first.code && second.in[0] == first.in[0] &&
           (first.code == Opcode::Follow || second.immediate == first.immediate);
  }

  HWY_NOINLINE void follow_both(const Instruction& first, const Instruction& second) {
    const uint32_t* HWY_RESTRICT refs = at(first.in[0]);
    uint32_t* column = bindings_.columns[first.immediate];
    const uint32_t* other_column = bindings_.columns[second.immediate];
    uint32_t* HWY_RESTRICT out = to(first.part == 0 ? first.out : second.out);
    uint32_t* HWY_RESTRICT other_out = to(first.part == 0 ? second.out : first.out);
    list_live_for(first);
    listed_for_ = &second;
    spread(out, 0);
    spread(other_out, 0);
    if (first.code == Opcode::FollowSum) {
      return live_.each([&](size_t i) {
        const auto bits = bit_cast<uint64_t>(sum_at(column, refs[i] - 1));
        out[i] = low_word(bits);
        other_out[i] = high_word(bits);
      });
    }
    live_.each([&](size_t i) {
      const size_t row = size_t{refs[i]} - 1;
      out[i] = column[row];
      other_out[i] = other_column[row];
    });
  }

  /// Neighbouring rows are mostly of neighbouring worlds, whose values one load can fetch.
  HWY_NOINLINE void follow_worlds(const uint32_t* refs, const uint32_t* column,
                                  uint32_t* out) const {
    const WordTag tag;
    const uint32_t rows = rows_;
    for (uint32_t i = 0; i < rows; i += kLanes) {
      const uint32_t end = std::min(i + kLanes, rows);
      const auto steps = hn::IfThenElseZero(
          hn::FirstN(tag, end - i), hn::Sub(hn::LoadU(tag, refs + i), hn::Set(tag, refs[i])));
      if (hn::AllTrue(tag, hn::Lt(steps, hn::Set(tag, kLanes)))) {
        const auto nearby = hn::LoadU(tag, column + refs[i] - 1);
        hn::Store(hn::TableLookupLanes(nearby, hn::IndicesFromVec(tag, steps)), tag, out + i);
      } else {
        for (uint32_t lane = i; lane < end; ++lane) out[lane] = column[refs[lane] - 1];
      }
    }
  }

  HWY_NOINLINE void read(const Instruction& now) {
    const uint32_t* a = at(now.in[0]);
    const uint32_t* b = at(now.in[1]);
    uint32_t* const* columns = bindings_.columns;
    uint32_t* column = columns[now.immediate];
    uint32_t* out = to(now.out);
    const uint32_t rows = rows_;
    const uint32_t part = now.part;
    if (is_predicated(now.code)) {
      list_live_for(now);
      spread(out, 0);
    }
    const auto each = [&](auto value) { live_.each([&](size_t i) { out[i] = value(i); }); };
    switch (now.code) {
      case Opcode::Follow: return each([&](size_t i) { return column[a[i] - 1]; });
      case Opcode::Beside: return each([&](size_t i) { return column[row_of(i) + b[i]]; });
      case Opcode::FollowAmong:
        return each([&](size_t i) {
          return column[b[i]] != kNoColumn ? columns[column[b[i]]][a[i] - 1] : 0;
        });
      case Opcode::FollowLong:
        return each([&](size_t i) { return follow_long(column, a[i], part); });
      case Opcode::FollowSum: return each([&](size_t i) { return follow_sum(column, a[i], part); });
      case Opcode::FollowBands:
        return each([&](size_t i) { return follow_bands(column, a[i], b[i], part); });
      case Opcode::MapQuery:
        return each([&, c = at(now.in[2]), d = at(now.in[3])](size_t i) {
          return query_map(column, a[i], b[i], c[i], d[i], part);
        });
      case Opcode::TravelCost:
        return each([&, c = at(now.in[2]), d = at(now.in[3])](size_t i) {
          return travel_cost_on(column, a[i], b[i], c[i], d[i]);
        });
      case Opcode::LoadFlag:
        for (uint32_t i = 0; i < rows; ++i) out[i] = load_flag(column, row_of(i));
        return;
      default:
        for (uint32_t i = 0; i < rows; ++i) out[i] = count_up_to(column, a[i], b[i]);
    }
  }

  HWY_NOINLINE void store_long(const Instruction& now) const {
    const uint32_t* low = at(now.in[0]);
    const uint32_t* high = at(now.in[1]);
    uint64_t* column = longs(bindings_.columns[now.immediate]);
    for (uint32_t i = 0; i < rows_; ++i) column[row_of(i)] = join_words(low[i], high[i]);
  }

  /// Most updates are rare, so it pays to ask first whether any lane wants one.
  HWY_INLINE void update(const Instruction& now) {
    const WordTag tag;
    const uint32_t* refs = at(now.in[0]);
    const uint32_t rows = rows_;
    if (!is_effect(now.code)) spread(to(now.out), 0);
    auto any = hn::Zero(tag);
    for (uint32_t i = 0; !shares_list(now) && i < rows; i += kLanes)
      any = hn::Or(any, hn::LoadU(tag, refs + i));
    if (!shares_list(now) && hn::AllTrue(tag, hn::Eq(any, hn::Zero(tag)))) return;
    registers_.is_alone ? update_by<PlainUpdates>(now) : update_by<Atomics>(now);
  }

  template <class Updates>
  HWY_NOINLINE void update_by(const Instruction& now) {
    const uint32_t* a = at(now.in[0]);
    const uint32_t* b = at(now.in[1]);
    const uint32_t* c = at(now.in[2]);
    const uint32_t* d = at(now.in[3]);
    uint32_t* out = registers_.own[now.out].lanes;
    uint32_t* column = bindings_.columns[now.immediate];
    const bool adds = now.code == Opcode::Count || now.code == Opcode::Sum;
    if (adds && FewCounters(a, b, rows_).add_to<Updates>(column, now.code)) return;
    list_live_for(now);
    switch (now.code) {
      case Opcode::Reserve: return live_.reserve<Updates>(column, a, out);
      case Opcode::Count:
        return live_.each_run(
            a, uint64_t{0}, [&](uint64_t& total, size_t i) { total += b[i]; },
            [&](uint32_t ref, uint64_t total) { Updates::add(longs(column) + ref - 1, total); });
      case Opcode::Sum:
        return live_.each_run(
            a, ExactSum{}, [&](ExactSum& sum, size_t i) { sum += ExactSum::of(from_bits(b[i])); },
            [&](uint32_t ref, const ExactSum& sum) { add_sum<Updates>(column, ref, sum); });
      case Opcode::Mark:
        return live_.each(
            [&](size_t i) { out[i] = words::truth(Updates::exchange(column + a[i] - 1, 1) == 0); });
      case Opcode::Scatter:
        // Several threads may write the same value.
        return live_.each([&](size_t i) {
          std::atomic_ref(column[a[i] - 1]).store(b[i], std::memory_order_relaxed);
        });
      case Opcode::ScatterLong:
        return live_.each([&](size_t i) { longs(column)[a[i] - 1] = join_words(b[i], c[i]); });
      case Opcode::Lower:
        return live_.each(
            [&](size_t i) { Updates::lower(longs(column) + a[i] - 1, join_words(b[i], c[i])); });
      default:
        return live_.each(
            [&](size_t i) { warn<Updates>(column, a[i], b[i], join_words(c[i], d[i])); });
    }
  }

  HWY_NOINLINE void execute(std::span<const Instruction> instructions) {
    listed_for_ = nullptr;
    const Instruction* const last = instructions.data() + instructions.size();
    for (const Instruction* now = instructions.data(); now != last; ++now) {
      const uint32_t* a = at(now->in[0]);
      switch (now->code) {
#define DROVES_X(name, ...) \
  case Opcode::name: map<pure::name>(*now); break;
        DROVES_PURE_OPS(DROVES_X)
#undef DROVES_X
        case Opcode::OwnRef:
          picked_ != nullptr ? touch_picked(*now) : number_rows(to(now->out));
          break;
        case Opcode::Argument:
          spread(to(now->out), bindings_.arguments.words[now->immediate]);
          break;
        case Opcode::Input:
          registers_.sources[now->out] = {pairs_.inputs[now->immediate], kChunk};
          break;
        case Opcode::Load: picked_ != nullptr ? touch_picked(*now) : load_own_rows(*now); break;
        case Opcode::Output: copy_rows(a, pairs_.outputs[now->immediate]); break;
        case Opcode::Store:
          picked_ != nullptr ? touch_picked(*now) : copy_rows(a, own_rows(*now));
          break;
        case Opcode::OfWorld:
          follow_worlds(a, bindings_.columns[now->immediate], to(now->out));
          break;
        case Opcode::Follow:
        case Opcode::FollowSum:
          if (now + 1 != last && are_twins(now[0], now[1])) {
            follow_both(now[0], now[1]);
            ++now;
            break;
          }
          [[fallthrough]];
        case Opcode::LoadFlag:
        case Opcode::Beside:
        case Opcode::FollowAmong:
        case Opcode::FollowLong:
        case Opcode::FollowBands:
        case Opcode::MapQuery:
        case Opcode::TravelCost:
        case Opcode::Search: read(*now); break;
        case Opcode::StoreLong: store_long(*now); break;
        case Opcode::Reserve:
        case Opcode::Mark:
        case Opcode::Scatter:
        case Opcode::ScatterLong:
        case Opcode::Lower:
        case Opcode::Count:
        case Opcode::Sum:
        case Opcode::Warn: update(*now); break;
      }
    }
  }

  const JitProgram* jit_;
  JitFrame* frame_ = nullptr;
  const Program& program_;  ///< All that is not compiled.
  const Bindings& bindings_;
  Registers registers_;
  uint32_t first_row_ = 0;
  uint32_t rows_ = 0;
  PairColumns pairs_;
  const uint32_t* picked_ = nullptr;  ///< The rows' refs, unless they are consecutive.
  LiveLanes live_;
  const Instruction* listed_for_ = nullptr;  ///< In this block.
};

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
