// Lowers assignments to a value or a link, whether of the agent, another agent or the world.
#include <fmt/format.h>

#include <algorithm>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/statements.h"

namespace droves::loader {
namespace {

using Type = Statement::Type;

/// Empty unless the name is one of the clock's.
std::string explain_clock(std::string_view name) {
  if (!contains({"tick", "day", "time"}, name)) return "";
  return fmt::format("'{}' is kept by the clock, so it cannot be set", name);
}

std::string explain_not_a_slot(const SymbolTable& symbols, const KindSymbols& kind,
                               std::string_view name) {
  if (std::string cause = explain_clock(name); !cause.empty()) return cause;
  if (contains({"age", "generation", "id", "index"}, name)) {
    return fmt::format("'{}' is counted by the engine, so it cannot be set; use a var", name);
  }
  if (has_value(kind, name) || kind.senses.has(name)) {
    return fmt::format("'{}' is worked out, not stored, so it cannot be set", name);
  }
  if (symbols.params.has(name)) {
    return fmt::format("'{}' is a param, which a run cannot change", name);
  }
  if (symbols.world_vars.has(name)) {
    return fmt::format("kind '{0}' has no var '{1}'; the world's is 'world.{1}'", kind.name, name);
  }
  return fmt::format("kind '{}' has no var '{}'{}", kind.name, name,
                     suggestion(name, names_of(kind.variables)));
}

/// Reports a name that is not one of the kind's genes or vars, and says why it cannot be set.
const VarSymbol* var_to_set(const Lowering& lowering, KindId kind, const Word& name) {
  const SymbolTable& symbols = lowering.context.symbols;
  const VarSymbol* var = find_var(symbols.kinds[kind].variables, name.text);
  if (var == nullptr)
    fail(lowering, name.offset, explain_not_a_slot(symbols, symbols.kinds[kind], name.text));
  return var;
}

std::optional<uint32_t> link_to_set(const Context& context, KindId kind, const Word& name) {
  return context.symbols.kinds[kind].links.has(name.text) ? link_named(context, kind, name.text)
                                                          : std::nullopt;
}

class AssignmentLowering {
 public:
  AssignmentLowering(const Lowering& lowering, const Syntax& subject, Assignment assignment,
                     const Syntax& value)
      : lowering_(lowering),
        symbols_(lowering.context.symbols),
        subject_(subject),
        name_(subject.name),
        assignment_(assignment),
        value_(value) {}

  std::optional<Statement> to_world() const {
    if (const VarSymbol* var = find_var(symbols_.world_variables, name_.text)) {
      return filled({.type = lowering_.scope.kind ? Type::WriteWorld : Type::Assign}, *var);
    }
    if (symbols_.params.has(name_.text)) {
      return reject(fmt::format("'{}' is a param, which a run cannot change", name_.text));
    }
    if (std::string cause = explain_clock(name_.text); !cause.empty())
      return reject(std::move(cause));
    if (contains({"width", "height"}, name_.text))
      return reject(
          fmt::format("'{}' follows from the world's 'size', so it cannot be set", name_.text));
    return reject(fmt::format("the world has no var '{}'{}", name_.text,
                              suggestion(name_.text, symbols_.world_vars.keys())));
  }

  std::optional<Statement> to(const AgentRef& agent) const {
    const bool is_own = subject_.owners.empty();
    const Statement blank = {.type = is_own ? Type::Assign : Type::WriteAgent,
                             .whom = agent.subject,
                             .whose = agent.kind};
    if (const auto link = link_to_set(lowering_.context, agent.kind, name_))
      return to_link(blank, *link);
    const VarSymbol* var = var_to_set(lowering_, agent.kind, name_);
    if (var == nullptr) return check_value();
    if (var->is_gene)
      return reject(fmt::format("'{}' is a gene, which is fixed at birth; use a var", name_.text));
    if (var->first < kFirstGeneSlot && !is_own) {
      return reject(
          fmt::format("only another agent's vars can be written, not its '{}'", name_.text));
    }
    if (var->first < kHeading && refuse_cells(lowering_, name_.offset, agent.kind, "move"))
      return std::nullopt;
    return filled(blank, *var);
  }

  /// For a statement that already has an error.
  std::optional<Statement> check_value() const {
    if (value_.type != Syntax::Type::Label && !is_bare_name(value_)) lower(lowering_, value_);
    return std::nullopt;
  }

