// Compiles links between agents: their declarations, comparisons and values, and reductions such as
// `.sum` over a link or a sense.
#include <fmt/format.h>

#include <algorithm>

#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/functions.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/keys.h"
#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

Link::Type link_type(Context& context, KindId owner, const Table& table,
                     const std::vector<KindId>& kinds) {
  if (!table.flag("mutual", false))
    return table.has("limit") ? Link::Type::Limited : Link::Type::Plain;
  if (table.has("limit"))
    context.diagnostics.error(table.location_of("limit"), "a mutual link takes no 'limit'");
  if (kinds != std::vector{owner} && !kinds.empty()) {
    context.diagnostics.error(
        table.location_of("mutual"),
        "a mutual link is between agents of one kind; between two, give one a "
        "'limit' of 1 and the other a 'from'");
  }
  return Link::Type::Mutual;
}

void declare_link(Context& context, KindId owner, const Value& entry) {
  const Table table(entry, context.diagnostics);
  table.allow(keys::kLink);
  std::vector<KindId> kinds =
      kinds_under(context.symbols, table, "of", "the kind that it holds, or else 'from'", owner,
                  context.diagnostics);
  const Link::Type type = link_type(context, owner, table, kinds);
  if (kinds.empty()) kinds = {kUnknownKind};
  std::vector<Link>& links = context.model.kinds[owner].links;
  const auto parts = static_cast<uint32_t>(kinds.size());
  if (parts > 1 && links.size() + parts > limits::kLinks) {
    context.diagnostics.stop(
        locate(entry.key_at),
        "a kind may have at most {} links, and one to a trait counts once for each of its kinds",
        limits::kLinks);
  }
  for (uint32_t part = 0; part < parts; ++part) {
    links.push_back(
        {.name = parts == 1 ? entry.key : entry.key + "." + context.symbols.kinds[kinds[part]].name,
         .of = kinds[part],
         .type = type,
         .part = part,
         .parts = parts});
  }
}

/// All the agents that a kind's link can hold.
AgentRefs agents_held(const Context& context, KindId kind, uint32_t link) {
  const Kind& holder = context.model.kinds[kind];
  AgentRefs held;
  for (const uint32_t part : link_parts(holder, link))
    held.push_back({holder.links[part].of, Subject{}.through(part)});
  return held;
}

std::string kinds_text(const Context& context, const AgentRefs& agents) {
  std::string text;
  std::set<KindId> named;
  for (const AgentRef& agent : agents) {
    if (!named.insert(agent.kind).second) continue;
    text +=
        fmt::format("{}'{}'", text.empty() ? "" : " or ", context.symbols.kinds[agent.kind].name);
  }
  return text;
}

/// Those that a `from` link gathers, with no values yet. Empty after an error.
std::vector<Tally::Members> members_of(Context& context, KindId owner, const Value& entry) {
  const Value& from = *find(entry, "from");
  if (!expect(from, Value::Type::Text, context.diagnostics)) return {};
  const size_t dot = from.text.find('.');
  if (dot == std::string::npos) {
    context.diagnostics.error(locate(from, 0),
                              "'from' names a kind and its link, as in \"person.home\"");
    return {};
  }
  const std::string name = from.text.substr(dot + 1);
  std::vector<Tally::Members> members;
  for (const KindId kind : kinds_named(context.symbols, from.text.substr(0, dot), owner, from, 0,
                                       context.diagnostics)) {
    const KindSymbols& symbols = context.symbols.kinds[kind];
    const std::optional<uint32_t> link = link_named(context, kind, name);
    if (!link || !symbols.links.has(name)) {
      context.diagnostics.error(locate(from, dot + 1),
                                "kind '{}' has no link '{}' that holds an agent{}", symbols.name,
                                name, suggestion(name, symbols.links.keys()));
      return {};
    }
    const AgentRefs held = agents_held(context, kind, *link);
    if (held.front().kind == kUnknownKind) return {};
    const auto part = std::ranges::find(held, owner, &AgentRef::kind);
    if (part != held.end()) {
      members.push_back({kind, *link + static_cast<uint32_t>(part - held.begin())});
    } else if (kind == context.symbols.kind_names.index_of(from.text.substr(0, dot))) {
      context.diagnostics.error(locate(from, 0), "'{}' holds a {}, not a '{}'", from.text,
                                kinds_text(context, held), context.symbols.kinds[owner].name);
    }
  }
  return members;
}

