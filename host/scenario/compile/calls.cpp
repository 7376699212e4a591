// Lowers function calls: curves, pure functions, random draws, noise, `doing`, `dna` and
// aggregates.
#include <fmt/format.h>

#include <array>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/fields.h"
#include "host/scenario/compile/functions.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/compile/terrain.h"

namespace droves::loader {
namespace {

constexpr std::array<std::pair<std::string_view, Form>, 3> kDraws = {{
    {"random", Form::Random},
    {"luck", Form::Luck},
    {"normal", Form::Normal},
}};

constexpr std::array<std::pair<std::string_view, Reducer>, kReducerCount> kReducers = {{
    {"count", Reducer::Count},
    {"sum", Reducer::Sum},
    {"mean", Reducer::Mean},
    {"sd", Reducer::Deviation},
    {"lowest", Reducer::Lowest},
    {"highest", Reducer::Highest},
    {"quantile", Reducer::Quantile},
}};

/// Functions of other languages, and how each is written here.
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kRewordings = {{
    {"acos", "atan2(sqrt(1 - v * v), v)"},
    {"asin", "atan2(v, sqrt(1 - v * v))"},
    {"atan", "atan2(v, 1)"},
    {"ceil", "-floor(-v)"},
    {"cosh", "(exp(v) + exp(-v)) / 2"},
    {"ln", "log(v)"},
    {"log10", "log(v) / log(10)"},
    {"log2", "log(v) / log(2)"},
    {"mod", "a % b"},
    {"pow", "a ^ b"},
    {"sign", "(v > 0) - (v < 0)"},
    {"sinh", "(exp(v) - exp(-v)) / 2"},
    {"tan", "sin(v) / cos(v)"},
}};

std::vector<ExprId> lower_args(const Lowering& lowering, const Syntax& call) {
  std::vector<ExprId> args;
  args.reserve(call.args.size());
  for (const Syntax& arg : call.args) args.push_back(lower(lowering, arg));
  return args;
}

/// The first argument, from this one on, that may be the end of a number such as "0,5".
const Syntax* after_decimal_comma(const Lowering& lowering, const Syntax& call, size_t first) {
  for (size_t i = first; i < call.args.size(); ++i) {
    if (follows_decimal_comma(lowering.text.text, call.args[i].offset)) return &call.args[i];
  }
  return nullptr;
}

/// For a call that is well formed with an argument too many, as `min(v, 0,5)` is.
void warn_of_decimal_comma(const Lowering& lowering, const Syntax& call, size_t first) {
  // A curve is lowered anew at each call.
  if (lowering.scope.input || !lowering.context.diagnostics.has_room_to_warn()) return;
  if (const Syntax* arg = after_decimal_comma(lowering, call, first)) {
    lowering.context.diagnostics.warn(
        locate(lowering.text, arg->offset - 1),
        "this comma parts two numbers; a decimal takes a point (0.5)");
  }
}

ExprId lower_function(const Lowering& lowering, const Syntax& call, const OpInfo& function) {
  const auto arity = static_cast<size_t>(function.arity);
  const bool folds_left = function.op == Op::Min || function.op == Op::Max;
  if (!check_arity(lowering, call, arity, folds_left ? kAnyNumber : arity)) return kNoExpr;
  std::vector<ExprId> args = lower_args(lowering, call);
  if (!folds_left) {
    args.resize(3, kNoExpr);
    return operation(lowering.context, function.op, args[0], args[1], args[2]);
  }
  if (args.size() > 2) warn_of_decimal_comma(lowering, call, 1);
  ExprId result = args[0];
  for (size_t i = 1; i < args.size(); ++i)
    result = operation(lowering.context, function.op, result, args[i]);
  return result;
}

Term lower_if(const Lowering& lowering, const Syntax& call, ListId expected) {
  if (!check_arity(lowering, call, 3, 3)) return kNoExpr;
  const ExprId condition = lower(lowering, call.args[0]);
  const auto [yes, no] = lower_alike(lowering, call.args[1], call.args[2], expected);
  return {operation(lowering.context, Op::If, condition, yes.expr, no.expr),
          yes.list ? yes.list : no.list};
}

/// The highest score and its label. Halving keeps the expression small for a long list.
std::pair<ExprId, ExprId> winner(Context& context, std::span<const ExprId> scores, size_t first) {
  if (scores.size() == 1) return {scores[0], constant(context, static_cast<float>(first))};
  const size_t half = scores.size() / 2;
  const auto [early, early_label] = winner(context, scores.first(half), first);
  const auto [late, late_label] = winner(context, scores.subspan(half), first + half);
  return {operation(context, Op::Max, early, late),
          operation(context, Op::If, operation(context, Op::Greater, late, early), late_label,
                    early_label)};
}

/// The label of a list for which an expression is highest, and of several the first.
Term lower_best(const Lowering& lowering, const Syntax& call) {
  if (!check_arity(lowering, call, 2, 2)) return kNoExpr;
  Context& context = lowering.context;
  const std::vector<LabelList>& lists = context.symbols.lists;
  const ListId list = index_named(lists, call.args[0].name.text);
  if (!is_bare_name(call.args[0]) || !list) {
    return fail(lowering, call.args[0].offset,
                "best() first takes the name of a list under [labels], as in "
                "best(trades, skill[each])");
  }
  std::vector<ExprId> scores;
  for (uint32_t label = 0; label < lists[*list].labels.size(); ++label) {
    Lowering one = lowering;
    one.scope.bound.each[0] = EachLabel{*list, label};
    one.scope.bound.is_in_best = true;
    scores.push_back(lower(one, call.args[1]));
    if (scores.back() == kNoExpr) return kNoExpr;
  }
  return {winner(context, scores, 0).second, list};
}

ExprId lower_noise(const Lowering& lowering, const Syntax& call) {
  if (!require_running(lowering, call.offset, "noise") || !check_arity(lowering, call, 2, 2))
    return kNoExpr;
  const std::vector<ExprId> args = lower_args(outside_rows(lowering), call);
  if (args[0] == kNoExpr || args[1] == kNoExpr) return kNoExpr;
  return lowering.context.model.exprs.add({.form = Form::Noise,
                                           .stream = draws::stream_named("", "[noise]"),
                                           .args = {args[0], args[1], kNoExpr}});
}

ExprId lower_curve(const Lowering& lowering, const Syntax& call, uint32_t curve) {
  lowering.context.read.insert(&lowering.context.symbols.curves.entries()[curve]);
  if (!check_arity(lowering, call, 1, 1)) return kNoExpr;
  return apply_curve(lowering.context, curve, lower(lowering, call.args[0]));
}

ExprId lower_draw(const Lowering& lowering, const Syntax& call, Form form) {
  if (!require_running(lowering, call.offset, call.name.text) ||
      !check_arity(lowering, call, 0, 0)) {
    return kNoExpr;
  }
  return lowering.context.model.exprs.add({.form = form,
                                           .salt = lowering.scope.salt,
                                           .subject = lowering.scope.subject,
                                           .stream = lowering.streams.next()});
}

ExprId lower_aggregate(const Lowering& lowering, const Syntax& call, Reducer reducer) {
  Context& context = lowering.context;
  if (!lowering.scope.aggregates) {
    return fail(lowering, call.offset,
                "{}() cannot stand in {}: only world rules and metrics have aggregates. "
                "A world rule can keep one in a world var",
                call.name.text, lowering.scope.description);
  }
  const size_t needed = reducer == Reducer::Count ? 1 : (reducer == Reducer::Quantile ? 3 : 2);
  if (!check_arity(lowering, call, needed, needed + 1)) return kNoExpr;
  if (call.args.size() > needed) warn_of_decimal_comma(lowering, call, 2);
  Aggregate aggregate = {reducer, {}};
  if (reducer == Reducer::Quantile) {
    aggregate.share = lower({context,
                             lowering.text,
                             {.description = "a quantile's share",
                              .running = false,
                              .bound = lowering.scope.bound.carrying(uses::kParam)},
                             lowering.streams},
                            call.args[2]);
    const float share = value_at_load(context, aggregate.share).value_or(0);
    if (maths::unit(share) != share)
      return fail(lowering, call.args[2].offset, "a share runs from 0 to 1; the median is 0.5");
  }
  const RandomStreams streams = lowering.streams;
  for (const KindId kind : kinds_named(lowering, call.args[0])) {
    const Scope scope{
        .description = "an aggregate",
        .kind = kind,
        .aggregates = true,
        .bare_world_vars = lowering.scope.bare_world_vars,
        .bound = lowering.scope.bound.carrying(uses::kParam | uses::kWorld | uses::kAggregate)};
    lowering.streams = streams;
    const Lowering member{context, lowering.text, scope, lowering.streams};
    const ExprId one = constant(context, 1);
    const ExprId value = reducer == Reducer::Count ? one : lower(member, call.args[1]);
    const ExprId condition = call.args.size() > needed ? lower(member, call.args[needed]) : one;
    ++context.operations;
    aggregate.members.push_back({kind, formula_of(lowering, value), condition});
  }
  if (aggregate.members.empty()) return kNoExpr;
  std::vector<Aggregate>& all = context.model.aggregates;
  all.push_back(std::move(aggregate));
  return context.model.exprs.add(
      {.form = Form::Aggregate, .index = static_cast<uint32_t>(all.size() - 1)});
}

/// `doing` or `cooldown`.
ExprId lower_action_call(const Lowering& lowering, const Syntax& call, const AgentRef& agent) {
  if (!check_arity(lowering, call, 1, 1)) return kNoExpr;
  const auto action = action_named(lowering, call.args[0], agent.kind);
  if (!action) return kNoExpr;
  const Form form = call.name.text == "doing" ? Form::Doing : Form::Cooldown;
  return agent_node(lowering.context, form, agent.subject, *action);
}

ExprId lower_dna(const Lowering& lowering, const Syntax& call, const AgentRef& agent) {
  if (!check_arity(lowering, call, 1, 2)) return kNoExpr;
  std::vector<ExprId> args = lower_args(lowering, call);
  args.resize(2, constant(lowering.context, 1));
  if (!check_letters(lowering, call.offset, agent.kind, args[0], args[1])) return kNoExpr;
  return lowering.context.model.exprs.add(
      {.form = Form::Dna, .subject = agent.subject, .args = {args[0], args[1], kNoExpr}});
}

ExprId lower_agent_call(const Lowering& lowering, const Syntax& call) {
  if (const std::optional<ExprId> gathered = lower_reduction(lowering, call)) return *gathered;
  const Word& name = call.name;
  const bool gathers = name.text == "sum" || name.text == "mean";
  if (!gathers && !contains({"doing", "cooldown", "dna"}, name.text)) {
    return fail(lowering, name.offset,
                "only doing(), cooldown(), dna(), sum() and mean() can follow a dot, not {}()",
                name.text);
  }
  const auto read = [&](const AgentRef& agent) {
    if (gathers)
      return fail(lowering, name.offset,
                  "{}() follows a sense or a 'from' link, and this is one agent", name.text);
    return name.text == "dna" ? lower_dna(lowering, call, agent)
                              : lower_action_call(lowering, call, agent);
  };
  return read_agents(lowering, agents_named(lowering, call.owners, call.offset), read).expr;
}

ExprId unknown_function(const Lowering& lowering, const Word& name) {
  if (contains(statement_names(), name.text)) {
    return fail(lowering, name.offset,
                "{}() is a statement, and has no value: it belongs in a 'do'", name.text);
  }
  for (const auto& [word, formula] : kRewordings) {
    if (word == name.text)
      return fail(lowering, name.offset, "unknown function '{}': write '{}'", word, formula);
  }
  return fail(lowering, name.offset, "unknown function '{}'{}", name.text,
              suggestion(name.text, function_names(lowering.context.symbols)));
}

}  // namespace

Term lower_call(const Lowering& lowering, const Syntax& call, ListId expected) {
  const std::string_view name = call.name.text;
  if (const std::optional<Term> sample = lower_sample(lowering, call)) return *sample;
  if (!call.indices.empty())
    return fail(lowering, call.offset, "only a grid's value can be read at a point");
  if (call.owners.size() == 1 && call.owners[0].text == "ground")
    return lower_ground(lowering, call);
  if (!call.owners.empty()) return lower_agent_call(lowering, call);
  if (const auto curve = lowering.context.symbols.curves.index_of(name)) {
    return lower_curve(lowering, call, *curve);
  }
  if (const auto own = function_called(lowering.context.symbols, call))
    return lower_own_function(lowering, call, *own, expected);
  if (name == "dot") return lower_dot(lowering, call);
  if (name == "if") return lower_if(lowering, call, expected);
  if (name == "best") return lower_best(lowering, call);
  if (name == "noise") return lower_noise(lowering, call);
  if (name == "clear") return lower_clear(lowering, call);
  if (name == "around") return lower_around(lowering, call);
  if (name == "total" || name == "room") return lower_var_function(lowering, call);
  for (const OpInfo& function : kOps) {
    if (name == function.spelling) return lower_function(lowering, call, function);
  }
  for (const auto& [word, form] : kDraws) {
    if (name == word) return lower_draw(lowering, call, form);
  }
  for (const auto& [word, reducer] : kReducers) {
    if (name == word) return lower_aggregate(lowering, call, reducer);
  }
  if (contains({"doing", "cooldown", "dna"}, name)) return lower_agent_call(lowering, call);
  return unknown_function(lowering, call.name);
}

Words function_names(const SymbolTable& symbols) {
  Words names = symbols.curves.keys();
  for (const Value& entry : symbols.functions.entries()) names.emplace_back(entry.key);
  for (const OpInfo& function : kOps) {
    if (is_word(function.spelling)) names.emplace_back(function.spelling);
  }
  for (const auto& [word, form] : kDraws) names.push_back(word);
  for (const auto& [word, reducer] : kReducers) names.push_back(word);
  names.insert(names.end(), {"doing", "cooldown", "dna", "noise", "clear", "around", "total",
                             "room", "best", "dot"});
  return names;
}

bool check_arity(const Lowering& lowering, const Syntax& call, size_t least, size_t most) {
  if (call.args.size() >= least && call.args.size() <= most) return true;
  std::string wanted = std::to_string(least);
  if (most != least) wanted += most == kAnyNumber ? " or more" : fmt::format(" or {}", most);
  const bool has_comma =
      call.args.size() > most && after_decimal_comma(lowering, call, 1) != nullptr;
  fail(lowering, call.offset, "{}() takes {} argument{}, not {}{}", call.name.text, wanted,
       most == 1 ? "" : "s", call.args.size(), has_comma ? kDecimalAdvice : "");
  return false;
}

bool check_letters(const Lowering& lowering, size_t offset, KindId kind, ExprId first,
                   ExprId count) {
  const Context& context = lowering.context;
  const KindSymbols& symbols = context.symbols.kinds[kind];
  if (!symbols.table.has("dna")) {
    fail(lowering, offset, "kind '{}' has no DNA", symbols.name);
    return false;
  }
  const auto length = static_cast<float>(context.model.kinds[kind].dna.start.size());
  if (length == 0 || first == kNoExpr || count == kNoExpr) return false;

  const std::optional<float> from = constant_value(context, first);
  const float letters = maths::floor(constant_value(context, count).value_or(1));
  if (!from || (*from >= 0 && letters >= 0 && maths::floor(*from) + letters <= length)) return true;
  fail(lowering, offset, "this is outside the DNA of '{}', whose letters are 0 to {}", symbols.name,
       length - 1);
  return false;
}

}  // namespace droves::loader