 private:
  std::optional<Statement> reject(std::string message) const {
    check_value();
    return refuse(lowering_, name_.offset, std::move(message));
  }

  std::optional<Statement> filled(Statement statement, const VarSymbol& var) const {
    const std::optional<Element> element = element_of(lowering_, var, subject_);
    statement.value = formula_of(lowering_, lower_term(lowering_, value_, var.list).expr);
    if (!element) return std::nullopt;
    if (assignment_ == Assignment::Multiply && statement.type != Type::Assign) {
      return refuse(lowering_, subject_.offset,
                    "'*=' works only on one's own values: writes by others take '=', '+=' or '-='");
    }
    statement.assignment = assignment_;
    statement.index = element->slot;
    statement.which = element->which;
    statement.span = element->span;
    statement.stride = element->stride;
    count_terms(lowering_.context, lowering_.text, name_.offset, statement.span - 1);
    return statement;
  }

  std::optional<Statement> to_link(Statement statement, uint32_t index) const {
    const Link link = lowering_.context.model.kinds[statement.whose].links[index];
    if (assignment_ != Assignment::Set || !subject_.args.empty()) {
      return refuse(lowering_, name_.offset, "'{0}' is a link, which is set whole: {0} = AGENT",
                    name_.text);
    }
    if (statement.type == Type::WriteAgent && link.type != Link::Type::Plain) {
      return refuse(lowering_, name_.offset,
                    "only its own agent can set '{}', since it has a limit or is mutual",
                    name_.text);
    }
    statement.links = link_set_to(lowering_, value_, statement.whose, index);
    if (statement.links.empty()) return std::nullopt;
    statement.type = statement.type == Type::Assign ? Type::SetLink : Type::WriteLink;
    statement.index = index;
    statement.value.site = site_of(lowering_.context, lowering_.text);
    return statement;
  }