bool is_none(const Lowering& lowering, const Syntax& syntax) {
  if (!is_bare_name(syntax) || syntax.name.text != "none") return false;
  const SymbolTable& symbols = lowering.context.symbols;
  const Scope& scope = lowering.scope;
  const bool is_own = scope.kind && (has_value(symbols.kinds[*scope.kind], "none") ||
                                     symbols.kinds[*scope.kind].senses.has("none"));
  const bool is_column =
      scope.row && (symbols.metrics.has("none") || symbols.kind_names.has("none"));
  return !is_own && !is_column && !is_argument(scope, "none") && !symbols.params.has("none") &&
         (!scope.bare_world_vars || !symbols.world_vars.has("none"));
}

/// The agent that a value names, if it is the name of an agent and of nothing else.
AgentRefs agents_in(const Lowering& lowering, const Syntax& syntax) {
  if (syntax.type != Syntax::Type::Name || !syntax.args.empty()) return {};
  const std::vector<Word> words = words_of(syntax);
  AgentRefs agents = agents_if_named(lowering, words);
  if (agents.empty() || agents.front().subject.hops() == 0) return agents;
  // Any other name hides a grid's.
  const Context& context = lowering.context;
  const KindSymbols& holder =
      context.symbols.kinds[agents_if_named(lowering, syntax.owners).at(0).kind];
  const bool is_declared = holder.links.has(syntax.name.text);
  const bool is_hidden =
      has_value(holder, syntax.name.text) || context.symbols.params.has(syntax.name.text);
  return is_declared || !is_hidden ? agents : AgentRefs{};
}

bool is_sense_hit(const AgentRefs& agents) {
  return !agents.empty() && agents.front().subject.who == Who::Find &&
         agents.front().subject.hops() == 0;
}

/// Reports a value that names no agent.
AgentRefs require_agents(const Lowering& lowering, const Syntax& syntax) {
  AgentRefs agents = agents_in(lowering, syntax);
  if (!agents.empty()) return agents;
  if (is_bare_name(syntax) && contains({"self", "other", "target"}, syntax.name.text)) {
    return agents_named(lowering, words_of(syntax), syntax.offset);
  }
  if (lower_keyed(lowering, syntax, {}).expr != kNoExpr) {
    fail(lowering, syntax.offset,
         "this must be an agent: self, other, target, a sense, a link or none");
  }
  return {};
}

/// The agents that a value names, of which some must be of a wanted kind. `none` names no agents.
/// Empty after an error.
std::optional<AgentRefs> agents_among(const Lowering& lowering, const Syntax& value,
                                      const AgentRefs& wanted) {
  std::optional<AgentRefs> named = agents_or_none(lowering, value);
  if (!named || named->empty()) return named;
  if (wanted.front().kind == kUnknownKind) return std::nullopt;
  const AgentRefs& agents = *named;
  const auto fits = [&](const AgentRef& agent) { return !subjects_of(wanted, agent.kind).empty(); };
  if (std::ranges::any_of(agents, fits)) return agents;
  return refuse(lowering, value.offset, "this must be a {}, and is a {}",
                kinds_text(lowering.context, wanted), kinds_text(lowering.context, agents));
}

