// What each pure bytecode instruction computes. Both interpreters, the JIT compiler, the GPU's
// snippets and constant folding expand these lists.
//
// Every value is a 32-bit word. A "truth" is a boolean held as the float 1 or 0, so the language
// can use it as a number. "Whole" is an unsigned integer, and "wide" a float64. A 64-bit value
// takes two words, and an instruction that makes one is issued twice, once for each `part`.
#pragma once

#include "model/dna.h"
#include "model/geometry.h"
#include "model/ops.h"
#include "model/random.h"
#include "model/sums.h"

namespace droves::kernels {

inline constexpr uint32_t kTrueBits = 0x3f800000U;

namespace words {

DROVES_INLINE auto f(Like<uint32_t> auto word) { return from_bits(word); }
DROVES_INLINE auto w(Like<float> auto value) { return to_bits(value); }
DROVES_INLINE auto truth(Like<bool> auto holds) { return select(holds, kTrueBits, 0U); }
template <Like<uint32_t> Word>
DROVES_INLINE auto wide(Word low, Word high) {
  return bit_cast<double>(join_words(low, high));
}
DROVES_INLINE auto half(uint32_t part, Like<uint64_t> auto value) {
  return part != 0 ? high_word(value) : low_word(value);
}
DROVES_INLINE auto half(uint32_t part, Like<double> auto value) {
  return half(part, bit_cast<uint64_t>(value));
}

template <Like<uint32_t> Word>
DROVES_INLINE auto pair(Word high, Word low) {
  return Extended<decltype(f(high))>{f(high), f(low)};
}
/// Part 0 is the high one.
template <Like<float> Float>
DROVES_INLINE auto half(uint32_t part, Extended<Float> value) {
  return part != 0 ? w(value.low) : w(value.high);
}

using droves::select;
using geometry::cell_at;
using maths::is_multiple;

/// The bits of a word of DNA that hold its first `count` letters.
DROVES_INLINE auto first_letters(Like<float> auto count) {
  const auto some = (1U << 2 * cell_at(count, dna::kLettersPerWord)) - 1;
  return select(count >= dna::kLettersPerWord, 0xffffffffU, some);
}

DROVES_INLINE auto letter_total(Like<uint32_t> auto word) {
  const auto pairs = (word & 0x33333333U) + (word >> 2U & 0x33333333U);
  const auto fours = (pairs + (pairs >> 4U)) & 0x0f0f0f0fU;
  return convert<float>(convert<int32_t>(fours * 0x01010101U >> 24U));
}

/// An index outside the word changes nothing.
DROVES_INLINE uint32_t shift_letter(uint32_t word, float place, float by) {
  const uint32_t at = cell_at(place, dna::kLettersPerWord);
  const uint32_t letter = dna::letter_in(word, at);
  const uint32_t shifted = word ^ (letter ^ dna::shift(letter, by)) << 2 * at;
  return place >= 0 ? (place < dna::kLettersPerWord ? shifted : word) : word;
}

/// `letters` is the index of the word's first letter, times 32, plus how many it holds. In a lane
/// past the last row it may be anything.
DROVES_INLINE uint32_t inherit_word(uint32_t word, float chance, uint32_t drawn, uint32_t letters) {
  uint32_t child = 0;
  for (uint32_t i = 0; i < letters % 32 && i < dna::kLettersPerWord; ++i) {
    const uint32_t own_draw = draws::salted(drawn, letters / 32 + i);
    child |= dna::inherit(dna::letter_in(word, i), chance, own_draw) << 2 * i;
  }
  return child;
}

}  // namespace words

// X(enumerator, result as a formula of the words a, b, c and d, and of part).
// clang-format off
#define DROVES_WORD_OPS(X)                                                                   \
  X(Select,        select(a != 0, b, c))                                                     \
  X(BitAnd,        (a & b))                                                                  \
  X(BitOr,         a | b)                                                                    \
  X(BitXor,        a ^ b)                                                                    \
  X(AndAnd,        (a & b & c))                                                              \
  X(OrOr,          a | b | c)                                                                \
  X(AndOr,         (a & b) | c)                                                              \
  X(OrAnd,         (a | b) & c)                                                              \
  X(XorAnd,        (a ^ b) & c)                                                              \
  X(EqualAnd,      truth(a == b) & c)                                                        \
  X(LessAnd,       truth(a < b) & c)                                                         \
  X(AndSelect,     select((a & b) != 0, c, d))                                               \
  X(EqualSelect,   select(a == b, c, d))                                                     \
  X(ShiftLeft,     a << (b & 31U))                                                           \
  X(ShiftRight,    a >> (b & 31U))                                                           \
  X(WholeAdd,      a + b)                                                                    \
  X(WholeSubtract, a - b)                                                                    \
  X(WholeMultiply, (a * b))                                                                  \
  X(WholeEqual,    truth(a == b))                                                            \
  X(WholeLess,     truth(a < b))                                                             \
  X(SaturatingAdd, maths::saturating_add(a, b))                                              \
  X(IsMultiple,    truth(is_multiple(join_words(a, b), c, d)))                               \
  X(Holds,         truth(maths::holds(f(a))))                                                \
  X(NotFinite,     truth(!maths::is_finite(f(a))))                                           \
  X(IfNotFinite,   select(!maths::is_finite(f(a)), select(b != 0, c, 0U), 0U))               \
  X(Storable,      w(maths::storable(f(a))))                                                 \
  X(Bounded,       w(maths::bounded(f(a), f(b), f(c))))                                      \
  X(ToCount,       maths::to_count(f(a)))                                                    \
  X(WholeToFloat,  w(convert<float>(a)))                                                     \
  X(Wrapped,       w(geometry::wrapped(f(a), f(b))))                                         \
  X(Walled,        w(geometry::walled(f(a), f(b))))                                          \
  X(Shortest,      w(geometry::shortest(f(a), f(b))))                                        \
  X(PlainAngle,    w(geometry::plain_angle(f(a))))                                           \
  X(CellAt,        cell_at(f(a), b))                                                         \
  X(DrawKey,       half(part, draws::key(join_words(a, b), 0, c)))                           \
  X(DrawBits,      draws::bits(a, b, c, d))                                                  \
  X(Uniform,       w(draws::uniform(a)))                                                     \
  X(Normal,        w(draws::normal(a)))                                                      \
  X(Noise,         w(draws::noise(f(a), f(b), c, d)))                                        \
  X(FirstLetters,  first_letters(f(a)))                                                      \
  X(LetterTotal,   w(letter_total(a)))                                                       \
  X(Widen,         half(part, convert<double>(f(a))))                                        \
  X(WholeToWide,   half(part, convert<double>(a)))                                           \
  X(Narrow,        w(convert<float>(wide(a, b))))                                            \
  X(LowPart,       w(from_double(wide(a, b)).low))                                           \
  X(ExactAdd,      half(part, extended::sum(pair(a, b), pair(c, d))))                        \
  X(ExactMultiply, half(part, extended::product(pair(a, b), pair(c, d))))                    \
  X(ExactDivide,   half(part, extended::quotient(pair(a, b), pair(c, d))))                   \
  X(ExactModulo,   half(part, extended::remainder(pair(a, b), pair(c, d))))                  \
  X(ExactFloor,    half(part, extended::rounded_down(pair(a, b))))                           \
  X(ExactRound,    half(part, extended::rounded_off(pair(a, b))))                            \
  X(ExactToCount,  to_count(to_double(pair(a, b))))                                          \
  X(Band,          bands::band_of(f(a)))                                                     \
  X(ScaledInBand,  w(bands::scaled(f(a))))                                                   \
  X(WideAdd,       half(part, wide(a, b) + wide(c, d)))                                      \
  X(WideMultiply,  half(part, wide(a, b) * wide(c, d)))                                      \
  X(WideDivide,    half(part, wide(a, b) / wide(c, d)))                                      \
  X(WideStorable,  half(part, maths::storable(wide(a, b))))                                  \
  X(WideNotFinite, truth(!maths::is_finite(wide(a, b))))                                     \
  X(WideLess,      truth(wide(a, b) < wide(c, d)))

// These are not generic, so compiled code on the CPU calls the interpreter for them.
#define DROVES_RARE_OPS(X)                                                                   \
  X(LongToFloat,   w(static_cast<float>(join_words(a, b))))                                  \
  X(ShiftLetter,   shift_letter(a, f(b), f(c)))                                              \
  X(InheritWord,   inherit_word(a, f(b), c, d))                                              \
  X(ExactPower,    half(part, extended::power(pair(a, b), pair(c, d))))                      \
  X(WideDeviation, half(part, deviation(wide(a, b), wide(c, d))))
// clang-format on

#define DROVES_PURE_OPS(X) DROVES_OPS(X) DROVES_WORD_OPS(X) DROVES_RARE_OPS(X)

/// One type for each pure instruction, so that a loop can be instantiated with its body inlined.
namespace pure {

using namespace words;  // NOLINT(google-build-using-namespace): keeps the formulas above short.

#define DROVES_X(name, spelling, arity, formula)                                                \
  struct name {                                                                                 \
    template <class Word>                                                                       \
    static DROVES_INLINE Word of(Word wa, Same<Word> wb, Same<Word> wc, Same<Word>, uint32_t) { \
      [[maybe_unused]] const auto a = f(wa), b = f(wb), c = f(wc);                              \
      return w(formula);                                                                        \
    }                                                                                           \
  };
DROVES_OPS(DROVES_X)
#undef DROVES_X

#define DROVES_X(name, formula)                                                                \
  struct name {                                                                                \
    template <class Word>                                                                      \
    static DROVES_INLINE Word of(Word a, [[maybe_unused]] Same<Word> b,                        \
                                 [[maybe_unused]] Same<Word> c, [[maybe_unused]] Same<Word> d, \
                                 [[maybe_unused]] uint32_t part) {                             \
      return formula;                                                                          \
    }                                                                                          \
  };
DROVES_WORD_OPS(DROVES_X)
DROVES_RARE_OPS(DROVES_X)
#undef DROVES_X

}  // namespace pure
}  // namespace droves::kernels