  const Lowering& lowering_;
  const SymbolTable& symbols_;
  const Syntax& subject_;
  const Word& name_;
  Assignment assignment_;
  const Syntax& value_;
};

void give_link(const Lowering& lowering, const Syntax& arg, uint32_t index, Statement& statement) {
  const Link link = lowering.context.model.kinds[statement.index].links[index];
  if (link.type == Link::Type::Mutual) {
    fail(lowering, arg.key.offset, "'{}' is mutual, so only a claim can set it", link.name);
  } else if (std::ranges::count(statement.links, index, &LinkArgument::link) != 0) {
    fail(lowering, arg.key.offset, "'{}' is set twice", link.declared_name());
  } else {
    std::ranges::move(link_set_to(lowering, arg, statement.index, index),
                      std::back_inserter(statement.links));
  }
}

/// `name` is the argument's key, for one element.
void give_element(const Lowering& lowering, const Syntax& arg, const Syntax& name,
                  const VarSymbol* var, Statement& statement) {
  const Formula value = {lower_keyed(lowering, arg, var != nullptr ? var->list : ListId{}).expr,
                         site_of(lowering.context, lowering.text)};
  if (var == nullptr) return;
  const std::optional<Element> element = element_of(lowering, *var, name);
  if (!element) return;
  if (element->which != kNoExpr) {
    fail(lowering, arg.key_index[0].offset,
         "an argument's brackets hold a label or 'each'; to pick one during the run, "
         "write {}[each] = if(each == ..., ..., ...)",
         arg.key.text);
  } else if (std::ranges::count(statement.arguments, element->slot, &Argument::slot) != 0) {
    fail(lowering, arg.key.offset, "'{}' is set twice", arg.key.text);
  }
  statement.arguments.push_back({element->slot, value});
}

void give_var(const Lowering& lowering, const Syntax& arg, Statement& statement) {
  const VarSymbol* var = var_to_set(lowering, statement.index, arg.key);
  const Syntax name = {
      .type = Syntax::Type::Name, .offset = arg.key.offset, .name = arg.key, .args = arg.key_index};
  const Axes axes = var != nullptr ? var->per : Axes{};
  // With no list to iterate over, `each` in the value would only cause a second error.
  if (axes.empty() && has_each(lowering, name)) {
    if (var != nullptr) element_of(lowering, *var, name);
    return;
  }
  for_each_element(lowering, name, axes, true, [&](const Lowering& one, const Syntax& element) {
    give_element(one, arg, element, var, statement);
  });
}

/// Whether a var with a `per` stands before the dot.
bool is_by_label(const Lowering& lowering, const Syntax& subject) {
  if (subject.owners.size() != 1 || !lowering.scope.kind) return false;
  const VarSymbol* var = find_var(lowering.context.symbols.kinds[*lowering.scope.kind].variables,
                                  subject.owners[0].text);
  return var != nullptr && !var->per.empty();
}

/// Of the var that an assignment writes to. Empty if that is not known.
Axes axes_of_subject(const Lowering& lowering, const Syntax& subject) {
  std::optional<KindId> owner;
  if (lowering.scope.kind && !is_of(subject, "world")) {
    const AgentRefs agents = agents_if_named(lowering, subject.owners);
    if (agents.empty()) return {};
    owner = agents.front().kind;
  }
  const VarSymbol* var = find_var(lowering.context.symbols.variables_of(owner), subject.name.text);
  return var != nullptr ? var->per : Axes{};
}

}  // namespace

Statements lower_assignments(const Lowering& lowering, const Syntax& subject, Assignment assignment,
                             const Syntax& value) {
  const Axes axes = axes_of_subject(lowering, subject);
  const auto given = static_cast<std::ptrdiff_t>(std::min(subject.args.size(), axes.size()));
  // The elements for which it leaves out the brackets are set at once. A loop takes them in turn.
  const uint32_t at_once =
      element_count(lowering.context.symbols, {axes.begin() + given, axes.end()});
  Statements all;
  uint32_t part = 0;
  for_each_element(lowering, subject, axes, true, [&](const Lowering& one, const Syntax& element) {
    for (Statement& each : lower_assignment(one, element, assignment, value)) {
      each.part = part;
      // Shared writes are deferred, and so are simultaneous as they are.
      const bool is_grouped = at_once > 1 && each.type == Type::Assign;
      if (is_grouped && (all.empty() || part % at_once == 0)) {
        all.push_back({.type = Type::When,
                       .is_simultaneous = true,
                       .condition = constant(lowering.context, 1)});
      }
      (is_grouped ? all.back().body : all).push_back(std::move(each));
    }
    ++part;
  });
  return all;
}

Statements lower_assignment(const Lowering& lowering, const Syntax& subject, Assignment assignment,
                            const Syntax& value) {
  const AssignmentLowering writer(lowering, subject, assignment, value);
  Statements statements;
  const auto add = [&](std::optional<Statement> statement) {
    if (statement) statements.push_back(std::move(*statement));
  };
  if (is_of(subject, "world") || (subject.owners.empty() && !lowering.scope.kind)) {
    add(writer.to_world());
    return statements;
  }
  AgentRefs agents;
  if (is_of(subject, "self")) {
    fail(lowering, subject.offset, "an agent's own values need no 'self.'");
  } else if (is_by_label(lowering, subject)) {
    fail(lowering, subject.offset, "a label goes in brackets: write {}['{}']",
         subject.owners[0].text, subject.name.text);
  } else if (subject.owners.size() == 1 && !is_of(subject, "target") &&
             !(lowering.scope.kind &&
               link_named(lowering.context, *lowering.scope.kind, subject.owners[0].text))) {
    fail(lowering, subject.offset,
         "nothing can be written through '{}': only through 'target', a link and 'world'",
         subject.owners[0].text);
  } else {
    agents = agents_named(lowering, subject.owners, subject.offset);
  }
  if (agents.empty()) writer.check_value();
  const RandomStreams streams = lowering.streams;
  for (const AgentRef& agent : agents) {
    lowering.streams = streams;
    add(writer.to(agent));
  }
  return statements;
}

void lower_arguments(const Lowering& caller, std::span<const Syntax> args, Statement& statement) {
  Lowering lowering = caller;
  lowering.scope.salt = Salt::ChildIndex;
  for (const Syntax& arg : args) {
    if (arg.key.text.empty()) {
      fail(lowering, arg.offset,
           "expected 'NAME = value' here, to set one of the newborn's values{}",
           follows_decimal_comma(lowering.text.text, arg.offset) ? kDecimalAdvice : "");
    } else if (const auto link = link_to_set(lowering.context, statement.index, arg.key);
               link && arg.key_index.empty()) {
      give_link(lowering, arg, *link, statement);
    } else {
      give_var(lowering, arg, statement);
    }
  }
}

}  // namespace droves::loader
