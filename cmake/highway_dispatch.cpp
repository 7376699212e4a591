// The two functions that Droves calls in Highway's shared library, so that it need not be loaded.
// Version 1.0.3 of that library calibrates a timer for its benchmarks as it loads, which takes more
// than half of a short command's time. Tests link to the real one, to force each instruction set.
#include "cmake/highway_dispatch.h"

#ifdef DROVES_FINDS_SIMD_TARGETS

int64_t hwy::SupportedTargets() { return droves::supported_simd_targets(); }

hwy::ChosenTarget& hwy::GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

#endif