ExprId are_same(const Lowering& lowering, size_t offset, const AgentRefs& left,
                const AgentRefs& right) {
  Context& context = lowering.context;
  if (left.empty() || right.empty()) return kNoExpr;
  std::optional<ExprId> any;
  for (const AgentRef& a : left) {
    for (const AgentRef& b : right) {
      if (a.kind != b.kind) continue;
      const ExprId same = context.model.exprs.add(
          {.form = Form::Same,
           .args = {agent_exists(context, {a}), agent_exists(context, {b}), kNoExpr}});
      any = any ? operation(context, Op::Or, *any, same) : same;
    }
  }
  // One kind of a trait may fail to match where another matches.
  if (any || left.front().subject.who == Who::Other || right.front().subject.who == Who::Other) {
    return any.value_or(constant(context, 0));
  }
  const std::string never =
      fmt::format("a {} is never a {}", kinds_text(context, left), kinds_text(context, right));
  if (!is_sense_hit(left) || !is_sense_hit(right)) return fail(lowering, offset, never);
  context.diagnostics.warn(locate(lowering.text, offset),
                           never +
                               "; to ask whether both or neither found one, compare (not A) with "
                               "(not B)");
  return constant(context, 0);
}

/// Rewrites a sum's term, which was lowered on the owner with the member as `other`, to be read on
/// the member.
ExprId on_member(const Lowering& lowering, size_t offset, ExprId term, uint32_t link) {
  Context& context = lowering.context;
  const Subject owner = Subject{}.through(link);
  return rewrite(context, term, [&](Expr node) {
    const bool spans_both = node.subject == Subject{Who::Other} &&
                            (node.form == Form::Distance || node.form == Form::Offset);
    const std::optional<Subject> moved =
        spans_both ? owner
                   : joined(node.subject.who == Who::Self ? owner : Subject{}, node.subject);
    if (node.form == Form::Free)
      return fail(lowering, offset,
                  "'free' cannot be summed over a link: seats are counted with the senses");
    if (!moved) return fail(lowering, offset, too_many_links());
    // A draw is the member's own.
    node.subject = node.salt == Salt::OtherId ? Subject{} : *moved;
    node.salt = Salt::None;
    const ExprId read = context.model.exprs.add(node);
    return spans_both && node.form == Form::Offset ? operation(context, Op::Negate, read) : read;
  });
}

/// Between a call's brackets, with no spaces.
std::string spelling_of_argument(const Lowering& lowering, const Syntax& call) {
  std::string text = spelling(lowering.text.text, call)
                         .substr(call.name.offset - call.offset + call.name.text.size());
  std::erase_if(text, [](char letter) { return static_cast<unsigned char>(letter) <= ' '; });
  return text;
}

/// Does nothing if the key is known. A key that is not the tally's name stays out of the model.
void add_tally(Context& context, const std::pair<KindId, std::string>& key, Tally tally) {
  std::vector<Tally>& tallies = context.model.kinds[key.first].tallies;
  const auto index = static_cast<uint32_t>(tallies.size());
  if (!context.tallies.try_emplace(key, index).second) return;
  if (tally.name != key.second) tally.name += fmt::format("#{}", index);
  context.model.tallies.emplace_back(key.first, index);
  tallies.push_back(std::move(tally));
}

ExprId count_sensed(const Lowering& lowering, const AgentRefs& parts) {
  std::vector<ExprId> counts;
  for (const AgentRef& part : parts) {
    lowering.context.model.kinds[lowering.scope.kind.value()].senses[part.subject.which].counted =
        true;
    counts.push_back(agent_node(lowering.context, Form::Count, part.subject));
  }
  return sum_of(lowering.context, counts);
}

ExprId sum_sensed(const Lowering& lowering, const AgentRefs& parts, const Syntax& call) {
  Context& context = lowering.context;
  const RandomStreams streams = lowering.streams;
  std::vector<ExprId> terms;
  for (const AgentRef& part : parts) {
    const Scope scope = {
        .description = "a sum over a sense",
        .kind = lowering.scope.kind,
        .other = part.kind,
        .salt = Salt::OtherId,
        .bound = lowering.scope.bound.carrying(uses::kParam | uses::kWorld | uses::kSelf |
                                               uses::kLink | uses::kDraw)};
    lowering.streams = streams;
    const ExprId term = lower({context, lowering.text, scope, lowering.streams}, call.args[0]);
    const SenseSum sum = {part.subject.which, formula_of(lowering, term)};
    if (sum.value.expr == kNoExpr) return kNoExpr;
    const KindId kind = lowering.scope.kind.value();
    std::vector<SenseSum>& sums = context.model.kinds[kind].sums;
    const auto next = static_cast<uint32_t>(sums.size());
    const uint32_t index =
        context.sums.try_emplace({kind, sum.sense, sum.value.expr}, next).first->second;
    if (index == next) sums.push_back(sum);
    terms.push_back(agent_node(context, Form::Sum, part.subject, index));
  }
  return sum_of(context, terms);
}

