// A guard for the floating-point environment. A host program may have set flush-to-zero, traps or
// another rounding mode, which would change results.
#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>

#include <cstdint>
#else
#include <cfenv>
#endif

namespace droves {

/// Puts this thread in the default floating-point mode for as long as it lives.
class FloatMode {
 public:
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

#ifdef __x86_64__
  // Every parallel step takes this guard, and `fesetenv` is slow. Arithmetic follows the SSE mode,
  // while the C library follows the x87 mode when it reads or prints a number.
  FloatMode() : sse_(_mm_getcsr()) {
    asm volatile("fnstcw %0" : "=m"(x87_));
    if (x87_ != kDefaultX87) set_x87(kDefaultX87);
    _mm_setcsr(kDefaultSse);
  }
  ~FloatMode() {
    _mm_setcsr(sse_);
    if (x87_ != kDefaultX87) set_x87(x87_);
  }

 private:
  // Round to nearest, with no traps and no flushing.
  static constexpr unsigned kDefaultSse = 0x1f80;
  static constexpr uint16_t kDefaultX87 = 0x037f;

  /// Clears the exception flags first, since unmasking one that is set would trap.
  static void set_x87(uint16_t mode) { asm volatile("fnclex; fldcw %0" : : "m"(mode)); }

  unsigned sse_;
  uint16_t x87_ = 0;
#else
  FloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~FloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

}  // namespace droves
