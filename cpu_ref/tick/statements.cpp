#include "cpu_ref/tick/statements.h"

#include <utility>

#include "cpu_ref/tick/links.h"
#include "cpu_ref/tick/maps.h"
#include "cpu_ref/tick/phases.h"
#include "model/dna.h"
#include "model/geometry.h"
#include "model/statements.h"
#include "model/sums.h"

namespace droves::ref {
namespace {

void assign_world_var(const Scope& scope, const Statement& statement, uint32_t index,
                      DoubleFloat operand) {
  double& var = scope.world.vars[index];
  double result = to_double(operand);
  switch (statement.assignment) {
    case Assignment::Set: break;
    case Assignment::Add: result = var + result; break;
    case Assignment::Subtract: result = var - result; break;
    case Assignment::Multiply: result = var * result; break;
  }
  if (scope.is_writable(result, statement.value.site)) var = fitted_world_var(scope, index, result);
}

void assign_slot(const Scope& scope, const Statement& statement, uint32_t index,
                 DoubleFloat operand) {
  const NumberType& type = scope.own_kind().slots[index].type;
  DoubleFloat& slot = scope.self->slots[index];
  DoubleFloat result = assigned(statement.assignment, index, type, slot, operand);
  if (is_step(statement, index)) {
    const float by = statement.assignment == Assignment::Add ? operand.high : -operand.high;
    if (const std::optional<float> stop = wall_on_step(scope, index, by)) result = {*stop};
  }
  if (scope.is_writable(result.high, statement.value.site)) slot = fitted(scope, index, result);
}

/// An assignment whose value has been worked out, but not stored.
struct Store {
  const Statement* statement;
  uint32_t index;
  DoubleFloat operand;
};

std::optional<Store> store_for(const Scope& scope, const Statement& statement) {
  const std::optional<uint32_t> index = slot_of(scope, statement);
  if (!index) return std::nullopt;
  const ExprId value = statement.value.expr;
  return Store{&statement, *index,
               scope.self != nullptr ? scope.value_for(scope.own_kind().slots[*index].type, value)
                                     : scope.exact(value)};
}

void assign(const Scope& scope, const std::optional<Store>& store) {
  if (!store) return;
  const auto& [statement, index, operand] = *store;
  (scope.self != nullptr ? assign_slot : assign_world_var)(scope, *statement, index, operand);
}

void assign_simultaneously(const Scope& scope, const Statements& statements) {
  std::vector<std::optional<Store>> stores;
  for (const Statement& statement : statements) stores.push_back(store_for(scope, statement));
  for (const std::optional<Store>& store : stores) assign(scope, store);
}

void write_later(const Scope& scope, const Statement& statement) {
  Write write = {.kind = {},
                 .sets = statement.assignment == Assignment::Set,
                 .ticket = scope.world.ticket(scope.kind, "[write]", scope.id())};
  if (statement.type != Statement::Type::WriteWorld) {
    const Agent* owner = scope.agent(statement.whom);
    if (owner == nullptr) return;
    write.kind = statement.whose;
    write.id = owner->id;
  }
  if (statement.type == Statement::Type::WriteLink) {
    for (const auto& [link, to] : statement.links) {
      write.slot = link;
      write.link = scope.reference(to);
      scope.world.writes.push_back(write);
    }
    return;
  }
  const std::optional<uint32_t> slot = slot_of(scope, statement);
  if (!slot) return;
  write.slot = *slot;
  const DoubleFloat value = scope.exact(statement.value.expr);
  if (!scope.is_writable(value.high, statement.value.site)) return;
  write.value = statement.assignment == Assignment::Subtract ? extended::negated(value) : value;
  scope.world.writes.push_back(write);
}

void set_links(const Scope& scope, const Statement& statement) {
  std::vector<Reference> links = scope.self->links;
  for (const auto& [link, to] : statement.links) links[link] = scope.reference(to);
  scope.self->links = links;
}

void mark_dead(Agent& agent, uint32_t cause) {
  agent.dead = true;
  agent.cause = std::min(agent.cause, cause);
}

void conceive(const Scope& scope, const Agent* partner) {
  if (partner == nullptr) return;
  Mate& mate = scope.self->mate;
  mate.present = true;
  mate.id = scope.world.watch.lineage ? partner->id + 1 : 0;
  mate.dna = partner->dna;
  const std::vector<Slot>& slots = scope.own_kind().slots;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].role == Slot::Role::Gene) mate.slots[i] = partner->slots[i];
  }
}

BirthValue birth_value(const Scope& scope, const Formula& formula, const NumberType& type = {}) {
  return {scope.value_for(type, formula.expr), formula.site};
}

