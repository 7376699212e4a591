#include "host/scenario/compile/agents.h"

#include <fmt/core.h>

#include <array>

#include "host/scenario/compile/derived.h"

namespace droves::loader {
namespace {

constexpr std::array<std::pair<std::string_view, Form>, 6> kBuiltInValues = {{
    {"id", Form::Id},
    {"age", Form::Age},
    {"generation", Form::Generation},
    {"index", Form::Index},
    {"moved", Form::Moved},
    {"performing", Form::Performing},
}};

std::optional<Agent> refuse(const Reading& reading, size_t offset, std::string message) {
  fail(reading, offset, std::move(message));
  return std::nullopt;
}

std::optional<Agent> if_known(KindId kind, Subject subject) {
  if (kind == kUnknownKind) return std::nullopt;
  return Agent{kind, subject};
}

std::optional<Agent> agent_sensed(const Reading& reading, std::string_view word, size_t offset) {
  const Scope& scope = reading.scope;
  Words known = {"world", "ground", "other", "target"};
  if (scope.kind) {
    const KindOutline& kind = reading.context.outline.kinds[*scope.kind];
    if (const auto sense = kind.senses.index_of(word)) {
      reading.context.read.insert(kind.senses.find(word));
      if (scope.senses) return if_known(kind.sensed[*sense], {Who::Find, *sense});
      return refuse(reading, offset,
                    fmt::format("'{}' is a sense, which cannot be read in {}: only actions, the "
                                "brain and tick rules read senses",
                                word, scope.place));
    }
    for (const Value& sense : kind.senses.entries()) known.emplace_back(sense.key);
  }
  if (reading.context.outline.kind_names.find(word) != nullptr) {
    return refuse(reading, offset,
                  fmt::format("'{}' is a kind, not one agent: read it through a sense or an "
                              "aggregate",
                              word));
  }
  return refuse(reading, offset,
                fmt::format("unknown name '{}' before the dot{}", word, suggestion(word, known)));
}

}  // namespace

std::optional<Agent> agent_named(const Reading& reading, std::string_view word, size_t offset) {
  const Scope& scope = reading.scope;
  if (word.empty()) {
    if (scope.kind) return Agent{*scope.kind, scope.subject};
    return refuse(reading, offset,
                  fmt::format("this needs an agent, and {} has none", scope.place));
  }
  if (word == "other") {
    if (scope.other) return if_known(*scope.other, {Who::Other});
    return refuse(reading, offset, "'other' stands only in a sense's 'where' and 'best'");
  }
  if (word == "target") {
    if (scope.target) return if_known(*scope.target, {Who::Target});
    return refuse(reading, offset, "'target' stands only in an action that has a 'target'");
  }
  if (word == "self") return refuse(reading, offset, "an agent's own values need no 'self.'");
  return agent_sensed(reading, word, offset);
}

std::optional<ExprId> read_value(const Reading& reading, const Agent& agent, const Word& name) {
  Context& context = reading.context;
  const KindOutline& kind = context.outline.kinds[agent.kind];
  for (const Table* table : {&kind.genes, &kind.vars, &kind.derived}) {
    if (const Value* declaration = table->find(name.text)) context.read.insert(declaration);
  }
  if (const auto slot = slot_named(kind, name.text)) {
    return context.model.exprs.add({.form = Form::Slot, .subject = agent.subject, .index = *slot});
  }
  if (const auto index = kind.derived.index_of(name.text)) {
    return read_derived(reading, agent, *index, name.offset);
  }
  for (const auto& [word, form] : kBuiltInValues) {
    if (word != name.text) continue;
    if (form == Form::Moved) context.model.kinds[agent.kind].reads_moved = true;
    return context.model.exprs.add({.form = form, .subject = agent.subject});
  }
  return std::nullopt;
}

Words value_names(const KindOutline& kind) {
  Words names = slot_names(kind);
  for (const Value& entry : kind.derived.entries()) names.emplace_back(entry.key);
  for (const auto& [word, form] : kBuiltInValues) names.push_back(word);
  return names;
}

ExprId guard_find(Context& context, const Agent& agent, ExprId read) {
  if (agent.subject.who != Who::Find) return read;
  const ExprId found = context.model.exprs.add({.form = Form::Found, .subject = agent.subject});
  return operation(context, Op::If, found, read, constant(context, 0));
}

}  // namespace droves::loader
