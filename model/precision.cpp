#include "model/precision.h"

#include <algorithm>
#include <cmath>

namespace droves {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr NumberType kTruth = {0, 1, true};
constexpr NumberType kAnyInexact = {.inexact = true};

constexpr NumberType inexact_in(double least, double most) { return {least, most, false, true}; }
constexpr NumberType whole_up_to(double most) { return {0, most, true, false, most > 0x1p24}; }

/// NaN comes of infinite bounds, and says that anything is possible.
NumberType spanning(std::initializer_list<double> corners) {
  if (std::ranges::any_of(corners, [](double corner) { return std::isnan(corner); })) return {};
  return {std::min(corners), std::max(corners)};
}

NumberType range_of_product(const NumberType& a, const NumberType& b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  return spanning({times(a.least, b.least), times(a.least, b.most), times(a.most, b.least),
                   times(a.most, b.most)});
}

/// Only exactly rounded operations are used, so that every platform finds the same types.
NumberType range_of(Op op, const NumberType& a, const NumberType& b, const NumberType& c) {
  switch (op) {
    case Op::Add: return spanning({a.least + b.least, a.most + b.most});
    case Op::Subtract: return spanning({a.least - b.most, a.most - b.least});
    case Op::Multiply: return range_of_product(a, b);
    case Op::Divide:
      if (b.least <= 0 && b.most >= 0) return {};
      return range_of_product(a, {1 / b.most, 1 / b.least});
    case Op::Modulo: return {std::min(b.least, 0.0), std::max(b.most, 0.0)};
    case Op::Negate: return {-a.most, -a.least};
    case Op::Power:
      return a.least >= 0 && a.most <= 1 && b.least >= 0 ? NumberType{0, 1} : NumberType{};
    case Op::If: return {std::min(b.least, c.least), std::max(b.most, c.most)};
    case Op::Min: return {std::min(a.least, b.least), std::min(a.most, b.most)};
    case Op::Max: return {std::max(a.least, b.least), std::max(a.most, b.most)};
    case Op::Clamp: return range_of(Op::Max, range_of(Op::Min, a, c, {}), b, {});
    case Op::Lerp:
      if (c.least >= 0 && c.most <= 1) return range_of(Op::If, c, a, b);
      return range_of(Op::Add, a, range_of_product(range_of(Op::Subtract, b, a, {}), c), {});
    case Op::Abs: return {std::max({a.least, -a.most, 0.0}), a.size()};
    case Op::Floor:
    case Op::Round: return {std::floor(a.least), std::ceil(a.most)};
    case Op::Sqrt: return {std::sqrt(std::max(a.least, 0.0)), std::sqrt(std::max(a.most, 0.0))};
    case Op::Exp: return {0, a.most <= 0 ? 1 : kUnbounded};
    case Op::Log: return {-104, 89};
    case Op::Sin:
    case Op::Cos:
    case Op::Tanh: return {-1, 1};
    case Op::Atan2: return {-4, 4};
    case Op::Hypot: return {0, a.size() + b.size()};
    // There is no default, so that a new operation does not compile until it has a range.
    case Op::Or:
    case Op::And:
    case Op::Not:
    case Op::Less:
    case Op::LessEqual:
    case Op::Greater:
    case Op::GreaterEqual:
    case Op::Equal:
    case Op::NotEqual:
    case Op::Unit: break;
  }
  return {0, 1};
}

constexpr bool gives_truth(Op op) { return op <= Op::NotEqual; }
constexpr bool is_transcendental(Op op) { return op >= Op::Sqrt && op <= Op::Hypot; }

/// The arguments that a result's digits come from.
template <class Item>
std::span<const Item> operands(Op op, const std::array<Item, 3>& args) {
  return std::span(args).first(static_cast<size_t>(info(op).arity)).subspan(op == Op::If ? 1 : 0);
}

bool is_rough(const NumberType& type) { return type.inexact && !type.extended; }

}  // namespace

NumberType joined(const NumberType& a, const NumberType& b) {
  return {std::min(a.least, b.least), std::max(a.most, b.most), a.whole && b.whole,
          a.inexact || b.inexact, a.extended || b.extended};
}