/// The count, the sum or the mean, as the syntax asks.
template <class Count, class Sum>
ExprId reduce(const Lowering& lowering, const Syntax& syntax, Count count, Sum sum) {
  if (syntax.type == Syntax::Type::Name) return count();
  if (!check_arity(lowering, syntax, 1, 1)) return kNoExpr;
  const ExprId total = sum();
  if (syntax.name.text == "sum") return total;
  Context& context = lowering.context;
  return operation(context, Op::Divide, total,
                   operation(context, Op::Max, count(), constant(context, 1)));
}

}  // namespace

void declare_links(Context& context) {
  for (KindId kind = 0; kind < context.model.kinds.size(); ++kind) {
    for (const Value& entry : context.symbols.kinds[kind].links.entries()) {
      if (from_link_named(context, kind, entry.key) != nullptr) continue;
      declare_link(context, kind, entry);
    }
  }
}

void compile_links(Context& context, KindId kind) {
  const Section links = birth_section(context, kind).child("links");
  for (const Value& entry : links.table().entries()) {
    const Section section = links.child(entry.key);
    const std::optional<uint32_t> index = link_named(context, kind, entry.key);
    if (!index) {
      section.table().allow(keys::kFromLink);
      members_of(context, kind, entry);
      continue;
    }
    for (const uint32_t part : link_parts(context.model.kinds[kind], *index)) {
      const KindId of = context.model.kinds[kind].links[part].of;
      if (of == kUnknownKind) continue;
      const ExprId limit = section.in({.description = "a link's limit", .kind = of, .links = false})
                               .expr("limit", maths::infinity());
      context.model.kinds[kind].links[part].limit = limit;
    }
  }
}

std::optional<ExprId> compare_agents(const Lowering& lowering, const Syntax& comparison) {
  if (comparison.op != Op::Equal && comparison.op != Op::NotEqual) return std::nullopt;
  const auto is_agent = [&](const Syntax& side) {
    const AgentRefs agents = agents_in(lowering, side);
    return is_none(lowering, side) || (!agents.empty() && !is_sense_hit(agents)) ||
           (is_bare_name(side) && contains({"self", "other", "target"}, side.name.text));
  };
  const Syntax& a = comparison.args[0];
  const Syntax& b = comparison.args[1];
  const bool are_finds =
      is_sense_hit(agents_in(lowering, a)) && is_sense_hit(agents_in(lowering, b));
  if (!are_finds && !is_agent(a) && !is_agent(b)) return std::nullopt;
  Context& context = lowering.context;
  ExprId same = kNoExpr;
  if (is_none(lowering, a) || is_none(lowering, b)) {
    same = operation(context, Op::Not,
                     agent_exists(context, require_agents(lowering, is_none(lowering, a) ? b : a)));
  } else {
    const AgentRefs left = require_agents(lowering, a);
    same = are_same(lowering, comparison.offset, left, require_agents(lowering, b));
  }
  return comparison.op == Op::Equal ? same : operation(context, Op::Not, same);
}

std::optional<Linked> linked_by(const Lowering& lowering, const Syntax& value, KindId of) {
  const std::optional<AgentRefs> agents = agents_among(lowering, value, {AgentRef{of}});
  return agents ? std::optional(subjects_of(*agents, of)) : std::nullopt;
}

std::vector<LinkArgument> link_set_to(const Lowering& lowering, const Syntax& value, KindId kind,
                                      uint32_t link) {
  const AgentRefs held = agents_held(lowering.context, kind, link);
  const std::optional<AgentRefs> agents = agents_among(lowering, value, held);
  // Once it is lowered, each part takes about as much memory as this many terms.
  constexpr size_t kTermsOfPart = 30;
  count_terms(lowering.context, lowering.text, value.offset, kTermsOfPart * (held.size() - 1));
  std::vector<LinkArgument> parts;
  for (uint32_t part = 0; agents && part < held.size(); ++part)
    parts.push_back({link + part, subjects_of(*agents, held[part].kind)});
  return parts;
}

