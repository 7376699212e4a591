#include "host/scenario/compile/calls.h"

#include <fmt/format.h>

#include <array>

#include "host/scenario/compile/agents.h"
#include "host/scenario/compile/curves.h"
#include "host/scenario/compile/grids.h"
#include "host/scenario/compile/links.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/compile/values.h"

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
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kRewordings = {{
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
    {"tanh", "1 - 2 / (exp(2 * v) + 1)"},
}};

std::vector<ExprId> lower_args(const Reading& reading, const Syntax& call) {
  std::vector<ExprId> args;
  args.reserve(call.args.size());
  for (const Syntax& arg : call.args) args.push_back(lower(reading, arg));
  return args;
}

/// The first argument, from this one on, that may be the end of a number such as "0,5".
const Syntax* after_decimal_comma(const Reading& reading, const Syntax& call, size_t first) {
  for (size_t i = first; i < call.args.size(); ++i) {
    if (follows_decimal_comma(reading.text.text, call.args[i].offset)) return &call.args[i];
  }
  return nullptr;
}

/// For a call that is well formed with an argument too many, as `min(v, 0,5)` is.
void warn_of_decimal_comma(const Reading& reading, const Syntax& call, size_t first) {
  // A curve is lowered anew at each call.
  if (reading.scope.input || !reading.context.report.has_room_to_warn()) return;
  if (const Syntax* arg = after_decimal_comma(reading, call, first)) {
    reading.context.report.warn(locate(reading.text, arg->offset - 1),
                                "this comma parts two numbers; a decimal takes a point (0.5)");
  }
}

ExprId lower_function(const Reading& reading, const Syntax& call, const OpInfo& function) {
  const auto arity = static_cast<size_t>(function.arity);
  const bool folds_left = function.op == Op::Min || function.op == Op::Max;
  if (!check_arity(reading, call, arity, folds_left ? kAnyNumber : arity)) return kNoExpr;
  std::vector<ExprId> args = lower_args(reading, call);
  if (!folds_left) {
    args.resize(3, kNoExpr);
    return operation(reading.context, function.op, args[0], args[1], args[2]);
  }
  if (args.size() > 2) warn_of_decimal_comma(reading, call, 1);
  ExprId result = args[0];
  for (size_t i = 1; i < args.size(); ++i)
    result = operation(reading.context, function.op, result, args[i]);
  return result;
}

