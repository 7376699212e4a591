#include "kernels/bytecode/graph.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <stdexcept>

namespace droves::kernels {
namespace {

Known known(Value value) {
  if (!value.is_literal()) return value.graph->nodes()[value.word].known;
  if (value.word == 0 || value.word == kTrueBits) return Known::Truth;
  return pure::Storable::of(value.word, 0, 0, 0, 0) == value.word ? Known::Storable
                                                                  : Known::Nothing;
}

bool is_truth(Value value) { return known(value) == Known::Truth; }

bool is_one_of(Opcode code, std::initializer_list<Opcode> codes) {
  return std::find(codes.begin(), codes.end(), code) != codes.end();
}

Known known_result(Opcode code, Value a, Value b, Value c) {
  using enum Opcode;
  if (is_one_of(code, {Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, WholeEqual,
                       WholeLess, IsMultiple, Holds, NotFinite, WideNotFinite, WideLess})) {
    return Known::Truth;
  }
  if (is_one_of(code, {Storable, Bounded, Wrapped, Walled, PlainAngle, WholeToFloat, LongToFloat,
                       Uniform, LetterTotal})) {
    return Known::Storable;
  }
  if (is_one_of(code, {BitAnd, BitOr, BitXor}) && is_truth(a) && is_truth(b)) return Known::Truth;
  return code == Select ? std::min(known(b), known(c)) : Known::Nothing;
}

float magnitude_bound(Value value) {
  if (value.is_literal()) {
    const float literal = from_bits(value.word);
    return maths::is_finite(literal) ? maths::abs(literal) : maths::infinity();
  }
  const Node& node = value.graph->nodes()[value.word];
  if (node.known == Known::Nothing) return node.most;
  return std::min(node.most, node.known == Known::Truth ? 1 : std::numeric_limits<float>::max());
}

bool is_finite(Value value) { return maths::is_finite(magnitude_bound(value)); }

/// Rounding is monotonic, so the same operation on the bounds gives a bound on the result.
float magnitude_bound_of_result(Opcode code, Value a, Value b, Value c) {
  using enum Opcode;
  if (code == Select) return std::max(magnitude_bound(b), magnitude_bound(c));
  if (is_one_of(code, {Storable, Negate, Abs})) return magnitude_bound(a);
  if (code == Uniform) return 1;
  if (code == WholeToFloat) return 0x1p32F;
  if (!is_finite(a) || !is_finite(b)) return maths::infinity();
  if (code == Unit) return 1;
  if (code == Add || code == Subtract) return magnitude_bound(a) + magnitude_bound(b);
  if (code == Multiply) return magnitude_bound(a) * magnitude_bound(b);
  if (code == Divide && b.is_literal() && magnitude_bound(b) != 0)
    return magnitude_bound(a) / magnitude_bound(b);
  return code == Min || code == Max ? std::max(magnitude_bound(a), magnitude_bound(b))
                                    : maths::infinity();
}

uint32_t fold(Opcode code, Value a, Value b, Value c, Value d, uint8_t part) {
  using Function = uint32_t (*)(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t);
#define DROVES_X(name, ...) &pure::name::of<uint32_t>,
  static constexpr Function kFunctions[] = {DROVES_PURE_OPS(DROVES_X)};
#undef DROVES_X
  return kFunctions[static_cast<size_t>(code)](a.word, b.word, c.word, d.word, part);
}

/// The operand that is left when the other is this literal.
std::optional<Value> beside(Value literal, Value a, Value b) {
  if (a.is(literal)) return b;
  if (b.is(literal)) return a;
  return std::nullopt;
}

const Node* node_if(Opcode code, Value value) {
  const bool is = !value.is_literal() && value.graph->nodes()[value.word].code == code;
  return is ? &value.graph->nodes()[value.word] : nullptr;
}

/// A test of whether an integer is in the range of `size` values from `first`.
struct RangeTest {
  Value number;
  uint32_t first = 0;
  uint32_t size = 0;
};

std::optional<RangeTest> as_range_test(Value truth) {
  if (const Node* same = node_if(Opcode::WholeEqual, truth); same && same->args[1].is_literal())
    return RangeTest{same->args[0], same->args[1].word, 1};
  const Node* below = node_if(Opcode::WholeLess, truth);
  const Node* minus = below ? node_if(Opcode::WholeSubtract, below->args[0]) : nullptr;
  if (!minus || !below->args[1].is_literal() || !minus->args[1].is_literal()) return std::nullopt;
  return RangeTest{minus->args[0], minus->args[1].word, below->args[1].word};
}

/// Merges `a | b` into one test if they are tests of adjacent ranges. So "one of these hundred
/// actions is running" costs no more than "one of these two".
std::optional<Value> joined(Value a, Value b) {
  const std::optional<RangeTest> low = as_range_test(a);
  const std::optional<RangeTest> high = as_range_test(b);
  if (low && high && low->number.is(high->number) && low->first + low->size == high->first &&
      low->size < ~high->size)
    return below(minus(low->number, whole(low->first)), whole(low->size + high->size));
  if (!node_if(Opcode::BitAnd, a) || !node_if(Opcode::BitAnd, b)) return std::nullopt;
  const std::array left = node_if(Opcode::BitAnd, a)->args;
  const std::array right = node_if(Opcode::BitAnd, b)->args;
  for (const size_t shared : {0, 1}) {
    if (!left[shared].is(right[shared])) continue;
    const std::optional<Value> rest = joined(left[1 - shared], right[1 - shared]);
    if (rest) return shared == 0 ? left[0] & *rest : *rest & left[1];
  }
  return std::nullopt;
}

std::optional<Value> simplify_or(Value a, Value b) {
  if (const std::optional<Value> both = joined(a, b)) return both;
  if (!node_if(Opcode::BitOr, a)) return std::nullopt;
  const std::array earlier = node_if(Opcode::BitOr, a)->args;
  const std::optional<Value> last = joined(earlier[1], b);
  return last ? std::optional(earlier[0] | *last) : std::nullopt;
}

std::optional<Value> simplify_bits(Opcode code, Value a, Value b) {
  if (const auto rest = beside({}, a, b)) return code == Opcode::BitAnd ? Value{} : *rest;
  if (code == Opcode::BitXor) return std::nullopt;
  if (a.is(b)) return a;
  const auto rest = beside(kTrue, a, b);
  if (rest && is_truth(*rest)) return code == Opcode::BitAnd ? *rest : kTrue;
  return code == Opcode::BitOr ? simplify_or(a, b) : std::nullopt;
}

/// Whether `read` follows a ref, and `when` says that this ref is not 0. Nobody reads as 0 anyway.
bool is_read_if_somebody(Value when, Value read) {
  if (read.is_literal()) return false;
  const Node& test = when.graph->nodes()[when.word];
  const Node& follow = read.graph->nodes()[read.word];
  return follow.code == Opcode::Follow && test.code == Opcode::WholeLess &&
         test.args[0].is_zero() && test.args[1].is(follow.args[0]);
}

std::optional<Value> simplify_select(Value when, Value yes, Value no) {
  if (when.is_literal()) return when.is_zero() ? no : yes;
  if (yes.is(no)) return yes;
  if (is_truth(when) && yes.is(kTrue) && no.is_zero()) return when;
  if (no.is_zero() && is_read_if_somebody(when, yes)) return yes;
  return std::nullopt;
}

/// As `maths::pow` would, without its logarithm.
std::optional<Value> small_power(Value base, Value power) {
  const float times = maths::abs(from_bits(power.word));
  if (!power.is_literal() || times != maths::floor(times) || times > maths::kSmallPower)
    return std::nullopt;
  Value product = 1.0F;
  for (int i = 0; i < static_cast<int>(times); ++i) product = product * base;
  return from_bits(power.word) < 0 ? 1.0F / product : product;
}

/// Whether it is one whose reciprocal is a normal float too.
bool is_power_of_two(Value value) {
  const float size = maths::abs(from_bits(value.word));
  return value.is_literal() && (value.word & 0x7fffffU) == 0 && size >= 0x1p-126F &&
         size <= 0x1p126F;
}

/// `distance < 2` needs no square root, since that is monotonic.
std::optional<Value> root_below(Value a, Value b) {
  const Node* root = node_if(Opcode::Sqrt, a);
  const float bound = from_bits(b.word);
  const bool is_moderate = bound > 0x1p-60F && bound < 0x1p60F;
  if (root == nullptr || !b.is_literal() || !is_moderate ||
      node_if(Opcode::Input, root->args[0]) == nullptr)
    return std::nullopt;
  uint32_t least_not_below = to_bits(bound * bound) - 4;
  while (maths::sqrt(from_bits(least_not_below)) < bound) ++least_not_below;
  return Value(root->args[0]) < from_bits(least_not_below);
}

bool is_decimal(Value value) {
  return value.is_literal() && extended::is_decimal(DoubleFloat{from_bits(value.word)});
}

/// Arithmetic on a literal and a choice between literals, as in `3 - 2 * (x < y)`, is such a
/// choice.
std::optional<Value> folded_choice(Opcode code, Value a, Value b) {
  const Value varying = a.is_literal() ? b : a;
  if (!a.is_literal() && !b.is_literal()) return std::nullopt;
  std::array<Value, 4> choice = {varying, kTrue, kFalse};
  if (const Node* node = node_if(Opcode::Select, varying); node != nullptr && !is_truth(varying)) {
    choice = node->args;
  } else if (!is_truth(varying)) {
    return std::nullopt;
  }
  if (!choice[1].is_literal() || !choice[2].is_literal()) return std::nullopt;
  const auto with = [&](Value chosen) {
    return a.is_literal() ? compute(code, a, chosen) : compute(code, chosen, b);
  };
  return select(choice[0], with(choice[1]), with(choice[2]));
}

std::optional<Value> simplify_arithmetic(Opcode code, Value a, Value b) {
  if (code == Opcode::Multiply && beside(1.0F, a, b)) return beside(1.0F, a, b);
  if (code != Opcode::Divide) return folded_choice(code, a, b);
  return is_power_of_two(b) ? std::optional(a * (1 / from_bits(b.word))) : std::nullopt;
}

bool has_no_low_part(Opcode code, Value a, Value c) {
  return is_one_of(code, {Opcode::ExactMultiply, Opcode::ExactDivide}) &&
         (is_decimal(a) || is_decimal(c));
}

/// Only identities that hold to the bit: x + 0 is not one, for x may be -0.
std::optional<Value> simplify(Opcode code, Value a, Value b, Value c, uint8_t part) {
  using enum Opcode;
  if (part == 1 && has_no_low_part(code, a, c)) return Value{};
  if (code == Select) return simplify_select(a, b, c);
  if (is_one_of(code, {BitAnd, BitOr, BitXor})) return simplify_bits(code, a, b);
  if (is_one_of(code, {Add, Subtract, Multiply, Divide})) return simplify_arithmetic(code, a, b);
  if (code == Less) return root_below(a, b);
  if (code == Power) return small_power(a, b);
  if (code == WholeAdd) return beside({}, a, b);
  if (code == WholeSubtract && b.is_zero()) return a;
  if (code == Holds && is_truth(a)) return a;
  if (code == Storable && known(a) != Known::Nothing) return a;
  if (code == Storable && is_finite(a)) return a + 0.0F;
  if (is_one_of(code, {NotFinite, IfNotFinite}) && is_finite(a)) return kFalse;
  if (code == IfNotFinite && b.is_zero()) return kFalse;
  if (code == Bounded && b.is(-maths::infinity()) && c.is(maths::infinity())) return storable(a);
  if (code == LongToFloat && b.is_zero()) return to_float(a);
  if (code == IsMultiple && c.is_literal() && c.word <= 1) return c.is_zero() ? kFalse : kTrue;
  if (code == ExactToCount && b.is_zero()) return compute(ToCount, a);
  return std::nullopt;
}

}  // namespace

Value compute(Opcode code, Value a, Value b, Value c, Value d, uint8_t part) {
  Graph* graph = nullptr;
  for (const Value arg : {a, b, c, d}) graph = arg.is_literal() ? graph : arg.graph;
  if (graph == nullptr) return whole(fold(code, a, b, c, d, part));
  if (const std::optional<Value> simpler = simplify(code, a, b, c, part)) return *simpler;
  Node node{.code = code,
            .args = {a, b, c, d},
            .part = part,
            .known = known_result(code, a, b, c),
            .most = magnitude_bound_of_result(code, a, b, c)};
  if (code == Opcode::Add && b.is_zero() && is_finite(a)) node.known = Known::Storable;
  return graph->add(node);
}

Number sum(Number a, Number b) {
  const Graph* graph = a.high.is_literal() ? b.high.graph : a.high.graph;
  const auto part = [&](uint8_t which) {
    return compute(Opcode::ExactAdd, a.high, a.low, b.high, b.low, which);
  };
  const bool is_whole = graph != nullptr && graph->keeps_sums_whole;
  Number total = is_whole ? Number{part(0), part(1)} : extended::compensated_sum(a, b);
  // Where neither number has a low part, the high parts need no correction.
  if (a.low.is_zero() && b.low.is_zero()) total.high = (a.high + b.high) + 0.0F;
  return is_whole ? total : extended::trimmed(total);
}

Value Graph::add(Node node) {
  node.uniform = !is_one_of(
      node.code, {Opcode::OwnRef, Opcode::Input, Opcode::Load, Opcode::LoadFlag, Opcode::Beside});
  std::array<uint64_t, 4> args = {};
  for (size_t i = 0; i < args.size(); ++i) {
    const Value arg = node.args[i];
    args[i] = join_words(arg.word, arg.is_literal() ? 0 : 1);
    if (arg.is_literal()) continue;
    if (arg.graph != this) throw std::logic_error("a value has strayed into another program");
    node.uniform = node.uniform && nodes_[arg.word].uniform;
  }
  const auto [found, fresh] = made_.try_emplace({node.code, node.part, node.immediate, args},
                                                static_cast<uint32_t>(nodes_.size()));
  if (fresh) nodes_.push_back(node);
  return {this, found->second};
}

Value Graph::update(Opcode code, ColumnId column, Value ref) {
  if (ref.is_zero()) return {};
  nodes_.push_back({.code = code,
                    .args = {ref},
                    .immediate = column,
                    .known = code == Opcode::Mark ? Known::Truth : Known::Nothing});
  return {this, static_cast<uint32_t>(nodes_.size() - 1)};
}

void Graph::effect(Opcode code, uint32_t immediate, Value a, Value b, Value c, Value d) {
  if (a.is_zero() && is_predicated(code)) return;
  nodes_.push_back({.code = code, .args = {a, b, c, d}, .immediate = immediate});
}

}  // namespace droves::kernels
