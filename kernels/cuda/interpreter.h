// The GPU's bytecode interpreter, with one thread for each row. It runs whatever is not compiled:
// rare stages, the first runs of the others, and all of `cuda-on-host`.
#pragma once

#include "kernels/cuda/neighbours.h"
#include "kernels/cuda/thread_layout.h"
#include "kernels/device/arguments.h"

namespace droves::kernels::gpu {

inline constexpr uint32_t kNoArguments = 0xffffffffU;

/// A `Pass`, in device memory. Its constants stay there, and take no registers.
struct PassCode {
  uint32_t first_instruction = 0;
  uint32_t size = 0;
  uint32_t prologue = 0;
  uint32_t first_constant = 0;
  uint32_t constants = 0;
  ColumnId mask = kNoColumn;
  uint32_t arguments = kNoArguments;  ///< Its index among the chain's passes that take some.
  uint32_t is_general = 0;
  ScanCode scan;  ///< It has no senses unless this is a scan.
};

/// A `Chain`, in device memory.
struct ChainCode {
  Rows passes;
  uint32_t arguments_at = 0;  ///< In bytes, among the kernel's arguments, as is the next.
  uint32_t columns_at = 0;
};

/// A `Kernel`, in device memory.
struct KernelCode {
  const ChainCode* chains = nullptr;
  const PassCode* passes = nullptr;
  const Instruction* instructions = nullptr;
  const uint32_t* constants = nullptr;
};

/// One pass on one row. It is also the `Observer` of that pass's scan.
class PassRunner {
 public:
  DROVES_DEVICE PassRunner(const KernelCode& code, const PassCode& pass, const Arguments* arguments,
                           uint32_t* const* columns, Registers registers, uint32_t row)
      : pass_(pass),
        instructions_(code.instructions + pass.first_instruction),
        constants_(code.constants + pass.first_constant),
        arguments_(arguments),
        columns_(columns),
        registers_(registers),
        row_(row) {}

  DROVES_DEVICE void run() {
    if (pass_.mask != kNoColumn && columns_[pass_.mask][row_] == 0) return;
    const uint32_t senses = pass_.scan.senses;
    execute(0, senses == 0 ? pass_.size : pass_.prologue);
    if (senses == 0) return;
    static_assert(kSensesPerScan == 3);
    if (pass_.is_general != 0) return NeighbourSearch<1, true, PassRunner>(*this).run();
    if (senses == 1) return NeighbourSearch<1, false, PassRunner>(*this).run();
    if (senses == 2) return NeighbourSearch<2, false, PassRunner>(*this).run();
    NeighbourSearch<3, false, PassRunner>(*this).run();
  }

  template <uint32_t kField>
  DROVES_DEVICE bool has() const {
    return pass_.scan.columns[kField] != kNoColumn;
  }
  template <uint32_t kField>
  DROVES_DEVICE uint32_t* column() const {
    return has<kField>() ? columns_[pass_.scan.columns[kField]] : nullptr;
  }
  template <uint32_t kField>
  DROVES_DEVICE uint32_t own() const {
    return columns_[pass_.scan.columns[kField]][row_];
  }
  template <uint32_t kField>
  DROVES_DEVICE void set(uint32_t word) const {
    if (has<kField>()) columns_[pass_.scan.columns[kField]][row_] = word;
  }
  template <uint32_t kFlag>
  DROVES_DEVICE bool flag() const {
    return pass_.scan.flags[kFlag] != 0;
  }
  template <uint32_t kNumber>
  DROVES_DEVICE uint32_t argument() const {
    return arguments_->words[kNumber];
  }
  DROVES_DEVICE uint32_t parts() const { return pass_.scan.parts; }
  DROVES_DEVICE uint32_t row() const { return row_; }

  DROVES_DEVICE PairResult run_pair_program(uint32_t other, float squared) {
    candidate_ref_ = other + 1;
    squared_ = squared;
    execute(pass_.prologue, pass_.size);
    return pair_result_;
  }

