// What the `static` preset's programs would otherwise need a newer glibc for.
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

// libstdc++'s std::random_device refers to this, and glibc has had it only since 2.36.
extern "C" uint32_t arc4random() noexcept {
  uint32_t bits = 0;
  if (getentropy(&bits, sizeof(bits)) != 0) std::abort();
  return bits;
}
