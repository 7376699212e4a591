// What all parts of the compiler share while they fill in one model.
//
// An expression with a fault in it is `kNoExpr`, as is all that is built on it. The fault is
// reported once, where it is, and the rest of the file is still checked.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "host/scenario/compile/outline.h"
#include "host/scenario/text/syntax.h"
#include "model/model.h"

namespace droves::loader {

/// What an expression may read, given where it stands.
struct Scope {
  std::string_view place;  ///< Such as "a metric", for messages.
  bool running = true;     ///< False where there are only params.
  std::optional<KindId> kind = {};
  Subject subject =
      {};  ///< Whom a bare name reads: not `Self` in a derived value such as `other.d`.
  bool senses = false;
  std::optional<KindId> other = {};
  std::optional<KindId> target = {};
  bool aggregates = false;
  bool bare_world_vars = false;
  bool travel = false;
  Salt salt = Salt::None;            ///< `ChildIndex` also changes what `index` means.
  std::optional<ExprId> input = {};  ///< A curve's `x`.
  bool row = false;                  ///< An expectation's condition, which reads a row of metrics.
};

struct DerivedValue {
  std::optional<Syntax> syntax;  ///< Empty unless it is a well-formed string.
  bool usable = false;           ///< Neither malformed nor in a cycle.
  uint32_t needs = 0;            ///< Of `uses::kSense`, `kOther` and `kTarget`, at any depth.
  bool names_other = false;      ///< In its own text.
  /// By subject, the kind of `other` and the kind of the target.
  std::map<std::tuple<Subject, std::optional<KindId>, std::optional<KindId>>, ExprId> lowered;
};

struct Curve {
  std::optional<Syntax> formula;
  std::vector<std::array<ExprId, 2>> points;
  bool usable = false;
};

struct Context {
  Report& report;
  Outline outline;
  Model model = {};
  std::optional<std::vector<float>> param_values = {};  ///< Once they are settled, if they can be.
  std::vector<Curve> curves = {};
  std::vector<std::vector<DerivedValue>> derived = {};  ///< By kind.
  std::set<const Value*> read = {};  ///< The declarations that some expression names.
  std::map<const Value*, SiteId> sites = {};
  size_t terms = 0;
  size_t claims = 0;
  uint32_t depth = 0;
};

/// Folds an operation whose arguments are all constants.
ExprId operation(Context& context, Op op, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr);
inline ExprId constant(Context& context, float value) {
  return context.model.exprs.constant(value);
}

/// Empty unless it is a constant.
std::optional<float> constant_value(const Context& context, ExprId expr);
/// Empty unless it reads params alone, and they are settled.
std::optional<float> settled_value(const Context& context, ExprId expr);

SiteId add_site(Context& context, Site site);
/// Made on first use.
SiteId site_of(Context& context, const Value& value);

}  // namespace droves::loader