Birth child_of(Scope scope, const Statement& statement, uint32_t index) {
  Birth birth{.parent_kind = scope.self != nullptr ? std::optional(scope.kind) : std::nullopt,
              .parent_id = scope.id(),
              .index = index};
  scope.child_index = index;
  const bool breeds = statement.type == Statement::Type::Breed;
  const Kind& kind = scope.world.model.kinds[breeds ? scope.kind : statement.index];
  for (const auto& [slot, value] : statement.arguments)
    birth.arguments[slot] = birth_value(scope, value, kind.slots[slot].type);
  for (const auto& [link, to] : statement.links) birth.links[link] = scope.reference(to);
  birth.from_roster = statement.from_roster;
  return birth;
}

void spawn(const Scope& scope, const Statement& statement) {
  const uint32_t count = scope.count(statement.value);
  scope.world.require_room_for(statement.index, count);
  for (uint32_t i = 0; i < count; ++i) {
    scope.world.kinds[statement.index].births.push_back(child_of(scope, statement, i));
  }
}

void breed(const Scope& scope, const Statement& statement) {
  const uint32_t count = scope.count(statement.value);
  scope.world.require_room_for(scope.kind, count);
  const Kind& kind = scope.own_kind();
  Birth::Inheritance inheritance = {*scope.self, {}, {}};
  for (uint32_t i = 0; i < kind.slots.size(); ++i) {
    const Slot& slot = kind.slots[i];
    if (slot.role != Slot::Role::Gene) continue;
    inheritance.chance_and_step[i] = {birth_value(scope, slot.chance),
                                      birth_value(scope, slot.step)};
  }
  if (!kind.dna.start.empty()) inheritance.mutation = birth_value(scope, kind.dna.mutation);
  for (uint32_t i = 0; i < count; ++i) {
    scope.world.kinds[scope.kind].births.emplace_back(child_of(scope, statement, i)).inheritance =
        inheritance;
  }
  if (kind.conceives) scope.self->mate = blank_agent(kind, 0).mate;
}

void shift_dna(const Scope& scope, const Statement& statement) {
  const float at = maths::floor(scope.checked(statement.letter));
  const float by = scope.checked(statement.value);
  std::vector<uint8_t>& letters = scope.self->dna;
  if (at < 0 || at >= static_cast<float>(letters.size())) return;
  uint8_t& letter = letters[static_cast<size_t>(at)];
  letter = static_cast<uint8_t>(dna::shift(letter, by));
}

void run_statement(const Scope& scope, const Statement& statement) {
  ++scope.world.coverage->statements[static_cast<size_t>(statement.type)];
  switch (statement.type) {
    case Statement::Type::Assign: assign(scope, store_for(scope, statement)); break;
    case Statement::Type::WriteAgent:
    case Statement::Type::WriteLink:
    case Statement::Type::WriteWorld: write_later(scope, statement); break;
    case Statement::Type::SetLink: set_links(scope, statement); break;
    case Statement::Type::Die: mark_dead(*scope.self, statement.index); break;
    case Statement::Type::Kill:
      mark_dead(*scope.world.find(scope.target_kind, scope.target->id), statement.index);
      record_kill(scope, statement.index);
      break;
    case Statement::Type::Conceive: conceive(scope, scope.linked_agent(statement.to)); break;
    case Statement::Type::Breed: breed(scope, statement); break;
    case Statement::Type::Spawn: spawn(scope, statement); break;
    case Statement::Type::ShiftDna: shift_dna(scope, statement); break;
    case Statement::Type::Jump: scope.self->cell = kJumping; break;
    case Statement::Type::Emit: record_emit(scope, statement); break;
    case Statement::Type::EndDay: scope.world.day_ends = true; break;
    case Statement::Type::When:
      if (!scope.holds(statement.condition)) break;
      (statement.is_simultaneous ? assign_simultaneously : run_statements)(scope, statement.body);
      break;
  }
}

/// Everything that was written to one var in one phase.
struct Mailbox {
  const Write* winner = nullptr;
  ExactSum sum;

  void add(const Write& write, CoverageCounts& coverage) {
    if (!write.sets) {
      sum += ExactSum::of(write.value);
      return;
    }
    if (winner != nullptr && winner->ticket != write.ticket) ++coverage.contested_writes;
    // Equal tickets are from the same agent, whose later write wins.
    if (winner == nullptr || write.ticket <= winner->ticket) winner = &write;
  }
};

double exact_value(double value) { return value; }
double exact_value(DoubleFloat value) { return to_double(value); }