std::optional<AgentRefs> agents_or_none(const Lowering& lowering, const Syntax& value) {
  if (is_bare_name(value) && value.name.text == "none" && agents_in(lowering, value).empty())
    return AgentRefs{};
  AgentRefs agents = require_agents(lowering, value);
  return agents.empty() ? std::nullopt : std::optional(std::move(agents));
}

ExprId read_tally(const Lowering& lowering, const AgentRef& agent, const Word& link,
                  const Syntax* call) {
  Context& context = lowering.context;
  const Bindings& bound = lowering.scope.bound;
  std::string name = std::string(link.text) +
                     (call != nullptr ? ".sum" + spelling_of_argument(lowering, *call) : ".count");
  if (call != nullptr && bound.each[0]) name += fmt::format("[{}]", bound.each[0]->label);
  // Inside a function or a formula of arrays, one spelling can stand for many sums.
  const bool is_ambiguous =
      call != nullptr && (bound.arguments != nullptr || bound.cursor != nullptr || bound.each[1]);
  std::pair key(agent.kind, name);
  if (is_ambiguous || !context.tallies.contains(key)) {
    Tally tally = {
        name, members_of(context, agent.kind, *from_link_named(context, agent.kind, link.text))};
    if (tally.members.empty()) return kNoExpr;
    for (Tally::Members& members :
         call != nullptr ? std::span(tally.members) : std::span<Tally::Members>()) {
      const Scope scope = {.description = "a sum over a link",
                           .kind = agent.kind,
                           .other = members.kind,
                           .salt = Salt::OtherId,
                           .bound = bound.carrying(uses::kParam | uses::kWorld)};
      RandomStreams streams(context.symbols.kinds[agent.kind].name, "links." + name);
      const ExprId term =
          on_member(lowering, call->offset,
                    lower({context, lowering.text, scope, streams}, call->args[0]), members.link);
      if (term == kNoExpr) return kNoExpr;
      members.value = formula_of(lowering, term);
      if (is_ambiguous) key.second += fmt::format("#{}", term);
    }
    add_tally(context, key, std::move(tally));
  }
  return agent_node(context, Form::Tally, agent.subject, context.tallies.at(key));
}

std::optional<ExprId> lower_reduction(const Lowering& lowering, const Syntax& syntax) {
  const bool is_call = syntax.type == Syntax::Type::Call;
  if (syntax.owners.empty() || !(is_call ? contains({"sum", "mean"}, syntax.name.text)
                                         : syntax.name.text == "count" && syntax.args.empty())) {
    return std::nullopt;
  }
  const Word& last = syntax.owners.back();
  const AgentRefs holders =
      agents_if_named(lowering, std::span(syntax.owners).first(syntax.owners.size() - 1));
  const auto gathers = [&](const AgentRef& holder) {
    return from_link_named(lowering.context, holder.kind, last.text) != nullptr;
  };
  if (!holders.empty() && std::ranges::all_of(holders, gathers)) {
    return read_agents(lowering, holders,
                       [&](const AgentRef& holder) {
                         return reduce(
                             lowering, syntax,
                             [&] { return read_tally(lowering, holder, last, nullptr); },
                             [&] { return read_tally(lowering, holder, last, &syntax); });
                       })
        .expr;
  }
  const AgentRefs parts = agents_to_total(lowering, syntax.owners);
  if (!is_sense_hit(parts)) return std::nullopt;
  // A value of its own named `count` hides this one.
  if (!is_call && has_value(lowering.context.symbols.kinds[parts.front().kind], "count"))
    return std::nullopt;
  return reduce(
      lowering, syntax, [&] { return count_sensed(lowering, parts); },
      [&] { return sum_sensed(lowering, parts, syntax); });
}

}  // namespace droves::loader
