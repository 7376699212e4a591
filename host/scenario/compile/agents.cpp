// Resolves references to agents: self, `other`, `target` or what a sense found, then any links.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/scenario/compile/functions.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

/// Follows the words of a name one by one, and keeps the first error.
class AgentResolver {
 public:
  AgentResolver(const Lowering& lowering, std::span<const Word> words, size_t offset)
      : context_(lowering.context), scope_(lowering.scope), offset_(offset) {
    const size_t taken = words.empty() ? own() : begin(words.front().text);
    for (const Word& word : words.subspan(taken)) {
      offset_ = word.offset;
      for (const AgentRef& agent : std::exchange(agents_, {})) follow(agent, word.text);
      if (!fault_.empty()) agents_.clear();
    }
  }

  /// Notes that the agent which a sense finds is needed.
  const AgentRefs& picked_agents() const {
    if (!agents_.empty() && agents_.front().subject.who == Who::Find)
      context_.picking_senses.emplace(scope_.kind.value(), agents_.front().subject.which);
    return agents_;
  }

  const AgentRefs& agents() const { return agents_; }
  void report_fault(const Lowering& lowering) const {
    if (!fault_.empty()) fail(lowering, fault_at_, fault_);
  }

 private:
  size_t refuse(std::string message) {
    if (!fault_.empty()) return 1;
    fault_ = std::move(message);
    fault_at_ = offset_;
    return 1;
  }

  // These return how many words they have used.
  size_t own() {
    if (scope_.kind) agents_ = {{*scope_.kind, scope_.subject}};
    if (!scope_.kind)
      refuse(fmt::format("this needs an agent, and {} has none", scope_.description));
    return 0;
  }

  size_t begin(std::string_view word) {
    if (is_argument(scope_, word)) {
      return refuse(fmt::format(
          "'{}' is an argument, which is never an agent: pass the value that is needed", word));
    }
    if (word == "self") return own() + 1;
    if (word == "other") {
      if (!scope_.other)
        return refuse(
            "'other' stands only in a sense's 'where' and 'best', and in a sum or mean over "
            "others");
      if (*scope_.other != kUnknownKind) agents_ = {{*scope_.other, {Who::Other}}};
      return 1;
    }
    if (word == "target") {
      if (!scope_.target) return refuse("'target' stands only in an action that has a 'target'");
      for (const KindId kind : *scope_.target) agents_.push_back({kind, target_of(kind)});
      return 1;
    }
    const std::optional<KindId> grid = context_.symbols.kind_names.index_of(word);
    if (scope_.tile && grid && context_.symbols.kinds[*grid].is_grid) {
      agents_ = {{*grid, {Who::Target, *grid}}};
      return 1;
    }
    if (!scope_.kind) return refuse(unknown(word));
    const KindSymbols& kind = context_.symbols.kinds[*scope_.kind];
    if (const auto sense = kind.senses.index_of(word)) return sensed(kind, *sense);
    return kind.links.has(word) || link_named(context_, *scope_.kind, word) ? own()
                                                                            : refuse(unknown(word));
  }

  Subject target_of(KindId kind) const {
    if (!scope_.target_is_kept) return {Who::Target, kind};
    return Subject{}.through(kept_target_link(context_, scope_.kind.value(), kind));
  }

  size_t sensed(const KindSymbols& kind, uint32_t sense) {
    const Value& entry = kind.senses.entries()[sense];
    context_.read.insert(&entry);
    if (!scope_.senses) {
      return refuse(
          fmt::format("'{}' is a sense, which cannot be read in {}: only actions, the "
                      "brain, tick rules and another sense's 'when' and 'within' read senses",
                      entry.key, scope_.description));
    }
    const auto& [first, kinds] = kind.sensed[sense];
    for (uint32_t part = 0; part < kinds.size(); ++part)
      agents_.push_back({kinds[part], {Who::Find, first + part}});
    return 1;
  }

  std::string unknown(std::string_view word) const {
    const SymbolTable& symbols = context_.symbols;
    if (symbols.kind_names.has(word)) {
      return fmt::format("'{}' is a kind, not one agent: read it through a sense or an aggregate",
                         word);
    }
    Words known = {"world", "ground", "other", "target"};
    if (scope_.kind) {
      for (const Value& sense : symbols.kinds[*scope_.kind].senses.entries())
        known.emplace_back(sense.key);
      for (const Link& link : context_.model.kinds[*scope_.kind].links) {
        if (!link.is_hidden) known.push_back(link.declared_name());
      }
    }
    return fmt::format("unknown name '{}' before the dot{}", word, suggestion(word, known));
  }