/// All of an owner's bounds are read before any of its vars changes.
template <class Stored, class Round, class Fit>
void settle(const Scope& owner, const std::vector<Slot>& slots,
            const std::map<uint32_t, Mailbox>& boxes, std::vector<Stored>& values, Round round,
            Fit fit) {
  std::vector<Stored> settled = values;
  for (const auto& [slot, box] : boxes) {
    const double sum = box.sum.value();
    if (box.winner == nullptr && sum == 0) continue;
    if (owner.self != nullptr) owner.self->is_resting = false;
    const double base =
        box.winner != nullptr ? to_double(box.winner->value) : exact_value(values[slot]);
    const Stored total = round(slots[slot].type, base + sum);
    settled[slot] = fit(owner, slot, total);
    if (sum != 0 && exact_value(settled[slot]) != exact_value(total))
      owner.world.warn(slots[slot].site, owner.id());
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
  const bool is_by_turn = moment == Moment::Tick && scope.self != nullptr;
  if (is_by_turn && !scope.self->has_turn()) return false;
  return rule.on == moment &&
         (scope.self != nullptr && scope.self->dead) == (moment == Moment::Death) &&
         maths::is_multiple(now, scope.count(rule.every), is_by_turn ? scope.self->skipped : 0) &&
         scope.holds(rule.when);
}

void run_rules(const Scope& scope, const std::vector<Rule>& rules, Moment moment,
               const std::function<bool(size_t)>& apply_grant) {
  for (size_t i = 0; i < rules.size(); ++i) {
    const bool runs =
        rules[i].claim.empty() ? is_due(scope, rules[i], moment) : apply_grant && apply_grant(i);
    if (runs && moment == Moment::Death) ++scope.world.coverage->death_rules;
    if (runs) run_statements(scope, rules[i].body);
  }
}

std::optional<uint32_t> slot_of(const Scope& scope, const Statement& statement) {
  if (statement.which == kNoExpr) return statement.index;
  const float which = scope.value(statement.which);
  if (which >= 0 && which < static_cast<float>(statement.span))
    return statement.slot_at(maths::to_count(which));
  return std::nullopt;
}

DoubleFloat rounded_for(const NumberType& type, double value) {
  return type.extended ? from_double(value) : DoubleFloat{static_cast<float>(value)};
}

DoubleFloat fitted(const Scope& scope, uint32_t slot, DoubleFloat value) {
  const World& world = scope.world;
  const Slot& declared = scope.own_kind().slots[slot];
  if (!declared.type.extended) value.low = 0;
  if (slot == kHeading) return {maths::storable(value.high)};
  if (slot <= kY) {
    const Point both = world.confined({value.high, value.high});
    const float inside = slot == kX ? both.x : both.y;
    const float low = geometry::low_part_after(value, inside, world.model.world.wraps);
    return {inside, declared.type.extended ? low : 0};
  }
  const DoubleFloat least = scope.value_for(declared.type, declared.min);
  const DoubleFloat most = scope.value_for(declared.type, declared.max);
  if (extended::is_less(most, value)) value = most;
  if (extended::is_less(value, least)) value = least;
  return {maths::storable(value.high), value.low};
}

double fitted_world_var(const Scope& scope, uint32_t index, double value) {
  const Slot& var = scope.world.model.world.vars[index];
  return maths::bounded(value, to_double(scope.exact(var.min)), to_double(scope.exact(var.max)));
}

void settle_writes(World& world) {
  std::map<AgentKey, std::map<uint32_t, Mailbox>> on_agents;
  std::map<uint32_t, Mailbox> on_world;
  std::map<std::pair<AgentKey, uint32_t>, Mailbox> on_links;
  for (const Write& write : world.writes) {
    if (write.link) {
      on_links[{{write.kind.value(), write.id}, write.slot}].add(write, *world.coverage);
      continue;
    }
    auto& boxes = write.kind ? on_agents[{*write.kind, write.id}] : on_world;
    boxes[write.slot].add(write, *world.coverage);
  }
  // Agents go first, so that their bounds read the world as the phase began.
  for (const auto& [owner, boxes] : on_agents) {
    Agent* agent = world.find(owner.first, owner.second);
    settle({world, owner.first, agent}, world.model.kinds[owner.first].slots, boxes, agent->slots,
           rounded_for, fitted);
  }
  settle(
      {world}, world.model.world.vars, on_world, world.vars,
      [](const NumberType&, double total) { return total; }, fitted_world_var);
  for (const auto& [end, box] : on_links) {
    Agent& holder = *world.find(end.first.first, end.first.second);
    holder.links[end.second] = box.winner->link.value();
    holder.is_resting = false;
  }
  clear_one_sided_links(world);
  world.writes.clear();
  world.copied = false;
}

}  // namespace droves::ref
