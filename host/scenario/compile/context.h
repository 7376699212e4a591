// The state that all passes of the scenario compiler share, and helpers that build expressions.
//
// An expression with an error in it is `kNoExpr`, as is all that is built on it. The error is
// reported once, where it is, and the rest of the file is still checked.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "host/scenario/compile/roster.h"
#include "host/scenario/compile/symbols.h"
#include "host/scenario/scenario.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/syntax.h"
#include "model/model.h"

namespace droves::loader {

struct EditorMap;
struct CallArguments;

struct EachLabel {
  uint32_t list = 0;
  uint32_t label = 0;
};
/// What `each` and `each2` stand for.
using EachLabels = std::array<std::optional<EachLabel>, kMostAxes>;

/// The element that is being lowered, of a formula of whole arrays.
struct ArrayCursor {
  Axes axes = {};  ///< If it is empty, the first array that is named fills it in.
  uint32_t element = 0;
  bool is_read = false;
};

inline constexpr uint32_t kAllUses = 0xffffffffU;

/// The names that get their meaning from the text round an expression.
struct Bindings {
  EachLabels each = {};
  ArrayCursor* cursor = nullptr;
  const CallArguments* arguments = nullptr;  ///< Inside a function.
  uint32_t carried = kAllUses;               ///< The `uses` that an argument may have here.
  bool is_in_best = false;  ///< The innermost loop is a `best`, which has set the first of `each`.

  /// For a part that is read on other agents, and in which only these `uses` keep their meaning.
  Bindings carrying(uint32_t what) const {
    return {each, cursor, arguments, carried & what, is_in_best};
  }
};

/// What an expression may read, given where it stands.
struct Scope {
  std::string_view description;  ///< Such as "a metric", for messages.
  bool running = true;           ///< False where there are only params.
  std::optional<KindId> kind = {};
  Subject subject =
      {};  ///< Whom a bare name reads: not `Self` in a derived value such as `other.d`.
  bool senses = false;
  std::optional<KindId> other = {};
  /// The kinds that the target can be. An empty list if they are not known.
  std::optional<std::vector<KindId>> target = {};
  bool target_is_kept = false;  ///< In an `undo`, `target` is the agent that the action began on.
  bool links = true;
  bool aggregates = false;
  bool bare_world_vars = false;
  bool travel = false;
  Salt salt = Salt::None;            ///< `ChildIndex` also changes what `index` means.
  std::optional<ExprId> input = {};  ///< A curve's `x`.
  bool tile = false;                 ///< `x`, `y`, `ground` and the cells of grids are a tile's.
  bool row = false;                  ///< An expectation's condition, which reads a row of metrics.
  bool is_timed_rule = false;        ///< A tick, dawn or dusk rule.
  Bindings bound = {};
  std::string cause = {};  ///< Of a death that names none.
};

/// How the terrain blocks and slows an agent that walks on it.
struct TerrainMovement {
  std::optional<Formula> blocked = {};
  std::optional<Formula> pace = {};
  std::optional<Formula> opaque = {};
  bool is_known = false;  ///< False while the terrain's own are being compiled.
};

/// An expression, and the list that its value is a label of.
struct Term {
  Term(ExprId id, ListId of = {}) : expr(id), list(of) {}  // NOLINT(google-explicit-constructor)

  ExprId expr;
  ListId list;
};

/// The elements of a value, row by row.
struct Array {
  Axes axes;
  std::vector<Term> terms;
};

struct Function {
  struct Parameter {
    std::string_view name;
    bool is_array = false;  ///< The formula takes it whole, and not element by element.
  };

  std::vector<Parameter> parameters;
  const Value* text = nullptr;
  std::optional<Syntax> formula;
  bool usable = false;  ///< Neither malformed nor in a cycle.
};

struct CallArguments {
  const Function* function = nullptr;
  std::vector<Array> values;
  bool is_in_row = false;       ///< They may read the columns of a row of metrics.
  const Value* text = nullptr;  ///< With `offset`, where the call is.
  size_t offset = 0;
};

/// The declarations that some expression names. A trait's counts once for all its kinds.
class ReadSet {
 public:
  void insert(const Value* declaration) { locations_.insert(location_key(*declaration)); }
  bool contains(const Value* declaration) const {
    return locations_.contains(location_key(*declaration));
  }

