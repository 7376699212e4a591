// The snippets from which kernels are generated: one for each instruction, and the skeletons of the
// neighbour search. nvcc compiles them to PTX when the program is built, from the same source that
// the interpreters run. The engine pastes their bodies together, and the driver compiles the
// result.
//
// Whatever stands between backquotes is a placeholder, which ptx/chain_writer.cpp fills in. Most
// become an operand. Those that stand alone become statements, which use %value or %column.
#include "kernels/cuda/neighbours.h"
#include "kernels/device/arguments.h"

#define DROVES_WORD(name)                        \
  [] {                                           \
    uint32_t word;                               \
    asm("mov.b32 %0, `" name "`;" : "=r"(word)); \
    return word;                                 \
  }()
#define DROVES_LONG(name)                        \
  [] {                                           \
    uint64_t word;                               \
    asm("mov.b64 %0, `" name "`;" : "=l"(word)); \
    return word;                                 \
  }()
#define DROVES_SNIPPET(name) extern "C" __global__ void snippet_##name()

namespace droves::kernels::gpu {
namespace {

DROVES_DEVICE uint32_t* global_at(uint64_t address) {
  return static_cast<uint32_t*>(__cvta_global_to_generic(address));
}

DROVES_DEVICE void give(uint32_t result) { asm volatile("mov.b32 `out`, %0;" ::"r"(result)); }

DROVES_DEVICE Operands operands() {
  return {DROVES_WORD("a"), DROVES_WORD("b"), DROVES_WORD("c"), DROVES_WORD("d"),
          DROVES_WORD("part")};
}

template <class Operation>
DROVES_DEVICE void pure_snippet() {
  const auto [a, b, c, d, part] = operands();
  give(Operation::of(a, b, c, d, part));
}

template <Opcode kCode>
DROVES_DEVICE void column_snippet() {
  const uint32_t result =
      touch_column(kCode, global_at(DROVES_LONG("column")), DROVES_WORD("row"), operands());
  if (!is_effect(kCode)) give(result);
}

DROVES_DEVICE ExactSum running_total() {
  return {static_cast<int64_t>(DROVES_LONG("low")), static_cast<int64_t>(DROVES_LONG("middle")),
          static_cast<int64_t>(DROVES_LONG("high"))};
}

/// An `Observer` for `NeighbourSearch`.
struct Placeholders {
  template <uint32_t kField>
  static DROVES_DEVICE bool has() {
    uint32_t word;
    asm("mov.b32 %0, `has %1`;" : "=r"(word) : "n"(kField));
    return word != 0;
  }
  template <uint32_t kField>
  static DROVES_DEVICE uint32_t* column() {
    uint64_t address;
    asm("`address %1` mov.b64 %0, %%column;" : "=l"(address) : "n"(kField));
    return global_at(address);
  }
  template <uint32_t kField>
  static DROVES_DEVICE uint32_t own() {
    uint32_t word;
    asm volatile("`own %1` mov.b32 %0, %%value;" : "=r"(word) : "n"(kField));
    return word;
  }
  template <uint32_t kField>
  static DROVES_DEVICE void set(uint32_t word) {
    asm volatile("mov.b32 %%value, %0; `set %1`" ::"r"(word), "n"(kField));
  }
  template <uint32_t kFlag>
  static DROVES_DEVICE bool flag() {
    uint32_t word;
    asm("mov.b32 %0, `flag %1`;" : "=r"(word) : "n"(kFlag));
    return word != 0;
  }
  template <uint32_t kNumber>
  static DROVES_DEVICE uint32_t argument() {
    uint32_t word;
    asm("`argument %1` mov.b32 %0, %%value;" : "=r"(word) : "n"(kNumber));
    return word;
  }
  static DROVES_DEVICE uint32_t parts() { return DROVES_WORD("parts"); }
  static DROVES_DEVICE uint32_t row() { return DROVES_WORD("row"); }

  static DROVES_DEVICE PairResult run_pair_program(uint32_t other, float squared) {
    uint32_t passes;
    DoubleFloat score;
    asm volatile(
        "mov.b32 %%other, %3; mov.b32 %%squared, %4; `pairs` mov.b32 %0, %%passes; mov.b32 %1, "
        "%%score; mov.b32 %2, %%score_low;"
        : "=r"(passes), "=f"(score.high), "=f"(score.low)
        : "r"(other), "f"(squared));
    return {passes != 0, score};
  }
};

template <uint32_t kSenses, bool kGeneral>
DROVES_DEVICE void search_snippet() {
  Placeholders observer;
  NeighbourSearch<kSenses, kGeneral, Placeholders>(observer).run();
}

}  // namespace

#define DROVES_X(name, ...) \
  DROVES_SNIPPET(name) { pure_snippet<pure::name>(); }
DROVES_PURE_OPS(DROVES_X)
#undef DROVES_X

#define DROVES_X(name) \
  DROVES_SNIPPET(name) { column_snippet<Opcode::name>(); }
DROVES_COLUMN_OPS(DROVES_X)
#undef DROVES_X

/// The ref of item a, in the extent from b to c, or from the words at `begin` and `end`.
DROVES_SNIPPET(RefOfItem) {
  const auto [a, b, c, d, part] = operands();
  give(ref_of_item({{b, c}, global_at(DROVES_LONG("begin")), global_at(DROVES_LONG("end"))}, a));
}

/// A `Sum` in a pair program, on a total that is in registers.
DROVES_SNIPPET(AddTerm) {
  if (DROVES_WORD("a") == 0) return;
  ExactSum total = running_total();
  total += ExactSum::of(from_bits(DROVES_WORD("b")));
  asm volatile("mov.b64 `low`, %0; mov.b64 `middle`, %1; mov.b64 `high`, %2;" ::"l"(total.low),
               "l"(total.middle), "l"(total.high));
}

/// Adds that total to the own row, which no other thread touches.
DROVES_SNIPPET(AddTotal) {
  const uint32_t row = DROVES_WORD("row");
  reinterpret_cast<ExactSum*>(global_at(DROVES_LONG("column")))[row] += running_total();
}

static_assert(kSensesPerScan == 3);
DROVES_SNIPPET(Nearest1) { search_snippet<1, false>(); }
DROVES_SNIPPET(Nearest2) { search_snippet<2, false>(); }
DROVES_SNIPPET(Nearest3) { search_snippet<3, false>(); }
DROVES_SNIPPET(General) { search_snippet<1, true>(); }

}  // namespace droves::kernels::gpu
