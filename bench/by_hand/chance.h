// Draws, as in the engine: a hash of the agent's id, keyed by the seed, the purpose and the tick.
#pragma once

#include "bench/by_hand/lanes.h"
#include "model/random.h"

namespace by_hand {

enum class Purpose : uint8_t {
  BlobX,
  BlobY,
  FoodX,
  FoodY,
  Heading,
  Pace,
  Size,
  Sense,
  Energy,
  Turn,
  Lottery,
  Death,
  Birth,
};

class Chance {
 public:
  Chance(uint64_t seed, Purpose purpose, int tick)
      : key_(droves::draws::key(droves::draws::spread_seed(seed), static_cast<uint64_t>(purpose),
                                tick)) {}

  /// No two ids get the same bits. `Word` is `uint32_t` or `Words`.
  template <class Word>
  Word bits(Word id) const {
    Word h = id ^ droves::low_word(key_);
    h = (h ^ h >> 16U) * 0x85ebca6bU;
    h = (h ^ h >> 13U) * 0xc2b2ae35U;
    h = (h ^ h >> 16U) + droves::high_word(key_);
    h = (h ^ h >> 15U) * 0x85ebca6bU;
    return h ^ h >> 16U;
  }

  /// Even over [0, 1).
  float uniform(int32_t id) const { return droves::draws::uniform(bits<uint32_t>(id)); }
  Floats uniform(Ints ids) const {
    const auto top = std::bit_cast<Ints>(bits(std::bit_cast<Words>(ids)) >> 8U);
    return __builtin_convertvector(top, Floats) * 0x1p-24F;
  }

 private:
  uint64_t key_;
};

}  // namespace by_hand
