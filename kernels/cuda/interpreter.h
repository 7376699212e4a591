// Runs bytecode for one row, in one thread. Programs have no branches, so a warp never diverges
// but to skip an effect.
#pragma once

#include "kernels/bytecode/memory_ops.h"
#include "kernels/cuda/platform.h"

namespace droves::kernels::DROVES_GPU_NAMESPACE {

/// A `Program`, in device memory. Its constants stay there, and take no registers.
struct DeviceProgram {
  const Instruction* instructions = nullptr;
  const uint32_t* constants = nullptr;
  uint32_t size = 0;
  uint32_t head = 0;
  uint32_t constant_count = 0;
  uint32_t registers = 0;
};

class Interpreter {
 public:
  DROVES_INLINE Interpreter(const DeviceProgram& program, const Bindings& bindings,
                            Registers registers, uint32_t row)
      : program_(program), bindings_(bindings), registers_(registers), row_(row) {}

  DROVES_DEVICE void run(uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; ++i) {
      const Instruction now = program_.instructions[i];
      const uint32_t result = execute(now);
      if (!is_effect(now.code)) registers_[now.out - program_.constant_count] = result;
    }
  }

  // A pair program's.
  uint32_t observer_ref = 0;
  uint32_t candidate_ref = 0;
  float squared_distance = 0;
  bool passes = false;
  float score = 0;

 private:
  DROVES_INLINE uint32_t read(uint32_t number) const {
    return number < program_.constant_count ? program_.constants[number]
                                            : registers_[number - program_.constant_count];
  }

  DROVES_INLINE uint32_t input(uint32_t number) const {
    if (number == kSquaredDistance) return to_bits(squared_distance);
    return number == kObserverRef ? observer_ref : candidate_ref;
  }

  DROVES_DEVICE uint32_t execute(const Instruction now) {
    const uint32_t a = read(now.in[0]);
    const auto b = [&] { return read(now.in[1]); };
    const auto c = [&] { return read(now.in[2]); };
    const auto d = [&] { return read(now.in[3]); };
    const auto column = [&] { return bindings_.columns[now.immediate]; };
    if (a == 0 && is_switched(now.code)) return 0;
    switch (now.code) {
#define DROVES_X(name, ...) \
  case Code::name: return pure::name::of(a, b(), c(), d(), now.part);
      DROVES_PURE_OPS(DROVES_X)
#undef DROVES_X
      case Code::OwnRef: return row_ + 1;
      case Code::Argument:
        return now.immediate == 0 ? bindings_.arguments[0] : bindings_.arguments[1];
      case Code::Input: return input(now.immediate);
      case Code::Load: return column()[row_];
      case Code::Search: return count_up_to(column(), a, b());
      case Code::OfWorld:
      case Code::Follow: return column()[a - 1];
      case Code::FollowAmong: return follow_among(bindings_.columns, column()[b()], a);
      case Code::FollowLong: return follow_long(column(), a, now.part);
      case Code::FollowSum: return follow_sum(column(), a, now.part);
      case Code::Scatter: Atomics::store(column() + a - 1, b()); break;
      case Code::Lower: Atomics::lower(longs(column()) + a - 1, join_words(b(), c())); break;
      case Code::Count: Atomics::add(longs(column()) + a - 1, b()); break;
      case Code::Sum: add_sum<Atomics>(column(), a, ExactSum::of(from_bits(b()))); break;
      case Code::Warn: warn<Atomics>(column(), a, b(), join_words(c(), d())); break;
      case Code::Request:
        request(bindings_.columns, now.immediate, take_places<Atomics>(bindings_.columns, d(), 1),
                join_words(b(), c()), row_ + 1, a);
        break;
      case Code::Output:
        passes = now.immediate == kPasses ? a != 0 : passes;
        score = now.immediate == kScore ? from_bits(a) : score;
        break;
      case Code::Store: column()[row_] = a; break;
      case Code::StoreLong: longs(column())[row_] = join_words(a, b()); break;
    }
    return 0;
  }

  const DeviceProgram& program_;
  const Bindings& bindings_;
  Registers registers_;
  uint32_t row_;
};

}  // namespace droves::kernels::DROVES_GPU_NAMESPACE