 private:
  DROVES_DEVICE void execute(uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; ++i) {
      const Instruction now = instructions_[i];
      const uint32_t result = result_of(now);
      if (!is_effect(now.code)) registers_[now.out - pass_.constants] = result;
    }
  }

  DROVES_DEVICE uint32_t read(uint32_t number) const {
    return number < pass_.constants ? constants_[number] : registers_[number - pass_.constants];
  }

  DROVES_DEVICE uint32_t result_of(const Instruction now) {
    const uint32_t a = read(now.in[0]);
    const auto b = [&] { return read(now.in[1]); };
    const auto c = [&] { return read(now.in[2]); };
    const auto d = [&] { return read(now.in[3]); };
    switch (now.code) {
#define DROVES_X(name, ...) \
  case Opcode::name: return pure::name::of(a, b(), c(), d(), now.part);
      DROVES_PURE_OPS(DROVES_X)
#undef DROVES_X
      case Opcode::OwnRef: return row_ + 1;
      case Opcode::Argument: return arguments_->words[now.immediate];
      case Opcode::Input:
        if (now.immediate == kSquaredDistance) return to_bits(squared_);
        return now.immediate == kObserverRef ? row_ + 1 : candidate_ref_;
      case Opcode::Output:
        if (now.immediate == kPasses) pair_result_.passes = a != 0;
        if (now.immediate == kScore) pair_result_.score.high = from_bits(a);
        if (now.immediate == kScoreLow) pair_result_.score.low = from_bits(a);
        return 0;
      default: break;
    }
    const uint32_t choice = now.code == Opcode::FollowAmong && a != 0 ? b() : 0;
    return touch_column(now.code, columns_[now.immediate + choice], row_,
                        {a, b(), c(), d(), now.part});
  }

  const PassCode& pass_;
  const Instruction* instructions_;
  const uint32_t* constants_;
  const Arguments* arguments_;
  uint32_t* const* columns_;
  Registers registers_;
  uint32_t row_;
  uint32_t candidate_ref_ = 0;
  float squared_ = 0;
  PairResult pair_result_;
};

struct Interpret {
  static constexpr uint32_t kThreads = kRowsPerBlock;

  static constexpr size_t kMostInlineWords = 480;

  ThreadLayout layout;
  KernelCode code;
  const void* table = nullptr;  ///< The arguments, if they are too many to be given here.
  uint64_t arguments[kMostInlineWords] = {};

  DROVES_DEVICE void operator()(const Block& block) const {
    const auto* bytes = static_cast<const char*>(table != nullptr ? table : arguments);
    layout.each_item(block, [&](uint32_t item, Registers registers) {
      const auto arguments_of = [&](const ChainCode* each) {
        return reinterpret_cast<const ChainArguments*>(bytes + each->arguments_at);
      };
      const ChainCode* chain = code.chains;
      while (item / kRowsPerBlock >= arguments_of(chain)->end_block) ++chain;
      const ChainArguments* own = arguments_of(chain);
      const uint32_t ref = ref_of_item(own->extent, item - own->first_block * kRowsPerBlock);
      if (ref == 0) return;
      const auto* passes = reinterpret_cast<const PassArguments*>(own + 1);
      const auto* columns = reinterpret_cast<uint32_t* const*>(bytes + chain->columns_at);
      for (uint32_t i = chain->passes.begin; i < chain->passes.end; ++i) {
        const PassCode& pass = code.passes[i];
        const bool has_arguments = pass.arguments != kNoArguments;
        if (has_arguments && passes[pass.arguments].is_on == 0) continue;
        PassRunner(code, pass, has_arguments ? &passes[pass.arguments].grid : nullptr, columns,
                   registers, ref - 1)
            .run();
      }
    });
  }
};

}  // namespace droves::kernels::gpu
