// Functions that the `static` preset's programs would otherwise need newer or more libraries for.
#include <hwy/targets.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

// libstdc++'s std::random_device refers to this, and glibc has had it only since 2.36.
extern "C" uint32_t arc4random() noexcept {
  uint32_t bits = 0;
  if (getentropy(&bits, sizeof(bits)) != 0) std::abort();
  return bits;
}

// Debian's Highway library is shared and needs the shared libstdc++. The programs call only these
// two of its functions, which choose the instruction set.
#if HWY_ARCH_X86_64
namespace hwy {

int64_t SupportedTargets() {
  __builtin_cpu_init();
  int64_t targets = HWY_STATIC_TARGET;
  // Highway compiles each of its x86 targets with these two extensions as well.
  if (!__builtin_cpu_supports("aes") || !__builtin_cpu_supports("pclmul")) return targets;
  if (__builtin_cpu_supports("x86-64-v2")) targets |= HWY_SSE4;
  if (__builtin_cpu_supports("x86-64-v3")) targets |= HWY_AVX2;
  if (__builtin_cpu_supports("x86-64-v4")) targets |= HWY_AVX3;
  return targets;
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy
#endif