NumberType type_of_constant(double value) {
  if (std::isnan(value)) return {0, 0, true};
  NumberType type = {value, value, std::floor(value) == value};
  type.extended = std::isfinite(value) && !type.fits_float();
  return type;
}

NumberType type_of_result(Op op, const NumberType& a, const NumberType& b, const NumberType& c) {
  if (gives_truth(op)) return kTruth;
  const std::array args = {a, b, c};
  NumberType type = range_of(op, a, b, c);
  const bool keeps_whole = extended::supports(op) || op == Op::If;
  type.whole = op == Op::Floor || op == Op::Round ||
               (keeps_whole && op != Op::Divide && (op != Op::Power || b.least >= 0) &&
                std::ranges::all_of(operands(op, args), &NumberType::whole));
  const bool is_root = op == Op::Power && b.least == b.most && !b.whole;
  type.inexact = !type.whole && (is_transcendental(op) || is_root ||
                                 std::ranges::any_of(operands(op, args), &NumberType::inexact));
  return type;
}

NumberType Precision::type_of(ExprId id, SubjectKinds kinds) { return entry_for(id, kinds).type; }

bool Precision::reads_low_parts(ExprId id, SubjectKinds kinds) {
  return entry_for(id, kinds).reads_low_parts;
}

bool Precision::has_extended_terms(const Aggregate& aggregate) {
  return std::ranges::any_of(aggregate.members, [&](const Aggregate::Members& members) {
    return is_extended(members.value.expr, {members.kind});
  });
}

const Precision::Entry& Precision::entry_for(ExprId id, SubjectKinds kinds) {
  const uint32_t used = model_.exprs.uses(id);
  if ((used & uses::kOther) == 0) kinds.other = 0;
  if ((used & (uses::kSelf | uses::kSense)) == 0) kinds.self = 0;
  const uint64_t key = join_words(id, kinds.self << 16U | kinds.other);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const Expr& expr = model_.exprs[id];
  const Entry entry = expr.form == Form::Operation ? type_of_operation(id, kinds)
                                                   : Entry{type_of_leaf(expr, kinds)};
  return known_.emplace(key, entry).first->second;
}

NumberType Precision::type_of_leaf(const Expr& expr, SubjectKinds kinds) {
  const auto kind = [&]() -> const Kind& {
    return model_.kinds[kind_of(model_, kinds.self, kinds.other, expr.subject)];
  };
  const auto side = [&](ExprId length) {
    const NumberType given = type_of(length, {});
    return inexact_in(0, std::min<double>(given.most, limits::kLargestSide));
  };
  const auto span = [&] { return side(model_.world.width).most + side(model_.world.height).most; };
  const auto longest_turn = [&] {
    const KindId whose = kind_of(model_, kinds.self, kinds.other, expr.subject);
    const double most = type_of(kind().every.value().expr, {whose}).most;
    return std::clamp<double>(std::floor(most), 1, limits::kMostSkipped + 1);
  };
  switch (expr.form) {
    case Form::Constant: return type_of_constant(to_double({expr.value, expr.low}));
    // An expectation reads the columns of a row as further params.
    case Form::Param:
      return expr.index < model_.params.size() ? model_.params[expr.index].type : NumberType{};
    case Form::Width: return side(model_.world.width);
    case Form::Height: return side(model_.world.height);
    case Form::WorldVar: return model_.world.vars[expr.index].type;
    case Form::Aggregate:
      return model_.aggregates[expr.index].reducer == Reducer::Count ? whole_up_to(limits::kAgents)
                                                                     : NumberType{.extended = true};
    case Form::Slot: return kind().slots[expr.index].type;
    case Form::Sample: return model_.kinds[expr.subject.which].slots[expr.index].type;
    case Form::Tally: return kind().tallies[expr.index].type;
    case Form::Sum: return model_.kinds[kinds.self].sums[expr.index].type;
    case Form::Tick:
    case Form::Day:
    case Form::Age:
    case Form::Cooldown:
    case Form::Generation: return whole_up_to(0x1p32);
    case Form::Id: return whole_up_to(0x1p64);
    case Form::Index:
    case Form::ChildIndex: return whole_up_to(limits::kAgents);
    case Form::Count:
    case Form::Free:
    case Form::TableSize: return whole_up_to(kLastWholeFloat);
    case Form::Skipped: return whole_up_to(longest_turn() - 1);
    case Form::Allowance: return {1, 2 * longest_turn(), true};
    case Form::Dna:
      return whole_up_to(3 * std::floor(std::clamp<double>(type_of(expr.args[1], kinds).most, 0,
                                                           limits::kDnaLetters)));
    case Form::Memory: return expr.index == kForgetsAt ? kTruth : inexact_in(0, span());
    case Form::Clear:
    case Form::Same:
    case Form::Doing:
    case Form::Performing:
    case Form::Conceived:
    case Form::Refused:
    case Form::Found: return kTruth;
    case Form::Time:
    case Form::Noise:
    case Form::Random:
    case Form::Luck: return inexact_in(0, 1);
    case Form::Normal: return inexact_in(-6, 6);
    case Form::Offset: return inexact_in(-span(), span());
    case Form::Moved:
    case Form::Travel:
    case Form::Distance: return inexact_in(0, kUnbounded);
    case Form::Around: {
      // A mean is within the range of its terms, which the quotient alone does not show.
      const NumberType term = type_of(expr.args[1], kinds);
      NumberType mean = type_of(expr.args[0], kinds);
      mean.least = term.least;
      mean.most = term.most;
      return mean;
    }
    case Form::Point:
    case Form::LookUp:
    case Form::Operation: return kAnyInexact;
  }
  return kAnyInexact;
}

