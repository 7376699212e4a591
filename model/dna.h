// DNA is a string of the letters A, C, G and T, which are worth 0 to 3. Sixteen are packed into
// each word, with the first in the lowest bits.
#pragma once

#include <cstddef>

#include "model/random.h"

namespace droves::dna {

inline constexpr uint32_t kLettersPerWord = 16;

constexpr uint32_t words_for(size_t letters) {
  return static_cast<uint32_t>((letters + kLettersPerWord - 1) / kLettersPerWord);
}

DROVES_INLINE uint32_t letter_in(uint32_t word, uint32_t index) { return word >> (2 * index) & 3U; }

/// The child's letter, which mutates with this chance. `drawn` is the letter's own random bits.
DROVES_INLINE uint32_t inherit(uint32_t letter, float chance, uint32_t drawn) {
  const uint32_t change = 1 + ((draws::salted(drawn, 1) >> 8U) * 3 >> 24U);
  return draws::uniform(drawn) < chance ? (letter + change) & 3U : letter;
}

/// `shift_dna`: `by` is finite, and is rounded to a whole number.
DROVES_INLINE uint32_t shift(uint32_t letter, float by) {
  const float shifted = static_cast<float>(static_cast<int32_t>(letter)) + maths::round(by);
  return static_cast<uint32_t>(static_cast<int32_t>(maths::bounded(shifted, 0.0F, 3.0F)));
}

}  // namespace droves::dna
