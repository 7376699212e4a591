// The primitives from which the maths is built. A formula that uses only these and operators is
// generic: it runs on plain numbers, and the JIT compiler runs it on numbers that record each step.
#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>

#include "model/portable.h"

namespace droves {

/// A plain number of this type, or something that stands for one and has these functions too.
template <class Number, class Plain>
concept Like = std::same_as<Number, Plain> || std::same_as<typename Number::Plain, Plain>;

/// A parameter that takes its type from another.
template <class Number>
using Same = std::type_identity_t<Number>;

/// `?:`, which cannot be overloaded.
template <class Yes, class No>
DROVES_INLINE auto select(bool when, Yes yes, No no) {
  return when ? yes : no;
}

/// `static_cast`, likewise. A real that becomes an integer must be in range.
template <class To, class From>
DROVES_INLINE To convert(From from) {
  return static_cast<To>(from);
}

DROVES_INLINE float round_down(float v) { return ::floorf(v); }
DROVES_INLINE double round_down(double v) { return ::floor(v); }
DROVES_INLINE float square_root(float v) { return ::sqrtf(v); }
DROVES_INLINE double square_root(double v) { return ::sqrt(v); }
DROVES_INLINE double absolute(double v) { return ::fabs(v); }

}  // namespace droves
