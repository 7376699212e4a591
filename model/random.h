// Counter-based random numbers and value noise. Each random number, or "draw", is a pure function
// of the seed, the call's location in the scenario, the clock and an agent's id, so the order of
// work cannot change it.
#pragma once

#include <string_view>

#include "model/maths.h"

namespace droves::draws {

/// The finaliser of SplitMix64.
template <Like<uint64_t> Long>
DROVES_INLINE Long mixed(Long v) {
  v = (v ^ v >> 30U) * 0xbf58476d1ce4e5b9ULL;
  v = (v ^ v >> 27U) * 0x94d049bb133111ebULL;
  return v ^ v >> 31U;
}
DROVES_INLINE uint64_t mix(uint64_t v) { return mixed(v); }

/// Identifies a random call in a scenario. `owner` is a kind's name, or empty for the world; `key`
/// is the key or rule within it; and `nth` counts the calls in that key. The engine's own keys are
/// in brackets, which no name can contain.
inline uint64_t stream_named(std::string_view owner, std::string_view key, uint32_t nth = 0) {
  uint64_t hash = 0;
  for (const std::string_view part : {owner, key}) {
    hash = mix(hash + 0x9e3779b97f4a7c15ULL * (part.size() + 1));
    for (const char letter : part) hash = mix(hash ^ static_cast<unsigned char>(letter));
  }
  return mix(hash + nth);
}

/// The part of a key that is fixed for a whole run.
DROVES_INLINE uint64_t spread_seed(uint64_t seed) { return mix(seed + 0x9e3779b97f4a7c15ULL); }

/// Computed once for each seed, stream and tick (or day), and then shared by all agents.
template <Like<uint64_t> Long>
DROVES_INLINE Long key(Long spread_seed, uint64_t stream, auto time) {
  return mixed<Long>(mixed<Long>(spread_seed ^ stream) +
                     convert<uint64_t>(time) * 0x9e3779b97f4a7c15ULL);
}

/// 32 random bits for an id. In 32-bit arithmetic, so that sixteen fit one SIMD register.
template <Like<uint32_t> Word>
DROVES_INLINE Word bits(Word key_low, Same<Word> key_high, Same<Word> id_low, Same<Word> id_high) {
  Word h = id_low ^ key_low;
  h = (h ^ h >> 16U) * 0x85ebca6bU;
  h = (h ^ h >> 13U) * 0xc2b2ae35U;
  h = (h ^ h >> 16U) + key_high + id_high * 0x9e3779b9U;
  h = (h ^ h >> 15U) * 0x85ebca6bU;
  h = (h ^ h >> 13U) * 0xc2b2ae35U;
  return h ^ h >> 16U;
}

DROVES_INLINE uint32_t bits(uint64_t key, uint64_t id) {
  return bits(low_word(key), high_word(key), low_word(id), high_word(id));
}

/// Makes a draw depend on one more number, such as another agent's id.
DROVES_INLINE auto salted(Like<uint32_t> auto drawn, uint64_t salt) {
  return bits(drawn, drawn, low_word(salt), high_word(salt));
}

/// Uniform over [0, 1).
DROVES_INLINE auto uniform(Like<uint32_t> auto drawn) {
  return convert<float>(convert<int32_t>(drawn >> 8U)) * 0x1p-24F;
}

/// Mean 0 and deviation 1, by the Box-Muller transform.
DROVES_INLINE auto normal(Like<uint32_t> auto drawn) {
  const auto radius = maths::sqrt(-2 * maths::log(1 - uniform(drawn)));
  return radius * maths::cos(2 * maths::kPi * uniform(salted(drawn, 1)));
}

/// The random part of a lottery ticket. The lowest wins, and ties go to the lowest kind and id.
DROVES_INLINE uint32_t lot(uint32_t drawn) { return drawn & 0xffffff00U; }

/// `noise(x, y)`: value noise in 0..1, which blends smoothly between a random number at each
/// integer point. A coordinate that is NaN or beyond 2^30 counts as 0.
template <Like<float> Float, Like<uint32_t> Word>
DROVES_INLINE Float noise(Float x, Float y, Word key_low, Word key_high) {
  x = select(maths::abs(x) < 0x1p30F, x, 0);
  y = select(maths::abs(y) < 0x1p30F, y, 0);
  const Float left = maths::floor(x);
  const Float top = maths::floor(y);
  const Word column = convert<uint32_t>(convert<int32_t>(left));
  const Word row = convert<uint32_t>(convert<int32_t>(top));
  const auto corner = [&](uint32_t right, uint32_t down) {
    return uniform(bits(key_low, key_high, column + right, row + down));
  };
  const auto blend = [](Float a, Float b, Float t) { return a + (b - a) * (t * t * (3 - 2 * t)); };
  return maths::unit(blend(blend(corner(0, 0), corner(1, 0), x - left),
                           blend(corner(0, 1), corner(1, 1), x - left), y - top));
}

}  // namespace droves::draws
