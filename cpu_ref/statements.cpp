#include "cpu_ref/statements.h"

#include <utility>

#include "model/dna.h"
#include "model/sums.h"

namespace droves::ref {
namespace {

template <class Real>
Real assigned(const Scope& scope, const Statement& statement, Real old) {
  const Real operand = scope.checked(statement.value);
  Real result = operand;
  switch (statement.assignment) {
    case Assignment::Set: break;
    case Assignment::Add: result = old + operand; break;
    case Assignment::Subtract: result = old - operand; break;
    case Assignment::Multiply: result = old * operand; break;
  }
  if (!maths::is_finite(result)) scope.world.warn(statement.value.site, scope.id());
  return maths::storable(result);
}

double fitted_world_var(const Scope& scope, uint32_t index, double value) {
  const Slot& var = scope.world.model.world.vars[index];
  return maths::bounded<double>(value, scope.value(var.min), scope.value(var.max));
}

void assign(const Scope& scope, const Statement& statement) {
  if (scope.self == nullptr) {
    double& var = scope.world.vars[statement.index];
    var = fitted_world_var(scope, statement.index, assigned(scope, statement, var));
  } else {
    float& slot = scope.self->slots[statement.index];
    slot = fitted(scope, statement.index, assigned(scope, statement, slot));
  }
}

void write_later(const Scope& scope, const Statement& statement, std::optional<KindId> kind,
                 uint64_t id) {
  const float value = scope.checked(statement.value);
  scope.world.writes.push_back({kind, id, statement.index, statement.assignment == Assignment::Set,
                                statement.assignment == Assignment::Subtract ? -value : value,
                                scope.world.ticket(scope.kind, "[write]", scope.id())});
}

Gift gift(const Scope& scope, const Formula& formula) {
  return {scope.value(formula.expr), formula.site};
}

Birth child_of(Scope scope, const Statement& statement, uint32_t index) {
  Birth birth{.parent_kind = scope.self != nullptr ? std::optional(scope.kind) : std::nullopt,
              .parent_id = scope.id(),
              .index = index};
  scope.child_index = index;
  for (const Argument& argument : statement.arguments) {
    birth.arguments[argument.slot] = gift(scope, argument.value);
  }
  return birth;
}

void spawn(const Scope& scope, const Statement& statement) {
  const uint32_t count = maths::to_count(scope.checked(statement.value));
  scope.world.require_room_for(statement.index, count);
  for (uint32_t i = 0; i < count; ++i) {
    scope.world.herds[statement.index].births.push_back(child_of(scope, statement, i));
  }
}

void breed(const Scope& scope, const Statement& statement) {
  scope.world.require_room_for(scope.kind, 1);
  const Kind& kind = scope.world.model.kinds[scope.kind];
  Birth birth = child_of(scope, statement, 0);
  Birth::Heritage& heritage = birth.heritage.emplace(Birth::Heritage{*scope.self, {}, {}});
  for (uint32_t i = 0; i < kind.slots.size(); ++i) {
    const Slot& slot = kind.slots[i];
    if (slot.role != Slot::Role::Gene) continue;
    heritage.chance_and_step[i] = {gift(scope, slot.chance), gift(scope, slot.step)};
  }
  if (!kind.dna.start.empty()) heritage.mutation = gift(scope, kind.dna.mutation);
  scope.world.herds[scope.kind].births.push_back(std::move(birth));
}

void shift_dna(const Scope& scope, const Statement& statement) {
  const float place = maths::floor(scope.checked(statement.letter));
  const float by = scope.checked(statement.value);
  std::vector<uint8_t>& letters = scope.self->dna;
  if (place < 0 || place >= static_cast<float>(letters.size())) return;
  uint8_t& letter = letters[static_cast<size_t>(place)];
  letter = static_cast<uint8_t>(dna::shift(letter, by));
}

void run_statement(const Scope& scope, const Statement& statement) {
  ++scope.world.statistics.statements[static_cast<size_t>(statement.type)];
  switch (statement.type) {
    case Statement::Type::Assign: assign(scope, statement); break;
    case Statement::Type::WriteTarget:
      write_later(scope, statement, scope.target_kind, scope.target->id);
      break;
    case Statement::Type::WriteWorld: write_later(scope, statement, std::nullopt, 0); break;
    case Statement::Type::Die: scope.self->dead = true; break;
    case Statement::Type::Kill:
      scope.world.find(scope.target_kind, scope.target->id)->dead = true;
      break;
    case Statement::Type::Breed: breed(scope, statement); break;
    case Statement::Type::Spawn: spawn(scope, statement); break;
    case Statement::Type::ShiftDna: shift_dna(scope, statement); break;
    case Statement::Type::EndDay: scope.world.day_ends = true; break;
    case Statement::Type::When:
      if (scope.holds(statement.condition)) run_statements(scope, statement.body);
      break;
  }
}

/// Everything that was written to one var in one phase.
struct Tally {
  const Write* winner = nullptr;
  ExactSum sum;