Term lower_if(const Reading& reading, const Syntax& call, ListId expected) {
  if (!check_arity(reading, call, 3, 3)) return kNoExpr;
  const ExprId condition = lower(reading, call.args[0]);
  const auto [yes, no] = lower_alike(reading, call.args[1], call.args[2], expected);
  return {operation(reading.context, Op::If, condition, yes.expr, no.expr),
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
Term lower_best(const Reading& reading, const Syntax& call) {
  if (!check_arity(reading, call, 2, 2)) return kNoExpr;
  Context& context = reading.context;
  const std::vector<LabelList>& lists = context.outline.lists;
  const auto found = std::ranges::find(lists, call.args[0].name.text, &LabelList::name);
  if (!is_bare_name(call.args[0]) || found == lists.end()) {
    return fail(reading, call.args[0].offset,
                "best() first takes the name of a list under [labels], as in "
                "best(trades, skill[each])");
  }
  const auto list = static_cast<uint32_t>(found - lists.begin());
  std::vector<ExprId> scores;
  for (uint32_t label = 0; label < found->labels.size(); ++label) {
    Reading one = reading;
    one.scope.each = {list, label};
    scores.push_back(lower(one, call.args[1]));
    if (scores.back() == kNoExpr) return kNoExpr;
  }
  return {winner(context, scores, 0).second, list};
}

ExprId lower_noise(const Reading& reading, const Syntax& call) {
  if (!require_running(reading, call.offset, "noise") || !check_arity(reading, call, 2, 2))
    return kNoExpr;
  const std::vector<ExprId> args = lower_args(outside_rows(reading), call);
  if (args[0] == kNoExpr || args[1] == kNoExpr) return kNoExpr;
  return reading.context.model.exprs.add({.form = Form::Noise,
                                          .stream = draws::stream_named("", "[noise]"),
                                          .args = {args[0], args[1], kNoExpr}});
}

ExprId lower_curve(const Reading& reading, const Syntax& call, uint32_t curve) {
  reading.context.read.insert(&reading.context.outline.curves.entries()[curve]);
  if (!check_arity(reading, call, 1, 1)) return kNoExpr;
  return apply_curve(reading.context, curve, lower(reading, call.args[0]));
}

ExprId lower_draw(const Reading& reading, const Syntax& call, Form form) {
  if (!require_running(reading, call.offset, call.name.text) || !check_arity(reading, call, 0, 0)) {
    return kNoExpr;
  }
  return reading.context.model.exprs.add({.form = form,
                                          .salt = reading.scope.salt,
                                          .subject = reading.scope.subject,
                                          .stream = reading.streams.next()});
}

ExprId lower_aggregate(const Reading& reading, const Syntax& call, Reducer reducer) {
  Context& context = reading.context;
  if (!reading.scope.aggregates) {
    return fail(
        reading, call.offset,
        fmt::format("{}() cannot stand in {}: only world rules and metrics have aggregates. "
                    "A world rule can keep one in a world var",
                    call.name.text, reading.scope.place));
  }
  const size_t needed = reducer == Reducer::Count ? 1 : (reducer == Reducer::Quantile ? 3 : 2);
  if (!check_arity(reading, call, needed, needed + 1)) return kNoExpr;
  if (call.args.size() > needed) warn_of_decimal_comma(reading, call, 2);
  Aggregate aggregate = {reducer, {}};
  if (reducer == Reducer::Quantile) {
    aggregate.share = lower(
        {context, reading.text, {.place = "a quantile's share", .running = false}, reading.streams},
        call.args[2]);
    const float share = settled_value(context, aggregate.share).value_or(0);
    if (maths::unit(share) != share)
      return fail(reading, call.args[2].offset, "a share runs from 0 to 1; the median is 0.5");
  }
  const Streams streams = reading.streams;
  for (const KindId kind : kinds_named(reading, call.args[0])) {
    const Scope scope{.place = "an aggregate",
                      .kind = kind,
                      .aggregates = true,
                      .bare_world_vars = reading.scope.bare_world_vars};
    reading.streams = streams;
    const Reading member{context, reading.text, scope, reading.streams};
    const ExprId one = constant(context, 1);
    const ExprId value = reducer == Reducer::Count ? one : lower(member, call.args[1]);
    const ExprId condition = call.args.size() > needed ? lower(member, call.args[needed]) : one;
    ++context.operations;
    aggregate.members.push_back({kind, {value, site_of(context, reading.text)}, condition});
  }
  if (aggregate.members.empty()) return kNoExpr;
  std::vector<Aggregate>& all = context.model.aggregates;
  all.push_back(std::move(aggregate));
  return context.model.exprs.add(
      {.form = Form::Aggregate, .index = static_cast<uint32_t>(all.size() - 1)});
}

ExprId lower_doing(const Reading& reading, const Syntax& call, const Agent& agent) {
  if (!check_arity(reading, call, 1, 1)) return kNoExpr;
  const auto action = action_named(reading, call.args[0], agent.kind);
  if (!action) return kNoExpr;
  return reading.context.model.exprs.add(
      {.form = Form::Doing, .subject = agent.subject, .index = *action});
}

ExprId lower_dna(const Reading& reading, const Syntax& call, const Agent& agent) {
  if (!check_arity(reading, call, 1, 2)) return kNoExpr;
  std::vector<ExprId> args = lower_args(reading, call);
  args.resize(2, constant(reading.context, 1));
  if (!check_letters(reading, call.offset, agent.kind, args[0], args[1])) return kNoExpr;
  return reading.context.model.exprs.add(
      {.form = Form::Dna, .subject = agent.subject, .args = {args[0], args[1], kNoExpr}});
}

ExprId lower_agent_call(const Reading& reading, const Syntax& call) {
  if (const std::optional<ExprId> gathered = gather(reading, call)) return *gathered;
  const Word& name = call.name;
  const bool gathers = name.text == "sum" || name.text == "mean";
  if (!gathers && name.text != "doing" && name.text != "dna") {
    return fail(
        reading, name.offset,
        fmt::format("only doing(), dna(), sum() and mean() can follow a dot, not {}()", name.text));
  }
  const auto read = [&](const Agent& agent) {
    if (gathers)
      return fail(
          reading, name.offset,
          fmt::format("{}() follows a sense or a 'from' link, and this is one agent", name.text));
    return name.text == "dna" ? lower_dna(reading, call, agent) : lower_doing(reading, call, agent);
  };
  return read_agents(reading, agents_named(reading, call.owners, call.offset), read).expr;
}

ExprId unknown_function(const Reading& reading, const Word& name) {
  if (contains(statement_names(), name.text)) {
    return fail(
        reading, name.offset,
        fmt::format("{}() is a statement, and has no value: it belongs in a 'do'", name.text));
  }
  for (const auto& [word, formula] : kRewordings) {
    if (word == name.text)
      return fail(reading, name.offset,
                  fmt::format("unknown function '{}': write '{}'", word, formula));
  }
  return fail(reading, name.offset,
              fmt::format("unknown function '{}'{}", name.text,
                          suggestion(name.text, function_names(reading.context.outline))));
}

}  // namespace

Term lower_call(const Reading& reading, const Syntax& call, ListId expected) {
  const std::string_view name = call.name.text;
  if (call.owners.size() == 1 && call.owners[0].text == "ground")
    return lower_ground(reading, call);
  if (!call.owners.empty()) return lower_agent_call(reading, call);
  if (const auto curve = reading.context.outline.curves.index_of(name)) {
    return lower_curve(reading, call, *curve);
  }
  if (name == "if") return lower_if(reading, call, expected);
  if (name == "best") return lower_best(reading, call);
  if (name == "noise") return lower_noise(reading, call);
  if (name == "around") return lower_around(reading, call);
  if (name == "total" || name == "room") return lower_var_function(reading, call);
  for (const OpInfo& function : kOps) {
    if (name == function.spelling) return lower_function(reading, call, function);
  }
  for (const auto& [word, form] : kDraws) {
    if (name == word) return lower_draw(reading, call, form);
  }
  for (const auto& [word, reducer] : kReducers) {
    if (name == word) return lower_aggregate(reading, call, reducer);
  }
  if (name == "doing" || name == "dna") return lower_agent_call(reading, call);
  return unknown_function(reading, call.name);
}

Words function_names(const Outline& outline) {
  Words names = outline.curves.keys();
  for (const OpInfo& function : kOps) {
    if (is_word(function.spelling)) names.emplace_back(function.spelling);
  }
  for (const auto& [word, form] : kDraws) names.push_back(word);
  for (const auto& [word, reducer] : kReducers) names.push_back(word);
  names.insert(names.end(), {"doing", "dna", "noise", "around", "total", "room", "best"});
  return names;
}

bool check_arity(const Reading& reading, const Syntax& call, size_t least, size_t most) {
  if (call.args.size() >= least && call.args.size() <= most) return true;
  std::string wanted = std::to_string(least);
  if (most != least) wanted += most == kAnyNumber ? " or more" : fmt::format(" or {}", most);
  const bool has_comma =
      call.args.size() > most && after_decimal_comma(reading, call, 1) != nullptr;
  fail(reading, call.offset,
       fmt::format("{}() takes {} argument{}, not {}{}", call.name.text, wanted,
                   most == 1 ? "" : "s", call.args.size(), has_comma ? kDecimalAdvice : ""));
  return false;
}

bool check_letters(const Reading& reading, size_t offset, KindId kind, ExprId first, ExprId count) {
  const Context& context = reading.context;
  const KindOutline& outline = context.outline.kinds[kind];
  if (outline.table.find("dna") == nullptr) {
    fail(reading, offset, fmt::format("kind '{}' has no DNA", outline.name));
    return false;
  }
  const auto length = static_cast<float>(context.model.kinds[kind].dna.start.size());
  if (length == 0 || first == kNoExpr || count == kNoExpr) return false;

  const std::optional<float> from = constant_value(context, first);
  const float letters = maths::floor(constant_value(context, count).value_or(1));
  if (!from || (*from >= 0 && letters >= 0 && maths::floor(*from) + letters <= length)) return true;
  fail(reading, offset,
       fmt::format("this is outside the DNA of '{}', whose letters are 0 to {}", outline.name,
                   length - 1));
  return false;
}

}  // namespace droves::loader
