// The table of the language's operators and pure functions. The loader and every back end read it,
// so a new function begins as a row here.
#pragma once

#include <cstddef>

#include "model/maths.h"

// X(enumerator, spelling, arity, result as a formula of a, b and c).
// A spelling that starts with a letter is a function that scenarios may call.
// clang-format off
#define DROVES_OPS(X)                                           \
  X(Or,           "(or)",  2, maths::number(maths::either(a, b))) \
  X(And,          "(and)", 2, maths::number(maths::both(a, b))) \
  X(Not,          "(not)", 1, maths::number(!maths::holds(a)))  \
  X(Less,         "<",     2, maths::number(a < b))             \
  X(LessEqual,    "<=",    2, maths::number(a <= b))            \
  X(Greater,      ">",     2, maths::number(a > b))             \
  X(GreaterEqual, ">=",    2, maths::number(a >= b))            \
  X(Equal,        "==",    2, maths::number(a == b))            \
  X(NotEqual,     "!=",    2, maths::number(a != b))            \
  X(Add,          "+",     2, a + b)                            \
  X(Subtract,     "-",     2, a - b)                            \
  X(Multiply,     "*",     2, (a * b))                          \
  X(Divide,       "/",     2, a / b)                            \
  X(Modulo,       "%",     2, maths::modulo(a, b))              \
  X(Negate,       "(-)",   1, -a)                               \
  X(Power,        "^",     2, maths::pow(a, b))                 \
  X(If,           "if",    3, select(maths::holds(a), b, c))     \
  X(Min,          "min",   2, maths::min(a, b))                 \
  X(Max,          "max",   2, maths::max(a, b))                 \
  X(Clamp,        "clamp", 3, maths::max(maths::min(a, c), b))  \
  X(Lerp,         "lerp",  3, a + (b - a) * c)                  \
  X(Abs,          "abs",   1, maths::abs(a))                    \
  X(Floor,        "floor", 1, maths::floor(a))                  \
  X(Round,        "round", 1, maths::round(a))                  \
  X(Sqrt,         "sqrt",  1, maths::sqrt(a))                   \
  X(Exp,          "exp",   1, maths::exp(a))                    \
  X(Log,          "log",   1, maths::log(a))                    \
  X(Sin,          "sin",   1, maths::sin(a))                    \
  X(Cos,          "cos",   1, maths::cos(a))                    \
  X(Tanh,         "tanh",  1, maths::tanh(a))                   \
  X(Atan2,        "atan2", 2, maths::atan2(a, b))               \
  X(Hypot,        "hypot", 2, maths::hypot(a, b))               \
  X(Unit,         "(curve)", 1, maths::unit(a))
// clang-format on

namespace droves {

/// `Unit` clamps to 0..1. The loader wraps a curve's input and output in it.
enum class Op : uint8_t {
#define DROVES_X(name, ...) name,
  DROVES_OPS(DROVES_X)
#undef DROVES_X
};

struct OpInfo {
  Op op;
  const char* spelling;
  int arity;
};

inline constexpr OpInfo kOps[] = {
#define DROVES_X(name, spelling, arity, ...) {Op::name, spelling, arity},
    DROVES_OPS(DROVES_X)
#undef DROVES_X
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }

/// Arguments past the operation's arity are ignored.
inline float apply(Op op, float a, float b = 0, float c = 0) {
  switch (op) {
#define DROVES_X(name, spelling, arity, formula) \
  case Op::name: return formula;
    DROVES_OPS(DROVES_X)
#undef DROVES_X
  }
  return 0;
}

}  // namespace droves
