// Has OpenMP's threads sleep after a short spin between sessions, unless the user has chosen
// otherwise.
//
// By default they spin for milliseconds. While any other program wants a core, a spinning thread
// keeps the one that it waits for from running, and small steps take hundreds of times longer.
// OpenMP takes this choice from the environment alone, and libgomp reads that in a constructor. So
// this file is linked into each program, with a static libgomp, and its constructor runs first.
#include <cstdlib>

namespace {

__attribute__((constructor(101))) void prefer_sleeping() {
  if (std::getenv("OMP_WAIT_POLICY") != nullptr) return;
  setenv("OMP_WAIT_POLICY", "passive", 0);
  setenv("GOMP_SPINCOUNT", "300", 0);
}

}  // namespace
