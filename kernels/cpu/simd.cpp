#include "kernels/cpu/simd.h"

// Each further instruction set would cost compile time, and serve few machines. Those that are
// wanted are listed, since each release of Highway adds others.
#define DROVES_BASIC_TARGETS (HWY_SCALAR | HWY_EMU128 | HWY_NEON | HWY_AVX2)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HWY_DISABLED_TARGETS (~DROVES_BASIC_TARGETS)
#else
#define HWY_DISABLED_TARGETS (~(DROVES_BASIC_TARGETS | HWY_SSE4 | HWY_AVX3))
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include "kernels/cpu/permute-inl.h"
#include "kernels/cpu/scattered-inl.h"
#include "kernels/cpu/stencil-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

void run_rows(const Routine& routine, const Bindings& bindings, Rows rows, Registers registers) {
  if (rows.size() != 0) Interpreter(routine, bindings, registers, rows.size()).run(rows);
}

uint64_t run_stencil(const Routine& routine, const Bindings& bindings, const StencilPass& pass,
                     Rows lines, Registers registers) {
  return StencilSweep(routine, bindings, pass, registers).run(lines);
}

uint32_t count_marked(const uint32_t* marks, uint32_t count) {
  uint32_t marked = 0;
#pragma omp simd reduction(+ : marked)
  for (uint32_t i = 0; i < count; ++i) marked += marks[i] != 0 ? 1 : 0;
  return marked;
}

HWY_INLINE void scan_worlds(const ScanJob& job, Rows strips, PairLoop* pairs) {
  const uint32_t each = job.observers.grid.strips;
  for (uint32_t world = strips.begin / each; world * each < strips.end; ++world) {
    const uint32_t first = world * each;
    scan_world(job, world,
               {std::max(strips.begin, first) - first, std::min(strips.end - first, each)}, pairs);
  }
}

void scan_strips(const ScanJob& job, const PairRoutines* pairs, const Bindings& bindings,
                 Rows strips, Registers registers) {
  if (pairs == nullptr) return scan_worlds(job, strips, nullptr);
  PairLoop loop(job, *pairs, bindings, registers);
  scan_worlds(job, strips, &loop);
}

void scan_runs(const ScanJob& job, const PairRoutines* pairs, const Bindings& bindings,
               std::span<const Rows> runs, Registers registers) {
  if (pairs == nullptr) return scan_scattered(job, runs, nullptr);
  PairLoop loop(job, *pairs, bindings, registers);
  scan_scattered(job, runs, &loop);
}

const char* instruction_set() {
  return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
}

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace droves::kernels::cpu {
namespace {

HWY_EXPORT(run_rows);
HWY_EXPORT(run_stencil);
HWY_EXPORT(count_marked);
HWY_EXPORT(scan_strips);
HWY_EXPORT(scan_runs);
HWY_EXPORT(permute_rows);
HWY_EXPORT(instruction_set);

}  // namespace

void run_rows(const Routine& routine, const Bindings& bindings, Rows rows, Registers registers) {
  HWY_DYNAMIC_DISPATCH(run_rows)(routine, bindings, rows, registers);
}

uint64_t run_stencil(const Routine& routine, const Bindings& bindings, const StencilPass& pass,
                     Rows lines, Registers registers) {
  return HWY_DYNAMIC_DISPATCH(run_stencil)(routine, bindings, pass, lines, registers);
}

uint32_t count_marked(const uint32_t* marks, uint32_t count) {
  return HWY_DYNAMIC_DISPATCH(count_marked)(marks, count);
}

void scan_strips(const ScanJob& job, const PairRoutines* pairs, const Bindings& bindings,
                 Rows strips, Registers registers) {
  HWY_DYNAMIC_DISPATCH(scan_strips)(job, pairs, bindings, strips, registers);
}

void scan_runs(const ScanJob& job, const PairRoutines* pairs, const Bindings& bindings,
               std::span<const Rows> runs, Registers registers) {
  HWY_DYNAMIC_DISPATCH(scan_runs)(job, pairs, bindings, runs, registers);
}

void permute_rows(const uint32_t* order, Rows rows, const Permutation& permutation) {
  HWY_DYNAMIC_DISPATCH(permute_rows)(order, rows, permutation);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace droves::kernels::cpu
#endif