  void add(const Write& write, Statistics& statistics) {
    if (!write.sets) {
      sum += ExactSum::of(write.value);
      return;
    }
    if (winner != nullptr && winner->ticket != write.ticket) ++statistics.contested_writes;
    // An equal ticket is the same agent's, whose later word stands.
    if (winner == nullptr || write.ticket <= winner->ticket) winner = &write;
  }
};

/// All of an owner's bounds are read before any of its vars changes.
template <class Real, class Fit>
void settle(const Scope& owner, const std::vector<Slot>& slots,
            const std::map<uint32_t, Tally>& tallies, std::vector<Real>& values, Fit fit) {
  std::vector<Real> settled = values;
  for (const auto& [slot, tally] : tallies) {
    const double sum = tally.sum.value();
    if (tally.winner == nullptr && sum == 0) continue;
    const double base = tally.winner != nullptr ? tally.winner->value : values[slot];
    const auto total = static_cast<Real>(base + sum);
    settled[slot] = fit(owner, slot, total);
    if (sum != 0 && settled[slot] != total) owner.world.warn(slots[slot].site, owner.id());
  }
  values = settled;
}

}  // namespace

void run_statements(const Scope& scope, const Statements& statements) {
  for (const Statement& statement : statements) run_statement(scope, statement);
}

bool is_due(const Scope& scope, const Rule& rule, Moment moment) {
  const bool daily = moment == Moment::Dawn || moment == Moment::Dusk;
  const uint32_t now = daily ? scope.world.clock.day : scope.world.clock.tick;
  return rule.on == moment && (scope.self == nullptr || !scope.self->dead) &&
         maths::is_multiple(now, scope.checked(rule.every)) && scope.holds(rule.when);
}

void run_rules(const Scope& scope, const std::vector<Rule>& rules, Moment moment) {
  for (size_t i = 0; i < rules.size(); ++i) {
    const bool runs = rules[i].claim ? std::erase(scope.self->claiming_rules, i) != 0
                                     : is_due(scope, rules[i], moment);
    if (runs) run_statements(scope, rules[i].body);
  }
}

float fitted(const Scope& scope, uint32_t slot, float value) {
  if (slot == kX) return scope.world.confined({value, 0}).x;
  if (slot == kY) return scope.world.confined({0, value}).y;
  if (slot == kHeading) return value;
  const Slot& declared = scope.world.model.kinds[scope.kind].slots[slot];
  return maths::bounded(value, scope.value(declared.min), scope.value(declared.max));
}

void settle_writes(World& world) {
  std::map<std::pair<KindId, uint64_t>, std::map<uint32_t, Tally>> on_agents;
  std::map<uint32_t, Tally> on_world;
  for (const Write& write : world.writes) {
    auto& tallies = write.kind ? on_agents[{*write.kind, write.id}] : on_world;
    tallies[write.slot].add(write, world.statistics);
  }
  // Agents go first, so that their bounds read the world as the phase began.
  for (const auto& [owner, tallies] : on_agents) {
    Agent* agent = world.find(owner.first, owner.second);
    settle({world, owner.first, agent}, world.model.kinds[owner.first].slots, tallies, agent->slots,
           fitted);
  }
  settle({world}, world.model.world.vars, on_world, world.vars, fitted_world_var);
  world.writes.clear();
}

}  // namespace droves::ref
