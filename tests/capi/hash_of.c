/* hash_of SCENARIO SEED TICKS MODE [PARAM VALUE] prints the hash that the library gives on three
 * threads, in a program that has set that floating-point mode. It fails if the library disturbs the
 * mode or the environment. */
#include <droves.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
static void flush_to_zero(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }
#else
static void flush_to_zero(void) {
  uint64_t control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  __asm__ volatile("msr fpcr, %0" : : "r"(control | 1U << 24));
}
#endif

static int flushes(void) {
  volatile float tiny = FLT_MIN;
  tiny = tiny / 4;
  return tiny == 0;
}

static int rounding_named(const char* mode) {
  if (strcmp(mode, "up") == 0) return FE_UPWARD;
  if (strcmp(mode, "down") == 0) return FE_DOWNWARD;
  return strcmp(mode, "zero") == 0 ? FE_TOWARDZERO : FE_TONEAREST;
}

int main(int count, char** words) {
  const uint32_t ticks = (uint32_t)atoi(words[3]);
  const int rounding = rounding_named(words[4]);
  const int flushing = strcmp(words[4], "flush") == 0;
  const droves_value param = {count > 5 ? words[5] : NULL, count > 5 ? atof(words[6]) : 0};
  fesetround(rounding);
  if (flushing) flush_to_zero();

  droves_sim* sim = NULL;
  uint64_t hash = 0;
  if (droves_create(&sim) || droves_set_option(sim, DROVES_OPTION_THREADS, 3) ||
      droves_load(sim, words[1], strtoull(words[2], NULL, 10), &param, count > 5) ||
      droves_step(sim, ticks / 2) || droves_step_async(sim, ticks - ticks / 2) ||
      droves_wait(sim) || droves_hash(sim, &hash)) {
    fprintf(stderr, "%s\n", droves_error(sim));
    return 1;
  }
  droves_destroy(sim);
  printf("%016" PRIx64 "\n", hash);
  return getenv("GOMP_SPINCOUNT") == NULL && fegetround() == rounding && flushes() == flushing ? 0
                                                                                               : 2;
}
