// Compiles the input of the GOAP planner: a kind's `goals`, and its actions' `needs`, `gives` and
// `cost`.
#include "host/scenario/compile/brains.h"
#include "host/scenario/keys.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

/// Numbers the facts as it meets them.
class FactReader {
 public:
  FactReader(const Section& kind, std::vector<Fact>& facts)
      : context_(kind.context()),
        scope_(kind.scope()),
        kind_(context_.symbols.kinds[scope_.kind.value()]),
        facts_(facts) {
    scope_.description = "a fact";
  }

  Facts read(const Table& table, std::string_view key) {
    Facts facts;
    for (const Value& item : one_or_many(table.find(key))) {
      if (!expect(item, Value::Type::Text, context_.diagnostics)) continue;
      const std::optional<Syntax> syntax = syntax_of(item, context_.diagnostics);
      if (!syntax) continue;
      const bool denied = syntax->type == Syntax::Type::Operation && syntax->op == Op::Not;
      const uint32_t bit = bit_for(item, denied ? syntax->args.front() : *syntax);
      if (((denied ? facts.yes : facts.no) & bit) != 0) {
        context_.diagnostics.error(locate(item, 0), "'{}' also lists the opposite of this", key);
      }
      (denied ? facts.no : facts.yes) |= bit;
    }
    return facts;
  }

 private:
  /// 0 if it has an error.
  uint32_t bit_for(const Value& item, const Syntax& name) {
    RandomStreams none;
    const Lowering lowering{context_, item, scope_, none};
    Words known;
    for (const Table* table :
         {&kind_.vars, &kind_.genes, &kind_.derived, &kind_.senses, &kind_.links}) {
      for (const Value& entry : table->entries()) known.emplace_back(entry.key);
    }
    const std::string_view word = name.name.text;
    if (!is_bare_name(name)) {
      fail(lowering, 0, "a fact is NAME or 'not NAME': give this formula a name under 'derived'");
      return 0;
    }
    if (!contains(known, word)) {
      fail(lowering, name.offset, "'{}' has no var, gene, derived value, link or sense '{}'{}",
           kind_.name, word, suggestion(word, known));
      return 0;
    }
    const size_t index = index_named(facts_, word).value_or(facts_.size());
    if (index == limits::kFacts) {
      fail(lowering, name.offset, "a kind may use at most {} facts", limits::kFacts);
      return 0;
    }
    if (index == facts_.size()) facts_.push_back({std::string(word), lower(lowering, name)});
    return 1U << index;
  }

  Context& context_;
  Scope scope_;
  const KindSymbols& kind_;
  std::vector<Fact>& facts_;
};

void compile_steps(std::span<const Section> actions, FactReader& facts, Brain& brain) {
  for (uint32_t i = 0; i < actions.size(); ++i) {
    const Table& table = actions[i].table();
    if (!table.find("needs") && !table.find("gives") && !table.find("cost")) continue;
    Scope scope = actions[i].scope();
    scope.travel = true;
    const PlanStep step = {i, facts.read(table, "needs"), facts.read(table, "gives"),
                           actions[i].in(scope).formula("cost", 1)};
    if ((step.gives.yes | step.gives.no) == 0) continue;
    if (brain.steps.size() == limits::kPlanSteps) {
      return actions[i].error("gives", "at most {} of a kind's actions may have 'gives'",
                              limits::kPlanSteps);
    }
    brain.steps.push_back(step);
    const ExprId cost = step.cost.expr;
    if (cost != kNoExpr && (actions[i].context().model.exprs.uses(cost) & uses::kTravel) != 0) {
      brain.reads_travel = true;
    }
  }
}

/// Works back from the goal, so that no plan is padded with a step that has nothing to do with it.
uint32_t steps_towards(Facts wanted, const std::vector<PlanStep>& steps) {
  uint32_t useful = 0;
  for (size_t round = 0; round < steps.size(); ++round) {
    for (size_t i = 0; i < steps.size(); ++i) {
      if (((steps[i].gives.yes & wanted.yes) | (steps[i].gives.no & wanted.no)) == 0) continue;
      useful |= 1U << i;
      wanted = wanted | steps[i].needs;
    }
  }
  return useful;
}

void compile_depth(const Section& section, Brain& brain) {
  brain.depth = section.formula("depth", limits::kPlanDepth);
  const float depth = constant_value(section.context(), brain.depth.expr).value_or(1);
  if (depth < 1 || depth > limits::kPlanDepth) {
    section.error("depth", "'depth' is the most steps in a plan, from 1 to {}", limits::kPlanDepth);
  }
}

}  // namespace

void compile_goals(const Section& kind, std::span<const Section> actions, Brain& brain) {
  FactReader facts(kind, brain.facts);
  compile_steps(actions, facts, brain);
  const Section goals = kind.child("goals");
  for (const Value& entry : goals.table().entries()) {
    const Section section = goals.child(entry.key);
    section.table().allow(keys::kGoal);
    if (one_or_many(section.table().find("want")).empty()) {
      section.error("want", "goal '{}' needs 'want': a list of facts", entry.key);
    }
    const Facts want = facts.read(section.table(), "want");
    brain.goals.push_back(
        {entry.key, want, section.formula("priority", 1), steps_towards(want, brain.steps)});
  }

  const Section section = kind.child("brain");
  if (brain.type == Brain::Type::Goap || section.table().has("depth")) {
    compile_depth(section, brain);
  }
  if (brain.type != Brain::Type::Goap) return;
  brain.search_site = section.implied_site("type", "goap");
  if (brain.goals.empty())
    section.error("type", "a planner needs 'goals' beside its kind's 'brain'");
}

}  // namespace droves::loader
