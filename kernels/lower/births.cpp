#include "kernels/lower/births.h"

#include <algorithm>

#include "kernels/lower/links.h"
#include "kernels/lower/maps.h"
#include "model/limits.h"
#include "model/statements.h"

namespace droves::kernels {
namespace {

// A request's key, from the top: world (16 bits), caller's kind (8), its rank (31), statement (9).
constexpr uint32_t kStatementBits = 9;
constexpr uint32_t kKindShift = 8;
constexpr uint32_t kWorldShift = 16;
static_assert(limits::kBirthStatements == 1U << kStatementBits);

uint32_t kind_code(Owner caller) { return caller ? *caller + 1 : 0; }

Long request_key(Builder& caller, uint32_t statement) {
  const Value rank = caller.owner ? caller.get(caller.columns().rank) : Value{};
  const Value world = minus(caller.world_ref(), whole(1)) << kWorldShift;
  return {rank << kStatementBits | whole(statement),
          world | whole(kind_code(caller.owner) << kKindShift) | rank >> (32 - kStatementBits)};
}

/// The caller's kind and the statement, which together tell the statements apart.
Value tag_of(Long key) {
  return (key.high & whole(0xffU << kKindShift)) << kWorldShift |
         (key.low & whole(limits::kBirthStatements - 1));
}

struct Request {
  Value ref;
  Value first_place;  ///< In the queue.
};

/// Finds the request that a place in the queue belongs to, and tells the builder its world.
Request request_at(Builder& code, Value place) {
  const KindLayout& own = code.columns();
  // Most requests are for one child, and then there is no need to search.
  const Value requests = code.status(code.layout().sizes[own.requests]);
  const Value guess = plus(place, whole(1));
  const Value is_listed = below(place, requests);
  const Value is_right =
      is_listed & same(code.follow(own.request_firsts, only_if(is_listed, guess)), place);
  const Value nth = select(is_right, guess,
                           code.search(own.request_firsts, select(is_right, {}, requests), place));
  const Value ref = code.follow(own.request_order, nth);
  if (code.layout().options.many_worlds)
    code.set_world(plus(code.follow_long(own.request_keys, ref).high >> kWorldShift, whole(1)));
  return {ref, select(is_right, place, code.follow(own.request_firsts, select(is_right, {}, nth)))};
}

/// A lone world has no such column, since it would hold 0.
Value first_of_world(Builder& code, ColumnId firsts) {
  return firsts != kNoColumn ? code.of_world(firsts) : Value{};
}

Value own_row(Builder& code) { return minus(code.own_ref(), whole(1)); }

/// If no statement does, only Move changes positions, and that never comes between a request and
/// its commit.
bool any_statement_moves(const Model& model, KindId kind) {
  bool moves = false;
  const auto note_assignment = [&](const Statement& each) {
    moves = moves || (each.type == Statement::Type::Assign && each.index <= kY);
  };
  for_each_statement(model.kinds[kind], note_assignment);
  for (const Event& event : model.events) {
    for (const Event::Call& call : event.calls) for_each_statement(call.body, note_assignment);
  }
  for_each_statement(model, [&](const Statement& each) {
    moves = moves || (each.type == Statement::Type::WriteAgent && each.index <= kY);
  });
  return moves;
}

/// Genes and the like stay as they are until the commit, so a child can read them where they lie.
bool stays_until_commit(const Builder& caller, ColumnId column) {
  if (!caller.owner) return false;
  const KindLayout& own = caller.columns();
  for (uint32_t slot = 0; slot < caller.kind().slots.size(); ++slot) {
    if (own.column(Role::Slot, slot) != column) continue;
    return slot <= kY ? !any_statement_moves(caller.model, *caller.owner)
                      : caller.kind().slots[slot].role == Slot::Role::Gene;
  }
  return column == own.id.low || column == own.id.high || column == own.column(Role::Generation);
}

/// Sorts the requests, and finds where each one's children, and each world's, begin in the queue.
void form_queue(Builder&& code, Stage& stage) {
  const KindLayout& own = code.columns();
  const Domain requests = {own.requests};
  stage.steps.emplace_back(Sort{requests, own.request_keys, kNoColumn, own.request_order});
  code.set(own.request_firsts,
           code.follow_long(own.request_values, code.get(own.request_order)).high);
  code.finish_into(stage, requests);
  stage.steps.emplace_back(PrefixSum{requests, own.request_firsts, own.request_firsts});
  for (const ColumnId firsts : {own.first_asked, own.first_granted}) {
    if (firsts != kNoColumn) stage.steps.emplace_back(PrefixSum{{kWorldTable}, firsts, firsts});
  }
}

/// The lottery among more children than the limit has room for.
Stage lower_birth_lottery(LoweredModel& lowered, KindId kind) {
  const KindLayout& own = lowered.layout.kinds[kind];
  const Domain queue = {own.queue};
  const auto place_in_world = [&](Builder& code) {
    request_at(code, own_row(code));
    return minus(own_row(code), first_of_world(code, own.first_asked));
  };
  Stage stage;
  Builder lots(lowered, kind);
  const Value nth = place_in_world(lots);
  const Value lot = Scope{lots}.draw_for("[limit]", plus(lots.of_world(own.first_id), nth));
  lots.effect(Opcode::StoreLong, own.queue_lots, lot, lots.world_ref());
  lots.finish_into(stage, queue);
  stage.steps.emplace_back(Sort{queue, own.queue_lots, kNoColumn, own.queue_order});

  // In the order of lots, each world still has the same stretch of the queue.
  Builder winners(lowered, kind);
  const Value rank = place_in_world(winners);
  winners.scatter(own.queue_winners, winners.get(own.queue_order),
                  only_if(below(rank, winners.of_world(own.granted)), whole(1)));
  winners.finish_into(stage, queue);
  stage.steps.emplace_back(PrefixSum{queue, own.queue_winners, own.queue_winners});
  return stage;
}

/// The place in the queue of the nth child that is born.
Value place_of(Builder& code, Value nth) {
  if (!code.kind().limit) return nth;
  const KindLayout& own = code.columns();
  const Value asked = code.status(code.layout().sizes[own.queue]);
  const Value held_lottery = below(minus(code.status(own.size), code.status(own.settled)), asked);
  const Value ref = code.search(own.queue_winners, only_if(held_lottery, asked), nth);
  return select(held_lottery, minus(ref, whole(1)), nth);
}

Value starting_dna_word(const Scope& child, uint32_t word) {
  const Dna& declared = child.code.kind().dna;
  const size_t first = size_t{word} * dna::kLettersPerWord;
  uint32_t letters = 0;
  uint32_t in_use = 0;
  for (uint32_t i = 0; i < dna::kLettersPerWord && first + i < declared.start.size(); ++i) {
    letters |= uint32_t{declared.start[first + i]} << 2 * i;
    in_use |= 3U << 2 * i;
  }
  if (!declared.is_random) return whole(letters);
  const Value drawn = child.draw("[letters]");
  return compute(Opcode::DrawBits, drawn, drawn, whole(word)) & whole(in_use);
}

}  // namespace

Spawner::Spawner(LoweredModel& lowered, KindId kind) : code_(lowered, kind) {
  const KindLayout& own = code_.columns();
  code_.start_blank();
  const Value nth = minus(own_row(code_), code_.status(own.settled));
  const Value place = place_of(code_, nth);
  const Request request = request_at(code_, place);
  tag_ = tag_of(code_.follow_long(own.request_keys, request.ref));
  caller_ref_ = code_.follow_long(own.request_values, request.ref).low;

  const Value nth_of_world = minus(nth, first_of_world(code_, own.first_granted));
  code_.set(own.world, code_.world_ref());
  code_.set(own.newborn, whole(1));
  if (own.first_rank != kNoColumn)
    code_.set(own.rank, plus(code_.of_world(own.first_rank), nth_of_world));
  code_.set(own.id, plus(code_.of_world(own.first_id), nth_of_world));
  code_.set(own.column(Role::Index), minus(place, request.first_place));
}

void Spawner::give(ColumnId column, Value when, Value value) {
  Override& given = overrides_[column];
  given = {given.when | when, select(when, value, given.value)};
}

void Spawner::give_slot(uint32_t slot, Value when, Number value) {
  const NumberColumns columns = code_.columns().number(Role::Slot, slot);
  give(columns.high, when, value.high);
  if (columns.low != kNoColumn) give(columns.low, when, value.low);
}

void Spawner::request_births(const Scope& caller, const Statement& statement) {
  Builder& from = caller.code;
  const KindId kind = code_.owner.value();
  const KindLayout& own = code_.columns();
  const uint32_t number = code_.lowered.commits[kind].askers[from.layout().table_of(from.owner)]++;
  if (number >= limits::kBirthStatements) {
    throw InputError({}, "too many statements make agents of kind '" + code_.kind().name + "'");
  }

  const bool breeds = statement.type == Statement::Type::Breed;
  const Value count = only_if(caller.used, caller.count(statement.value));
  const Value request = from.append(own.requested, count);
  from.scatter(own.request_keys, request, request_key(from, number));
  from.scatter(own.request_values, request, Long{from.own_ref(), count});
  from.count(own.asked, count);

  const Value mine =
      same(tag_, tag_of({whole(number), whole(kind_code(from.owner) << kKindShift)}));
  Scope child{.code = code_,
              .used = mine,
              .child_index = code_.get(own.column(Role::Index)),
              .caller = &caller};
  child.carry = [&](Value value) {
    if (value.is_literal()) return value;
    const std::optional<ColumnId> source = from.source_of(value);
    const ColumnId column =
        source && stays_until_commit(from, *source) ? *source : from.keep(value);
    return code_.follow(column, only_if(mine, caller_ref_));
  };
  child.elsewhere = [&](ExprId expr, bool with_low_part) -> std::optional<Number> {
    if ((code_.model.exprs.uses(expr) & uses::kChild) != 0) return std::nullopt;
    const auto [high, low] = caller.where(nonzero(count)).number(expr, with_low_part);
    return Number{child.carry(high), child.carry(low)};
  };
  std::map<uint32_t, Value> replaced;
  for (const auto& [slot, formula] : statement.arguments) {
    const Number value = child.number(formula.expr, code_.kind().slots[slot].type.extended);
    replaced[slot] = is_number(value.high);
    give_slot(slot, child.if_writable(value.high, formula.site).used, value);
  }
  if (breeds) inherit(child, replaced);
  for (const auto& [link, to] : statement.links) {
    const AgentRef linked = {code_.kind().links[link].of, child.carry(caller.ref_of(to))};
    give(own.column(Role::Link, link), mine, if_living(code_, linked));
  }
  if (statement.from_roster) apply_roster(mine);
  if (own.parents.kind != kNoColumn && from.owner) note_parents(child, breeds);
  for (const Field& field : own.fields) {
    if (breeds && is_mate_field(field.role))
      from.set_if(caller.used, own.column(field.role, field.index), {});
  }
}

void Spawner::note_parents(const Scope& parent, bool breeds) {
  const ParentLayout& parents = code_.columns().parents;
  const Long id = parent.id();
  give(parents.kind, parent.used, whole(kind_code(parent.caller->code.owner)));
  give(parents.id.low, parent.used, id.low);
  give(parents.id.high, parent.used, id.high);
  if (!breeds) return;
  give(parents.has_mate, parent.used, parent.field(Role::Conceived));
  give(parents.mate.low, parent.used, parent.field(Role::MateId, 0));
  give(parents.mate.high, parent.used, parent.field(Role::MateId, 1));
}

void Spawner::apply_roster(Value when) {
  const KindLayout& own = code_.columns();
  const Value ref = only_if(when, plus(code_.get(own.column(Role::Index)), whole(1)));
  for (size_t i = 0; i < own.fields.size(); ++i) {
    const auto listed = own.roster.find(own.columns[i]);
    if (listed == own.roster.end() || own.fields[i].role == Role::Link) continue;
    Value is_given = when;
    if (const Field& field = own.fields[i]; field.type == Field::Type::Float) {
      const Value high = code_.follow(own.roster.at(own.column(Role::Slot, field.index)), ref);
      is_given = when & equal(high, high);
    }
    give(own.columns[i], is_given, code_.follow(listed->second, ref));
  }
}

void Spawner::inherit(const Scope& parent, const std::map<uint32_t, Value>& replaced) {
  const Kind& kind = code_.kind();
  const Scope child{code_};
  const auto pass_on = [&](Role role, uint32_t index, Value value) {
    give(code_.column(role, index), parent.used, value);
  };
  const Value conceived = parent.field(Role::Conceived);
  pass_on(Role::Generation, 0, plus(parent.field(Role::Generation), whole(1)));

  for (uint32_t i = 0; i < kind.slots.size(); ++i) {
    const Slot& slot = kind.slots[i];
    const Scope giver = replaced.contains(i) ? parent.where(!replaced.at(i)) : parent;
    if (giver.used.is_zero()) continue;
    if (i == kX || i == kY) give_slot(i, giver.used, parent.number_field(Role::Slot, i));
    if (slot.role != Slot::Role::Gene) continue;
    const Value from_mate = conceived & child.draw("[parent]" + slot.name);
    const Number gene = select(from_mate, parent.number_field(Role::MateGene, i),
                               parent.number_field(Role::Slot, i));
    const Value chance = giver.checked(slot.chance);
    Number step = {giver.checked(slot.step)};
    if (slot.is_normal)
      step.high = step.high * compute(Opcode::Normal, child.draw("[spread]" + slot.name));
    const Value luck = compute(Opcode::Uniform, child.draw("[gene]" + slot.name));
    const Number increased = assigned(Assignment::Add, i, slot.type, gene, step);
    const Number decreased = assigned(Assignment::Subtract, i, slot.type, gene, step);
    give_slot(i, giver.used,
              select(luck < 0.5F * chance, increased, select(luck < chance, decreased, gene)));
  }

  const auto length = static_cast<uint32_t>(kind.dna.start.size());
  for (uint32_t word = 0; word < dna::words_for(length); ++word) {
    const uint32_t first = word * dna::kLettersPerWord;
    const Value letters = whole(first * 32 + std::min(length - first, dna::kLettersPerWord));
    const Value sides = child.draw("[parents]");
    const Value coins = compute(Opcode::DrawBits, sides, sides, whole(word)) & whole(0x55555555U);
    const Value from_mate = only_if(conceived, coins | coins << 1);
    const Value mixed = (parent.field(Role::MateDna, word) & from_mate) |
                        (parent.field(Role::Dna, word) & ~from_mate);
    pass_on(Role::Dna, word,
            compute(Opcode::InheritWord, kind.conceives ? mixed : parent.field(Role::Dna, word),
                    parent.checked(kind.dna.mutation), child.draw("[dna]"),
                    only_if(parent.used, letters)));
  }
}

Scope Spawner::initialise() {
  const Kind& kind = code_.kind();
  const KindLayout& own = code_.columns();
  const Scope child{code_};
  const auto given_or = [&](ColumnId column, Value start) {
    return select(overrides_[column].when, overrides_[column].value, start);
  };

  for (const Field& field : own.fields) {
    if (field.role != Role::Generation && field.role != Role::Age && field.role != Role::Link)
      continue;
    const ColumnId column = own.column(field.role, field.index);
    code_.set(column, given_or(column, {}));
  }
  for (const ColumnId column : own.parents.all()) {
    if (column != kNoColumn) code_.set(column, given_or(column, {}));
  }
  for (uint32_t i = 0; i < dna::words_for(kind.dna.start.size()); ++i) {
    code_.set(own.column(Role::Dna, i),
              given_or(own.column(Role::Dna, i), starting_dna_word(child, i)));
  }
  uint32_t done = 0;
  for (const uint32_t slot : kind.birth_order) {
    const auto [high, low] = own.number(Role::Slot, slot);
    const Slot& declared = kind.slots[slot];
    const Number start = child.where(!overrides_[high].when)
                             .checked(child.number(declared.start.expr, declared.type.extended),
                                      declared.start.site);
    code_.set_if(kTrue, NumberColumns{high, low},
                 child.fitted(slot, {given_or(high, start.high), given_or(low, start.low)}));
    if (++done == kind.placed_after) leave_blocked_tile(code_);
  }
  return child;
}

Stage Spawner::finish() {
  const KindId kind = code_.owner.value();
  Stage stage;
  form_queue({code_.lowered, kind}, stage);
  if (code_.kind().limit)
    stage.append(lower_birth_lottery(code_.lowered, kind), {Guard::If::BirthLottery, kind});
  code_.finish_into(stage, {code_.columns().agents, Domain::Part::Newborn});
  return stage;
}

}  // namespace droves::kernels
