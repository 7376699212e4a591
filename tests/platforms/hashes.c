/* Prints a scenario's hash through the C library, in each floating-point mode that a game may set.
 *
 * Usage: hashes SCENARIO SEED TICKS [PARAM VALUE]
 */
#include <droves.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __aarch64__
static void flush_to_zero(void) {
  uint64_t control = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  __asm__ volatile("msr fpcr, %0" : : "r"(control | 1U << 24U));
}
#else
#include <xmmintrin.h>
static void flush_to_zero(void) { _mm_setcsr(_mm_getcsr() | 0x8040U); }
#endif

static int is_flushing(void) {
  volatile float tiny = 1e-30F;
  tiny *= 1e-10F;
  return tiny == 0;
}

int main(int argc, char** argv) {
  const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO};
  if (argc != 4 && argc != 6) return 2;
  const droves_value param = {argv[4], argc == 6 ? atoi(argv[5]) : 0};
  for (int mode = 0; mode < 3; ++mode) {
    droves_sim* sim = NULL;
    uint64_t hash = 0;
    fesetround(roundings[mode]);
    if (mode == 2) flush_to_zero();
    if (droves_create(&sim) || droves_set_option(sim, DROVES_OPTION_THREADS, 2) ||
        droves_load(sim, argv[1], (uint64_t)atoi(argv[2]), &param, argc == 6) ||
        droves_step(sim, (uint32_t)atoi(argv[3])) || droves_hash(sim, &hash)) {
      fprintf(stderr, "%s\n", droves_error(sim));
      return 1;
    }
    droves_destroy(sim);
    if (fegetround() != roundings[mode] || is_flushing() != (mode == 2)) {
      fprintf(stderr, "the caller's floating-point mode was changed\n");
      return 1;
    }
    printf("%08x%08x\n", (unsigned)(hash >> 32U), (unsigned)hash);
  }
  return 0;
}