 private:
  using LocationKey = std::tuple<const Source*, uint32_t, uint32_t>;
  static LocationKey location_key(const Value& value) {
    return {value.key_at.source.get(), value.key_at.line, value.key_at.column};
  }

  std::set<LocationKey> locations_;
};

struct DerivedValue {
  Axes per;
  std::vector<const Value*> texts;  ///< By element. Null for one that is left out, and so is 0.
  std::map<const Value*, std::optional<Syntax>> formulas;  ///< Empty if that text is malformed.
  bool usable = false;                                     ///< Neither malformed nor in a cycle.
  uint32_t needs = 0;        ///< Of `uses::kSense`, `kOther` and `kTarget`, at any depth.
  bool names_other = false;  ///< In its own text.
  /// By element, subject, the kind of `other`, the kinds of the target and whether that is kept.
  /// Empty while it is being lowered.
  std::map<std::tuple<uint32_t, Subject, std::optional<KindId>, std::optional<std::vector<KindId>>,
                      bool>,
           std::optional<Term>>
      lowered;
};

struct Curve {
  std::optional<Syntax> formula;
  std::vector<std::array<ExprId, 2>> points;
  bool usable = false;
  ExprId output = kNoExpr;  ///< See `CurveSource`.
};

struct Context {
  Diagnostics& diagnostics;
  Attachments& attachments;
  SymbolTable symbols;
  Model model = {};
  std::optional<std::vector<double>> param_values = {};  ///< Once evaluated, if they can be.
  std::shared_ptr<TerrainSource> terrain = {};  ///< The model's, while it is being filled in.
  std::map<KindId, Formula> spots = {};  ///< How many, for a kind placed at starts or in rings.
  TerrainMovement movement = {};         ///< The terrain's.
  std::map<KindId, RosterNames> roster_names = {};
  std::shared_ptr<EditorMap> editor_map = {};
  std::vector<Curve> curves = {};
  std::vector<Function> functions = {};
  std::vector<std::vector<DerivedValue>> derived = {};  ///< By kind.
  ReadSet read = {};
  /// By kind, the first parts of the senses that are read for more than a count or a sum.
  std::set<std::pair<KindId, uint32_t>> picking_senses = {};
  /// The kinds and actions that events give as orders, by name.
  std::set<std::pair<std::string_view, std::string_view>> ordered = {};
  std::map<std::pair<std::optional<KindId>, uint32_t>, ExprId> maxes = {};  ///< By owner and slot.
  std::map<const Value*, SiteId> sites = {};
  std::map<ExprId, bool> reads_column = {};  ///< Of a row of metrics. Filled on demand.
  // Indices into the model's lists.
  std::map<std::string, uint32_t> causes = {};
  std::map<std::pair<KindId, std::string>, uint32_t> tallies = {};
  std::map<std::tuple<KindId, uint32_t, ExprId>, uint32_t> sums = {};     ///< By sense and term.
  std::map<std::string_view, std::vector<uint32_t>> lists_by_label = {};  ///< Filled on first use.

  size_t terms = 0;       ///< Parsed terms, counted each time that they are lowered.
  size_t operations = 0;  ///< The operations that those terms expanded to.
  size_t table_cells = 0;
  size_t claims = 0;
  uint32_t depth = 0;
};

/// Folds an operation whose arguments are all constants.
ExprId operation(Context& context, Op op, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr);
inline ExprId constant(Context& context, double value) {
  return context.model.exprs.constant(value);
}

/// A node that reads something of one agent.
inline ExprId agent_node(Context& context, Form form, Subject subject, uint32_t index = 0) {
  return context.model.exprs.add({.form = form, .subject = subject, .index = index});
}

/// `-floor(-v)`.
ExprId ceiling(Context& context, ExprId expr);
/// Their sum, from the left. 0 if there are none.
ExprId sum_of(Context& context, const std::vector<ExprId>& terms);
/// The expression with each read of an agent replaced. `change` is given its node.
ExprId rewrite(Context& context, ExprId expr, const std::function<ExprId(Expr)>& change);

/// Empty unless it is a constant.
std::optional<float> constant_value(const Context& context, ExprId expr);
/// Empty unless it reads only params, and they have been evaluated.
std::optional<float> value_at_load(const Context& context, ExprId expr);

SiteId add_site(Context& context, Site site);
/// The value's source location in the model, which is added on first use.
SiteId site_of(Context& context, const Value& value);

}  // namespace droves::loader
