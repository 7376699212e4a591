// Ordinary code that is compiled both for the host and to PTX, and must give the same bits.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define MIXTURE_FUNCTION __device__ __noinline__
#else
#define MIXTURE_FUNCTION inline
#endif

namespace mixture {

struct Pair {
  double real;
  std::int16_t small;
  std::int8_t tiny;
};

MIXTURE_FUNCTION std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  return (x << 23 | x >> 41) + 0x9e3779b97f4a7c15;
}

MIXTURE_FUNCTION Pair split(std::uint64_t x) {
  const std::uint64_t y = x % 3 == 0 ? scramble(x) : x;
  return {static_cast<double>(y) / 7, static_cast<std::int16_t>(y), static_cast<std::int8_t>(x)};
}

MIXTURE_FUNCTION std::uint64_t step(std::uint64_t x) {
  const auto a = static_cast<std::int32_t>(x);
  const auto b = static_cast<std::int32_t>(x >> 40) + 1;
  const float f = static_cast<float>(a) / static_cast<float>(b);
  switch (x >> 20 & 7) {
    case 0: return a / b + a % b / 7;
    case 1: return static_cast<std::int64_t>(x) / b + x % 1000003;
    case 2: return static_cast<std::int64_t>(std::floor(f * 3.7F - 0.1F));
    case 3: return static_cast<std::uint64_t>(std::sqrt(std::fabs(f)) * 1e6F);
    case 4: return (a >> (b & 31)) + std::int64_t{a} * b;
    case 5: return static_cast<std::int64_t>(std::fmin(f, 2.5F) * 1e3F + std::copysign(4.F, f));
    case 6: return scramble(x);
    default: {
      const Pair pair = split(x);
      std::uint64_t bits;
      std::memcpy(&bits, &pair.real, sizeof bits);
      return bits + pair.small * pair.tiny;
    }
  }
}

/// Loops for a different time on each input, over an array that must be in local memory.
MIXTURE_FUNCTION std::uint64_t mix(std::uint64_t x) {
  std::uint64_t history[16];
  for (std::uint64_t& entry : history) entry = x = scramble(x);
  for (std::uint64_t rounds = x % 23; rounds > 0; --rounds) {
    x = scramble(x + history[x >> 60]);
    history[x & 15] ^= step(x);
    x += history[x & 15];
  }
  return x;
}

}  // namespace mixture