  /// Adds the agents that this one's link can hold.
  void follow(const AgentRef& agent, std::string_view word) {
    if (agent.kind == kUnknownKind) return agents_.push_back(agent);
    const KindSymbols& kind = context_.symbols.kinds[agent.kind];
    const std::optional<uint32_t> link = link_named(context_, agent.kind, word);
    if (from_link_named(context_, agent.kind, word) != nullptr) {
      refuse(
          fmt::format("'{0}' is many agents: read {0}.count, {0}.sum(...) or {0}.mean(...)", word));
    } else if (!link) {
      refuse(fmt::format("kind '{}' has no link '{}'{}", kind.name, word,
                         suggestion(word, kind.links.keys())));
    } else if (agent.subject.hops() == limits::kLinkHops) {
      refuse(too_many_links());
    } else {
      const Kind& holder = context_.model.kinds[agent.kind];
      for (const uint32_t part : link_parts(holder, *link))
        agents_.push_back({holder.links[part].of, agent.subject.through(part)});
    }
    if (agents_.size() > limits::kLinkChains) {
      refuse(fmt::format("through links to traits, this stands for more than {} chains of kinds",
                         limits::kLinkChains));
    }
  }

  Context& context_;
  const Scope& scope_;
  size_t offset_;
  AgentRefs agents_;
  std::string fault_;
  size_t fault_at_ = 0;
};

/// A link whose kind is misspelt has been reported where it is declared.
AgentRefs if_known(const AgentRefs& agents) {
  return std::ranges::count(agents, kUnknownKind, &AgentRef::kind) == 0 ? agents : AgentRefs{};
}

}  // namespace

AgentRefs agents_named(const Lowering& lowering, std::span<const Word> words, size_t offset) {
  const AgentResolver path(lowering, words, offset);
  path.report_fault(lowering);
  return if_known(path.picked_agents());
}

AgentRefs agents_if_named(const Lowering& lowering, std::span<const Word> words) {
  return if_known(AgentResolver(lowering, words, 0).picked_agents());
}

AgentRefs agents_to_total(const Lowering& lowering, std::span<const Word> words) {
  return if_known(AgentResolver(lowering, words, 0).agents());
}

std::vector<Word> words_of(const Syntax& name) {
  std::vector<Word> words = name.owners;
  words.push_back(name.name);
  return words;
}

std::optional<uint32_t> link_named(const Context& context, KindId kind, std::string_view name) {
  if (from_link_named(context, kind, name) != nullptr) return std::nullopt;
  const std::vector<Link>& links = context.model.kinds[kind].links;
  for (uint32_t i = 0; i < links.size(); i += links[i].parts) {
    if (links[i].declared_name() == name && !links[i].is_hidden) return i;
  }
  return std::nullopt;
}

Linked subjects_of(const AgentRefs& agents, KindId kind) {
  Linked subjects;
  for (const AgentRef& agent : agents) {
    if (agent.kind == kind) subjects.push_back(agent.subject);
  }
  return subjects;
}

const Value* from_link_named(const Context& context, KindId kind, std::string_view name) {
  const Value* link = context.symbols.kinds[kind].links.find(name);
  return is_table(link) && find(*link, "from") != nullptr ? link : nullptr;
}

ExprId agent_exists(Context& context, const AgentRefs& agents) {
  ExprId any = kNoExpr;
  for (const AgentRef& agent : agents) {
    const ExprId found = agent_node(context, Form::Found, agent.subject);
    any = any == kNoExpr ? found : operation(context, Op::Or, any, found);
  }
  return any;
}

Term read_agents(const Lowering& lowering, const AgentRefs& agents,
                 const std::function<Term(const AgentRef&)>& read,
                 std::optional<ExprId> otherwise) {
  Context& context = lowering.context;
  if (agents.empty()) return kNoExpr;
  // The scope's own subject is guarded once, around the whole of a derived value.
  const Subject only = agents.front().subject;
  const bool is_sure =
      only == lowering.scope.subject || (only.who != Who::Find && only.hops() == 0);
  if (agents.size() == 1 && is_sure) return read(agents.front());

  const RandomStreams streams = lowering.streams;
  Term all = otherwise.value_or(constant(context, 0));
  for (const AgentRef& agent : agents) {
    lowering.streams = streams;
    const Term term = read(agent);
    all = {operation(context, Op::If, agent_exists(context, {agent}), term.expr, all.expr),
           term.list};
  }
  return all;
}

std::optional<Subject> joined(Subject first, Subject then) {
  if (first.hops() + then.hops() > limits::kLinkHops) return std::nullopt;
  for (uint32_t hop = 0; hop < then.hops(); ++hop) first = first.through(then.via[hop] - 1U);
  return first;
}

std::string too_many_links() {
  return fmt::format("with its derived values written out, this passes through more than {} links",
                     limits::kLinkHops);
}

ExprId substitute_subject(const Lowering& lowering, size_t offset, ExprId expr, Who who,
                          Subject subject) {
  return rewrite(lowering.context, expr, [&](Expr node) {
    const std::optional<Subject> moved =
        node.subject.who == who ? joined(subject, node.subject) : node.subject;
    if (!moved) return fail(lowering, offset, too_many_links());
    node.subject = *moved;
    return lowering.context.model.exprs.add(node);
  });
}

}  // namespace droves::loader
