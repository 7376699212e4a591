// Lints: warnings about brains, seats and claims that are legal, but probably not what was meant.
#include <fmt/format.h>

#include <algorithm>

#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/statements.h"

namespace droves::loader {
namespace {

/// Keys of a kind, its brain or its actions that only one type of brain reads.
struct BrainKeys {
  std::string_view type;
  Words of_kind;
  Words of_brain;
  Words of_action;
};

void warn_of_foreign_keys(const Context& context, Brain::Type type, const KindSymbols& kind) {
  const std::array<BrainKeys, 3> all = {{
      {"utility",
       {},
       {"inertia", "pick", "weighted", "compensate", "needs"},
       {"consider", "weight", "bucket"}},
      {"goap", {"goals"}, {"depth"}, {"needs", "gives", "cost"}},
      {"tree", {"nodes"}, {"root"}, {}},
  }};
  const BrainKeys& own = all[static_cast<size_t>(type)];
  for (const BrainKeys& other : all) {
    if (&other == &own) continue;
    std::vector<std::pair<Table, const Words*>> tables = {
        {kind.table, &other.of_kind}, {kind.table.child("brain"), &other.of_brain}};
    for (const Value& action : kind.actions.entries()) {
      tables.emplace_back(kind.actions.child(action.key), &other.of_action);
    }
    // One warning for each type is enough to say what is wrong.
    for (const auto& [table, keys] : tables) {
      const auto key = std::ranges::find_if(*keys, [&](auto word) { return table.find(word); });
      if (key == keys->end()) continue;
      context.diagnostics.warn(locate(table.find(*key)->key_at),
                               "'{}' is for a brain of type \"{}\", and that of '{}' is \"{}\"",
                               *key, other.type, kind.name, own.type);
      break;
    }
  }
}

void warn_of_unused_parts(const Context& context, const Kind& kind, const KindSymbols& symbols) {
  const Brain& brain = kind.brain;
  if (brain.type == Brain::Type::Utility) return;
  const auto warn = [&](const Table& table, size_t index, std::string_view message) {
    const Value& entry = table.entries()[index];
    context.diagnostics.warn(locate(entry.key_at), "'{}' {}", entry.key, message);
  };
  std::vector<bool> used(kind.actions.size());
  for (const TreeNode& node : brain.nodes) {
    for (const TreeNode::Child child : node.children) {
      if (!child.is_node) used[child.index] = true;
    }
  }
  for (size_t i = 0; i < brain.goals.size(); ++i) {
    if (brain.goals[i].steps == 0)
      warn(symbols.goals, i, "has no plan: no action gives what it wants");
    for (size_t step = 0; step < brain.steps.size(); ++step) {
      if ((brain.goals[i].steps >> step & 1U) != 0) used[brain.steps[step].action] = true;
    }
  }
  const bool is_tree = brain.type == Brain::Type::Tree;
  for (size_t i = 0; i < used.size(); ++i) {
    if (used[i] || context.ordered.contains({kind.name, kind.actions[i].name})) continue;
    warn(symbols.actions, i,
         is_tree ? "is never chosen: it is not in the tree"
                 : "is never chosen: it gives nothing that leads to a goal");
  }
  for (size_t i = 0; is_tree && i < symbols.nodes.entries().size(); ++i) {
    if (std::ranges::count(brain.nodes, symbols.nodes.entries()[i].key, &TreeNode::name) == 0) {
      warn(symbols.nodes, i, "is not in the tree");
    }
  }
}

/// A change to a var in one phase: Act, or the rules of a moment.
struct Change {
  std::optional<Moment> moment;
  std::optional<KindId> owner;
  const Statement* statement;
};

struct Changes {
  std::vector<Change> claimed;
  std::vector<Change> plain;

  void add(std::optional<Moment> moment, const Claim& claim,
           std::initializer_list<const Statements*> lists) {
    const auto note = [&](std::vector<Change>& into, const Statement& statement) {
      if (statement.type == Statement::Type::Assign ||
          statement.type == Statement::Type::WriteAgent)
        into.push_back({moment, statement.whose, &statement});
      if (statement.type == Statement::Type::WriteWorld) into.push_back({moment, {}, &statement});
    };
    for (const Statement& statement : claim) note(claimed, statement);
    for (const Statements* list : lists) {
      for_each_statement(*list, [&](const Statement& statement) { note(plain, statement); });
    }
  }
};

Changes changes_in(const Model& model) {
  Changes changes;
  for (const Kind& kind : model.kinds) {
    for (const Rule& rule : kind.rules) changes.add(rule.on, rule.claim, {&rule.body});
    for (const Action& action : kind.actions)
      changes.add({}, action.claim, {&action.begin, &action.during, &action.finish});
  }
  return changes;
}

/// Whether a plain change may move a claimed var the way that the claim does.
bool competes_with(const Context& context, const Change& plain, const Change& claim) {
  const Statement& statement = *plain.statement;
  if (plain.moment != claim.moment || plain.owner != claim.owner ||
      !statement.overlaps(*claim.statement)) {
    return false;
  }
  if (statement.assignment == Assignment::Set || statement.assignment == Assignment::Multiply)
    return true;
  const bool is_negative = constant_value(context, statement.value.expr).value_or(0) < 0;
  return (statement.assignment == claim.statement->assignment) != is_negative;
}

void check_claims(const Context& context) {
  const Model& model = context.model;
  const Changes changes = changes_in(model);
  for (const Change& claim : changes.claimed) {
    const Slot& var =
        (claim.owner ? model.kinds[*claim.owner].slots : model.world.vars)[claim.statement->index];
    const bool adds = claim.statement->assignment == Assignment::Add;
    const std::string_view bound = adds ? "max" : "min";
    const auto warn_at = [&](const Change& change, std::string message) {
      context.diagnostics.warn(model.sites[change.statement->value.site].location,
                               std::move(message));
    };
    if (!maths::is_finite(constant_value(context, adds ? var.max : var.min).value_or(0))) {
      warn_at(claim, fmt::format("this claim always fits: '{}' has no '{}'", var.name, bound));
    }
    for (const Change& change : changes.plain) {
      if (!competes_with(context, change, claim) || !context.diagnostics.has_room_to_warn())
        continue;
      warn_at(change, fmt::format("'{}' is claimed in the same phase as this changes it without a "
                                  "claim, so together they can pass its '{}'",
                                  var.name, bound));
    }
  }
}

}  // namespace

void lint_brains(const Context& context) {
  for (KindId id = 0; id < context.model.kinds.size(); ++id) {
    const Kind& kind = context.model.kinds[id];
    const KindSymbols& symbols = context.symbols.kinds[id];
    warn_of_foreign_keys(context, kind.brain.type, symbols);
    warn_of_unused_parts(context, kind, symbols);
    if (!kind.offers_seats && symbols.table.has("seats")) {
      context.diagnostics.warn(symbols.table.location_of("seats"),
                               "no action takes a 'seat' of a '{}'", kind.name);
    }
  }
  check_claims(context);
}

}  // namespace droves::loader