Precision::Entry Precision::type_of_operation(ExprId id, SubjectKinds kinds) {
  const Expr& expr = model_.exprs[id];
  const Op op = expr.op;
  std::array<NumberType, 3> args;
  for (size_t i = 0; i < static_cast<size_t>(info(op).arity); ++i)
    args[i] = type_of(expr.args[i], kinds);
  Entry entry = {type_of_result(op, args[0], args[1], args[2])};
  if (!extended::supports(op) && op != Op::If) return entry;

  // A large number that the run holds keeps its digits whatever it meets. Those of a param or a
  // constant are of no use beside a value that is itself rounded.
  const auto is_fixed = [&](ExprId each) { return (model_.exprs.uses(each) & ~uses::kParam) == 0; };
  const bool holds_extended = std::ranges::any_of(operands(op, expr.args), [&](ExprId arg) {
    return !is_fixed(arg) && is_extended(arg, kinds);
  });
  const bool has_extended = std::ranges::any_of(operands(op, args), &NumberType::extended);
  const bool has_rough = !is_fixed(id) && std::ranges::any_of(operands(op, args), is_rough);
  const bool keeps_digits = holds_extended || !has_rough;
  const bool may_be_large =
      !entry.type.fits_float() || ((op == Op::Divide || op == Op::Negate) && has_extended);
  const bool is_root = op == Op::Power && entry.type.inexact;
  entry.type.extended = keeps_digits && may_be_large && !is_root;

  const auto is_large = [](const NumberType& type) { return type.size() >= kExtendedFrom; };
  const auto is_quotient = [&](size_t side) {
    const Expr& arg = model_.exprs[expr.args[side]];
    return arg.form == Form::Operation && arg.op == Op::Divide && args[1 - side].whole;
  };
  if (!has_extended) return entry;
  if (op == Op::Modulo || op == Op::Floor || op == Op::Round) {
    entry.reads_low_parts = true;
  } else if (gives_truth(op) || op == Op::Add || op == Op::Subtract) {
    const bool tests_quotient = gives_truth(op) && (is_quotient(0) || is_quotient(1));
    entry.reads_low_parts =
        !has_rough && ((is_large(args[0]) && is_large(args[1])) || tests_quotient);
  }
  return entry;
}

}  // namespace droves
