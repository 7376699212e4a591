#include "host/lab/expectation_checker.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "host/scenario/topological_sort.h"
#include "model/float_mode.h"
#include "model/limits.h"
#include "model/random.h"

namespace droves::lab {
namespace {

using Result = Verdict::Result;
using Test = Expectation::Test;

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

std::vector<uint32_t> indices_read_by(const Model& model, const Expectation& expectation) {
  return loader::indices_read(model.exprs, {expectation.condition}, Form::Param);
}

bool is_true(const ExprPool& pool, ExprId id, std::span<const double> values) {
  return maths::holds(static_cast<float>(pool.evaluate(id, values)));
}

bool is_comparison(const Expr& expr) {
  constexpr std::array kComparisons = {Op::Less,         Op::LessEqual, Op::Greater,
                                       Op::GreaterEqual, Op::Equal,     Op::NotEqual};
  return expr.form == Form::Operation &&
         std::ranges::find(kComparisons, expr.op) != kComparisons.end();
}

void add_thresholds(const Model& model, ExprId id, std::span<const double> params,
                    size_t expectation, std::vector<Threshold>& found) {
  const Expr& expr = model.exprs[id];
  if (expr.form == Form::Operation && (expr.op == Op::And || expr.op == Op::Or)) {
    add_thresholds(model, expr.args[0], params, expectation, found);
    add_thresholds(model, expr.args[1], params, expectation, found);
  }
  if (!is_comparison(expr)) return;
  for (const size_t side : {0U, 1U}) {
    const Expr& column = model.exprs[expr.args[side]];
    if (column.form != Form::Param || column.index < model.params.size()) continue;
    const ExprId other = expr.args[1 - side];
    const std::vector<uint32_t> reads = loader::indices_read(model.exprs, {other}, Form::Param);
    if (!reads.empty() && reads.back() >= params.size()) continue;
    const double value = model.exprs.evaluate(other, params);
    if (std::isfinite(value))
      found.push_back({expectation, column.index - model.params.size(), value});
  }
}

/// How far a condition is from being `wanted`, from 0 to 1. It gives a search a slope to follow
/// where every run fails.
float distance(const ExprPool& pool, ExprId id, std::span<const double> values, bool wanted) {
  if (is_true(pool, id, values) == wanted) return 0;
  const Expr& expr = pool[id];
  if (expr.form != Form::Operation) return 1;
  if (expr.op == Op::Not) return distance(pool, expr.args[0], values, !wanted);
  if (expr.op == Op::And || expr.op == Op::Or) {
    const float a = distance(pool, expr.args[0], values, wanted);
    const float b = distance(pool, expr.args[1], values, wanted);
    return (expr.op == Op::And) == wanted ? std::max(a, b) : std::min(a, b);
  }
  if (!is_comparison(expr)) return 1;
  const double a = pool.evaluate(expr.args[0], values);
  const double b = pool.evaluate(expr.args[1], values);
  const auto gap = static_cast<float>(std::abs(a - b) / (std::abs(a) + std::abs(b)));
  return std::isfinite(gap) ? gap : 1;
}

/// Whether the value rests on a part that meets the test. A branch or a side of `and` or `or` that
/// does not decide the value does not count.
template <class Test>
bool rests_on(const ExprPool& pool, ExprId id, std::span<const double> values, const Test& test) {
  if (id == kNoExpr) return false;
  const Expr& expr = pool[id];
  if (expr.form != Form::Operation) return test(id);
  const auto holds = [&](ExprId arg) { return is_true(pool, arg, values); };
  const auto rests = [&](ExprId arg) { return rests_on(pool, arg, values, test); };
  if (expr.op == Op::If)
    return rests(expr.args[0]) || rests(expr.args[holds(expr.args[0]) ? 1 : 2]);
  if (expr.op == Op::And || expr.op == Op::Or) {
    const bool first = rests(expr.args[0]);
    const bool second = rests(expr.args[1]);
    if (first == second) return first;
    return holds(expr.args[first ? 1 : 0]) != (expr.op == Op::Or);
  }
  return std::ranges::any_of(expr.args, rests) || test(id);
}

Result result_of(const ExprPool& pool, ExprId condition, std::span<const double> values) {
  const auto is_finite = [&](ExprId id) {
    return id == kNoExpr || std::isfinite(pool.evaluate(id, values));
  };
  // Such as a division by zero.
  const auto makes_non_number = [&](ExprId id) {
    return pool[id].form == Form::Operation && !is_finite(id) &&
           std::ranges::all_of(pool[id].args, is_finite);
  };
  const auto is_empty = [&](ExprId id) { return std::isnan(pool.evaluate(id, values)); };
  if (rests_on(pool, condition, values, makes_non_number)) return Result::ConditionNotFinite;
  const bool holds =
      is_true(pool, condition, values) && !rests_on(pool, condition, values, is_empty);
  return holds ? Result::Held : Result::Failed;
}

}  // namespace

std::vector<std::string> values_read(const Expectations& all, const Expectation& expectation) {
  const Model& model = *all.model;
  std::vector<std::string> names;
  for (const Param& param : model.params) names.push_back(param.name);
  for (const Kind& kind : model.kinds) names.push_back(kind.name);
  for (const Metric& metric : model.metrics) names.push_back(metric.name);
  std::vector<std::string> read;
  for (const uint32_t index : indices_read_by(model, expectation)) read.push_back(names[index]);
  return read;
}

std::vector<Threshold> thresholds(const Expectations& all, std::span<const double> params) {
  const FloatMode mode;
  std::vector<Threshold> found;
  for (size_t i = 0; i < all.list.size(); ++i) {
    if (all.list[i].share > 0) add_thresholds(*all.model, all.list[i].condition, params, i, found);
  }
  return found;
}

Length length_needed(const Expectations& all, std::span<const double> params, const Clock& start) {
  const ExprPool& pool = all.model->exprs;
  const double today = start.day;
  double days = 1;
  for (const Expectation& expectation : all.list) {
    if (expectation.share == 0) continue;
    const double from = std::ceil(pool.evaluate(expectation.from, params)) - today;
    const double until = std::floor(pool.evaluate(expectation.until, params)) - today;
    const auto usual = static_cast<double>(kUsualLength.amount);
    days = std::fmax(days, std::isfinite(until) ? until : std::fmax(from, usual));
  }
  return {static_cast<uint64_t>(std::min<double>(days, limits::kTicks)), Length::Unit::Days};
}

ExpectationChecker::ExpectationChecker(const Expectations& all, std::vector<double> params,
                                       bool daily)
    : model_(all.model.get()), daily_(daily), values_(std::move(params)) {
  for (const Expectation& expectation : all.list) {
    states_.push_back({&expectation, model_->exprs.evaluate(expectation.from, values_),
                       model_->exprs.evaluate(expectation.until, values_),
                       indices_read_by(*model_, expectation)});
  }
}

bool ExpectationChecker::looks_between_rows(const Clock& clock) const {
  return std::ranges::any_of(states_, [&](const ExpectationState& item) {
    return item.is_own_tick(clock.tick) && item.covers(clock.day) && item.expectation->share > 0;
  });
}

bool ExpectationChecker::needs_metrics(uint32_t day) const {
  const size_t first_metric = model_->params.size() + model_->kinds.size();
  return std::ranges::any_of(states_, [&](const ExpectationState& item) {
    return item.covers(day) && !item.reads.empty() && item.reads.back() >= first_metric;
  });
}

void ExpectationChecker::check(const MetricRow& row, Moment moment) {
  values_.resize(model_->params.size());
  for (const uint64_t count : row.counts) values_.push_back(static_cast<double>(count));
  for (const std::optional<double>& value : row.metrics)
    values_.push_back(as_given(value.value_or(kNoValue)));
  for (ExpectationState& item : states_) {
    const bool is_due =
        item.expectation->every ? item.is_own_tick(row.clock.tick) : moment == Moment::Row;
    if ((is_due || moment == Moment::End) && item.covers(row.clock.day)) evaluate(item, row.clock);
  }
  last_ = row.clock;
}

void ExpectationChecker::evaluate(ExpectationState& item, const Clock& clock) {
  const ExprId condition = item.expectation->condition;
  const Result result = result_of(model_->exprs, condition, values_);
  const bool holds = result == Result::Held;
  // A near miss still counts for something, so that fewer rows that fail is better too.
  float shortfall = holds ? 0 : 1;
  if (result == Result::Failed)
    shortfall = 0.1F + 0.9F * distance(model_->exprs, condition, values_, true);
  ++item.rows;
  item.missed += shortfall;
  if (item.expectation->share > 0) {
    for (const uint32_t index : item.reads)
      digest_ = draws::mix(digest_ + bit_cast<uint64_t>(values_[index]) + 1);
  }

  // The row that is kept is the first to fail, the nearest to hold, or the last.
  Verdict& kept = item.verdict;
  bool replaces = true;
  switch (item.expectation->test) {
    case Test::Always: replaces = item.rows == 1 || kept.result == Result::Held; break;
    case Test::Ever: replaces = item.rows == 1 || shortfall < kept.shortfall; break;
    case Test::Finally: break;
  }
  if (!replaces) return;
  kept = {result, clock, {}, shortfall};
  if (holds) return;
  for (const uint32_t index : item.reads) kept.values.push_back(values_[index]);
}

std::vector<Verdict> ExpectationChecker::verdicts() const {
  std::vector<Verdict> all;
  for (const ExpectationState& item : states_) {
    Verdict& verdict = all.emplace_back(item.verdict);
    if (item.rows == 0) {
      verdict = {Result::SawNoRow, last_, {}, 1};
    } else if (item.expectation->test == Test::Always) {
      verdict.shortfall = static_cast<float>(item.missed / static_cast<double>(item.rows));
    }
  }
  return all;
}

bool ExpectationChecker::is_settled(const ExpectationState& item) const {
  const Test test = item.expectation->test;
  if (test == Test::Always && item.rows != 0 && item.verdict.result != Result::Held) return true;
  if (test == Test::Ever && item.verdict.result == Result::Held) return true;
  const bool is_daily = daily_ && !item.expectation->every;
  return item.rows != 0 && last_.day + (is_daily ? 1 : 0) > item.until;
}

std::vector<Verdict> ExpectationChecker::verdicts_cut_short(const Clock& clock) const {
  std::vector<Verdict> all = verdicts();
  for (size_t i = 0; i < all.size(); ++i) {
    if (!is_settled(states_[i])) all[i] = {Result::Exploded, clock, {}, 1};
    // The rows that it never reached must not make an explosion look like a near miss.
    if (all[i].result != Result::Held) all[i].shortfall = 1;
  }
  return all;
}

}  // namespace droves::lab
